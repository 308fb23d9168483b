"""Sorts places on the Earth into regions that are each small enough to be drawn flat."""

import itertools

import numpy as np

from ..arrays import Floats, Ints
from ..jit import kernel
from ..union_find import root_of, roots
from .planes import EQUATORIAL_RADIUS, TRUE_WITHIN

# Places are unit vectors, so lengths are in Earth radii.
REGION_WIDTH = TRUE_WITHIN / EQUATORIAL_RADIUS
SMALLEST_CELL = 0.5 / 6371
MOST_CELLS = 30_000


def find_regions(places: Floats) -> Ints:
    """The region of each place, whatever their order. Region 0 holds the most.

    The nearest neighbours are joined first, so borders fall in the widest gaps.
    """
    if np.linalg.norm(np.ptp(places, axis=0)) <= REGION_WIDTH:
        return np.zeros(len(places), np.int64)
    cells, cell_of_place = _thin_out(places)
    group = _join_neighbours(cells)[cell_of_place]
    _, region, sizes = np.unique(group, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[region]


def _thin_out(places: Floats) -> tuple[Floats, Ints]:
    """The occupied cells of the finest grid that has few enough, and each place's cell."""
    size = SMALLEST_CELL
    while True:
        grid = np.floor((places + 1) / size).astype(np.int64)
        keys = (grid[:, 0] << 40) | (grid[:, 1] << 20) | grid[:, 2]
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) <= MOST_CELLS:
            centres = (grid[first] + 0.5) * size - 1
            return centres / np.linalg.norm(centres, axis=1, keepdims=True), cell
        size *= 2


def _neighbours(cells: Floats) -> Ints:
    """Pairs of neighbouring cells, nearest first."""
    from scipy.spatial import ConvexHull

    if len(cells) < 50:
        pairs = np.array(list(itertools.combinations(range(len(cells)), 2)))
    else:  # the hull of points on a sphere is their Delaunay triangulation
        triangles = ConvexHull(cells, qhull_options="QJ").simplices
        pairs = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    gaps = np.linalg.norm(cells[pairs[:, 0]] - cells[pairs[:, 1]], axis=1)
    return pairs[np.argsort(gaps, kind="stable")]


def _join_neighbours(cells: Floats) -> Ints:
    parents = np.arange(len(cells), dtype=np.int64)
    _join_while_narrow(parents, _neighbours(cells).astype(np.int64), cells.copy(), cells.copy())
    return roots(parents, parents)


@kernel
def _join_while_narrow(parents: Ints, pairs: Ints, low: Floats, high: Floats) -> None:
    """Kruskal's algorithm, leaving out every join that would make a region's box too wide."""
    for pair in range(len(pairs)):
        a, b = root_of(parents, pairs[pair, 0]), root_of(parents, pairs[pair, 1])
        square = 0.0
        for axis in range(3):
            square += (max(high[a, axis], high[b, axis]) - min(low[a, axis], low[b, axis])) ** 2
        if square <= REGION_WIDTH**2:
            parents[b] = a
            for axis in range(3):
                low[a, axis] = min(low[a, axis], low[b, axis])
                high[a, axis] = max(high[a, axis], high[b, axis])
