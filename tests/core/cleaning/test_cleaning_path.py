"""The believable path: stale and frozen positions, two movers, and reported accuracy."""

import numpy as np
import pandas as pd
import pytest
from journeys import START, journey, lost_rows, merged, reasons, stop_times, tracks_of, without

from trajlab.core.cleaning.pipeline import clean, remove_outliers
from trajlab.core.cleaning.reach import NEIGHBOURS, pace
from trajlab.core.io.files import read


def later(points, seconds, east=0, north=0):
    return points + np.array([east, north, seconds])


@pytest.mark.parametrize("interval", [1, 60, 3600])
@pytest.mark.parametrize("ships", [2, 3])
def test_ships_under_one_id_are_parted(ships, interval):
    ways = [(6, 0), (0, 5), (-4, 4)][:ships]
    voyages = [
        later(journey((100 * interval, *way), interval=interval), k * interval / 3, 300_000 * k)
        for k, way in enumerate(ways)
    ]
    trips = clean(tracks_of(merged(*voyages), ids=["ship"])).tracks
    assert trips.ids.tolist() == [f"ship_{k + 1}" for k in range(ships)]
    assert sorted(trips.lengths()) == pytest.approx(sorted(tracks_of(*voyages).lengths()), rel=0.03)


def test_each_movers_stops_carry_its_own_id():
    first = journey((900, 9), (300, 0), (900, 9), interval=10)
    second = later(journey((600, 0, 9), (300, 0), (1200, 0, 9), interval=10), 5, 90_000)
    cleaned = clean(tracks_of(merged(first, second)))
    assert len(cleaned.stops) == 2
    for stop in cleaned.stops.itertuples():
        assert stop.x in cleaned.tracks[stop.trajectory_id].x


@pytest.mark.parametrize(("speed", "interval"), [(1.4, 60), (12, 60), (12, 10)])
def test_a_tablet_at_home_adds_nothing_to_the_phones_trip(speed, interval):
    phone = journey((150 * interval, speed), interval=interval, noise=3)
    tablet = later(journey((150 * interval, 0), interval=interval, noise=8), interval / 2, 0, 400)
    cleaned = clean(tracks_of(merged(phone, tablet)))
    assert cleaned.tracks.lengths() == pytest.approx([150 * interval * speed], rel=0.04)


def test_spikes_make_no_second_mover():
    points = journey((6000, 10), interval=5)
    rows = np.arange(10, 1190, 20)
    points[rows, :2] += np.random.default_rng(0).uniform(500, 5000, (len(rows), 2)) * [[1, -1]]
    points[rows[::2], 1] *= -1
    points[303:318, 1] += 9000
    cleaned = clean(tracks_of(points))
    assert len(cleaned.tracks) == 1 and set(lost_rows(cleaned)) == {*rows, *range(303, 318)}


@pytest.mark.parametrize("share", [0.1, 0.4, 0.8])
@pytest.mark.parametrize("metres", [600, 20_000])
def test_a_stale_position_goes_however_often_it_returns(share, metres):
    points = journey((2000, 12), interval=10, noise=3)
    stale = np.random.default_rng(0).random(len(points)) < share
    stale[0] = True
    points[stale, :2] = 0, metres
    cleaned = clean(tracks_of(points))
    assert lost_rows(cleaned) == np.flatnonzero(stale).tolist() and cleaned.stops.empty


@pytest.mark.parametrize(("interval", "count"), [(1, 100), (5, 25), (15, 6)])
def test_far_fixes_between_two_silences_go(interval, count):
    points = journey((2400, 1.4), interval=interval)
    elapsed = points[:, 2] - START
    far = (elapsed >= 1100) & (elapsed < 1100 + count * interval)
    points[far, 1] += 13_000
    cleaned = clean(tracks_of(points[far | (elapsed <= 900) | (elapsed >= 1500)]))
    assert reasons(cleaned) == {"spike": count} and cleaned.tracks.y.max() == 0


def test_a_day_trip_by_air_stays():
    points = journey(
        (30 * 3600, 0.5),
        (3600, 200),
        (2 * 3600, 0.5),
        (3600, -200),
        (30 * 3600, 0.5),
        interval=3600,
    )
    cleaned = clean(tracks_of(points))
    assert cleaned.removed.empty and len(cleaned.tracks) == 1


def test_a_train_seen_only_at_its_stations_keeps_them():
    points = journey(*[(20, 1), (100, 20)] * 8, (20, 1), interval=2)
    cleaned = clean(tracks_of(points[(points[:, 2] - START) % 120 <= 20]))
    assert cleaned.removed.empty and len(cleaned.tracks) == 1


def test_max_speed_removes_a_fix_that_is_only_just_too_fast():
    points = journey((300, 30), interval=10)
    points[15, 1] += 280
    assert lost_rows(remove_outliers(tracks_of(points), max_speed=40)) == [15]


@pytest.mark.parametrize(("speed", "interval"), [(1.4, 1), (6, 60), (25, 5)])
def test_a_position_frozen_while_moving_is_a_gap(speed, interval):
    points = journey((1800, speed), interval=interval, noise=2)
    frozen = np.flatnonzero(np.abs(points[:, 2] - START - 750) < 150)
    points[frozen, :2] = points[frozen[0], :2]
    cleaned = clean(tracks_of(points))
    assert reasons(cleaned) == {"frozen position": len(frozen) - 1}
    assert cleaned.stops.empty and cleaned.points_added > 0


def test_a_long_stop_stays_one_although_the_receiver_wakes_late():
    points = journey((300, 10), (900, 0), (400, 10))
    points[1200:1260, 0] = points[1200, 0]
    np.testing.assert_allclose(stop_times(clean(tracks_of(points))), [[300, 1200]], atol=65)


def reporting(tmp_path, points, **quality):
    x, y, time = points.T
    pd.DataFrame({"x": x + 5e5, "y": y + 5e6, "time": time, **quality}).to_csv(
        tmp_path / "log.csv", index=False
    )
    return read(tmp_path / "log.csv", crs="EPSG:32633")


@pytest.mark.parametrize(("name", "good", "poor"), [("accuracy", 8, 400), ("hdop", 1.1, 25)])
def test_fixes_reported_as_poor_go(tmp_path, name, good, poor):
    points, quality = journey((600, 8), interval=5), np.full(121, good)
    quality[50:60] = poor
    cleaned = clean(reporting(tmp_path, points, **{name: quality}))
    assert lost_rows(cleaned) == list(range(50, 60)) and reasons(cleaned) == {"poor accuracy": 10}


@pytest.mark.parametrize(
    ("interval", "good", "poor"),
    [(5, 3, 40), (5, 300, 500), (600, 8, 400)],
    ids=["harmless", "all poor", "small beside the steps"],
)
def test_a_poor_accuracy_is_judged_against_the_recording(tmp_path, interval, good, poor):
    accuracy = np.where(np.arange(121) % 4, good, poor)
    points = journey((120 * interval, 8), interval=interval)
    assert clean(reporting(tmp_path, points, accuracy=accuracy)).removed.empty


def test_the_best_poor_fixes_carry_a_trip_through_a_long_tunnel(tmp_path):
    accuracy = np.repeat([8.0, 900, 8], [200, 240, 201])
    accuracy[200:440:4] = 600
    trips = clean(reporting(tmp_path, journey((3200, 15), interval=5), accuracy=accuracy)).tracks
    assert len(trips) == 1
    kept = accuracy[trips.row[trips.row >= 0]]
    assert 8 <= np.count_nonzero(kept == 600) <= 10 and 900 not in kept


def test_poor_fixes_indoors_make_no_trip(tmp_path):
    points, accuracy = journey((600, 2), (3000, 0), interval=10), np.full(361, 8.0)
    accuracy[100:300] = 900
    points[100:300, :2] += np.random.default_rng(0).normal(0, 200, (200, 2))
    cleaned = clean(reporting(tmp_path, points, accuracy=accuracy))
    assert cleaned.tracks.lengths() == pytest.approx([1200], rel=0.02)


def test_pace_is_the_least_speed_to_a_neighbour():
    x, y, t = np.random.default_rng(0).random((3, 30)).cumsum(axis=1)
    for i in (0, 11):
        others = np.arange(i + 1, i + NEIGHBOURS + 1)
        speeds = np.hypot(x[others] - x[i], y[others] - y[i]) / (t[others] - t[i])
        assert pace(x, y, t, i, i, 0, 29) == pytest.approx(speeds.min())


def test_a_jump_that_no_vehicle_could_make_ends_the_trip():
    points = without(journey((1800, 15), interval=5), 900, 920)
    for metres, trips in (500, 1), (9000, 2):
        shifted = points + (points[:, 2:] > START + 900) * [0, metres, 0]
        cleaned = clean(tracks_of(shifted))
        assert len(cleaned.tracks) == trips and cleaned.removed.empty


@pytest.mark.parametrize("way", [1, -1])
def test_an_end_that_catches_up_in_many_small_leaps_stays(way):
    points = journey((600, 25), noise=1)
    points[:60, 0] -= np.arange(60) % 10 * 24
    points[:, :2] = points[::way, :2]
    assert len(clean(tracks_of(points)).removed) <= 10


def test_a_wifi_position_that_keeps_returning_is_no_mover_and_no_stop():
    points = journey((2000, 12), interval=10, noise=3)
    points[1::3, :2] = np.random.default_rng(0).normal(5000, 8, (67, 2))
    cleaned = clean(tracks_of(points))
    assert reasons(cleaned) == {"spike": 67} and cleaned.stops.empty


def test_an_outing_stays_where_a_dense_log_turns_sparse():
    points = journey((2000, 9), (3000, 0.5), (300, 0, 9), (300, 0, -9), (3000, 0.5))
    sparse = (points[:, 2] - START < 2000) | ((points[:, 2] - START - 2000) % 300 == 0)
    assert remove_outliers(tracks_of(points[sparse])).removed.empty


@pytest.mark.parametrize(
    ("speed", "lap", "interval"),
    [(25, 26, 10), (12, 85, 30), (45, 170, 60)],
    ids=["glider", "criterium", "circuit"],
)
def test_laps_with_few_fixes_each_are_no_zigzag(speed, lap, interval):
    t = np.arange(150.0) * interval
    places = speed * lap / (2 * np.pi) * np.exp(2j * np.pi * t / lap)
    cleaned = remove_outliers(tracks_of(np.column_stack((places.real, places.imag, START + t))))
    assert cleaned.points_removed <= 2
