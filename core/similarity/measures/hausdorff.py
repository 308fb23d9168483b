"""The Hausdorff distance between the two sets of points, both ways."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import inlined, kernel
from ..engine.batches import A_FIRST, A_POINTS, B_FIRST, B_POINTS
from ..engine.shapes import X, Y
from .measure import Block
from .same_ground import LargestGap
from .terms import position, squared_gap

# In a larger table, looking at every cell is slower than skipping most of them.
MOST_CELLS = 120_000
STRIDE = 8  # points between those of a pass, as a multiple of the next pass's


class Hausdorff(LargestGap):
    rule = replace(LargestGap.rule, name="hausdorff", describe=position, gap=squared_gap)
    same_ground = LargestGap
    reach = (0, 0)

    def directed(self, block: Block) -> Floats:
        n, m = block.sizes()
        large, found = n * m > MOST_CELLS, np.zeros(len(n))
        if not large.all():
            found[~large] = super().directed(block.only(~large))
        if large.any():
            pairs, squares = block.only(large).runs(), np.zeros(np.count_nonzero(large))
            _by_skipping(pairs.a_points, pairs.b_points, pairs.runs, block.stop, squares)
            found[large] = np.sqrt(squares)
        return found


@kernel
def _by_skipping(a: Floats, b: Floats, runs: Ints, stop: Bools, squares: Floats) -> None:
    """A point matters only if it is further from the other track than any before it.

    A coarse pass soon finds one that is nearly the furthest. Most others are then settled by the
    neighbour that settled the point before them.
    """
    for pair in range(runs.shape[1]):
        a_run = runs[A_FIRST, pair], runs[A_POINTS, pair]
        b_run = runs[B_FIRST, pair], runs[B_POINTS, pair]
        a_step, b_step = _longest_step(a, a_run), _longest_step(b, b_run)
        stride = max(a_run[1], b_run[1])
        while stride:
            widest = _pass(a, a_run, stride, b, b_run, b_step, squares[pair], stop)
            squares[pair] = _pass(b, b_run, stride, a, a_run, a_step, widest, stop)
            stride = max(stride // STRIDE, int(stride > 1))


@inlined
def _square(a: Floats, i: int, b: Floats, j: int) -> float:
    dx, dy = a[X, np.uint64(i)] - b[X, np.uint64(j)], a[Y, np.uint64(i)] - b[Y, np.uint64(j)]
    return dx * dx + dy * dy


@inlined
def _longest_step(points: Floats, run: tuple[int, int]) -> float:
    square = 1e-300
    for i in range(run[0] + 1, run[0] + run[1]):
        square = max(square, _square(points, i, points, i - 1))
    return math.sqrt(square) * (1 + 1e-9)


@inlined
def _pass(
    own: Floats,
    own_run: tuple[int, int],
    stride: int,
    other: Floats,
    other_run: tuple[int, int],
    step: float,
    widest: float,
    stop: Bools,
) -> float:
    """The larger of `widest` and the squared gaps of every `stride`-th point, from the last."""
    first, count = other_run
    closest = count - 1
    for i in range(own_run[0] + own_run[1] - 1, own_run[0] - 1, -stride):
        least = _square(own, i, other, first + closest)
        start, seen = closest, 1
        while least > widest and seen < count and not stop[0]:
            j = start - seen if seen <= start else start - seen + count
            square = _square(own, i, other, first + j)
            if square < least:
                least, closest = square, j
            # The next points are at most a step nearer each, until the search wraps round.
            seen += 1 + int(min((math.sqrt(square) - math.sqrt(least)) / step, j))
        widest = max(widest, least)
    return widest


MEASURE = Hausdorff
