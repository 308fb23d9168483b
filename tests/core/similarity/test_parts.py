import numpy as np
import pytest
import shapely

from trajlab.core.model.tracks import Tracks
from trajlab.core.similarity.parts.lines import Lines
from trajlab.core.similarity.parts.matching import match
from trajlab.core.similarity.parts.passes import find_passes

STREET = [(0, 0), (1000, 0)]
BLOCK = [(0, 0), (500, 0), (500, 500), (0, 500), (0, 0)]


def walked(corners, step=10.0, noise=0.0, first=0.0):
    corners = np.array(corners, float)
    along = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
    stations = np.arange(first, along[-1] + 1e-9, step)
    path = np.column_stack([np.interp(stations, along, axis) for axis in corners.T])
    return path + np.random.default_rng(0).normal(0, noise, path.shape)


def matched(trip, line, tolerance=30.0, **options):
    only = np.zeros(1, np.int64)
    tracks, lines = Tracks.from_arrays([trip]), Lines.of(Tracks.from_arrays([line]))
    return next(match(tracks, lines, only, only, np.array([tolerance]), **options))[1]


def passes(trip, line, tolerance=30.0):
    found = find_passes(*(Tracks.from_arrays([one]) for one in (trip, line)), np.array([tolerance]))
    return np.column_stack((found.start, found.end))


@pytest.mark.parametrize("seed", range(5))
def test_places_and_gaps_are_those_of_shapely(seed):
    rng = np.random.default_rng(seed)
    line = np.cumsum(rng.normal((40, 0), (5, 12), (rng.integers(30, 200), 2)), axis=0)
    trip = walked(line[3:-3], 55, noise=4)
    found, shape, points = matched(trip, line), shapely.LineString(line), shapely.points(trip)
    assert found.along == pytest.approx(shapely.line_locate_point(shape, points))
    assert found.gap == pytest.approx(shapely.distance(shape, points))


def test_the_index_finds_the_pairs_that_trying_all_would():
    rng = np.random.default_rng(1)
    lines = Tracks.from_arrays(list(rng.uniform(0, 1000, (40, 9, 2))))
    spots = rng.uniform(0, 1000, (60, 1, 2))
    part, line = Lines.of(lines).beside(Tracks.from_arrays(list(spots)), np.full(40, 25.0))
    shapes = shapely.linestrings(lines.x, lines.y, indices=lines.owner)
    expected = np.nonzero(shapely.distance(shapely.points(spots), shapes) <= 25)
    assert (part.tolist(), line.tolist()) == tuple(side.tolist() for side in expected)


def test_the_wrong_way_and_a_crossing_street_do_not_follow():
    assert np.isnan(matched(walked(STREET[::-1]), STREET).along).all()
    assert np.isnan(matched(walked([(500, -300), (500, 300)]), STREET).along).all()
    assert np.nansum(matched(walked(STREET[::-1]), STREET, directed=False).advance) == -1000


def test_order_tells_the_way_back_from_the_way_out():
    found = matched(walked([(800, 3), (200, 3)]), [(0, 3), (1000, 3), (1000, 0), (0, 0)])
    assert found.along[[0, -1]] == pytest.approx([1203, 1803])


def test_a_detour_is_left_out():
    trip = walked([(0, 0), (300, 0), (300, 200), (600, 200), (600, 0), (1000, 0)])
    off = np.isnan(matched(trip, STREET).along)
    assert off[trip[:, 1] > 30].all()
    assert not off[trip[:, 1] == 0].any()


@pytest.mark.parametrize("step", [3, 40, 330])
def test_laps_go_on_through_the_start(step):
    trip = walked(BLOCK * 4, step, noise=2, first=700)
    assert np.sum(matched(trip, BLOCK).advance[1:]) == pytest.approx((len(trip) - 1) * step, 0.01)
    laps = passes(np.vstack((trip, (0, 0), (300, 0))), BLOCK)
    assert laps[:, 0] * step + 700 == pytest.approx([2000, 4000, 6000], abs=8 + step / 4)
    assert laps[1:, 0] == pytest.approx(laps[:-1, 1])


@pytest.mark.parametrize("step", [7, 90, 1700])
def test_the_ends_of_a_pass_are_interpolated(step):
    trip = walked([(-2000, 5), (4000, 5)], step)
    assert passes(trip, STREET)[0] * step == pytest.approx([2000, 3000])


def test_each_run_in_the_lines_direction_is_a_pass():
    assert passes(walked(STREET * 3), STREET).tolist() == [[0, 100], [200, 300], [400, 500]]


def test_a_pass_may_come_from_a_side_street():
    trip = walked([(10, -200), (10, 0), (990, 0), (990, 200)])
    assert passes(trip, STREET).tolist() == [[20, 118]]


def test_half_a_line_or_another_way_between_its_ends_is_no_pass():
    assert not len(passes(walked([(-100, 0), (800, 0)]), STREET))
    around = [(0, 0), (400, 0), (400, 200), (600, 200), (600, 0), (1000, 0)]
    assert not len(passes(walked(around), STREET))


def test_a_wild_fix_loses_no_pass():
    trip = walked(STREET)
    trip[40, 1] += 300
    assert passes(trip, STREET).tolist() == [[0, 100]]
