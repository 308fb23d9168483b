"""DBSCAN without the matrix, on one thread: that it is exact, and how it grows.

The trips are simulated, of about 40 points, on 300 routes. Times include resampling and the index.
"""

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

from ..core.clustering.methods.density import density_labels
from ..core.similarity.comparer import Comparer
from ..core.similarity.settings import MEASURES
from ..core.simulation.city import simulate_short_trips
from .harness import best_time, print_table

ROUTES, MIN_SIZE = 300, 5
LAYOUTS = {"A city": {}, "One district, a third one-offs": {"extent": 2_000, "one_offs": 1 / 3}}
# About twice the usual distance between two trips on one route.
EPS = {"sdtw": 25, "dtw": 30, "lcss": 0.1, "edr": 0.15, "frechet": 60, "hausdorff": 60}


def exactness():
    tracks = simulate_short_trips(5_000, ROUTES, seed=601, extent=3_000, one_offs=1 / 3).tracks
    for measure in MEASURES:
        comparer = Comparer(tracks, measure=measure)
        square = squareform(comparer.matrix())
        # Each eps is a distance that occurs, and the larger ones leave many border trips.
        reach = np.sort(np.partition(square, MIN_SIZE - 1)[:, MIN_SIZE - 1])
        same, borders = True, 0
        for eps in reach[reach > 0][[100, -1200, -400]]:
            expected = DBSCAN(eps, min_samples=MIN_SIZE, metric="precomputed").fit(square)
            labels, is_core = density_labels(comparer, eps, MIN_SIZE)
            same &= np.array_equal(labels, expected.labels_)
            same &= np.array_equal(np.flatnonzero(is_core), expected.core_sample_indices_)
            borders += np.count_nonzero((labels >= 0) & ~is_core)
        yield measure.upper(), f"{borders:,}", "yes" if same else "NO"


def timed(tracks, measure):
    found = []

    def cluster():
        comparer = Comparer(tracks, measure=measure, threads=1)
        found[:] = comparer, density_labels(comparer, EPS[measure], MIN_SIZE)[0]

    return best_time(cluster, 3 if len(tracks) <= 10_000 else 1), *found


def growth():
    for layout, options in LAYOUTS.items():
        small, large = (
            simulate_short_trips(count, ROUTES, seed=602, **options).tracks
            for count in (10_000, 100_000)
        )
        for measure in "sdtw", "dtw", "edr", "frechet":
            before = timed(small, measure)[0]
            seconds, comparer, labels = timed(large, measure)
            sample = best_time(lambda comparer=comparer: comparer.matrix(np.arange(1_000)), 1)
            all_pairs = sample * (len(large) / 1_000) ** 2
            yield (
                *(layout, measure.upper(), f"{before:.2f}", f"{seconds:.1f}"),
                *(f"{seconds / before:.1f}x", f"{all_pairs / seconds:,.0f}x"),
                *(labels.max() + 1, f"{np.mean(labels < 0):.0%}"),
            )


def main():
    print("## 5,000 trips beside scikit-learn on the full matrix, at three values of eps\n")
    print_table(("Measure", "Border trips", "Same labels and core trips"), exactness())
    print("## Growth; the time of all pairs is scaled up from 1,000 trips\n")
    header = "Layout", "Measure", "10,000 (s)", "100,000 (s)", "Growth", "All pairs / DBSCAN"
    print_table((*header, "Clusters", "Noise"), growth())
