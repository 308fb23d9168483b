"""Partial trips, trips that really follow their routes, centre lines, groups and copies."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from public_data import shared
from route_shapes import CORNER, EAST, scene, shifted

from trajlab.benchmarks import known_routes as known
from trajlab.core.clustering.methods.dbscan import dbscan
from trajlab.core.clustering.routes.automatic import cluster_routes
from trajlab.core.errors import InputError
from trajlab.core.model.tracks import Tracks
from trajlab.core.simulation.city import simulate_short_trips
from trajlab.core.simulation.fleet import simulate_buses, simulate_taxis, truncated
from trajlab.core.workflows.find_routes import find_routes

LONG = [(0, 0), (10_000, 0)]


def sizes(result):
    return result.routes.table["cluster_size"].tolist()


def stretches(*ends):
    return [([(start, 0), (end, 0)], 1) for start, end in ends]


def farthest_from(path, routes):
    line = shapely.LineString(routes.points(0)[:, :2])
    return shapely.hausdorff_distance(line, shapely.LineString(path), densify=0.05)


@pytest.mark.parametrize(
    ("name", "id_field", "ari"),
    [
        ("austin-buses", "track_id", 0.92),
        ("austin-buses", "vehicle", 0.88),
        ("mobilitynet-legs", "track_id", 0.9),
    ],
)
def test_real_recordings_need_no_settings(name, id_field, ari):
    raw = known.recordings(shared("data"), name, id_field)
    found = find_routes(raw).clustering
    assert known.ari_by_middle_fix(raw, found) >= ari
    assert known.share_along(found) >= 0.95


def test_simulated_logs_give_their_lines_movers_and_detours():
    fleet = simulate_buses(12, 4, runs=12, detours=0.06)
    found = find_routes(fleet.logs)
    assert len(found.tracks) == len(fleet.trips)
    assert sorted(sizes(found)) == [18] * 6 + [36]
    assert found.routes.table["movers"].tolist() == [3] * 7
    assert (found.tracks.table["off_route_m"] > 0).tolist() == fleet.trips.table["detour"].tolist()
    assert len(find_routes(fleet.logs, at_termini=False).tracks) == 12


def test_truncated_trips_join_their_route_and_do_not_shorten_it():
    cut_short = stretches(*((0, end) for end in np.arange(2000, 7000, 200)))
    result = cluster_routes(scene((LONG, 6), *cut_short))
    route = result.routes.table.iloc[0]
    assert (sizes(result), route["whole_trips"]) == ([31], 6)
    assert route["typical_length_m"] == pytest.approx(10_000, abs=20)
    assert int(route["trajectory_id"]) < 6
    assert result.tracks.table["coverage"][[0, 6, 21]].tolist() == pytest.approx(
        [1, 0.2, 0.5], 0.02
    )


def test_a_short_working_is_a_route_only_if_many_make_it():
    short = [(0, 0), (6000, 0)]
    assert sizes(cluster_routes(scene((LONG, 20), (short, 8)))) == [20, 8]
    assert sizes(cluster_routes(scene((LONG, 20), (short, 3)))) == [23]


def test_a_variant_is_a_route_only_if_many_make_it():
    variant = [(0, 0), (4000, 0), (4000, 500), (5000, 500), (5000, 0), (10_000, 0)]
    assert sizes(cluster_routes(scene((LONG, 20), (variant, 8), points=90))) == [20, 8]
    result = cluster_routes(scene((LONG, 20), (variant, 3), points=90))
    assert (sizes(result), len(result.detours)) == ([23], 3)


def test_a_scrap_on_a_shared_street_is_left_alone():
    branch = [(0, 0), (5000, 0), (5000, 5000)]
    tracks = scene((LONG, 9), (branch, 6), *stretches((1000, 3500), (4000, 6500)))
    assert cluster_routes(tracks).labels[-2:].tolist() == [-1, 1]


def test_a_route_that_no_three_trips_make_whole_is_pieced_together():
    ends = (0, 9900), (100, 7000), (3000, 10_000), (0, 4000), (5500, 10_000), (2000, 6000)
    result = cluster_routes(scene(*stretches(*ends)))
    assert sizes(result) == [6]
    assert result.routes.lengths()[0] > 9700


def test_milling_about_beside_a_route_is_not_following_it():
    trips = scene((LONG, 5))
    blob = np.random.default_rng(0).normal((3000, 0), 50, (60, 2))
    tracks = Tracks.from_arrays([*(trips.points(trip)[:, :2] for trip in range(5)), blob])
    assert cluster_routes(tracks).labels[-1] == -1


def test_trips_that_only_head_the_same_way_are_the_coarser_level():
    heading = [(shifted(LONG, north=north), 1) for north in range(0, 2500, 250)]
    assert sizes(cluster_routes(scene(*heading))) == []
    assert sizes(cluster_routes(scene(*heading), detail="coarser")) == [10]


def test_taxis_follow_the_routes_that_they_are_given():
    result = cluster_routes(simulate_taxis(60, 25, seed=4).trips)
    assert 0 < np.mean(result.labels > 0) < 0.1
    assert known.share_along(result) >= 0.95


def test_a_crowd_of_one_offs_makes_few_routes_and_joins_few():
    simulation = simulate_short_trips(1500, 12, points=12, one_offs=0.7, extent=2000)
    result = cluster_routes(simulation.tracks)
    assert 12 <= len(result.routes) <= 20
    assert np.mean(result.labels[simulation.route < 0] > 0) < 0.055


def test_half_of_the_trips_cut_short():
    trips = truncated(simulate_buses(12, 4, runs=12).trips, 0.5)
    trips = trips.with_columns(truth=trips.table["route"] + 1)
    assert known.ari(cluster_routes(trips).labels, trips) >= 0.95


def test_the_line_is_truer_than_the_typical_trip():
    tracks = scene((CORNER, 15), noise=15, points=250)
    result, medoids = cluster_routes(tracks), dbscan(tracks).routes
    assert result.routes.ids.tolist() == medoids.ids.tolist()
    assert farthest_from(CORNER, result.routes) < 25 < 35 < farthest_from(CORNER, medoids)
    assert result.routes.lengths()[0] == pytest.approx(2500, 0.02)


def test_sparse_fixes_together_find_the_corners():
    stairs = [(500 * ((step + 1) // 2), 500 * (step // 2)) for step in range(11)]
    dense = scene((stairs, 20), points=501)
    place = np.arange(len(dense.x)) % 501
    sparse = dense.keep(((place + 2 * dense.owner) % 41 == 0) | (place % 500 == 0))
    assert farthest_from(stairs, cluster_routes(sparse).routes) < 60
    assert farthest_from(stairs, dbscan(sparse).routes) > 120


def test_where_only_one_trip_was_recorded_the_line_follows_it():
    bend = [(0, 0), (3000, 0), (3000, 300), (3300, 300), (3300, 0), (6000, 0)]
    tracks = scene((bend, 4), points=331)
    silent = (tracks.owner > 0) & (np.abs(tracks.x - 3150) < 200)
    assert farthest_from(bend, cluster_routes(tracks.keep(~silent), min_size=2).routes) < 60


def test_the_line_has_the_typical_trips_times():
    result = cluster_routes(simulate_buses(2, 1, loops=0).trips)
    typical = result.tracks[list(result.routes.ids)]
    assert result.routes.start_times == pytest.approx(typical.start_times, abs=1e-3)
    assert result.routes.end_times == pytest.approx(typical.end_times, abs=1e-3)


def test_groups_have_routes_of_their_own():
    who = ["ann"] * 5 + [None] * 4 + ["bob"] * 2 + ["bob"]
    tracks = scene((EAST, 11), ([(0, 0), (900, 0)], 1)).with_columns(who=who)
    result = cluster_routes(tracks, group_field="who", min_size=4)
    assert result.labels.tolist() == [1] * 5 + [2] * 4 + [-1] * 3
    assert result.routes.table["who"].fillna("").tolist() == ["ann", ""]
    with pytest.raises(InputError, match="GROUP_FIELD"):
        find_routes(tracks, group_field="whom")


def test_a_group_field_of_the_points_cuts_the_log():
    fleet = simulate_buses(3, 1, loops=0, runs=1)
    logs = fleet.logs
    late = np.arange(len(logs.x)) > (logs.offsets[:-1] + logs.counts // 2)[logs.owner]
    source = replace(logs.source, attributes=logs.source.attributes.assign(occupied=late))
    found = find_routes(replace(logs, source=source), group_field="occupied", match="either_way")
    assert found.tracks.table["occupied"].tolist() == [False, True] * 3


def test_copies_of_a_recording_count_once():
    trips = simulate_buses(1, 1, loops=0, runs=5).trips
    tracks = trips.take([0, 2, 4, 0, 1, 1, 1])
    tracks = replace(tracks, x=tracks.x + 0.1 * tracks.owner)
    result = cluster_routes(tracks, min_size=3)
    assert (result.labels.tolist(), sizes(result)) == ([1, 1, 1, 1, -1, -1, -1], [3])
