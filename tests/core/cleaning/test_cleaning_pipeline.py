from inspect import signature

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from journeys import journey, listening, tracks_of

from trajlab.core import blocks
from trajlab.core.cleaning.pipeline import clean, fill_gaps, find_stops, remove_outliers, split
from trajlab.core.errors import Cancelled, InputError, TrajLabError
from trajlab.core.model.tracks import INTERPOLATED
from trajlab.core.progress import Progress
from trajlab.core.simulation.city import simulate_city

JOBS = pytest.mark.parametrize("job", [clean, split, remove_outliers, find_stops, fill_gaps])
COLUMNS = ("x", "y", "t", "z", "row", "offsets")


@st.composite
def recordings(draw):
    """Stretches of steady steps, from standstills and ties to absurd leaps."""
    metres = st.sampled_from([0, 0, 1e-200, 0.5, 3, -3, 20, -20, 400, -400, 1e7, 1e200])
    seconds = st.sampled_from([0, 1e-6, 1, 1, 1, 30, 30, 100, 2000, 1e9, 1e200])
    stretches = st.tuples(metres, metres, seconds, st.sampled_from([1, 1, 2, 5, 70]))
    legs = np.array(draw(st.lists(stretches, min_size=1, max_size=8)), float)
    points = np.cumsum(np.repeat(legs[:, :3], legs[:, 3].astype(int), axis=0), axis=0)
    points[:, :2] += np.random.default_rng(0).normal(
        0, draw(st.sampled_from([0, 4])), (len(points), 2)
    )
    points[:, 2] += draw(st.sampled_from([0, 1.7e9, np.nan]))
    return points


def optional(*values):
    return st.sampled_from([None, None, *values])


SETTINGS = st.fixed_dictionaries(
    {
        "max_speed": optional(0.1, 30),
        "min_points": optional(1, 6),
        "max_gap": optional(20, np.inf),
        "max_stop": optional(1, 100),
        "min_time": optional(0.5, 200),
        "stop_eps": optional(1e-9, 25),
        "min_gap": optional(1e-9, 10),
    }
)


@JOBS
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # squares of 1e200 overflow
@settings(max_examples=120)
@given(arrays=st.lists(recordings(), max_size=3), chosen=SETTINGS)
def test_any_finite_input_gives_a_sound_result_or_our_own_error(job, arrays, chosen):
    raw = tracks_of(*arrays)
    before = [getattr(raw, name).copy() for name in COLUMNS]
    try:
        cleaned = job(
            raw, **{name: chosen[name] for name in chosen.keys() & signature(job).parameters}
        )
    except TrajLabError:
        return
    for name, column in zip(COLUMNS, before, strict=True):
        np.testing.assert_array_equal(getattr(raw, name), column)
    tracks = cleaned.tracks
    assert len(raw.x) - len(cleaned.removed) + cleaned.points_added == len(tracks.x)
    assert np.count_nonzero(tracks.row == INTERPOLATED) == cleaned.points_added
    rows = tracks.row[tracks.row != INTERPOLATED]
    assert len(np.unique(rows)) == len(rows)
    assert np.isfinite(tracks.x + tracks.y).all() and np.all(tracks.counts > 0)
    assert len(set(tracks.ids)) == len(tracks)
    waits = np.diff(tracks.t)[(np.diff(tracks.owner) == 0) & ~np.isnan(tracks.t[1:])]
    assert np.all(waits > 0 if job in (clean, remove_outliers) else waits >= 0)
    assert np.all(cleaned.stops["duration_s"] >= (chosen["min_time"] or 60))
    gone = set(raw.ids) - set(tracks.table["source_id"])
    for places in (cleaned.stops, cleaned.removed):
        assert set(places["trajectory_id"]) <= set(tracks.ids) | gone


@JOBS
def test_untimed_lines_pass_through_and_the_log_says_so(job):
    lines, progress = listening()
    room = journey((30, 0), noise=0.5)[:, :2]
    raw = tracks_of([[0, 0], [1, 1]], room, [[0, 0], [0, 0], [5, 0], [9000, 1], [6, 0], [7, 0]])
    cleaned = job(raw, progress=progress)
    for name in COLUMNS:
        np.testing.assert_array_equal(getattr(cleaned.tracks, name), getattr(raw, name))
    assert "without times: 3" in lines[0]


def test_removed_points_are_given_as_they_were_read():
    city = simulate_city(20)
    cleaned = clean(city.tracks)
    gone = ~np.isin(city.tracks.row, cleaned.tracks.row)
    lon, lat = city.tracks.coordinates()
    ids = city.tracks.ids[city.tracks.owner]
    times = pd.to_datetime(city.tracks.t, unit="s", utc=True)
    expected = zip(ids[gone], times[gone], lon[gone], lat[gone], strict=True)
    rows = cleaned.removed[["trajectory_id", "time", "x", "y"]].itertuples(index=False, name=None)
    assert sorted(rows) == sorted(expected)


def test_the_result_does_not_depend_on_the_block_size(monkeypatch):
    tracks = simulate_city(20).tracks
    whole = clean(tracks, max_stop=200)
    monkeypatch.setattr(blocks, "BLOCK_POINTS", 700)
    parts = clean(tracks, max_stop=200)
    np.testing.assert_allclose(parts.tracks.x, whole.tracks.x)
    pd.testing.assert_frame_equal(parts.tracks.table, whole.tracks.table)
    pd.testing.assert_frame_equal(parts.stops, whole.stops)
    assert parts.chosen == whole.chosen


def test_chosen_settings_and_the_balance_are_told():
    lines, progress = listening()
    cleaned = clean(tracks_of(journey((6000, 5), interval=300)), min_time=90, progress=progress)
    assert "min_time" not in cleaned.chosen
    assert (cleaned.chosen["max_gap"], cleaned.chosen["min_gap"]) == (4500, 900)
    assert any("MAX_GAP" in line and "4,500 s" in line for line in lines)
    assert lines[-1].startswith("21 points in - 0 removed + 0 added = 21 out.")


def test_progress_rises_to_one_and_can_cancel():
    fractions, tracks = [], simulate_city(5, 2).tracks
    clean(tracks, progress=Progress(fractions.append))
    assert np.all(np.diff(fractions) > -1e-12) and fractions[-1] == 1

    def cancel(fraction):
        if fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        clean(tracks, progress=Progress(cancel))


@pytest.mark.parametrize(
    "bad",
    [{"max_gap": -1}, {"min_time": 0}, {"stop_eps": np.nan}, {"min_points": 1.5}, {"fill": "arc"}],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad)).upper()):
        clean(tracks_of(journey((9, 1))), **bad)
