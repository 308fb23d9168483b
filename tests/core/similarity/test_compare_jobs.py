"""`search`, `distances` and `align`."""

import numpy as np
import pandas as pd
import pyproj
import pytest
import reference_measures as reference
import shapely
from geopandas import GeoDataFrame
from made_tracks import PLAIN, each, line, traffic, wander

from trajlab.core.errors import InputError, LimitError
from trajlab.core.io.frames import from_geodataframe
from trajlab.core.model.tracks import Tracks
from trajlab.core.similarity.align import align
from trajlab.core.similarity.distances import distances
from trajlab.core.similarity.matrix import distance_matrix
from trajlab.core.similarity.search import SearchIndex, search
from trajlab.core.simulation.city import simulate_short_trips

planar = Tracks.from_arrays


def layer(lines, crs="EPSG:4326"):
    frame = GeoDataFrame(geometry=[shapely.LineString(each) for each in lines], crs="EPSG:4326")
    return from_geodataframe(frame.to_crs(crs))


def degrees(tracks, index):
    return np.column_stack(tracks.take([index]).coordinates())


@pytest.fixture(scope="module")
def city():
    return simulate_short_trips(600, 12, seed=3, one_offs=0.1, extent=6000)


@each([{"measure": plain["measure"]} for plain in PLAIN])
def test_an_index_answers_as_a_full_scan_does(city, settings):
    index = SearchIndex(city.tracks, **settings)
    for queries in [5], [7, 300, 599]:
        scan = index.comparer.cross(queries, np.arange(600))
        indices, found = index.nearest(city.tracks.take(queries))
        assert np.array_equal(indices, np.argsort(scan, kind="stable")[:, :15])
        assert np.array_equal(found, np.sort(scan)[:, :15])


def test_a_query_from_the_layer_is_its_own_best_match(city):
    found = search(city.tracks, layer([degrees(city.tracks, 42)]), k=3)
    table = found.matches.table
    assert table["rank"].tolist() == [1, 2, 3]
    assert table.loc[0, ["trajectory_id", "distance", "similarity"]].tolist() == ["trip_043", 0, 1]
    assert np.array_equal(found.matches.points(0), city.tracks.points(42))
    assert found.comparison.sigma > 0


def test_a_line_drawn_with_a_few_vertices_in_another_crs_finds_its_route(city):
    trip = np.flatnonzero(city.route == 0)[0]
    drawn = shapely.LineString(degrees(city.paths, trip)).simplify(1e-4).coords
    assert len(drawn) < 12
    table = search(city.tracks, layer([drawn], "EPSG:3857")).matches.table
    assert set(table["trajectory_id"]) <= set(city.tracks.ids[city.route == 0])
    assert table["distance"].max() < 40


def test_queries_are_placed_on_the_right_continent():
    cities = [(-87.6, 41.9), (151.2, -33.9), (13.4, 52.5)]
    lines = [[(x, y + n), (x + 0.02, y + n)] for x, y in cities for n in (0, 0.001, 0.01)]
    indices, found = SearchIndex(layer(lines)).nearest(layer(lines[::3], "EPSG:3857"), 2)
    assert indices.tolist() == [[0, 1], [3, 4], [6, 7]]
    assert found.ravel() == pytest.approx([0, 111] * 3, abs=0.5)


def test_bare_numbers_are_not_taken_for_places_on_the_earth(city):
    with pytest.raises(InputError, match="tied to the Earth"):
        SearchIndex(city.tracks).nearest([degrees(city.tracks, 0)])


def test_search_with_too_little():
    tracks = planar([line(100), line(100, 20)])
    assert len(search(tracks, tracks, k=9).matches) == 4
    for arguments, k, text in (
        ((tracks, planar([])), 1, "QUERY"),
        ((planar([]), tracks), 1, "no trajectories"),
        ((tracks, tracks), 0, "K must"),
    ):
        with pytest.raises(InputError, match=text):
            search(*arguments, k=k)


def test_distances_lists_each_pair_once():
    trips = traffic(30)
    table = distances(planar(trips), spacing=0)
    frame = table.frame()
    assert table.rows == len(frame) == 435
    assert frame.iloc[-1, :2].tolist() == ["28", "29"]
    assert np.array_equal(frame["distance"], distance_matrix(trips))
    expected = np.exp(-(frame["distance"] ** 2) / (2 * table.comparison.sigma**2))
    assert np.allclose(frame["similarity"], expected)


@pytest.mark.parametrize("second", [None, slice(100, 160)])
def test_max_distance_keeps_exactly_the_close_rows(city, second):
    layers = city.tracks.take(range(120)), second and city.tracks.take(np.arange(600)[second])
    everything = distances(*layers).frame()
    assert len(everything) == (7200 if second else 7140)
    close = everything[everything["distance"] <= 60].reset_index(drop=True)
    pd.testing.assert_frame_equal(distances(*layers, max_distance=60).frame(), close)


@pytest.mark.parametrize(("count", "limit"), [(0, None), (1, None), (0, 1), (1, 1), (2, 1)])
def test_no_pairs_is_an_empty_table(count, limit):
    frame = distances(planar([line(100, 50 * y) for y in range(count)]), max_distance=limit).frame()
    assert list(frame.columns) == ["a_id", "b_id", "distance", "similarity"]
    assert frame.empty


def test_a_table_past_memory_is_refused_but_can_be_streamed():
    count = 200_000
    x = np.arange(count, dtype=float)
    table = distances(Tracks.planar(x, x, None, np.arange(count + 1)), measure="frechet")
    with pytest.raises(LimitError, match="MAX_DISTANCE"):
        table.frame()
    assert len(next(table.blocks())) < 2_000_000 < table.rows


@pytest.mark.parametrize("counts", [(25, 40), (40, 25), (1, 6), (1, 1), (300, 290)])
def test_links_add_up_to_the_distance(counts):
    rng = np.random.default_rng(6)
    a, b = (wander(rng, count) for count in counts)
    n, m = counts
    segments = (max(n - 1, 1) + max(m - 1, 1)) / 2
    for settings, add_up in (
        ({"measure": "dtw", "raw": True}, np.sum),
        ({"measure": "frechet"}, np.max),
        ({"measure": "hausdorff"}, np.max),
        ({"measure": "frechet", "match": "same_ground"}, np.max),
        ({"measure": "lcss", "tolerance": 60}, lambda cost: 1 - len(cost) / min(n, m)),
        ({"measure": "sdtw"}, lambda cost: np.sqrt((cost**2).sum() / segments)),
        ({"time_weight": 1}, lambda cost: np.sqrt((cost**2).sum() / segments)),
    ):
        links = align(planar([b]), planar([a]), spacing=0, **settings).links
        assert add_up(links["cost"]) == pytest.approx(distance_matrix([a, b], **settings)[0], 1e-5)
        assert links["step"].tolist() == list(range(1, len(links) + 1))


def test_frechet_links_stay_short_away_from_the_longest():
    a, b = line(900, points=10), line(900, 10, points=10)
    b = np.vstack(([0, 500, 0], b[:5], b[4], b[4], b[5:]))
    links = align(planar([b]), planar([a]), measure="frechet", spacing=0).links
    assert links["cost"].tolist() == [500] + [10] * 12


def test_edr_links_are_the_matches_of_a_cheapest_edit():
    a = line(900, points=10)
    b = np.delete(a, 3, axis=0) + np.array([0, 10, 0])
    b[6, 1] = 500
    links = align(planar([b]), planar([a]), measure="edr", spacing=0, tolerance=20).links
    assert links["x0"].tolist() == links["x1"].tolist() == [0, 100, 200, 400, 500, 600, 800, 900]
    assert reference.edr(a, b, 20) == 0.2


def test_either_way_links_a_trip_to_its_return_in_the_layers_crs():
    there = [(13.40, 52.5), (13.42, 52.5)]
    back = [(x, y + 0.0003) for x, y in there[::-1]]
    links = align(layer([there], "EPSG:32633"), layer([back]), match="either_way").links
    assert links["cost"].to_numpy() == pytest.approx(33.4, abs=0.1)
    to_degrees = pyproj.Transformer.from_crs(32633, 4326, always_xy=True).transform
    assert to_degrees(links["x0"], links["y0"])[1] == pytest.approx(52.5003, abs=1e-5)
    assert to_degrees(links["x1"], links["y1"])[1] == pytest.approx(52.5, abs=1e-5)


def test_align_refuses_whole_layers(city):
    with pytest.raises(LimitError, match="Select a few"):
        align(city.tracks, city.tracks)
