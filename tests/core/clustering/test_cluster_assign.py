from dataclasses import replace

import numpy as np
import pytest
from public_data import shared
from route_shapes import CORNER, EAST, NORTH, WEST, listening, scene, shifted, wanderers

from trajlab.core.clustering.methods.ahc import ahc
from trajlab.core.clustering.routes.assign import assign
from trajlab.core.clustering.routes.automatic import cluster_routes
from trajlab.core.errors import InputError
from trajlab.core.io.read_features import from_features
from trajlab.core.io.write_features import line_features
from trajlab.core.model.polylines import INTERPOLATED
from trajlab.core.model.tracks import Tracks
from trajlab.core.simulation.city import simulate_short_trips
from trajlab.core.workflows.find_routes import find_routes


def labels(assignment):
    return assignment.tracks.table["cluster_id"].fillna(0).tolist()


def edited(routes, **columns):
    return replace(routes, table=routes.table.assign(**columns))


@pytest.fixture(scope="module")
def routes():
    return cluster_routes(scene((EAST, 20), (CORNER, 10))).routes


def test_new_trips_get_their_routes_and_strangers_are_flagged(routes):
    assignment = assign(scene((CORNER, 2), (EAST, 2), (WEST, 1), (NORTH, 1), seed=1), routes)
    table = assignment.tracks.table
    assert labels(assignment) == [2, 2, 1, 1, 0, 0]
    assert table["anomaly"].tolist() == [False] * 4 + [True] * 2
    assert table["route_dist"][:4].max() < 20 < 500 < table["route_dist"][4:].min()


def test_each_route_has_a_limit_of_its_own():
    far = shifted(EAST, north=5000)
    routes = ahc(scene((EAST, 30, 2), (far, 20, 90)), clusters=2).routes
    trips = scene((shifted(EAST, north=130), 1), (shifted(far, north=130), 1), noise=0)
    assert labels(assign(trips, routes)) == [0, 2]
    assert labels(assign(trips, routes, max_distance=500)) == [1, 2]
    assert labels(assign(trips, routes, max_distance=10)) == [0, 0]


def test_routes_that_went_through_a_layer_take_their_own_trips_back():
    tracks = simulate_short_trips(300, 8, one_offs=0.1).tracks
    result = cluster_routes(tracks, measure="frechet")
    assignment = assign(result.tracks, from_features(line_features(result.routes)))
    assert assignment.comparison == result.comparison
    assert np.mean(labels(assignment) == np.maximum(result.labels, 0)) > 0.97


def test_the_stored_comparison_is_used():
    routes = cluster_routes(scene((EAST, 5)), match="either_way").routes
    progress, said = listening()
    settings = {"match": "directed", "measure": "dtw", "omega": 1.0}
    assert labels(assign(scene((WEST, 1)), routes, progress=progress, **settings)) == [1]
    assert any("no effect: MATCH, MEASURE." in sentence for sentence in said)


@pytest.mark.parametrize("match", ["either_way", "same_ground"])
def test_match_lets_trips_run_against_a_line(routes, match):
    back = scene((WEST, 1), ([(1900, 0), (1200, 0)], 1))
    for lines in (routes, Tracks.from_arrays([EAST])):
        assert labels(assign(back, lines)) == [0, 0]
        assert labels(assign(back, lines, match=match)) == [1, 1]


def test_raw_has_no_effect_where_the_measure_has_no_such_scale():
    trips, lines = scene((EAST, 1), (NORTH, 1)), Tracks.from_arrays([EAST])
    assert labels(assign(trips, lines, raw=True, match="same_ground")) == [1, 0]


def test_a_part_of_a_route_is_no_anomaly_but_a_scrap_of_two_has_none(routes):
    trips = scene(([(900, 0), (2000, 0)], 1), ([(200, 0), (700, 0)], 1))
    table = assign(trips, routes).tracks.table
    assert table["anomaly"].tolist() == [False, True]
    assert table["coverage"][0] == pytest.approx(0.55, abs=0.02)
    assert labels(assign(trips, routes, max_distance=50)) == [0, 0]


@pytest.mark.parametrize("aside", [150, 500])
def test_a_detour_keeps_its_route_and_is_an_anomaly(routes, aside):
    way = [(0, 0), (1200, 0), (1200, -aside), (1500, -aside), (1500, 0), (2000, 0)]
    assignment = assign(scene((way, 1), (EAST, 1), points=200, noise=1), routes)
    table, detours = assignment.tracks.table, assignment.to_geodataframe("detours")
    assert (labels(assignment), table["anomaly"].tolist()) == ([1, 1], [True, False])
    assert table["off_route_m"].tolist() == pytest.approx([300 + 2 * (aside - 50), 0], rel=0.15)
    assert detours["farthest_m"].tolist() == pytest.approx([aside], abs=15)
    assert detours["length_m"].tolist() == pytest.approx([table["off_route_m"][0]])


def test_a_wild_fix_a_filled_gap_and_a_short_overrun_are_no_detours(routes):
    trips = scene((EAST, 1), (CORNER, 1), ([(-200, 0), (2200, 0)], 1), points=100)
    x, y, row, gap = trips.x.copy(), trips.y.copy(), trips.row.copy(), slice(125, 155)
    y[50], row[gap] = 190, INTERPOLATED
    x[gap], y[gap] = (np.linspace(axis[124], axis[155], 30) for axis in (x, y))
    assert not assign(replace(trips, x=x, y=y, row=row), routes).tracks.table["anomaly"].any()
    assert assign(replace(trips, x=x, y=y), routes).tracks.table["anomaly"].tolist()[1]


def test_only_the_liverpool_bus_that_takes_other_streets_is_flagged():
    found = find_routes(shared("data") / "tables" / "liverpool-bus.csv")
    assignment = assign(found.cleaned.tracks, found.routes)
    assert assignment.tracks[assignment.tracks.table["anomaly"]].ids.tolist() == ["1103"]
    assert assignment.detours.table["farthest_m"].tolist() == pytest.approx([320], abs=40)


def test_grouped_routes_take_only_their_own_groups_trips():
    tracks = scene((EAST, 9)).with_columns(mode=["bus"] * 5 + ["bike"] * 4)
    routes = cluster_routes(tracks, group_field="mode").routes
    trips = scene((EAST, 3), seed=1)
    assert labels(assign(trips.with_columns(mode=["bike", "bus", "car"]), routes)) == [2, 1, 0]
    assert all(labels(assign(trips, routes)))


def test_plain_lines_are_routes_too():
    lines = Tracks.from_arrays([NORTH, CORNER], ["north", "corner"])
    assignment = assign(scene((CORNER, 2), (NORTH, 1), *wanderers(1), points=40), lines)
    assert labels(assignment) == [2, 2, 1, 0]
    assert assignment.tracks.table["route_id"].fillna("").tolist() == [
        "corner",
        "corner",
        "north",
        "",
    ]


@pytest.mark.parametrize("names", [["7", "9"], [7.0, 9.0]])
def test_cluster_ids_may_come_back_as_text_or_floats(routes, names):
    assert labels(assign(scene((CORNER, 1)), edited(routes, cluster_id=names))) == [9]


def test_raw_routes_of_one_trip_borrow_a_limit():
    tracks = scene((EAST, 9), (CORNER, 1))
    routes = ahc(tracks, clusters=2, raw=True).routes
    assert labels(assign(scene((CORNER, 1), (NORTH, 1), noise=0), routes)) == [2, 0]
    with pytest.raises(InputError, match="MAX_DISTANCE"):
        assign(tracks, Tracks.from_arrays([EAST]), raw=True)


@pytest.mark.parametrize("text", ['{"version": 2}', '{"version": 1, "meas', ["{}", '{"a": 1}']])
def test_an_unusable_comparison_is_named(routes, text):
    with pytest.raises(InputError, match="KNOWN_ROUTES"):
        assign(scene((EAST, 1)), edited(routes, comparison=text))


def test_no_known_routes():
    with pytest.raises(InputError, match="KNOWN_ROUTES is empty"):
        assign(scene((EAST, 1)), Tracks.from_arrays([]))
