import numpy as np
import pandas as pd
import pytest
import shapely
from made_streets import START, by_name, fixes, on_earth, plane, roads, trip, trips
from public_data import shared

import trajlab.core as tl
from trajlab.benchmarks.streets import drives

WEST, MIDDLE, EAST, NORTH = (0, 0), (500, 0), (1000, 0), (500, 500)
TEE = {"main": [WEST, MIDDLE, EAST], "side": [MIDDLE, NORTH]}
TWIN = {"near": [WEST, EAST], "far": [(0, 25), (1000, 25)]}


def test_roads_are_cut_at_junctions_and_counted_each_way():
    arrays = trips(3, WEST, EAST) + trips(2, NORTH, MIDDLE, WEST, speed=5)
    table = tl.flows(arrays, roads(TEE)).table
    figures = table[["name", "trips", "trips_forward", "trips_backward"]].to_numpy().tolist()
    assert figures == [["main", 5, 3, 2], ["main", 3, 3, 0], ["side", 2, 0, 2]]
    assert table["typical_speed"].tolist() == pytest.approx([10, 10, 5], rel=0.03)
    assert table["speed_backward"][0] == pytest.approx(5, rel=0.03)


def test_a_trip_counts_once_on_a_stretch_and_each_pass_is_a_row_of_paths():
    found = tl.flows([trip(WEST, (400, 0), WEST, (400, 0))], roads(TEE))
    figures = found.table[["trips", "trips_forward", "trips_backward", "passes"]]
    assert figures.to_numpy().tolist() == [[1, 1, 1, 3]]
    assert found.paths["forward"].tolist() == [True, False, True]
    assert found.paths["seq"].tolist() == [0, 1, 2]


def test_times_are_interpolated_at_junctions_and_the_matched_trip_keeps_to_the_roads():
    found = tl.flows([trip(WEST, MIDDLE, NORTH, every=15, noise=1)], roads(TEE))
    turned = found.paths["end_time"][0]
    assert turned == found.paths["start_time"][1]
    assert turned.timestamp() == pytest.approx(START + 50, abs=0.5)
    matched = found.matched
    assert np.minimum(np.abs(matched.y), np.abs(matched.x - 500)).max() < 1e-3
    assert matched.lengths().tolist() == pytest.approx([1000], abs=5)
    assert matched.t[[0, -1]].tolist() == [START, START + 100] and (np.diff(matched.t) >= 0).all()


def test_overshooting_into_a_street_is_no_trip_along_it():
    assert by_name(tl.flows([trip(WEST, MIDDLE, (500, 15))], roads(TEE))) == {"main": 1}


def test_a_bridge_is_no_junction():
    found = tl.flows(
        trips(1, WEST, EAST), roads({"main": [WEST, EAST], "over": [(500, -99), NORTH]})
    )
    assert found.streets.lengths().tolist() == [1000]


@pytest.mark.parametrize(
    "layout",
    [
        {"main": [WEST, EAST], "side": [(500, 1.5), NORTH]},
        {"main": [WEST, EAST], "side": [(500, -1.5), NORTH]},
        {"main": [WEST, (499, 0)], "on": [(501, 0), EAST], "side": [(500, 1), NORTH]},
        {"all": shapely.MultiLineString(list(TEE.values()))},
    ],
    ids=["short", "long", "three ends", "parts"],
)
def test_ends_that_nearly_meet_are_joined(layout):
    found = tl.flows([trip(WEST, MIDDLE, NORTH, every=15)], roads(layout))
    assert found.streets.lengths().tolist() == pytest.approx([500, 500], abs=3)
    assert found.unmatched_m.tolist() == [0]


@pytest.mark.parametrize(
    "fields",
    [
        {"oneway": ["-1", None]},
        {"ONEWAY": ["T", "B"]},
        {"other_tags": ['"lanes"=>"2","oneway"=>"-1"', None]},
    ],
)
def test_one_way_streets_are_respected(fields):
    layer, drive = roads(TWIN, **fields), trips(1, WEST, EAST)
    assert by_name(tl.flows(drive, layer)) == {"far": 1}
    assert by_name(tl.flows(drive, layer, two_way=True)) == {"near": 1}


def test_a_motorway_is_one_way_unless_it_says_otherwise():
    layer, drive = roads(TWIN, highway=["motorway", "primary"]), trips(1, EAST, WEST)
    assert by_name(tl.flows(drive, layer)) == {"far": 1}
    assert by_name(tl.flows(drive, layer.assign(oneway="no"))) == {"near": 1}


def test_one_way_streets_bind_walkers_only_by_a_named_field():
    layer, walk = roads(TWIN, oneway=[True, False]), trips(1, EAST, WEST, speed=1.4)
    assert by_name(tl.flows(walk, layer)) == {"near": 1}
    assert by_name(tl.flows(walk, layer, oneway_field="oneway")) == {"far": 1}


def test_a_part_off_the_roads_is_left_unmatched_and_counted():
    layer = roads(
        {"low": [WEST, EAST], "link": [EAST, (1000, 600)], "high": [(0, 600), (1000, 600)]}
    )
    found = tl.flows([trip(WEST, (400, 0), (400, 600), (0, 600))], layer)
    assert by_name(found) == {"low": 1, "high": 1}
    assert found.unmatched_m[0] == pytest.approx(600, abs=90)
    assert found.matched.table["part"].tolist() == [1, 2]


def test_a_missing_street_is_not_put_down_to_the_next_one():
    layer = roads({"main": [(-500, 0), WEST], "next": [WEST, (0, 90), (1000, 90), EAST]})
    found = tl.flows([trip((-500, 0), WEST, (900, 0))], layer)
    assert found.unmatched_m[0] > 800 and "next" not in by_name(found)


def test_groups_and_movers():
    given = on_earth(trips(4, WEST, EAST), mode=["bus", "bus", "car", None])
    given = given.with_columns(mover_id=["a", "a", "b", None])
    table = tl.flows(given, roads(TWIN).set_crs(plane(11, 48)), group_field="mode").table
    assert table[["stretch_id", "trips", "movers"]].to_numpy().tolist() == [
        [1, 2, 1],
        [1, 1, 1],
        [1, 1, 1],
    ]
    assert table["mode"][:2].tolist() == ["bus", "car"] and pd.isna(table["mode"][2])


def test_min_trips_drops_quiet_roads_or_keeps_unused_ones():
    arrays = trips(2, WEST, MIDDLE) + trips(1, WEST, EAST)
    assert tl.flows(arrays, roads(TEE), min_trips=0).table["trips"].tolist() == [3, 1, 0]
    found = tl.flows(arrays, roads(TEE), min_trips=2)
    assert found.table["trips"].tolist() == [3] and set(found.paths["stretch_id"]) == {1}


def test_the_roads_own_fields_keep_their_values():
    table = tl.flows(trips(1, WEST, EAST), roads(TWIN, trips=[7, 8])).table
    assert table[["trips", "input_trips"]].to_numpy().tolist() == [[1, 7]]


def test_cities_on_several_continents_in_one_layer():
    cities = [(11, 48), (-70, -33), (179.997, -17)]
    points = pd.concat(
        fixes(trips(2, WEST, EAST), *at).assign(trip_id=lambda f, at=at: f.trip_id + str(at))
        for at in cities
    )
    layer = pd.concat(roads(TWIN).set_crs(plane(*at)).to_crs(4326) for at in cities)
    found = tl.flows(points, layer)
    assert found.table[["name", "trips"]].to_numpy().tolist() == [["near", 2]] * 3
    assert found.table["typical_speed"].tolist() == pytest.approx([10] * 3, rel=0.02)
    assert max(line.length for line in found.to_geodataframe().geometry) < 0.02
    assert found.matched.ids.tolist() == found.cleaned.tracks.ids.tolist()


def test_lines_without_times_are_counted():
    found = tl.flows([trip(WEST, EAST)[:, :2]], roads(TWIN))
    assert by_name(found) == {"near": 1} and found.table["typical_speed"].isna().all()
    assert len(found.to_geodataframe("matched")) == 1


def test_threads_change_nothing():
    arrays = trips(120, WEST, MIDDLE, NORTH, every=0.2)
    one, two = (tl.flows(arrays, roads(TEE), threads=count) for count in (1, 2))
    pd.testing.assert_frame_equal(one.paths, two.paths)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda layer: layer.iloc[:0], "ROADS is empty"),
        (lambda layer: layer.set_geometry(layer.buffer(5)), "ROADS holds polygons"),
        (lambda layer: layer.set_crs(plane(11, 49), allow_override=True), "ROADS lies 111 km"),
        (lambda layer: layer.set_geometry(layer.translate(0, 900)), "No trip runs along ROADS"),
        (lambda layer: layer.set_crs(None, allow_override=True), "ROADS has no CRS"),
    ],
)
def test_unfit_roads_get_a_message(change, words):
    with pytest.raises(tl.InputError, match=words):
        tl.flows(on_earth(trips(1, WEST, EAST)), change(roads(TWIN).set_crs(plane(11, 48))))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"oneway_field": "nothing"}, "ROADS has no field 'nothing'"),
        ({"oneway_field": "name"}, "holds values such as 'near'"),
        ({"group_field": "nothing"}, "For GROUP_FIELD use one of"),
        ({"min_trips": 9}, "No stretch has 9 trips"),
        ({"noise": 0}, "NOISE must be"),
    ],
)
def test_unfit_settings_get_a_message(settings, words):
    with pytest.raises(tl.InputError, match=words):
        tl.flows(trips(1, WEST, EAST), roads(TWIN), **settings)


@pytest.mark.parametrize(("seconds", "best_peer"), [(1, 0.0175), (10, 0.0134), (30, 0.0185)])
def test_real_drives_are_matched_better_than_by_the_best_peer(seconds, best_peer):
    wrong, true = sum(drive.mismatch_of_flows(seconds) for drive in drives(shared("data/roads")))
    assert wrong / true < best_peer


def test_roads_of_no_length_or_of_a_wild_one_do_no_harm():
    layer = roads(TWIN | {"dot": [MIDDLE, MIDDLE], "wild": [NORTH, (1e10, 1e10)]})
    assert by_name(tl.flows(trips(1, WEST, EAST), layer)) == {"near": 1}
