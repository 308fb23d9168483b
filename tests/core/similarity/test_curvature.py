"""A pair of trips measures the same whatever else is in the layer."""

import numpy as np
import pytest
from recordings import EARTH, layer, line
from scipy.spatial.distance import squareform

import trajlab.core as tl
from trajlab.core.io.read_features import from_features

SYDNEY, SINGAPORE = (151.2, -33.9), (103.8, 1.2)
LISBON, NEW_YORK = (-9.5, 38.6), (-73.5, 40.3)


def course(start, bearing, metres):
    metres = np.asarray(metres, float)
    return EARTH.fwd(*(np.full(len(metres), float(each)) for each in (*start, bearing)), metres)[:2]


def trip(start, bearing=70):
    return course(start, bearing, np.linspace(0, 5000, 11))


def voyage(aside, is_dense_at_start):
    bearing, _, length = EARTH.inv(*LISBON, *NEW_YORK)
    shares = np.r_[np.linspace(0, 0.02, 150), np.linspace(0.04, 1, 40)]
    shares = shares if is_dense_at_start else 1 - shares[::-1]
    return course((LISBON[0], LISBON[1] + aside), bearing, length * shares)


def tracks_of(paths):
    return from_features(layer([line(*path) for path in paths]))


EUROPE = [trip((lon, 50)) for lon in np.arange(-5, 40, 0.475)]
BUSIER = [trip((SYDNEY[0] + k / 1000, SYDNEY[1])) for k in range(120)]
VOYAGES = [voyage(k / 50, k % 2 == 0) for k in range(12)]
FERRIES = [trip((SINGAPORE[0] + k / 1e4, SINGAPORE[1])) for k in range(30)]


@pytest.mark.parametrize("measure", ["sdtw", "dtw", "frechet", "hausdorff"])
def test_neighbours_across_a_continent_measure_as_on_their_own(measure):
    world = tracks_of(EUROPE + BUSIER)
    west = np.arange(len(EUROPE) - 1)
    borders = np.flatnonzero(np.diff(world.region[: len(EUROPE)]))
    assert len(borders) > 1
    alone = tl.distance_matrix(tracks_of(EUROPE[:2]), measure, spacing=100)[0]
    found = tl.Comparer(world, measure=measure, spacing=100).pairs(west, west + 1)
    assert found == pytest.approx(alone, rel=0.01)


def test_far_trips_are_as_far_as_on_the_globe():
    places = [SYDNEY, SYDNEY, SYDNEY, LISBON, NEW_YORK]
    found = squareform(tl.distance_matrix(tracks_of(map(trip, places)), "frechet"))
    assert found[3, 4] == pytest.approx(EARTH.inv(*LISBON, *NEW_YORK)[2], rel=0.01)


def test_voyages_measure_the_same_beside_ferries_and_share_a_region():
    world = tracks_of(VOYAGES + FERRIES)
    found = squareform(tl.distance_matrix(world, spacing=20_000))[:12, :12]
    for a, b in (0, 1), (2, 9), (3, 5):
        alone = tl.distance_matrix(tracks_of([VOYAGES[a], VOYAGES[b]]), spacing=20_000)
        assert found[a, b] == pytest.approx(alone[0], rel=1e-3)
    assert found.max() < 30_000
    assert len(set(world.region[:12])) == 1


def test_voyages_are_one_route_beside_ferries():
    routes = tl.find_routes(tracks_of(VOYAGES + FERRIES)).routes
    assert routes.table["cluster_size"].tolist() == [30, 12]


@pytest.mark.parametrize(
    "settings", [{}, {"raw": True}, {"measure": "frechet"}, {"match": "either_way"}], ids=str
)
def test_the_index_is_exact_across_regions(settings):
    world = tracks_of(EUROPE + BUSIER[:40] + VOYAGES)
    comparer = tl.Comparer(world, **settings)
    square = squareform(comparer.matrix()) + np.diag(np.full(len(world), np.inf))
    _, nearest = comparer.nearest(np.arange(len(world)), None, 2)
    np.testing.assert_array_equal(nearest, np.sort(square, axis=1)[:, :2])


def test_a_query_from_far_away_finds_its_nearest():
    ring = [trip(np.ravel(course(SYDNEY, bearing, [3e5]))) for bearing in range(0, 360, 10)]
    queries = tracks_of([trip(SINGAPORE), trip(LISBON)])
    positions, metres = tl.SearchIndex(tracks_of(ring), measure="dtw").nearest(queries, k=1)
    everything = tl.distances(queries, tracks_of(ring), measure="dtw").frame()["distance"]
    everything = everything.to_numpy().reshape(2, -1)
    assert positions[:, 0].tolist() == everything.argmin(axis=1).tolist()
    assert metres[:, 0] == pytest.approx(everything.min(axis=1), rel=1e-3)


def test_links_between_voyages_end_on_them():
    aligned = tl.align(tracks_of(VOYAGES[5:6] + FERRIES), tracks_of(VOYAGES[:1]), measure="dtw")
    links = aligned.links[aligned.links["trajectory_id"] == "1"]
    assert links[["x0", "y0"]].iloc[0].tolist() == pytest.approx(LISBON)
    lengths = EARTH.inv(*(links[name] for name in ("x0", "y0", "x1", "y1")))[2]
    assert lengths == pytest.approx(links["cost"].to_numpy(), rel=0.05)
