import numpy as np
import pytest
from made_streets import trip, trips
from public_data import shared

import trajlab.core as tl
from trajlab.benchmarks.streets import blocks_right, network_scores
from trajlab.core.network.inferring.tidying import tidy
from trajlab.core.network.lines import Lines

WEST, MIDDLE, EAST, NORTH, SOUTH = (0, 0), (500, 0), (1000, 0), (500, 500), (500, -500)


def counts(found):
    return found.table["trips"].tolist()


def test_a_street_is_one_line_for_both_directions():
    found = tl.flows(trips(6, WEST, EAST, noise=5) + trips(3, EAST, WEST, noise=5, first=6))
    assert counts(found) == [9] and np.abs(found.streets.y).max() < 5
    assert sorted(found.table.loc[0, ["trips_forward", "trips_backward"]]) == [3, 6]


def test_streets_meet_in_one_junction():
    arrays = trips(5, WEST, EAST) + trips(4, SOUTH, NORTH) + trips(2, WEST, MIDDLE, NORTH)
    found = tl.flows(arrays)
    assert counts(found) == [7, 6, 5, 4]
    ends = [{tuple(each.points(0)[end, :2]) for end in (0, -1)} for each in found.streets]
    (junction,) = set.intersection(*ends)
    assert junction == pytest.approx(MIDDLE, abs=5)


def test_streets_side_by_side_stay_apart_unless_noise_says_so():
    arrays = trips(5, WEST, EAST) + trips(4, (0, 50), (1000, 50), first=5)
    assert counts(tl.flows(arrays)) == [5, 4]
    assert counts(tl.flows(arrays, noise=20)) == [9]


def test_a_shipping_lane_is_one_line():
    asides = np.random.default_rng(1).normal(0, 300, 40)
    found = tl.flows([trip((0, y), (60_000, y), every=10) for y in asides])
    assert counts(found) == [40] and found.chosen["noise"] > 150


def test_a_stretch_ends_where_trips_do():
    assert counts(tl.flows(trips(4, WEST, EAST) + trips(5, WEST, MIDDLE, first=4))) == [9, 4]


@pytest.mark.parametrize("fill", ["straight", "headings"])
def test_a_gap_makes_no_street(fill):
    whole = trip(WEST, EAST, (1000, 1000))
    found = tl.flows([whole[(whole[:, 0] < 600) | (whole[:, 1] > 400)]], fill=fill)
    assert found.cleaned.points_added > 10
    assert found.streets.lengths().sum() == pytest.approx(1200, abs=90)


def test_an_unfilled_gap_makes_no_street():
    whole = trip(WEST, EAST, (1000, 1000))
    found = tl.flows([whole[(whole[:, 0] < 600) | (whole[:, 1] > 400)]], min_gap=1000)
    assert found.streets.lengths().sum() == pytest.approx(1200, abs=90)


def test_resampled_lines_draw_streets():
    lines = tl.resample(trips(3, WEST, MIDDLE, NORTH), spacing=17)
    assert tl.flows(lines).streets.lengths().sum() == pytest.approx(1000, abs=60)


def test_sparse_trips_show_each_other_the_way_round_a_bend():
    bend = [(0, 1500), (0, 0), (700, 0), (700, 1500)]
    arrays = [trip((0, 1500 + 37 * n), *bend[1:], every=70, seed=n) for n in range(20)]
    streets = tl.flows(arrays, min_trips=1).streets
    aside = np.minimum.reduce(np.abs([streets.x, streets.y, streets.x - 700]))
    assert aside.max() < 40 and streets.lengths().sum() < 4500


def test_a_stray_beside_a_busy_street_is_no_street_but_a_link_across_is():
    arrays = trips(20, WEST, EAST) + trips(20, (0, 120), (1000, 120), first=20)
    stray = trip(WEST, (100, 0), (160, -65), (400, -65), (460, 0), EAST)
    across = trip(WEST, (700, 0), (700, 120), (1000, 120))
    found = tl.flows([*arrays, stray, across], min_trips=1)
    assert found.streets.y.min() > -10 and counts(found).count(1) == 1


def test_lone_trips_are_left_out_only_where_they_are_a_speck():
    lone = trips(1, MIDDLE, (500, 300))
    assert tl.flows(trips(5, WEST, EAST) + lone).chosen["min_trips"] == 1
    found = tl.flows(trips(50, WEST, EAST) + lone)
    assert found.chosen["min_trips"] == 3 and counts(found) == [50]


def test_trips_too_short_for_a_street_get_a_message():
    with pytest.raises(tl.InputError, match="too short to draw"):
        tl.flows([np.array([[0.0, 0], [20, 0], [40, 0]])])


@pytest.mark.parametrize("scale", [1, 0.25])
def test_the_blocks_of_a_faulty_simulated_city_get_their_counts(scale):
    city = tl.simulate_city(400, 0, seed=7, scale=scale)
    assert blocks_right(city, tl.flows(city.tracks), 811 * scale) >= 0.95


def test_the_streets_of_chicago_are_found():
    shuttles = tl.read(shared("data/tables/chicago-shuttles.csv"), crs="EPSG:32616")
    streets = tl.flows(shuttles, min_trips=1).streets
    f, length = network_scores(streets, shared("data/roads/chicago-driven-streets.csv.gz"))
    assert f >= 0.88 and length <= 1.1


def test_a_street_is_not_broken_where_its_trips_scatter():
    ways = [[WEST, (430, 0), (500, aside), (570, 0), EAST] for aside in (-60, -60, 60, 60)]
    found = tl.flows([trip(*way, every=1, seed=n) for n, way in enumerate(ways)], min_trips=3)
    assert found.streets.lengths().sum() > 950 and found.unmatched_m.max() == 0


def tidied(*ways):
    x, y = np.concatenate([np.repeat(way, 2, axis=0)[1:-1] for way in ways], dtype=float).T.copy()
    edges = Lines(x, y, np.arange(0, len(x) + 1, 2, dtype=np.int64))
    return tidy(edges, np.ones(len(x) // 2, np.int64), 1, 5.0)


def test_a_dip_into_a_driveway_is_no_stub():
    assert tidied([WEST, MIDDLE, EAST], [MIDDLE, (500, 40)]).lengths().tolist() == [1000]


def test_a_node_beside_a_straight_street_makes_no_kink():
    assert tidied([(x, 15 * (x == 200)) for x in range(0, 400, 25)]).y.tolist() == [0, 0]
