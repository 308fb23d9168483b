import time
from dataclasses import replace

import numpy as np
import pytest
from made_tracks import PLAIN, VARIED, each, line, traffic
from scipy.spatial.distance import squareform

from trajlab.core.errors import Cancelled, LimitError
from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import UNWATCHED, Progress
from trajlab.core.similarity import comparer as comparer_module
from trajlab.core.similarity.comparer import Comparer
from trajlab.core.similarity.gaussian import similarity
from trajlab.core.similarity.index import neighbours
from trajlab.core.similarity.matrix import distance_matrix


def compared(arrays, **settings):
    return Comparer(Tracks.from_arrays(arrays), **{"spacing": 0, **settings})


def joined(blocks):
    return [np.concatenate(column) for column in zip(*blocks, strict=True)]


@pytest.fixture
def small_rounds(monkeypatch):
    """So that a small search takes as many rounds and steps as a large one."""
    for name in "FIRST_CANDIDATES", "LATER_CANDIDATES":
        monkeypatch.setattr(neighbours, name, 1)
    monkeypatch.setattr(neighbours, "CANDIDATES_A_STEP", 900)
    monkeypatch.setattr(comparer_module, "BAND_PAIRS", 900)


def test_every_method_gives_the_same_bits(small_rounds):
    comparer = compared(traffic(150))
    square = squareform(comparer.matrix())
    rows, columns = np.random.default_rng(0).permutation(150).reshape(2, -1)
    assert np.array_equal(squareform(comparer.matrix(rows)), square[np.ix_(rows, rows)])
    assert np.array_equal(comparer.pairs(rows, columns), square[rows, columns])
    for some in rows, rows[:1], rows[:0]:
        assert np.array_equal(comparer.cross(some, columns), square[np.ix_(some, columns)])
        assert np.array_equal(comparer.cross(columns, some), square[np.ix_(columns, some)])
    a, b, distances = joined(comparer.within(np.arange(150)))
    assert np.array_equal([a, b], np.triu_indices(150, 1))
    assert np.array_equal(distances, square[a, b])
    assert np.array_equal(
        joined(comparer.within(rows, columns))[2], comparer.cross(rows, columns).ravel()
    )


@each(VARIED)
def test_nearest_and_within_equal_a_full_scan(settings, small_rounds):
    comparer = compared(traffic(120), **settings)
    everyone, square = np.arange(120), squareform(comparer.matrix())
    others = square + np.diag(np.full(120, np.inf))
    indices, distances = comparer.nearest(everyone, None, 6)
    assert np.array_equal(distances, np.sort(others)[:, :6])
    assert np.array_equal(indices, np.argsort(others, kind="stable")[:, :6])
    indices, _ = comparer.nearest(everyone, everyone[::5], 1)
    assert np.array_equal(indices[:, 0], square[:, ::5].argmin(axis=1) * 5)

    radius = np.sort(squareform(square))[400]
    a, b, distances = joined(comparer.within(everyone, None, radius))
    assert np.array_equal([a, b], np.nonzero(np.triu(square <= radius, 1)))
    assert np.array_equal(distances, square[a, b])


@each(VARIED)
@pytest.mark.parametrize("scale", [1, 1e-3])
def test_no_bound_of_a_track_or_node_is_above_the_distance(settings, scale):
    lines = [line(400, y, points) for y in (0, 30, 35) for points in (1, 2, 17)]
    far = [trip + np.array([1.5e7, 0, 0]) for trip in traffic(10, seed=1)]
    comparer = compared([t * [scale, scale, 1] for t in traffic(40) + lines + far], **settings)
    comparer.workers.exact = True
    count, square, tree = len(comparer), squareform(comparer.matrix()), comparer.tree()
    # Each pair is searched for at exactly its own distance, so any excess loses it.
    a, b = np.indices(square.shape).reshape(2, -1)
    walk = neighbours.Walk(comparer.workers, tree, comparer.shapes, a, 0, UNWATCHED)
    walk.radii = square.ravel()
    found = np.zeros(count**2, bool)
    for block, _, asker in walk._blocks(np.arange(count**2), count):
        found[asker[block.b == b[asker]]] = True
    assert found.all()


@each(VARIED)
@pytest.mark.parametrize("count", [3, 400])
def test_a_limit_changes_no_distance_within_it(settings, count):
    comparer, rng = compared(traffic(60), **settings), np.random.default_rng(count)
    square = squareform(comparer.matrix())
    close = np.argwhere(square <= np.quantile(square, 0.1))
    for _ in range(800 // (count + 50)):
        a, b = rng.choice(close, count).T
        limits = square[a, b] * rng.choice([0.5, 0.99, 1, 1.01], count)
        found = comparer.measure.distances(replace(comparer.block(a, b), limits=limits))
        inside = square[a, b] <= limits
        assert np.array_equal(found <= limits, inside)
        assert np.array_equal(found[inside], square[a, b][inside])


@each(PLAIN)
def test_the_index_spares_most_pairs(settings, monkeypatch):
    apart = [t + np.array([3000 * k, 0, 0]) for k in range(10) for t in traffic(30, seed=k)]
    comparer, measured = compared(apart, **settings), []
    measure = comparer.measure.distances
    monkeypatch.setattr(
        comparer.measure, "distances", lambda b: measured.append(len(b.a)) or measure(b)
    )
    comparer.nearest(np.arange(300), None, 1)
    assert sum(measured) < 0.1 * 300**2


@pytest.mark.parametrize("measure", ["sdtw", "dtw"])
def test_ties_and_thresholds_are_settled_in_double_precision(measure):
    offsets = 0, 30.1 + 2e-9, 30.1 + 1e-9, -30.1 + 1e-9
    comparer = compared([line(4000, y, 200) for y in offsets], measure=measure)
    assert len(set(comparer.matrix()[:3])) == 1  # single precision cannot tell them apart
    assert comparer.nearest([0], None, 2)[0].tolist() == [[3, 2]]
    _, b, distances = joined(comparer.within([0], [1, 2, 3], 30.1))
    assert b.tolist() == [3]
    assert distances <= 30.1


def test_nearest_gives_what_there_is():
    comparer = compared([line(100, y) for y in (0, 500, 900)], measure="lcss", tolerance=5)
    indices, distances = comparer.nearest([1], None, 9)
    assert (indices.tolist(), distances.tolist()) == ([[0, 2]], [[1, 1]])
    assert comparer.nearest([0, 1], [], 3)[0].shape == (2, 0)
    assert comparer.nearest([], None, 1)[0].shape == (0, 1)
    assert compared([line(100)]).nearest([0], None, 1)[0].shape == (1, 0)


def test_sigma_gives_a_mean_similarity_of_a_tenth():
    comparer = compared(traffic(60))
    assert similarity(squareform(comparer.matrix()), comparer.sigma()).mean() == pytest.approx(0.1)
    assert comparer.comparison.sigma == comparer.sigma()


def test_chosen_settings_do_not_depend_on_the_order():
    trips = traffic(400)
    first, second = (compared(order, spacing=None, measure="edr") for order in (trips, trips[::-1]))
    assert first.sigma() == second.sigma()
    assert first.comparison == second.comparison
    sampled = compared(trips)
    assert sampled.sigma() == compared(trips[::-1]).sigma()
    assert similarity(squareform(sampled.matrix()), sampled.sigma()).mean() == pytest.approx(
        0.1, 0.1
    )


@pytest.mark.parametrize(("offsets", "sigma"), [((0, 30, 90), 60), ((5,) * 20, 1), ((0,), 1)])
def test_sigma_says_when_no_width_gives_that_mean(offsets, sigma):
    said = []
    progress = Progress(log=lambda _, text: said.append(text))
    assert compared([line(400, y) for y in offsets]).sigma(progress) == pytest.approx(sigma)
    assert "too few or too alike" in said[0]


def drive(interval, north=0.0, metres=5000, seed=0):
    """An L-shaped drive at 11 m/s with 5 m of noise."""
    along = np.append(np.arange(0, metres, 11.0 * interval), metres)
    places = np.column_stack((np.minimum(along, metres / 2), np.maximum(along - metres / 2, 0)))
    return (
        places + np.array([-north, north]) + np.random.default_rng(seed).normal(0, 5, places.shape)
    )


@each([{"measure": name} for name in ("sdtw", "dtw", "lcss", "edr")])
@pytest.mark.parametrize("metres", [2000, 5000, 20_000])
def test_chosen_spacing_joins_sampling_rates_and_parts_streets(settings, metres):
    trips = [drive(1, 0, metres), drive(30, 0, metres, 1), drive(1, 100, metres, 2)]
    rates, streets, _ = distance_matrix(trips, spacing=None, **settings)
    assert rates < streets / 2


def test_chosen_spacing_suits_walks_and_long_drives_in_one_layer():
    for walks in 1, 5:
        trips = [line(500, points=400)] * walks + [line(300_000, points=10_000)] * 3
        comparer = compared(trips, spacing=None)
        assert 17 <= comparer.shapes.counts.min() <= comparer.shapes.counts.max() <= 201
        again = compared(trips[-4:], **vars(comparer.comparison))
        assert again.pairs([0], [1]) == comparer.pairs([0], [walks])


def test_a_given_spacing_holds_for_every_track():
    assert compared([line(500), line(300_000)], spacing=100).shapes.counts.tolist() == [6, 3001]


def test_what_memory_cannot_hold_is_refused_at_once():
    comparer = compared([line(100)])
    with pytest.raises(LimitError, match="Use dbscan"):
        comparer.matrix(np.zeros(3_000_000, int))
    with pytest.raises(LimitError, match="larger SPACING"):
        compared([line(1e6)], spacing=1e-7)


@pytest.mark.parametrize("threads", [1, 2])
def test_one_huge_pair_can_be_cancelled(threads):
    def cancel(_):
        raise Cancelled

    compared([line(1e6, y, 2000) for y in (0, 5000)]).matrix()
    comparer = compared([line(1e6, y, 400_000) for y in (0, 5000)], threads=threads)
    start = time.monotonic()
    with pytest.raises(Cancelled):
        comparer.matrix(progress=Progress(cancel))
    assert time.monotonic() - start < 20  # the pair would take minutes


def test_progress_rises_to_the_end(small_rounds):
    comparer, everyone = compared(traffic(200)), np.arange(200)
    for work in (
        lambda progress: comparer.matrix(progress=progress),
        lambda progress: comparer.nearest(everyone, None, 3, progress),
        lambda progress: list(comparer.within(everyone, None, 50, progress)),
        lambda progress: list(comparer.within(everyone, None, None, progress)),
    ):
        seen = []
        work(Progress(seen.append))
        assert np.diff(seen).min() > -1e-9
        assert seen[-1] == pytest.approx(1)
