import numpy as np
import pandas as pd
import pytest
from journeys import START, journey, listening, lost_rows, tracks_of, without

from trajlab.core.cleaning.pipeline import clean, remove_outliers
from trajlab.core.io.files import read

PACES = pytest.mark.parametrize(("speed", "interval"), [(1.4, 1), (1.4, 30), (6, 5), (25, 10)])


def trip(speed, interval, count=200):
    return journey(((count - 1) * interval, speed), interval=interval, noise=3)


@PACES
@pytest.mark.parametrize("rows", [[0], [199], [0, 1, 2], [1], [198], [50], [50, 51], [50, 52]])
def test_bad_fixes_go_and_their_neighbours_stay(speed, interval, rows):
    points = trip(speed, interval)
    points[rows, 1] += 2000
    cleaned = clean(tracks_of(points))
    assert lost_rows(cleaned) == rows
    assert set(cleaned.removed["reason"]) == {"spike"}


@PACES
@pytest.mark.parametrize("scattered", [False, True])
@pytest.mark.parametrize("count", [4, 12])
def test_a_burst_goes_and_makes_no_stop(speed, interval, scattered, count):
    points = trip(speed, interval)
    angles = np.random.default_rng(1).uniform(0, 2 * np.pi, count) * scattered
    points[80 : 80 + count, :2] += 3000 * np.column_stack((np.sin(angles), np.cos(angles)))
    cleaned = clean(tracks_of(points))
    assert lost_rows(cleaned) == list(range(80, 80 + count))
    assert cleaned.stops.empty


def test_a_stale_position_before_the_first_true_fix_makes_no_stop():
    points = trip(5, 1)
    points[:90, :2] = [-40_000, 3000]
    cleaned = clean(tracks_of(points))
    assert lost_rows(cleaned) == list(range(90)) and cleaned.stops.empty


def test_a_small_spike_goes_when_the_receiver_is_good():
    points = journey((200, 1.4), noise=1)
    points[70, 1] += 35
    assert lost_rows(clean(tracks_of(points))) == [70]


@pytest.mark.parametrize("rows", [range(150), range(60, 190), range(170, 200), range(90, 91)])
def test_a_run_at_zero_zero_goes_however_long_it_is(tmp_path, rows):
    table = pd.DataFrame({"lon": 8.5 + np.arange(200) * 1e-4, "lat": 47.3})
    table.loc[list(rows)] = 0
    table.assign(time=START + 5 * np.arange(200)).to_csv(tmp_path / "log.csv", index=False)
    cleaned = clean(read(tmp_path / "log.csv"), min_points=2)
    assert cleaned.stops.empty
    assert cleaned.points_out - cleaned.points_added == 200 - len(rows)
    assert cleaned.tracks.coordinates()[0].min() >= 8.5


def test_a_ship_may_sail_through_zero_zero(tmp_path):
    table = pd.DataFrame({"lon": np.arange(-20, 21) / 100, "lat": 0.0})
    table.assign(time=START + 120 * np.arange(41)).to_csv(tmp_path / "ship.csv", index=False)
    assert clean(read(tmp_path / "ship.csv")).removed.empty


@pytest.mark.parametrize("settings", [{}, {"max_speed": 40}])
@pytest.mark.parametrize(("metres", "seconds"), [(800, 0), (3000, 120), (900_000, 7200)])
def test_what_follows_a_real_jump_stays(metres, seconds, settings):
    points = trip(5, 1)
    points[100:] += [0, metres, seconds]
    assert clean(tracks_of(points), **settings).removed.empty


def test_a_spike_does_not_take_the_fixes_after_a_real_jump_with_it():
    points = trip(5, 1)
    points[100:, 1] += 800
    points[130, 1] -= 800
    assert lost_rows(clean(tracks_of(points))) == [130]


@pytest.mark.parametrize(
    "points",
    [
        journey((300, 14), (300, 0, 14), (300, 0, -14), interval=30),
        journey(*[(35, 12), (40, 0.1)] * 10, interval=25),
        journey((9000, 0.01), (150, 12), (150, -12, 0.1), (9000, 0.01), interval=30),
        journey((6000, 0.2), (300, 9), (300, -9), (6000, 0.2), interval=300),
        journey((600, 1.3), (3000, 240), (600, 1.3), interval=10),
    ],
    ids=["corner and U-turn", "stop and go", "errand", "bird's outing", "flight"],
)
def test_real_manoeuvres_are_no_spikes(points):
    assert remove_outliers(tracks_of(points)).removed.empty


@pytest.mark.parametrize(("speed", "metres"), [(0.1, 40_000), (7, 12_000)])
def test_sparse_data_loses_an_impossible_fix(speed, metres):
    points = trip(speed, 300)
    points[90, 1] += metres
    assert lost_rows(remove_outliers(tracks_of(points))) == [90]


def test_max_speed_is_the_only_test_when_given():
    points = journey((1000, 2), interval=10)
    points[[30, 60], 1] += [150, 400]
    assert lost_rows(remove_outliers(tracks_of(points), max_speed=20)) == [60]


def test_repeats_go_but_a_loop_may_close():
    loop = journey((20, 5), (5, 0), (20, 0, 5), (20, -5, -5))
    cleaned = remove_outliers(tracks_of(loop))
    assert lost_rows(cleaned) == [21, 22, 23, 24, 25]
    assert set(cleaned.removed["reason"]) == {"repeated position"}


def test_stationary_and_tiny_tracks_go_with_their_reasons():
    tracks = tracks_of(journey((40, 0), noise=3), trip(5, 1, 4), trip(5, 1), ids=list("abc"))
    cleaned = remove_outliers(tracks, min_points=5)
    assert cleaned.tracks.ids.tolist() == ["c"]
    reasons = cleaned.removed.groupby("trajectory_id")["reason"].agg(set)
    assert reasons.to_dict() == {"a": {"stationary track"}, "b": {"too few points"}}


def test_an_odd_repeated_time_loses_its_later_fix():
    points = trip(5, 1)
    points[51, 2] = points[50, 2]
    cleaned = clean(tracks_of(points))
    assert lost_rows(cleaned) == [51]
    assert cleaned.removed["reason"].tolist() == ["repeated time"]


def test_a_clock_coarser_than_the_sampling_loses_no_fix():
    points = journey((590, 5), interval=10)
    coarse = points.copy()
    coarse[:, 2] -= (points[:, 2] - START) % 60
    np.testing.assert_allclose(clean(tracks_of(coarse)).tracks.points(0), points, rtol=0, atol=1e-5)


def test_a_clock_that_never_ticks_leaves_a_line_without_times():
    lines, progress = listening()
    cleaned = clean(tracks_of(without(trip(5, 1), 20, 60) * [1, 1, 0]), progress=progress)
    assert cleaned.removed.empty and not cleaned.tracks.timed.any()
    assert any("one time throughout" in line for line in lines)


def test_sharp_corners_at_a_fix_a_minute_are_no_spikes():
    legs = [(600, 11), (60, 8, 8), (60, 8, -8)] * 5
    assert remove_outliers(tracks_of(journey(*legs, (600, 11), interval=60, noise=4))).removed.empty


def test_a_few_fixes_just_off_the_line_go_together():
    points = trip(1.4, 30)
    points[50:52, 1] += 300
    assert lost_rows(clean(tracks_of(points))) == [50, 51]


def test_ends_that_are_in_reach_but_outrun_the_trip_go():
    points = trip(1.4, 30)
    points[[0, -1], 1] += 300
    assert lost_rows(clean(tracks_of(points))) == [0, 199]
