"""Moves fixes sideways onto the ridge of their density, and spaces nodes along the ridges."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...blocks import slices
from ...jit import kernel
from ...progress import Progress
from ..grid import Grid, bucket, cells, cover, point_grid
from ..lines import Lines

HEADINGS = 6  # bins, over half a turn
ACROSS, ALONG = 3.0, 4.0  # where a fix's pull ends, in bandwidths
MOST_SHIFTS = 20


def ridge_nodes(
    trips: Lines, bandwidth: float, spacing: float, progress: Progress
) -> tuple[Floats, Floats, Floats, Ints]:
    """The x, y and density of nodes at least `spacing` apart, and the node of each fix.

    Fixes are pooled by place and heading first, so the work grows with the streets, not the trips.
    """
    pool, x, y, east, north, weight = _pools(trips, bandwidth)
    grid = point_grid(x, y, ALONG * bandwidth / 2)
    shift, density = np.empty((2, len(x)))
    for block in slices(len(x), progress, 1 << 14):
        _climb(grid, x, y, east, north, weight, bandwidth, block.start, block.stop, shift, density)
    x, y = x - north * shift, y + east * shift
    centre = cover(x, y, density, spacing)
    centres, node = np.unique(centre, return_inverse=True)
    return x[centres], y[centres], density[centres], node[pool]


def _pools(trips: Lines, size: float) -> tuple[Ints, Floats, Floats, Floats, Floats, Floats]:
    """Each fix's pool; each pool's place, unit heading (either way) and metres of travel."""
    before, after = np.arange(-1, len(trips.x) - 1), np.arange(1, len(trips.x) + 1)
    before[trips.offsets[:-1]] += 1
    after[trips.offsets[1:] - 1] -= 1
    dx, dy = trips.x[after] - trips.x[before], trips.y[after] - trips.y[before]
    angle, weight = 2 * np.arctan2(dy, dx), np.clip(np.hypot(dx, dy) / 2, size / 10, ALONG * size)
    column, row = (np.floor(axis / size).astype(np.int64) for axis in (trips.x, trips.y))
    heading = np.rint(angle * (HEADINGS / 2 / np.pi)).astype(np.int64) % HEADINGS
    pool = pd.factorize(((column << 28) + row) * HEADINGS + heading, sort=True)[0]
    total = np.bincount(pool, weight)
    x, y, cosine, sine = (
        np.bincount(pool, weight * each) / total
        for each in (trips.x, trips.y, np.cos(angle), np.sin(angle))
    )
    angle = np.arctan2(sine, cosine) / 2
    return pool, x, y, np.cos(angle), np.sin(angle), total


@kernel
def _climb(
    grid: Grid, x: Floats, y: Floats, east: Floats, north: Floats, weight: Floats,
    bandwidth: float, first: int, end: int, shift: Floats, density: Floats,
) -> None:  # fmt: skip
    """Mean shift, across the heading only, among the pools that head the same way."""
    offsets, pulls, reach = np.empty(4096), np.empty(4096), ALONG * bandwidth
    for i in range(first, end):
        count = 0
        for row in cells(y[i] - 1.5 * reach, y[i] + 1.5 * reach, grid.cell):
            for column in cells(x[i] - 1.5 * reach, x[i] + 1.5 * reach, grid.cell):
                at = bucket(column, row, grid.starts)
                for item in range(grid.starts[at], grid.starts[at + 1]):
                    j = grid.items[item]
                    dx, dy = x[j] - x[i], y[j] - y[i]
                    ahead = 1 - ((dx * east[i] + dy * north[i]) / reach) ** 2
                    alike = 2 * (east[i] * east[j] + north[i] * north[j]) ** 2 - 1
                    if ahead > 0 and alike > 0 and count < len(pulls):
                        # Across the mean of both headings, so that a bend pulls nothing inwards.
                        same = 1.0 if east[i] * east[j] + north[i] * north[j] > 0 else -1.0
                        ex, ey = east[i] + same * east[j], north[i] + same * north[j]
                        offsets[count] = (dy * ex - dx * ey) / np.sqrt(ex * ex + ey * ey)
                        pulls[count] = weight[j] * (ahead * alike) ** 2
                        count += 1
        here = 0.0
        for _ in range(MOST_SHIFTS):
            total, moment = 0.0, 0.0
            for k in range(count):
                pull = pulls[k] * max(1 - ((offsets[k] - here) / (ACROSS * bandwidth)) ** 2, 0) ** 4
                total, moment = total + pull, moment + pull * (offsets[k] - here)
            here += moment / total
            if abs(moment) < 0.02 * bandwidth * total:
                break
        shift[i], density[i] = here, total
