from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from journeys import START, journey, listening, tracks_of, without

from trajlab.core.cleaning.pipeline import clean, split
from trajlab.core.cleaning.sampling import intervals
from trajlab.core.errors import InputError
from trajlab.core.io.files import read
from trajlab.core.simulation.fleet import simulate_buses

BOTH = pytest.mark.parametrize("job", [split, clean])
DAY = journey((3000, 0), (600, 10), (9000, 0), (600, 0, 10), (600, 0), (600, -10), noise=3)


@BOTH
def test_a_continuous_log_is_cut_at_long_stops_but_not_at_a_cafe(job):
    cleaned = job(tracks_of(DAY, ids=["van"]))
    tracks = cleaned.tracks
    assert tracks.ids.tolist() == ["van_1", "van_2"]
    assert set(tracks.table["source_id"]) == {"van"}
    assert tracks.start_times - START == pytest.approx([3000, 12_600], abs=3)
    assert tracks.end_times - START == pytest.approx([3600, 14_400], abs=3)
    assert cleaned.stops["trajectory_id"].tolist() == ["van_1", "van_1", "van_2"]
    assert set(cleaned.removed["reason"]) == {"stop"}


@pytest.mark.parametrize(("leg", "rest", "pieces"), [(30, 30, 2), (150, 30, 1), (300, 50, 2)])
def test_half_an_hour_ends_a_short_trip_but_is_a_rest_on_a_long_one(leg, rest, pieces):
    points = journey((60 * leg, 1.3), (60 * rest, 0), (60 * leg, 1.3), interval=10, noise=3)
    assert len(split(tracks_of(points)).tracks) == pieces


def test_split_leaves_the_points_of_short_stops():
    assert split(tracks_of(DAY)).tracks.counts[1] == pytest.approx(1800, abs=3)


def test_max_stop_sets_which_stops_cut():
    counts = [len(split(tracks_of(DAY), max_stop=limit).tracks) for limit in (300, 10_000)]
    assert counts == [3, 1]


@BOTH
@pytest.mark.parametrize(
    ("speed", "silence", "pieces"), [(20, 180, 1), (20, 900, 2), (0, 900, 1), (0, 4000, 2)]
)
def test_silence_cuts_by_its_length_and_by_whether_the_track_moved(job, speed, silence, pieces):
    points = journey((300, 20), (silence, speed), (300, 20), noise=2)
    cleaned = job(tracks_of(without(points, 300, 300 + silence)))
    assert len(cleaned.tracks) == pieces
    assert len(cleaned.stops) == (speed == 0)


@pytest.mark.parametrize("speed", [0, 20])
def test_a_given_max_gap_cuts_at_any_longer_silence(speed):
    tracks = tracks_of(without(journey((300, 20), (100, speed), (300, 20)), 300, 400))
    assert [len(split(tracks, max_gap=limit).tracks) for limit in (99, 100)] == [2, 1]


@pytest.mark.parametrize(
    "t",
    [
        np.arange(50) * 21_600,
        np.cumsum(np.random.default_rng(0).exponential(600, 300)),
        (np.arange(60)[:, None] * 1800 + np.arange(10)).ravel(),
        np.append(np.arange(20_000), 20_000 + np.arange(30) * 1800),
    ],
    ids=["four a day", "irregular", "bursts", "dense then sparse"],
)
def test_slow_sampling_is_not_taken_for_gaps(t):
    cleaned = clean(tracks_of(np.column_stack((6 * t, 0 * t, START + t))))
    assert len(cleaned.tracks) == 1 and cleaned.removed.empty


def test_trips_far_apart_under_one_id_are_cut():
    days = [journey((600, 3), interval=10) + np.array([0, 5e4, 86_400]) * day for day in range(9)]
    assert len(clean(tracks_of(np.concatenate(days))).tracks) == 9


def test_the_usual_interval_is_near_the_median():
    waits = [np.random.default_rng(0).uniform(0.7, 1.3, 99) * wait for wait in (0.1, 5, 900)]
    tracks = tracks_of(*(np.column_stack([np.cumsum(wait)] * 3) for wait in waits), [[0, 0]])
    assert intervals(tracks) == pytest.approx([0.1, 5, 900, 0], rel=0.25)


def test_new_ids_never_clash_with_old_ones():
    cut = without(journey((2000, 9), interval=10), 500, 1500)
    tracks = tracks_of(cut, journey((60, 9)), ids=["a", "a_1"]).with_columns(driver=["Zoë", "Al"])
    table = split(tracks).tracks.table
    assert table["trajectory_id"].tolist() == ["a__1", "a__2", "a_1"]
    assert table["driver"].tolist() == ["Zoë", "Zoë", "Al"]


@pytest.fixture
def taxi(tmp_path):
    table = pd.DataFrame({"lon": 8.5 + np.arange(30) * 1e-3, "lat": 47.3, "firm": "Blue"})
    table["time"] = START + 10 * np.arange(30)
    table["fare"] = ["no"] * 10 + ["yes"] * 4 + [None] + ["yes"] * 5 + ["no"] * 10
    table.to_csv(tmp_path / "taxi.csv", index=False)
    return read(tmp_path / "taxi.csv")


@BOTH
def test_split_field_cuts_where_a_known_value_changes(job, taxi):
    assert job(taxi, split_field="fare").tracks.counts.tolist() == [10, 10, 10]


def test_each_piece_carries_its_value_of_split_field(taxi):
    assert split(taxi, split_field="fare").tracks.table["fare"].tolist() == ["no", "yes", "no"]


def test_interpolated_points_have_no_value_to_change(taxi):
    tracks = replace(taxi, row=np.where(np.arange(30) == 17, -1, taxi.row))
    assert len(split(tracks, split_field="fare").tracks) == 3


def test_a_constant_split_field_cuts_nothing_and_an_unknown_one_is_refused(taxi):
    lines, progress = listening()
    assert len(split(taxi, split_field="firm", progress=progress).tracks) == 1
    assert "cuts nothing" in lines[0]
    with pytest.raises(InputError, match=r"SPLIT_FIELD.*fare"):
        split(taxi, split_field="occupied")


@BOTH
def test_at_termini_cuts_a_shuttling_log_into_named_runs(job):
    logs = simulate_buses().logs
    cleaned = job(logs, at_termini=True)
    assert len(set(cleaned.tracks.ids)) == 8 * len(logs) > len(job(logs).tracks)
    assert set(cleaned.stops["trajectory_id"]) <= set(cleaned.tracks.ids)
