"""The speed of full cleaning, beside MovingPandas and trackintel, and how it grows."""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.cleaning.pipeline import clean
from ..core.io.files import read
from ..core.model.tracks import Tracks
from ..core.progress import UNWATCHED
from ..core.simulation.city import simulate_city, simulate_short_trips
from .harness import DATA, best_time, print_table, run_peer


def beside_peers():
    samples = {"Simulated trips": simulate_city(40).tracks}
    shuttles = DATA / "tables" / "chicago-shuttles.csv"
    if shuttles.exists():
        tracks = read(shuttles, crs="EPSG:32616")
        samples |= {"Chicago, 100 trips": tracks.take(np.arange(100)), "Chicago": tracks}
    for name, tracks in samples.items():
        ours = best_time(partial(clean, tracks), repeats=30)
        lon, lat = tracks.source.ground.to_degrees(tracks.x, tracks.y, tracks.region[tracks.owner])
        columns = {"id": tracks.owner, "x": tracks.x, "y": tracks.y, "t": tracks.t}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "points.csv"
            pd.DataFrame(columns).assign(lon=lon, lat=lat).to_csv(path, index=False)
            peers = run_peer("cleaning.py", path)
        versus = (f"{seconds:.2f} s ({seconds / ours:,.0f}x)" for seconds in peers)
        yield name, f"{len(tracks.x):,}", f"{ours * 1000:.1f} ms", *versus


def parked(days):
    count = days * 86_400
    x, y = np.random.default_rng(0).normal(0, 3, (2, count))
    return Tracks.planar(x, y, np.arange(count), [0, count])


def growth():
    samples = {
        "Simulated trips": lambda scale: simulate_city(2000 * scale).tracks,
        "Short simulated trips": lambda scale: simulate_short_trips(25_000 * scale, 300).tracks,
        "One receiver, parked": lambda scale: parked(10 * scale),
    }
    for name, make in samples.items():
        for scale in (1, 10):
            tracks = make(scale)
            work = partial(clean, tracks, progress=UNWATCHED.muted())
            seconds = best_time(work, repeats=2)
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            rate = len(tracks.x) / seconds / 1e6
            yield name, f"{len(tracks.x):,}", f"{seconds:.2f}", f"{rate:.1f}", f"{peak / 1e9:.2f}"


def main():
    peers = ("MovingPandas: split, outliers, stops", "trackintel: stay points")
    print_table(("Data", "Points", "TrajLab: all of clean", *peers), beside_peers())
    header = ("Data", "Points", "Seconds", "Million points a second", "Peak of arrays (GB)")
    print_table(header, growth())
