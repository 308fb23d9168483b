import tracemalloc

import numpy as np
import pytest
from made_tracks import VARIED, each, line, traffic
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

from trajlab.core.clustering.methods.density import density_labels
from trajlab.core.model.tracks import Tracks
from trajlab.core.similarity.comparer import Comparer
from trajlab.core.similarity.index import neighbours


def compared(arrays, **settings):
    return Comparer(Tracks.from_arrays(arrays), spacing=0, **settings)


def check(comparer, square, eps, min_size):
    expected = DBSCAN(eps, min_samples=min_size, metric="precomputed").fit(square)
    labels, is_core = density_labels(comparer, eps, min_size)
    assert np.array_equal(np.flatnonzero(is_core), expected.core_sample_indices_)
    assert np.array_equal(labels, expected.labels_)


@each(VARIED)
def test_equals_scikit_learn_on_the_full_matrix(settings, monkeypatch):
    monkeypatch.setattr(neighbours, "LATER_CANDIDATES", 1)
    comparer = compared(traffic(260, seed=5), **settings)
    condensed = comparer.matrix()
    ranked = np.sort(condensed[condensed > 0])
    for rank, min_size in (100, 1), (400, 3), (900, 6), (2500, 25):
        check(comparer, squareform(condensed), ranked[rank], min_size)


@pytest.mark.parametrize("seed", range(6))
def test_a_border_track_between_two_clusters_goes_where_scikit_learn_puts_it(seed):
    offsets = np.random.default_rng(seed).permutation([0, 1, 2, 10, 20, 28, 37, 37.5, 38, 500])
    comparer = compared([line(400, y) for y in offsets], measure="frechet")
    check(comparer, squareform(comparer.matrix()), 10, 4)


def test_a_track_exactly_at_eps_is_inside():
    comparer = compared([line(400, y) for y in (0, 30, 60.001)])
    assert density_labels(comparer, 30, 2)[0].tolist() == [0, 0, -1]


def test_one_track_identical_tracks_and_all_noise():
    assert density_labels(compared([line(400)]), 10, 1)[0].tolist() == [0]
    assert density_labels(compared([line(400)]), 10, 2)[0].tolist() == [-1]
    assert density_labels(compared([line(400)] * 50), 0, 50)[0].tolist() == [0] * 50
    assert density_labels(compared([line(400, y) for y in (0, 99)]), 10, 2)[0].tolist() == [-1, -1]


@pytest.mark.parametrize("measure", ["sdtw", "lcss"])
def test_thousands_of_trips_there_and_back_take_linear_work_and_memory(measure, monkeypatch):
    count, route = 10_000, line(2000, points=20)[:, :2]
    trips = np.random.default_rng(0).normal(0, 5, (count, 20, 2)) + route
    comparer = compared([*trips[::2], *trips[1::2, ::-1]], measure=measure, tolerance=40, threads=1)
    eps = 25 if measure == "sdtw" else 0.2
    density_labels(compared(trips[:50], measure=measure), eps, 5)  # compiles
    measured, distances = [], comparer.measure.distances
    monkeypatch.setattr(
        comparer.measure, "distances", lambda b: measured.append(len(b.a)) or distances(b)
    )
    tracemalloc.start()
    labels, _ = density_labels(comparer, eps, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(labels, np.repeat([0, 1], count // 2))
    assert sum(measured) < 20 * count
    assert peak < 5000 * count
