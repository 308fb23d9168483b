"""How right cleaning is with default settings."""

from collections import Counter
from itertools import count, product
from unittest.mock import patch

import numpy as np
import pandas as pd

from ..core.cleaning import headings
from ..core.cleaning.pipeline import clean
from ..core.io.files import read
from ..core.model.travel import travel_fields
from ..core.progress import UNWATCHED
from ..core.simulation.city import MODES, simulate_city
from .cleaning_scores import MARGIN, fill_errors, scores, tally
from .harness import DATA, print_table

INTERVALS = (1, 2, 5, 10, 15, 30)
NOISES = (1, 3, 5, 10)
DRIFTS = {"white": 0.0, "mixed": 0.7, "drifting": 0.95}
FIRST_SEED = 50_000  # no default was chosen with these in view
GAP_METRES = (0, 250, 500, 1000, 1500, 2000, 4000, np.inf)
QUIET = UNWATCHED.muted()
REAL = {
    "Chicago shuttles": ("tables/chicago-shuttles.csv", {"crs": "EPSG:32616"}),
    "Liverpool buses": ("tables/liverpool-bus.csv", {"id_field": "trip_id"}),
    "Austin buses": ("labelled/austin-buses.csv.gz", {"id_field": "track_id"}),
    "Drives": ("roads/drives-tracks.csv.gz", {}),
    "MobilityNet legs": ("labelled/mobilitynet-legs.csv.gz", {"id_field": "track_id"}),
    "Phones, day and night": ("tables/phone-days.csv.gz", {}),
    "Oystercatchers": ("tables/movebank-oystercatchers.csv", {}),
}


def faults():
    seeds, totals = count(FIRST_SEED), {}
    for mode, interval, noise, drift in product(MODES, INTERVALS, NOISES, DRIFTS):
        settings = {"modes": [mode], "intervals": [interval], "noise": [noise], "spikes": 0.01}
        counts = tally(simulate_city(100, seed=next(seeds), drift=DRIFTS[drift], **settings))
        groups = [(0, "all"), (1, f"{mode}s"), (2, f"every {interval} s"), (3, f"{noise} m noise")]
        groups.append((4, f"{drift} noise"))
        if mode == "drive" and interval >= 15:
            groups.append((5, f"drives every {interval} s"))
        if mode == "walk" and noise == 10:
            groups.append((5, "walks with 10 m noise"))
        for group in groups:
            totals.setdefault(group, Counter()).update(counts)
    for (_, name), counts in sorted(totals.items(), key=lambda item: item[0][0]):
        f1, spikes, lost = scores(counts)
        yield name, f"{f1:.3f}", f"{spikes:.2%}", f"{lost:.2%}"


def sparse():
    for minutes in (1, 5, 15, 30):
        row = [f"{minutes} min"]
        for mode in MODES:
            settings = {"modes": [mode], "intervals": [60 * minutes], "scale": 4 * minutes}
            trips = simulate_city(100, seed=FIRST_SEED + minutes, spikes=0, **settings)
            row.append(
                f"{clean(trips.tracks).tracks.lengths().sum() / trips.paths.lengths().sum():.1%}"
            )
        yield row


def fills(samples):
    """By the gap's length: the error of the curve, however long, over that of a straight line."""
    ratios = {}
    with patch.object(headings, "LONGEST_CURVE", np.inf):
        for name, raw in samples.items():
            trips = clean(raw, fill="none", progress=QUIET).tracks
            trips = trips.take(np.resize(np.arange(len(trips)), max(len(trips), 400)))
            trials = pd.concat(
                fill_errors(trips, hidden)
                for hidden in (3, 6, 12, 24, 48, 96, 192, 384)
                if (trips.counts > hidden + 2 * MARGIN).any()
            )
            by_length = trials.groupby(pd.cut(trials["length"], GAP_METRES), observed=False)
            sums = by_length.sum()
            ratios[name] = (sums["headings"] / sums["straight"]).where(by_length.size() > 20)
    for gap, row in pd.DataFrame(ratios).iterrows():
        length = f"{gap.left:,.0f} to {gap.right:,.0f} m".replace("to inf m", "m or more")
        yield length, *("" if np.isnan(ratio) else f"{ratio:.2f}" for ratio in row)


def jitter():
    """The line's own length and `travelled_m`, each over the true length, at a fix a second."""
    for noise in (1, 3, 5):
        row = [f"{noise} m"]
        for mode in MODES:
            settings = {"modes": [mode], "intervals": [1], "noise": [noise], "spikes": 0, "gaps": 0}
            trips = simulate_city(50, seed=FIRST_SEED + noise, **settings)
            lengths = trips.tracks.lengths(), travel_fields(trips.tracks)["travelled_m"]
            own, travelled = (each.sum() / trips.paths.lengths().sum() for each in lengths)
            row.append(f"{travelled:.1%} ({own:.0%})")
        yield row


def recordings(samples):
    for name, raw in samples.items():
        cleaned = clean(raw, progress=QUIET)
        trips = cleaned.tracks
        filled = travel_fields(trips)["interpolated_m"] / trips.lengths()
        yield (
            name,
            f"{len(raw):,} to {len(trips):,}",
            f"{len(cleaned.stops):,}",
            f"{cleaned.points_removed:,} of {cleaned.points_in:,}",
            f"{np.count_nonzero(cleaned.removed['reason'] == 'spike'):,}",
            f"{trips.lengths().sum() / raw.lengths().sum():.1%}",
            np.count_nonzero(filled > 0.5),
        )


def main():
    print_table(("Simulated trips", "Stop F1", "Spikes removed", "Good fixes removed"), faults())
    print_table(("Distance kept, a fix every", *MODES), sparse())
    print_table(("travelled_m (length_m) of the truth, noise of", *MODES), jitter())
    if not DATA.exists():
        return
    samples = {name: read(DATA / path, **options) for name, (path, options) in REAL.items()}
    header = ("Data", "Trajectories", "Stops", "Points removed", "As spikes", "Length kept")
    print_table((*header, "Trips mostly filled in"), recordings(samples))
    roads = {name: samples[name] for name in list(REAL)[:5]}
    print_table(("Error of a curve over a straight line's, gap of", *roads), fills(roads))
