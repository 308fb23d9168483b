import numpy as np
import pandas as pd
import pytest
import shapely
from made_streets import START, on_earth, plane, roads, trip, trips

import trajlab.core as tl

HOME, WORK, SHOP = (0, 0), (3000, 0), (0, 2000)
COMMUTES = trips(5, HOME, WORK) + trips(3, WORK, HOME, speed=5) + trips(1, HOME, SHOP)


def pairs(found):
    return found.table[["origin_id", "destination_id", "trips"]].to_numpy().tolist()


def test_places_are_found_and_each_direction_is_counted():
    found = tl.od_flows(COMMUTES)
    assert pairs(found) == [[1, 2, 5], [2, 1, 3], [1, 3, 1]]
    assert found.table["typical_duration_s"].tolist() == pytest.approx([300, 600, 200])
    np.testing.assert_allclose(found.places[["x", "y"]], [HOME, WORK, SHOP], atol=6)
    assert found.places[["departures", "arrivals"]].to_numpy().tolist() == [[6, 3], [3, 5], [0, 1]]
    assert found.tracks.table["destination_id"].tolist() == [2] * 5 + [1] * 3 + [3]
    assert pairs(tl.od_flows(COMMUTES, min_trips=4)) == [[1, 2, 5]]


def test_arrows_run_between_the_places_and_bow_apart():
    there, back, _ = (
        tl.od_flows(on_earth(COMMUTES)).to_geodataframe().to_crs(plane(11, 48)).geometry
    )
    np.testing.assert_allclose(np.array(there.coords)[[0, -1]], [HOME, WORK], atol=6)
    assert there.centroid.y < -100 and back.centroid.y > 100


def test_a_round_trip_is_a_ring():
    (ring,) = tl.od_flows(trips(2, HOME, WORK, SHOP, HOME)).to_geodataframe().geometry
    assert ring.length > 100 and ring.coords[0] == pytest.approx(ring.coords[-1])


def test_a_continuous_log_is_cut_into_trips():
    log = np.vstack((trip(HOME, WORK), trip(WORK, HOME, start=START + 30_000)))
    assert sorted(pairs(tl.od_flows([log]))) == [[1, 2, 1], [2, 1, 1]]


def test_trips_of_two_points_count():
    arrays = [
        np.array([(*HOME, START + 9000 * n), (*WORK, START + 9000 * n + 1500)]) for n in range(3)
    ]
    assert pairs(tl.od_flows(arrays)) == [[1, 2, 3]]


def test_places_grow_where_the_ends_are_scattered():
    ends = np.random.default_rng(1).normal([HOME, (20_000, 0)], 700, (100, 2, 2))
    arrays = [trip(*each, every=30) for each in ends]
    assert tl.od_flows(arrays).chosen["radius"] > 300
    assert pairs(tl.od_flows(arrays, radius=5000)) == [[1, 2, 100]]


def test_an_end_goes_to_the_smallest_zone_and_one_in_none_is_not_counted():
    zones = {"town": shapely.box(-500, -500, 3500, 500), "works": shapely.Point(WORK).buffer(100)}
    layer = roads(zones).set_crs(plane(11, 48)).to_crs(3857)
    found = tl.od_flows(on_earth(COMMUTES), layer, zone_field="name")
    assert pairs(found) == [["town", "works", 5], ["works", "town", 3]]
    assert pd.isna(found.tracks.table["destination_id"].iloc[-1])
    assert pairs(tl.od_flows(on_earth(COMMUTES), layer))[0] == [1, 2, 5]


def test_groups_and_movers():
    given = on_earth(trips(3, HOME, WORK), mode=["bus", "car", "car"]).with_columns(mover_id="a")
    table = tl.od_flows(given, group_field="mode").table
    assert table[["mode", "trips", "movers"]].to_numpy().tolist() == [["car", 2, 1], ["bus", 1, 1]]


def test_zones_elsewhere_get_a_message():
    with pytest.raises(tl.InputError, match="No trip both starts and ends in ZONES"):
        tl.od_flows(COMMUTES, shapely.box(9000, 9000, 9900, 9900))
