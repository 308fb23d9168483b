"""The one graph of streets, whether it comes from a road layer or from the trips."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets_from, run_of
from ..jit import kernel
from .grid import Grid, segment_grid
from .lines import Lines, join_loose_ends, places

CELL = 80.0


class Graph(NamedTuple):
    """What the kernels read. A link runs from junction to junction.

    The links lie end to end on one axis, so a place is one number: vertex `i` is `along[i]`.
    Arc `2 * link` runs along a link and the next arc back. It leaves the junction `tail[arc]`, at
    the place `entry[arc]`, which is `start[arc]` (x, y and the unit heading). The arcs that leave a
    junction are `leaving[fans[junction]:fans[junction + 1]]`. One-way traffic has only those that
    are `lawful`.
    """

    x: Floats
    y: Floats
    along: Floats
    link: Ints
    tail: Ints
    entry: Floats
    start: Floats
    lawful: Bools
    fans: Ints
    leaving: Ints


@dataclass(frozen=True, eq=False)
class Network:
    """A stretch is a given `line`, or its part between two junctions. Links are chains of them.

    `stretches` are in the order and direction of the links. `flipped` ones run against their line.
    """

    stretches: Lines
    line: Ints
    flipped: Bools
    graph: Graph
    grid: Grid

    @property
    def bounds(self) -> Floats:
        """Where each stretch starts on the axis of the links, and where the last one ends."""
        return np.append(self.graph.along[self.stretches.offsets[:-1]], self.graph.along[-1])

    @property
    def links(self) -> Ints:
        """The link of each stretch."""
        return self.graph.link[self.stretches.offsets[:-1]]

    def as_given(self) -> Lines:
        """The stretches, each in the direction of its line."""
        first, last = self.stretches.ends.reshape(-1, 2).T
        back = self.flipped
        return self.stretches.cut(np.where(back, last, first), np.where(back, first, last))


def build_network(
    lines: Lines, way: Ints | None = None, *, exact: bool = False, cell: float = CELL
) -> Network:
    """Lines join where they share a vertex and, unless they are `exact`, where ends nearly meet.

    Each needs two vertices. `way` is 1 or -1 for one-way traffic along or against it, else 0.
    """
    lines, place = (lines, places(lines)) if exact else join_loose_ends(lines, cell)
    first, last = lines.pieces(np.bincount(place)[place] > 1)
    line = run_of(lines.offsets, first)
    way = np.zeros(len(line), np.int64) if way is None else way[line]
    # Like a link, a stretch has two arcs.
    tail = place[np.column_stack((first, last)).ravel()]
    lawful = np.column_stack((way >= 0, way <= 0)).ravel()
    arcs, heads = _chains(tail, lawful, *_fans(tail))
    rank, flipped = arcs >> 1, arcs & 1 == 1
    first, last = first[rank], last[rank]
    stretches = lines.cut(np.where(flipped, last, first), np.where(flipped, first, last))

    chain = np.append(np.flatnonzero(heads), len(arcs))
    outer = np.column_stack((arcs[chain[:-1]], arcs[chain[1:] - 1] ^ 1)).ravel()
    links = stretches._replace(offsets=stretches.offsets[chain])
    (x, y, _), ends, along = links, links.ends, np.cumsum(stretches.steps())
    inner = ends + np.tile([1, -1], len(chain) - 1)
    heading = np.array([x[inner] - x[ends], y[inner] - y[ends]])
    start = np.column_stack((x[ends], y[ends], *heading / np.maximum(np.hypot(*heading), 1e-9)))
    graph = Graph(
        x,
        y,
        along,
        links.owner,
        tail[outer],
        along[ends],
        start,
        lawful[outer],
        *_fans(tail[outer]),
    )
    return Network(stretches, line[rank], flipped, graph, segment_grid(*stretches, cell))


def _fans(tail: Ints) -> tuple[Ints, Ints]:
    return offsets_from(np.bincount(tail)), np.argsort(tail, kind="stable")


@kernel
def _chains(tail: Ints, lawful: Bools, fans: Ints, leaving: Ints) -> tuple[Ints, Bools]:
    """An arc of each stretch, chain after chain, and which of them begin a chain."""
    onward = np.full(len(tail), -1)
    for junction in range(len(fans) - 1):
        if fans[junction + 1] - fans[junction] == 2:
            a, b = leaving[fans[junction]], leaving[fans[junction] + 1]
            if lawful[a ^ 1] == lawful[b] and lawful[b ^ 1] == lawful[a]:
                onward[a ^ 1], onward[b ^ 1] = b, a
    count = len(tail) // 2
    arcs, heads, done = np.empty(count, np.int64), np.zeros(count, np.bool_), 0
    taken = np.zeros(count, np.bool_)
    for rings in (False, True):
        for first in range(len(tail)):
            if not taken[first >> 1] and (rings or onward[first ^ 1] < 0):
                heads[done], arc = True, first
                while arc >= 0 and not taken[arc >> 1]:
                    taken[arc >> 1], arcs[done] = True, arc
                    done, arc = done + 1, onward[arc]
    return arcs, heads
