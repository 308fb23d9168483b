import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import NOON, layer, read_logged


def timed_line(seconds, order=None):
    order = range(len(seconds)) if order is None else order
    vertices = (f"{11 + i / 1000} 48 {NOON + s}" for i, s in zip(order, seconds, strict=True))
    return layer([f"LINESTRING M ({', '.join(vertices)})"])


def test_points_out_of_order_are_sorted_by_time():
    tracks, log = read_logged(timed_line([30, 40, 0, 10, 20], order=[3, 4, 0, 1, 2]))
    assert (np.diff(tracks.x) > 0).all()
    assert tracks.row.tolist() == [2, 3, 4, 0, 1]
    assert "put in order" in log


def test_a_clock_that_steps_back_does_not_shuffle_the_path():
    tracks, log = read_logged(timed_line([0, 10, 20, 30, 40, 5, 15, 25, 35]))
    assert tracks.row.tolist() == list(range(9))
    assert (tracks.t - NOON).tolist() == list(range(0, 90, 10))
    assert "steps back" in log


@pytest.mark.parametrize("stray", [-9000, 9000])
@pytest.mark.parametrize("place", [1, 2, 4])
def test_one_wrong_time_moves_no_other(place, stray):
    seconds = [0, 10, 20, 30, 40, 50, 60]
    seconds[place] = stray
    tracks, _ = read_logged(timed_line(seconds))
    assert (tracks.t - NOON).tolist() == [0, 10, 20, 30, 40, 50, 60]


def test_repeated_times_keep_their_order():
    tracks, _ = read_logged(timed_line([0, 0, 60, 60, 120]))
    assert tracks.row.tolist() == [0, 1, 2, 3, 4]
    assert (tracks.t - NOON).tolist() == [0, 0, 60, 60, 120]


@pytest.mark.parametrize(
    ("seconds", "said"), [([5] * 4, "stands still"), ([0, 9] + [np.nan] * 3, "Most points")]
)
def test_times_that_say_nothing_are_not_used(seconds, said):
    tracks, log = read_logged(timed_line(seconds))
    assert tracks.counts.tolist() == [len(seconds)]
    assert np.isnan(tracks.t).all()
    assert said in log


@given(st.lists(st.integers(0, 6) | st.just(np.nan), min_size=2, max_size=9))
def test_times_never_fall_or_are_all_unknown(seconds):
    tracks, _ = read_logged(timed_line(seconds))
    assert sorted(tracks.row) == list(range(len(seconds)))
    assert np.isnan(tracks.t).all() or (np.diff(tracks.t) >= 0).all()


YEAR = 365 * 86400


def table(seconds, places=None):
    places = range(len(seconds)) if places is None else places
    return layer([f"POINT ({11 + i / 1000} 48)" for i in places], time=NOON + np.array(seconds))


@pytest.mark.parametrize("source", [timed_line, table])
@pytest.mark.parametrize("odd", [slice(0, 3), slice(3, 5), slice(6, 9)])
@pytest.mark.parametrize(
    ("leap", "said"),
    [(-1024 * 7 * 86400, "1,024 weeks"), (-21 * YEAR, "leaps years"), (59 * YEAR, "leaps years")],
)
def test_a_clock_that_leaps_decades_is_put_right(source, odd, leap, said):
    seconds = np.arange(0, 90, 10, dtype=np.int64)
    seconds[odd] += leap
    tracks, log = read_logged(source(seconds))
    assert tracks.row.tolist() == list(range(9))
    assert (tracks.t - NOON).tolist() == list(range(0, 90, 10))
    assert said in log


def test_a_mover_that_turns_up_elsewhere_years_later_is_only_reported():
    seconds = [-9 * YEAR, 10 - 9 * YEAR, 0, 10, 20]
    tracks, log = read_logged(table(seconds, [500, 501, 0, 1, 2]))
    assert (tracks.t - NOON).tolist() == seconds
    assert "They were kept" in log
