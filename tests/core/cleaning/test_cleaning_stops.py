import numpy as np
import pytest
from journeys import START, journey, stop_times, tracks_of, without

from trajlab.core.cleaning.pipeline import clean, find_stops


@pytest.mark.parametrize("noise", [0, 1, 10])
@pytest.mark.parametrize("interval", [1, 10, 30])
@pytest.mark.parametrize("speed", [1.4, 15])
def test_a_three_minute_stop_is_found_where_and_when_it_was(speed, interval, noise):
    points = journey((300, speed), (180, 0), (300, 0, speed), interval=interval, noise=noise)
    cleaned = find_stops(tracks_of(points))
    np.testing.assert_allclose(stop_times(cleaned), [[300, 480]], atol=max(interval, 1 + 2 * noise))
    assert np.hypot(cleaned.stops["x"][0] - 300 * speed, cleaned.stops["y"][0]) <= 2 * noise + 1
    assert cleaned.points_removed == cleaned.stops["n_points"][0] - 2


@pytest.mark.parametrize("noise", [0, 1, 10, 30])
def test_a_receiver_parked_for_a_day_is_one_stop(noise):
    cleaned = clean(tracks_of(journey((86_400, 0), noise=noise)))
    np.testing.assert_allclose(stop_times(cleaned), [[0, 86_400]], atol=5)
    assert len(cleaned.tracks) == 0


@pytest.mark.parametrize("speed", [0.2, 0.5, 0.9])
@pytest.mark.parametrize(("interval", "noise"), [(1, 0), (1, 3), (1, 10), (30, 3), (300, 10)])
def test_a_slow_walk_is_no_stop(speed, interval, noise):
    assert clean(tracks_of(journey((3000, speed), interval=interval, noise=noise))).stops.empty


@pytest.mark.parametrize(
    "points",
    [
        journey((200, 12), (45, 0), (200, 12), noise=3),
        journey((200, 12), (400, 0.5), (200, 12), noise=3),
        journey((300, 1.2), (300, -1.2), noise=3),
        journey(*[(30, 0.8), (30, -0.8)] * 20, noise=2),
        journey(*[(4, 1), (3, 0, 1), (5, -0.8, -0.6)] * 20, interval=0.1, noise=0.02),
        journey((300, 0.01), interval=0.5, noise=0.01),
    ],
    ids=["red light", "traffic jam", "U-turn", "pool", "laps of a room", "creeping robot"],
)
def test_travel_at_any_scale_keeps_its_points(points):
    cleaned = clean(tracks_of(points))
    assert cleaned.stops.empty and cleaned.removed.empty


def test_a_pause_in_a_room_is_a_stop():
    laps = [(6, 1), (6, 0, 1), (6, -1), (6, 0, -1)] * 5
    points = journey(*laps, (100, 0), *laps, interval=0.2, noise=0.03)
    np.testing.assert_allclose(stop_times(clean(tracks_of(points))), [[120, 220]], atol=10)


def test_two_stops_a_short_walk_apart_are_two():
    points = journey((200, 1.4), (120, 0), (45, 1.4), (600, 0), (200, 1.4), noise=2)
    expected = [[200, 320], [365, 965]]
    np.testing.assert_allclose(stop_times(clean(tracks_of(points))), expected, atol=10)


def test_a_spike_does_not_break_a_stop_in_two():
    points = journey((200, 5), (300, 0), (200, 5), noise=3)
    points[350, 0] += 500
    np.testing.assert_allclose(stop_times(find_stops(tracks_of(points))), [[200, 500]], atol=3)


def test_waiting_before_and_after_a_trip_is_trimmed_from_it():
    cleaned = clean(tracks_of(journey((200, 0), (300, 5), (200, 0), noise=2)))
    assert len(cleaned.stops) == 2
    assert cleaned.tracks.t[[0, -1]] - START == pytest.approx([200, 500], abs=3)


@pytest.mark.parametrize(("interval", "start", "end"), [(1, 300, 900), (30, 270, 930)])
def test_a_logger_that_sleeps_while_standing_makes_a_stop(interval, start, end):
    points = without(journey((290, 9), (620, 0), (290, 9), interval=interval), start, end)
    cleaned = clean(tracks_of(points))
    np.testing.assert_allclose(stop_times(cleaned), [[290, 910]], atol=interval)
    assert len(cleaned.tracks) == 1


def test_silence_while_moving_is_no_stop():
    assert clean(tracks_of(without(journey((900, 1.2), noise=3), 300, 500))).stops.empty


def test_min_time_sets_the_shortest_stop():
    tracks = tracks_of(journey((100, 9), (30, 0), (100, 9), (200, 0), (100, 9), noise=2))
    assert [len(find_stops(tracks, min_time=s).stops) for s in (20, None, 300)] == [2, 1, 0]


def plain_cbsmot(points, eps, min_time):
    steps = np.hypot(*np.diff(points[:, :2], axis=0).T)
    stops = []
    for i in range(len(points)):
        near = [j for j in range(len(points)) if steps[min(i, j) : max(i, j)].sum() <= eps]
        if points[near[-1], 2] - points[near[0], 2] >= min_time:
            if stops and near[0] <= stops[-1][1]:
                stops[-1][1] = near[-1]
            else:
                stops.append([near[0], near[-1]])
    return [(points[a, 2] - START, points[b, 2] - START) for a, b in stops]


@pytest.mark.parametrize(("eps", "min_time"), [(5, 20), (12, 60), (40, 90)])
def test_with_stop_eps_the_stops_are_those_of_cbsmot(eps, min_time):
    rng = np.random.default_rng(eps)
    steps = rng.choice([0, 1, 2, 3, 25], (6, 70, 1)) * rng.choice([-1, 1], (6, 70, 1)) * [1, 0, 0]
    arrays = np.cumsum(steps + rng.integers(1, 15, (6, 70, 1)) * [0, 0, 1], axis=1, dtype=float)
    arrays[..., 2] += START
    expected = [stop for points in arrays for stop in plain_cbsmot(points, eps, min_time)]
    cleaned = find_stops(tracks_of(*arrays), stop_eps=eps, min_time=min_time)
    assert len(expected) > 6
    np.testing.assert_array_equal(stop_times(cleaned), expected)


def test_a_receiver_parked_with_sparse_fixes_is_a_stop():
    assert len(find_stops(tracks_of(journey((1200, 0), interval=120, noise=3))).stops) == 1


def test_one_missed_fix_of_a_slow_bus_is_no_stop():
    points = without(journey((600, 3), (240, 1.8), (600, 3), interval=60), 600, 840)
    assert find_stops(tracks_of(points)).stops.empty


def test_a_stop_counts_the_time_either_side_of_its_few_fixes():
    points = journey((280, 8), (100, 0), (280, 8), interval=30, noise=3)
    assert len(find_stops(tracks_of(points)).stops) == 1
