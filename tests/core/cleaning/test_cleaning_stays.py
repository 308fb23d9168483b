"""Stays at their own scale, and the scraps around them."""

import numpy as np
import pytest
from journeys import START, at_anchor, journey, reasons, stop_times, tracks_of, without
from scipy.signal import lfilter

from trajlab.core.cleaning.pipeline import clean, find_stops


def wander(hours, interval, spread, seconds, seed=0):
    """A smooth random drift, `spread` metres on each axis, that forgets its past in `seconds`."""
    t = np.arange(0, hours * 3600.0, interval)
    keep = np.exp(-interval / seconds)
    places = np.random.default_rng(seed).normal(size=(len(t), 2))
    for _ in range(2):
        places = lfilter([1], [1, -keep], places, axis=0)
    return np.column_stack((places * spread / places.std(), START + t))


def then(points, *legs, interval):
    return np.vstack((points, journey(*legs, interval=interval)[1:] + points[-1] - [0, 0, START]))


@pytest.mark.parametrize(("radius", "interval"), [(80, 180), (450, 10), (250, 600), (350, 1800)])
def test_a_ship_at_anchor_makes_one_stop_between_two_trips(radius, interval):
    cleaned = clean(tracks_of(at_anchor(12, radius, interval, speed=6)))
    assert len(cleaned.tracks) == 2
    np.testing.assert_allclose(stop_times(cleaned), [[0, 12 * 3600]], atol=max(300, interval))
    assert 0.5 * radius < cleaned.stops["radius_m"][0] < 1.2 * radius


def test_a_ship_that_is_only_seen_swinging_makes_no_trip():
    cleaned = clean(tracks_of(at_anchor(24, 250, 180)))
    assert (len(cleaned.tracks), len(cleaned.stops)) == (0, 1)


@pytest.mark.parametrize(("speed", "stays"), [(6, True), (0.8, False)])
def test_the_size_of_a_stay_follows_the_speed_of_travel(speed, stays):
    points = then(wander(12, 60, 100, 3000), (7200, speed), interval=60)
    assert (clean(tracks_of(points)).stops["duration_s"].max() > 11 * 3600) == stays


@pytest.mark.parametrize("interval", [1, 30])
def test_hours_of_drift_in_one_place_are_one_stop(interval):
    cleaned = clean(tracks_of(wander(9, interval, 18, 90)))
    assert (len(cleaned.tracks), len(cleaned.stops)) == (0, 1)


@pytest.mark.parametrize(
    "points",
    [
        wander(48, 900, 90, 3000),
        journey(*[(30, 0.8), (30, -0.8)] * 60, noise=2),
        journey((3600, 0.04), interval=10),
        journey((900, 15), (3000, 0.3), (900, 15), interval=10),
        journey((900, 1.4), *[(2000, 0.15), (2000, -0.15)] * 3, interval=60),
        journey((900, 1.4), (30_000, 0.04), interval=600),
        journey((9000, 20), (40_000, 0.1), (9000, 20), interval=600),
    ],
    ids=[
        "grazing",
        "an hour in the pool",
        "creeping",
        "traffic jam",
        "mowing",
        "a tortoise let out",
        "trawling",
    ],
)
def test_slow_or_confined_travel_is_no_stay(points):
    assert clean(tracks_of(points)).stops["duration_s"].sum() < 0.2 * np.ptp(points[:, 2])


@pytest.mark.parametrize("silent", [False, True])
def test_two_long_stops_a_short_walk_apart_stay_two(silent):
    points = journey(
        (900, 15), (9000, 0), (240 if silent else 120, 1.4), (9000, 0), interval=10, noise=2
    )
    points = without(points, 8000, 12_000) if silent else points
    assert len(find_stops(tracks_of(points)).stops) == 2


def test_a_longer_min_time_holds_for_stays_too():
    assert find_stops(tracks_of(wander(2, 30, 18, 90)), min_time=8000).stops.empty


@pytest.mark.parametrize(
    "scrap",
    [
        journey((90, 0.7), interval=2),
        journey((20, 20), interval=2),
        journey((100, 4), interval=50),
    ],
    ids=["gets nowhere", "a moment", "three fixes"],
)
def test_a_scrap_of_a_long_log_goes_but_not_when_it_is_all_there_is(scrap):
    log = np.vstack((journey((900, 10), interval=2), scrap + np.array([0, 9000, 20_000])))
    assert reasons(clean(tracks_of(log))) == {"too short for a trip": len(scrap)}
    assert clean(tracks_of(log), min_points=2).removed.empty
    assert clean(tracks_of(scrap)).removed.empty


def test_the_trips_of_an_indoor_log_are_no_scraps():
    days = [journey((80, 1)) + np.array([0, 40, 86_400]) * day for day in range(3)]
    assert len(clean(tracks_of(np.vstack(days))).tracks) == 3


def test_one_step_is_a_trip_where_fixes_are_sparse():
    points = journey((30_000, 0), (600, 5), (30_000, 0), interval=600, noise=3)
    assert clean(tracks_of(points)).tracks.lengths() == pytest.approx([3000], rel=0.01)


def test_a_halt_just_before_leaving_is_part_of_the_stay():
    points = then(at_anchor(6, 450, 10), (60, 0.8), (120, 0), (3600, 6), interval=10)
    np.testing.assert_allclose(stop_times(clean(tracks_of(points))), [[0, 21_770]], atol=20)
