from dataclasses import replace

import numpy as np
import pytest
from route_shapes import CORNER, EAST, NORTH, WEST, scene, shifted, wanderers

from trajlab.core.clustering.methods.ahc import ahc
from trajlab.core.clustering.routes.assign import assign
from trajlab.core.clustering.routes.automatic import cluster_routes
from trajlab.core.errors import InputError
from trajlab.core.io.read_features import from_features
from trajlab.core.io.write_features import line_features
from trajlab.core.model.tracks import Tracks
from trajlab.core.simulation.city import simulate_short_trips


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
    routes = cluster_routes(scene((EAST, 30, 2), (far, 20, 60))).routes
    trips = scene((shifted(EAST, north=60), 1), (shifted(far, north=60), 1), noise=0)
    assert labels(assign(trips, routes)) == [0, 2]
    assert labels(assign(trips, routes, max_distance=500)) == [1, 2]
    assert labels(assign(trips, routes, max_distance=10)) == [0, 0]


def test_routes_that_went_through_a_layer_take_their_own_trips_back():
    tracks = simulate_short_trips(300, 8, one_offs=0.1).tracks
    result = cluster_routes(tracks, measure="frechet")
    assignment = assign(result.tracks, from_features(line_features(result.routes)))
    assert assignment.comparison == result.comparison
    assert np.mean(labels(assignment) == result.labels) > 0.97


def test_the_stored_comparison_is_used():
    routes = cluster_routes(scene((EAST, 5)), match="either_way").routes
    assert labels(assign(scene((WEST, 1)), routes, match="directed")) == [1]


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
