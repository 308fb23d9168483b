"""Finds the segments near a place. A match asks once a fix, from inside a kernel."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..jit import inlined, kernel

MOST_CELLS = 20_000_000  # that lines run through; for longer lines the cells grow


class Grid(NamedTuple):
    """Square cells, hashed into buckets, so that empty land costs nothing.

    Bucket `b` holds `items[starts[b]:starts[b + 1]]`. An item may be met twice, or from afar.
    """

    cell: float
    starts: Ints
    items: Ints


def segment_grid(x: Floats, y: Floats, offsets: Ints, cell: float) -> Grid:
    """Of the segments of lines, each known by its first vertex."""
    first = np.delete(np.arange(len(x), dtype=np.int64), offsets[1:] - 1)
    metres = (np.abs(np.diff(x)) + np.abs(np.diff(y)))[first].sum()
    cell = float(max(cell, metres / MOST_CELLS))
    return Grid(cell, *_fill(x, y, first, 1, cell))


def point_grid(x: Floats, y: Floats, cell: float) -> Grid:
    """Of points. Each is in one bucket."""
    return Grid(float(cell), *_fill(x, y, np.arange(len(x), dtype=np.int64), 0, float(cell)))


def cover(x: Floats, y: Floats, density: Floats, spacing: float) -> Ints:
    """Each point's nearest centre. Densest first, one with none within `spacing` becomes one."""
    return _cover(point_grid(x, y, spacing), x, y, np.argsort(-density, kind="stable"), spacing)


@inlined
def cells(low: float, high: float, cell: float) -> range:
    """The columns, or rows, that an interval touches."""
    return range(math.floor(low / cell), math.floor(high / cell) + 1)


@inlined
def bucket(column: int, row: int, starts: Ints) -> int:
    """Neighbours along a row are neighbours in memory."""
    return (column + row * 40507) & (len(starts) - 2)


@inlined
def foot(px: float, py: float, ax: float, ay: float, bx: float, by: float) -> tuple[float, float]:
    """How far from a to b (0 to 1) the point nearest to p lies, and its squared distance."""
    dx, dy = bx - ax, by - ay
    share = min(max(((px - ax) * dx + (py - ay) * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
    return share, (ax + share * dx - px) ** 2 + (ay + share * dy - py) ** 2


@inlined
def nearest_lines(
    grid: Grid, x: Floats, y: Floats, line: Ints, px: float, py: float, reach: float,
    segments: Ints, squares: Floats,
) -> int:  # fmt: skip
    """Fills in the nearest segment of each of the nearest lines, and returns how many there are."""
    count, limit = 0, reach * reach
    for row in cells(py - reach, py + reach, grid.cell):
        for column in cells(px - reach, px + reach, grid.cell):
            at = bucket(column, row, grid.starts)
            for item in range(grid.starts[at], grid.starts[at + 1]):
                i = grid.items[item]
                square = foot(px, py, x[i], y[i], x[i + 1], y[i + 1])[1]
                if square > limit:
                    continue
                slot = 0
                while slot < count and line[segments[slot]] != line[i]:
                    slot += 1
                if slot == len(segments):
                    slot -= 1
                if slot == count:
                    count += 1
                elif square >= squares[slot]:
                    continue
                while slot and squares[slot - 1] > square:
                    segments[slot], squares[slot] = segments[slot - 1], squares[slot - 1]
                    slot -= 1
                segments[slot], squares[slot] = i, square
    return count


@kernel
def nearest(
    grid: Grid, x: Floats, y: Floats, line: Ints, px: Floats, py: Floats, reach: float, most: int
) -> tuple[Ints, Floats]:
    """For each point, the nearest segment of the `most` nearest lines (or -1), and its distance."""
    segments, squares = np.full((len(px), most), -1), np.full((len(px), most), np.inf)
    for i in range(len(px)):
        nearest_lines(grid, x, y, line, px[i], py[i], reach, segments[i], squares[i])
    return segments, np.sqrt(squares)


@kernel
def _fill(x: Floats, y: Floats, first: Ints, span: int, cell: float) -> tuple[Ints, Ints]:
    """A counting sort of items that run from vertex `first` to `first + span`."""
    expected, size = 0.0, 1 << 10
    for i in first:
        expected += 1 + (abs(x[i + span] - x[i]) + abs(y[i + span] - y[i])) / cell
    while size < expected:
        size *= 2
    starts, items = np.zeros(size + 1, np.int64), np.empty(0, np.int64)
    for placing in (False, True):
        for i in first:
            ax, ay, bx, by = x[i], y[i], x[i + span], y[i + span]
            for row in cells(min(ay, by), max(ay, by), cell):
                enters, leaves = ax, bx
                if ay != by:
                    enters = ax + (bx - ax) * min(max((row * cell - ay) / (by - ay), 0.0), 1.0)
                    leaves = ax + (bx - ax) * min(
                        max(((row + 1) * cell - ay) / (by - ay), 0.0), 1.0
                    )
                for column in cells(min(enters, leaves), max(enters, leaves), cell):
                    at = bucket(column, row, starts)
                    starts[at] += -1 if placing else 1
                    if placing:
                        items[starts[at]] = i
        if not placing:
            for at in range(size):
                starts[at + 1] += starts[at]
            items = np.empty(starts[size], np.int64)
    return starts, items


@kernel
def _cover(grid: Grid, x: Floats, y: Floats, order: Ints, spacing: float) -> Ints:
    centre, squares = np.full(len(x), -1), np.full(len(x), spacing * spacing)
    for i in order:
        if centre[i] < 0:
            for row in cells(y[i] - spacing, y[i] + spacing, grid.cell):
                for column in cells(x[i] - spacing, x[i] + spacing, grid.cell):
                    at = bucket(column, row, grid.starts)
                    for item in range(grid.starts[at], grid.starts[at + 1]):
                        j = grid.items[item]
                        square = (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2
                        if square < squares[j]:
                            centre[j], squares[j] = i, square
    return centre
