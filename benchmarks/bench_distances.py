"""`distance_matrix` on one thread beside the fastest peer, and on two threads beside one.

One-thread times are processor times. SDTW has no peer, so it is set beside the peers' DTW.
"""

import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.jit import kernel
from ..core.similarity.matrix import distance_matrix
from .harness import DATA, best_time, print_table, run_peer

TOLERANCE = 40.1  # no two whole pixels are this far apart, where peers differ on what is inside
# Our settings, the peers' measure, and the target for tracks of 30 to 150 points.
CASES = {
    "DTW": ({"measure": "dtw", "raw": True}, "dtw", 15),
    "LCSS": ({"measure": "lcss", "tolerance": TOLERANCE}, "lcss", 10),
    "EDR": ({"measure": "edr", "tolerance": TOLERANCE}, "edr", 10),
    "Fréchet": ({"measure": "frechet"}, "frechet", 10),
    "Hausdorff": ({"measure": "hausdorff"}, "hausdorff", 10),
    "SDTW": ({"measure": "sdtw"}, "dtw", 4),
    "SDTW, timed": ({"measure": "sdtw", "time_weight": 0.5}, "dtw", 2),
}
# traj-dist-rs starts EDR's borders at 0.
SAME_DEFINITION = ("DTW", "LCSS", "Fréchet", "Hausdorff")


def wandering(counts):
    """Simulated timed tracks with these numbers of points, in one district."""
    rng = np.random.default_rng(0)
    tracks = []
    for count in counts:
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.3, count))
        steps = 30 * np.column_stack((np.cos(heading), np.sin(heading)))
        places = rng.uniform(0, 500, 2) + np.cumsum(steps, axis=0)
        tracks.append(np.column_stack((places, np.cumsum(rng.uniform(2, 4, count)))))
    return tracks


def recorded(name, id_field, every):
    table = pd.read_csv(DATA / name)
    if "time" in table:
        table["t"] = (pd.to_datetime(table["time"]) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    columns = [column for column in "xyt" if column in table]
    return [track[columns].to_numpy(float) for _, track in table.groupby(id_field)][::every]


def shapes():
    rng = np.random.default_rng(1)
    yield "250 simulated tracks of 30 to 150 points", wandering(rng.integers(30, 151, 250))
    if DATA.exists():
        yield "Chicago, every 8th trip", recorded("tables/chicago-shuttles.csv", "trip_id", 8)
        yield "LABOMNI, every 2nd track", recorded("labelled/labomni.csv", "track_id", 2)
    mixed = rng.permutation(np.geomspace(10, 5000, 20).round().astype(int))
    yield "20 simulated tracks of 10 to 5,000 points", wandering(mixed)
    yield "20 simulated tracks of 20 to 40 points", wandering(rng.integers(20, 41, 20))
    yield "One simulated pair of 10,000 points", wandering([10_000, 10_000])


def processor_time(work):
    times = []
    while len(times) < 4 or sum(times[1:]) < 0.3:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def beside_peers(tracks, usual):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "tracks.npz"), Path(folder, "distances.npz")
        np.savez(source, *tracks)
        peers = run_peer("distances.py", source, target, TOLERANCE)
        theirs = dict(np.load(target))
    counts = np.array([len(track) for track in tracks], float)
    cells = (counts.sum() ** 2 - (counts**2).sum()) / 2
    for name, (settings, measure, target) in CASES.items():
        if "time_weight" in settings and tracks[0].shape[1] < 3:
            continue
        ours = processor_time(lambda s=settings: distance_matrix(tracks, threads=1, **s))
        peer, seconds = min(peers[measure].items(), key=lambda entry: entry[1])
        agrees = ""
        if name in SAME_DEFINITION:
            found = distance_matrix(tracks, **settings)
            agrees = "yes" if np.allclose(found, theirs[measure], rtol=1e-4, atol=1e-9) else "NO"
        yield (
            *(name, f"{ours / cells * 1e9:.2f}", peer, f"{seconds / cells * 1e9:.2f}"),
            *(f"{seconds / ours:.1f}x", f"{target if usual else 2}x", agrees),
        )


def two_threads():
    tracks = wandering(np.random.default_rng(2).integers(30, 151, 600))
    for name, (settings, _, _) in CASES.items():
        one, two = (
            best_time(lambda n=threads, s=settings: distance_matrix(tracks, threads=n, **s))
            for threads in (1, 2)
        )
        yield name, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}x", "1.8x"


@kernel
def plain_dtw(a, b):
    """One pair at a time, with one rolling row: the fastest that numba gets without vectors."""
    row = np.full(len(b) + 1, np.inf)
    for i in range(len(a)):
        diagonal, left = 0.0 if i == 0 else np.inf, np.inf
        for j in range(len(b)):
            gap = np.sqrt((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2)
            left = gap + min(diagonal, row[j + 1], left)
            diagonal, row[j + 1] = row[j + 1], left
    return row[-1]


def gain_of_vectors():
    tracks = wandering(np.random.default_rng(3).integers(100, 151, 100))
    plain = processor_time(lambda: [plain_dtw(*pair) for pair in combinations(tracks, 2)])
    return plain / processor_time(lambda: distance_matrix(tracks, "dtw", threads=1))


def main():
    header = "Measure", "ns a cell", "Fastest peer", "Its ns a cell", "Ratio", "Target", "Agrees"
    for index, (title, tracks) in enumerate(shapes()):
        print(f"## {title}\n")
        print_table(header, beside_peers(tracks, usual=index == 0))
    print("## 600 simulated tracks of 30 to 150 points\n")
    print_table(("Measure", "One thread, s", "Two threads, s", "Ratio", "Target"), two_threads())
    print(f"The explicit vectors make DTW {gain_of_vectors():.1f}x as fast as a plain numba loop.")
