"""Sorts places on the Earth into regions that are each small enough to be drawn flat."""

import itertools

import numpy as np

from ..arrays import Floats, Ints

# Places are unit vectors, so lengths are in Earth radii. Within 1,200 km of its centre an
# azimuthal equidistant plane is true to 0.8%.
REGION_WIDTH = 1200 / 6371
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
    """Kruskal's algorithm, leaving out every join that would make a region too wide."""
    parent = list(range(len(cells)))
    low, high = cells.copy(), cells.copy()

    def root(cell: int) -> int:
        while parent[cell] != cell:
            parent[cell] = parent[parent[cell]]
            cell = parent[cell]
        return cell

    for first, second in _neighbours(cells).tolist():
        a, b = root(first), root(second)
        if a != b:
            joint_low, joint_high = np.minimum(low[a], low[b]), np.maximum(high[a], high[b])
            if np.linalg.norm(joint_high - joint_low) <= REGION_WIDTH:
                parent[b], low[a], high[a] = a, joint_low, joint_high
    return np.array([root(cell) for cell in range(len(cells))])
