"""Each kernel of the network beside a plain reference."""

import numpy as np
import pytest
import shapely
from made_streets import trip
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from trajlab.core import heap
from trajlab.core.network.graph import build_network
from trajlab.core.network.grid import cover, nearest, segment_grid
from trajlab.core.network.inferring import spanner
from trajlab.core.network.inferring.ridges import ridge_nodes
from trajlab.core.network.lines import Lines
from trajlab.core.network.matching import match
from trajlab.core.network.noise import noise_among, peak_width
from trajlab.core.progress import UNWATCHED


def lines_of(arrays):
    x, y = np.concatenate(arrays)[:, :2].T.astype(float).copy()
    return Lines(x, y, np.cumsum([0, *map(len, arrays)], dtype=np.int64))


def test_the_grid_finds_the_nearest_lines():
    rng = np.random.default_rng(1)
    arrays = list(rng.uniform(-900, 900, (40, 1, 2)) + rng.normal(0, 200, (40, 4, 2)))
    lines, (x, y) = lines_of(arrays), rng.uniform(-1000, 1000, (2, 300))
    found = nearest(segment_grid(*lines, 37), lines.x, lines.y, lines.owner, x, y, 90.0, 3)[1]
    true = np.sort(shapely.distance(shapely.points(x, y)[:, None], shapely.linestrings(arrays)))
    np.testing.assert_allclose(found, np.where(true <= 90, true, np.inf)[:, :3])


def test_the_cover_is_spaced_and_gives_each_point_its_nearest_centre():
    rng = np.random.default_rng(2)
    points, density = rng.uniform(0, 300, (400, 2)), rng.random(400)
    centres = []
    for point in np.argsort(-density):
        if not centres or cdist(points[[point]], points[centres]).min() >= 30:
            centres.append(point)
    true = np.array(centres)[cdist(points, points[centres]).argmin(axis=1)]
    assert cover(*points.T.copy(), density, 30.0).tolist() == true.tolist()


def test_the_heap_sorts():
    values, keys, items, size = np.random.default_rng(3).random(50), np.empty(50), np.empty(50), 0
    for item, value in enumerate(values):
        size = heap.push(keys, items, size, value, item)
    for item in np.argsort(values):
        assert items[0] == item
        size = heap.pop(keys, items, size)


def test_the_spanner_leads_along_every_step_with_few_edges():
    rng = np.random.default_rng(4)
    points = rng.uniform(0, 1000, (80, 2))
    steps = np.column_stack(np.triu_indices(80, 1)).astype(np.int64)
    straight = cdist(points, points)
    steps = steps[np.argsort(straight[tuple(steps.T)])]
    edges = spanner.span(*points.T.copy(), steps, 1.0, UNWATCHED)
    ways = dijkstra(coo_matrix((straight[tuple(edges.T)], edges.T), (80, 80)), directed=False)
    assert (ways <= spanner.LONGER * straight + spanner.SLACK + 1e-9).all()
    assert len(edges) < 2 * 80


def test_nodes_lie_on_the_ridge():
    arrays = [trip((0, aside), (1000, aside), noise=0) for aside in (-12, -4, 0, 4, 12, 200)]
    _, y, _, _ = ridge_nodes(lines_of(arrays), 15.0, 20.0, UNWATCHED)
    assert np.minimum(np.abs(y), np.abs(y - 200)).max() < 1.5


@pytest.mark.parametrize("seed", range(5))
def test_two_far_fixes_are_joined_by_about_the_shortest_way(seed):
    rng = np.random.default_rng(seed)
    points = np.indices((7, 7)).reshape(2, -1).T * 300 + rng.uniform(-60, 60, (49, 2))
    edges = np.array([(a, a + 7) for a in range(42)] + [(a, a + 1) for a in range(49) if a % 7 < 6])
    metres = np.hypot(*np.diff(points[edges], axis=1)[:, 0].T)
    network = build_network(lines_of(list(points[edges])))
    (found,) = match(network, lines_of([points[[8, 8, 40, 40]]]), np.arange(4.0), 5.0)
    shortest = dijkstra(coo_matrix((metres, edges.T), (49, 49)), directed=False)[8, 40]
    # A turn costs like some metres more.
    assert shortest - 1 <= found.visits().metres.sum() <= 1.12 * shortest


@pytest.mark.parametrize("deviation", [8, 40, 300])
def test_the_noise_is_found_among_fixes_that_are_elsewhere(deviation):
    rng = np.random.default_rng(5)
    distances = np.append(np.abs(rng.normal(0, deviation, 3000)), rng.uniform(0, 1e5, 7000))
    assert peak_width(distances, 2000, 0.05) == pytest.approx(deviation, rel=0.3)


def test_two_lone_trips_side_by_side_are_no_wide_lane():
    assert noise_among(lines_of([trip((0, y), (20_000, y)) for y in (0, 150)])) == 5
