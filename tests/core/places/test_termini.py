from dataclasses import replace

import numpy as np
import pytest

from trajlab.core.model.tracks import Tracks
from trajlab.core.places.termini.cuts import terminus_cuts
from trajlab.core.simulation.fleet import simulate_buses, simulate_taxis, truncated

A, BEND, B = (0, 0), (4000, 0), (4000, 3000)
THERE_AND_BACK = [A, BEND, B, BEND]
RING = [(0, 0), (2000, 0), (2000, 1500), (0, 1500)]


def log(corners, rests=(), step=50.0, start=0.0):
    """At 10 m/s, resting five minutes at each corner that is among `rests`."""
    corners = np.repeat(np.array(corners, float), 2, axis=0)
    seconds = np.hypot(*np.diff(corners, axis=0).T) / 10
    seconds[2:-1:2] = [300 * (tuple(corner) in rests) for corner in corners[2:-2:2]]
    clock = np.append(0, np.cumsum(seconds))
    t = np.arange(0, clock[-1] + 1, step / 10)
    path = np.column_stack([np.interp(t, clock, axis) for axis in corners.T])
    return np.column_stack((path + np.random.default_rng(0).normal(0, 3, path.shape), t + start))


def cuts_of(tracks):
    return terminus_cuts(tracks, np.arange(len(tracks)))


def cut_at(*logs, within=150):
    """The place of each cut, to the nearest half kilometre, which it must be near."""
    tracks = Tracks.from_arrays(logs)
    cuts = cuts_of(tracks)
    places = np.column_stack((tracks.x[cuts], tracks.y[cuts]))
    rounded = np.rint(places / 500) * 500
    assert np.all(np.abs(places - rounded) < within)
    return [tuple(place) for place in rounded.tolist()]


@pytest.mark.parametrize("rests", [(), (A, B)])
def test_a_shuttle_is_cut_at_both_ends(rests):
    assert cut_at(log(THERE_AND_BACK * 2 + [A], rests)) == [B, A, B]


@pytest.mark.parametrize("factor", [0.01, 100])
def test_size_and_times_do_not_matter(factor):
    tracks = Tracks.from_arrays([log(THERE_AND_BACK * 3)[:, :2]])
    scaled = replace(tracks, x=tracks.x * factor, y=tracks.y * factor)
    assert len(cuts_of(tracks)) == 5
    assert cuts_of(scaled).tolist() == cuts_of(tracks).tolist()


def test_outings_stay_whole_however_often_they_are_made():
    outing = [*THERE_AND_BACK, A]
    assert cut_at(*(log(outing) for _ in range(12))) == []
    assert cut_at(*(log(outing) for _ in range(12)), log(THERE_AND_BACK * 2 + [A])).count(B) == 0


def test_a_short_log_is_cut_where_other_vehicles_turn():
    short = log([(1000, 0), BEND, B, BEND, (3000, 0)])
    assert cut_at(short) == []
    assert cut_at(short, log(THERE_AND_BACK * 2)) == [B, B, A, B]


def test_a_rest_that_already_ended_a_trip_does_not_make_outings_of_a_shift():
    trips = Tracks.from_arrays([log([*THERE_AND_BACK, A], start=2700 * k) for k in range(3)])
    assert len(terminus_cuts(trips, np.zeros(3, np.int64))) == 3
    daily = replace(trips, t=trips.t + 86_400 * trips.owner)
    assert len(terminus_cuts(daily, np.zeros(3, np.int64))) == 0


@pytest.mark.parametrize("depth", [800, 2500])
@pytest.mark.parametrize("at", [1500, 4000])
def test_a_spur_is_no_terminus_even_where_another_line_ends(depth, at):
    tip, end = (at, depth), (8000, 0)
    spur = [(at, 0), tip, (at, 0)]
    line = log([A, *spur, end, *spur] * 3)
    assert cut_at(line) == [end, A, end, A, end]
    other = log([(at + 5000, depth), tip] * 4)
    tracks = Tracks.from_arrays([line, other])
    assert np.bincount(tracks.owner[cuts_of(tracks)]).tolist() == [5, 6]


def test_the_cut_is_where_vehicles_rest_on_a_terminal_loop():
    stand = (6000, 500)
    way = [A, (5500, 0), (6500, 0), (6500, 500), stand, (5500, 500), (5500, 0)]
    assert cut_at(log(way * 2 + [A], [stand])) == [stand, A, stand]


def test_laps_are_cut_where_vehicles_rest():
    logs = log(RING * 4, [RING[2]]), log(RING[1:] + RING * 3, [RING[2]])
    assert cut_at(*logs, within=200) == [RING[2]] * 8


def test_laps_without_a_rest_are_cut_at_one_place_for_all():
    assert set(cut_at(log(RING * 5), log(RING[2:] + RING * 3), within=250)) == {RING[0]}


def test_a_far_depot_does_not_hide_a_small_loop():
    depot = (-15_000, 0)
    assert cut_at(log([depot, *RING * 15, RING[0], depot], [RING[2]]), within=250) == [RING[2]] * 15


def test_one_lap_and_a_bit_stays_whole():
    assert cut_at(log(RING + RING[:2])) == []


def test_jitter_and_wild_fixes_are_no_runs():
    blob = np.random.default_rng(0).normal(0, 20, (3000, 2))
    wild = log([A, (2000, 0)])
    wild[10:30:4, 1] += 9000
    assert cut_at(blob, wild[:, :2]) == []


@pytest.mark.parametrize("interval", [2, 30, 120])
def test_simulated_buses_are_cut_into_their_runs(interval):
    fleet = simulate_buses(8, interval=interval, detours=0.1)
    starts = np.setdiff1d(fleet.trips.offsets, fleet.logs.offsets)
    cuts = cuts_of(fleet.logs)
    assert len(cuts) == len(starts)
    assert np.abs(fleet.logs.t[cuts] - fleet.logs.t[starts]).max() <= 240 + interval


def test_logs_that_begin_and_end_anywhere():
    logs = truncated(simulate_buses(12, loops=0, runs=4).logs, 1, least=0.5)
    assert len(cuts_of(logs)) >= 1.5 * len(logs)


def test_taxis_stay_whole():
    assert len(cuts_of(simulate_taxis(60, 30).logs)) == 0
