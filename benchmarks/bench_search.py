"""The top 15 among 500,000 simulated trips of about 40 points, on one thread.

A query must measure every trip on its own route, since those all but tie. So its time follows the
route's popularity, and two layouts are shown.
"""

import numpy as np

from ..core.similarity.search import SearchIndex
from ..core.simulation.city import simulate_short_trips
from .harness import best_time, print_table

TRIPS, QUERIES, SCANS = 500_000, 100, 3
LAYOUTS = {"5,000 routes, 30% one-offs": (5_000, 0.3), "300 routes": (300, 0.0)}
MEASURES = "sdtw", "dtw", "frechet"


def row(tracks, queries, measure):
    built = []
    build = best_time(lambda: built.append(SearchIndex(tracks, measure=measure, threads=1)), 1)
    index, everyone = built[0], np.arange(len(tracks))
    times = [best_time(lambda query=query: index.nearest(query), 2) for query in queries]
    scans, same = [], True
    for track in range(SCANS):
        found = []
        scans.append(
            best_time(lambda t=track, f=found: f.append(index.comparer.cross([t], everyone)), 1)
        )
        same &= np.array_equal(index.nearest(tracks.take([track]))[1], np.sort(found[0])[:, :15])
    scan, median, mean = min(scans), np.median(times), np.mean(times)
    return (
        *(f"{build:.1f}", f"{scan * 1e3:.0f}", f"{median * 1e3:.1f}", f"{max(times) * 1e3:.1f}"),
        *(f"{scan / median:.0f}x", f"{scan / mean:.0f}x", "yes" if same else "NO"),
    )


def rows():
    for measure in MEASURES:  # compiles
        few = simulate_short_trips(100, 3).tracks
        SearchIndex(few, measure=measure).nearest(few)
    for layout, (routes, one_offs) in LAYOUTS.items():
        trips = simulate_short_trips(TRIPS + QUERIES, routes, seed=401, one_offs=one_offs).tracks
        queries = [trips.take([TRIPS + query]) for query in range(QUERIES)]
        trips = trips.take(np.arange(TRIPS))
        for measure in MEASURES:
            yield layout, measure.upper(), *row(trips, queries, measure)


def main():
    header = (
        *("Layout", "Measure", "Build (s)", "Full scan (ms)", "Median query (ms)", "Slowest (ms)"),
        *("Scan / median", "Scan / mean", "Equals the scan"),
    )
    print_table(header, rows())
