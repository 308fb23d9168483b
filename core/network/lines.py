"""Plain lines in ground metres, and where they join."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, offsets_from, ranges
from ..blocks import by_blocks
from ..columns import stacked
from ..union_find import components
from .grid import nearest, segment_grid

# Metres. Slips of the mouse are smaller, and real gaps between roads larger.
NEARLY_MEET = 3.0
MOST_ARMS = 8


class Lines(NamedTuple):
    """Line `i` is the vertices `offsets[i]` to `offsets[i + 1]`."""

    x: Floats
    y: Floats
    offsets: Ints

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def owner(self) -> Ints:
        """The line of each vertex."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int64), self.counts)

    @property
    def ends(self) -> Ints:
        """The first and the last vertex of each line, in turn."""
        return np.column_stack((self.offsets[:-1], self.offsets[1:] - 1)).ravel()

    @property
    def segments(self) -> Ints:
        """Each segment, by its first vertex."""

        def of_block(first: int, end: int) -> list[Ints]:
            offsets = self.offsets[first : end + 1]
            return [ranges(offsets[:-1], np.diff(offsets) - 1)]

        return by_blocks(self.offsets, of_block)[0]

    def part(self, first: int, end: int) -> "Lines":
        """Lines `first` up to `end`, without a copy."""
        run = slice(self.offsets[first], self.offsets[end])
        return Lines(self.x[run], self.y[run], self.offsets[first : end + 1] - run.start)

    def lengths(self) -> Floats:
        return np.add.reduceat(self.steps(), self.offsets[:-1])

    def take(self, chosen: Ints | Bools) -> "Lines":
        return self.cut(self.offsets[:-1][chosen], self.offsets[1:][chosen] - 1)

    def keep(self, vertices: Bools) -> "Lines":
        """Only these vertices, of which each line has some."""
        return Lines(self.x[vertices], self.y[vertices], offsets_from(vertices)[self.offsets])

    def steps(self) -> Floats:
        """Metres to each vertex from the one before it; 0 at the start of a line."""
        steps = np.zeros(len(self.x))
        steps[1:] = np.sqrt(np.diff(self.x) ** 2 + np.diff(self.y) ** 2)
        steps[self.offsets[:-1]] = 0
        return steps

    def cut(self, first: Ints, last: Ints) -> "Lines":
        """The pieces from vertex `first` to vertex `last`, which may come before it."""
        counts = np.abs(last - first) + 1
        at = ranges(np.zeros_like(counts), counts) * np.repeat(np.sign(last - first), counts)
        at += np.repeat(first, counts)
        return Lines(self.x[at], self.y[at], offsets_from(counts))

    def pieces(self, breaks: Bools) -> tuple[Ints, Ints]:
        """The first and last vertices of the pieces left by cutting at the vertices `breaks`."""
        starts, stops = breaks.copy(), breaks.copy()
        starts[self.offsets[:-1]] = stops[self.offsets[1:] - 1] = True
        starts[self.offsets[1:] - 1] = stops[self.offsets[:-1]] = False
        return np.flatnonzero(starts), np.flatnonzero(stops)


def joined(parts: Sequence[Lines]) -> Lines:
    x, y, counts = stacked((part.x, part.y, part.counts) for part in parts)
    return Lines(x, y, offsets_from(counts))


def places(lines: Lines) -> Ints:
    """A number for each vertex, which is the same for those at one place, to the centimetre."""
    column, row = (np.rint(axis * 100).astype(np.int64) for axis in (lines.x, lines.y))
    return pd.factorize((column << 32) + row)[0].astype(np.int64)


def join_loose_ends(lines: Lines, cell: float) -> tuple[Lines, Ints]:
    """`places`, where an end that nearly meets other lines counts as meeting them.

    No vertex moves. A line that is met far from its vertices gains one.
    """
    (x, y, offsets), place, owner = lines, places(lines), lines.owner
    loose = lines.ends[np.bincount(place)[place[lines.ends]] == 1]
    # By segment and not by line, so that a ring can close on itself.
    each = np.arange(len(x), dtype=np.int64)
    grid = segment_grid(x, y, offsets, cell)
    met = nearest(grid, x, y, each, x[loose], y[loose], NEARLY_MEET, MOST_ARMS)[0]
    end, met = np.repeat(loose, MOST_ARMS)[met.ravel() >= 0], met[met >= 0]
    dx, dy = x[met + 1] - x[met], y[met + 1] - y[met]
    length, along = np.hypot(dx, dy), np.cumsum(lines.steps())
    metres = ((x[end] - x[met]) * dx + (y[end] - y[met]) * dy) / np.maximum(length, 1e-9)
    metres = np.clip(metres, 0, length)
    other = (owner[end] != owner[met]) | (
        np.abs(along[met] + metres - along[end]) > 3 * NEARLY_MEET
    )
    if not other.any():
        return lines, place
    order = np.flatnonzero(other)[np.lexsort((metres[other], met[other]))]
    end, met, dx, dy, length, metres = (each[order] for each in (end, met, dx, dy, length, metres))

    target = place[met + (metres > length / 2)]
    new = np.minimum(metres, length - metres) > NEARLY_MEET
    target[new] = len(x) + np.arange(new.sum())
    joined = components(len(x) + len(end), place[end], target)
    after, share = met[new], metres[new] / length[new]
    lines = Lines(
        np.insert(x, after + 1, x[after] + share * dx[new]),
        np.insert(y, after + 1, y[after] + share * dy[new]),
        offsets + np.searchsorted(after, offsets),
    )
    return lines, joined[np.insert(place, after + 1, target[new])]
