"""Sets routes that share a street side by side, as a transit map does."""

from itertools import combinations

import numpy as np

from ...core.model.resampling import resample
from ...core.model.tracks import Tracks
from .legend import Legend
from .symbols import CASING_MM

Offsets = dict[int | str, float]

MOST_ROUTES = 20  # the largest; the rest lie along their own streets, underneath
WIDEST_MM = 4.6  # a bundle's width on one side of its street
CELLS_ALONG_A_ROUTE = 60
SHARED_CELLS = 10  # more than a crossing has


def lane_offsets(routes: Tracks, legend: Legend) -> Offsets:
    """Millimetres to the right of travel, by cluster. The largest routes choose first."""
    entries = legend.entries[:MOST_ROUTES]
    if len(entries) < 2:
        return {}
    cells = _cells(routes.take(range(len(entries))))
    alongside, opposed = (np.zeros((len(entries),) * 2, bool) for _ in range(2))
    for a, b in combinations(range(len(entries)), 2):
        turned = {(x, y, (heading + 2) % 4) for x, y, heading in cells[b]}
        alongside[b, a] = len(cells[a] & cells[b]) >= SHARED_CELLS
        opposed[a, b] = opposed[b, a] = len(cells[a] & turned) >= SHARED_CELLS

    lanes: dict[int, tuple[float, float]] = {}
    for route, entry in enumerate(entries):
        width = entry.width_mm + CASING_MM
        left = 0.0 if opposed[route].any() else -width / 2
        for begin, end in sorted(lane for other, lane in lanes.items() if alongside[route, other]):
            if begin < left + width:
                left = max(left, end)
        if left + width <= WIDEST_MM:
            lanes[route] = left, left + width
    return {entries[route].cluster_id: sum(lane) / 2 for route, lane in lanes.items()}


def _cells(routes: Tracks) -> list[set[tuple[int, int, int]]]:
    """The grid cells that each route passes, with its heading there as one of four."""
    lengths = routes.lengths()
    size = float(np.median(lengths)) / CELLS_ALONG_A_ROUTE or 1.0
    even = resample(routes, spacing=np.maximum(size / 2, lengths / 2_000))
    cells = []
    for route in range(len(even)):
        points = even.points(route)[:, :2]
        east, north = np.diff(points, axis=0).T
        heading = np.rint(np.arctan2(east, north) / (np.pi / 2)) % 4
        # Two grids, so that a street along the edge of a cell is not missed.
        keys = [
            np.column_stack((2 * np.floor(points[1:] / size + shift / 2) + shift, heading))
            for shift in (0, 1)
        ]
        cells.append(set(map(tuple, np.concatenate(keys).astype(int).tolist())))
    return cells
