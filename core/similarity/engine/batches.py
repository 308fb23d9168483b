"""Shares the lanes out among pairs, so that few of them run idle.

A pair takes one lane, or several: its table is then cut into strips of columns, and each strip
runs one row behind the strip to its left.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...jit import kernel
from .lanes import LANES

# The rows of `runs`, which has a column a pair.
A_FIRST, A_POINTS, B_FIRST, B_POINTS = range(4)
# The rows of `plan`, which has a column a lane.
A_START, A_END, B_START, B_END, ROWS, COLUMNS, DELAY, OFFSET, CEILING, LAST_ROW = range(10)
PLAN_ROWS = 10

WIDEST = 320  # columns of a strip that still fit in the processor's first caches
ROW_COST = 6  # starting a row takes about as long as this many cells


def by_size(n: Ints, m: Ints) -> Ints:
    """An order in which neighbouring pairs have tables of about the same shape."""
    height, width = (np.minimum(np.log2(size, dtype=np.float32) * 16, 255) for size in (n, m))
    return np.argsort(width.astype(np.uint16) * 256 + height.astype(np.uint16), kind="stable")


@kernel
def plan_batch(
    runs: Ints, ceilings: Floats, first: int, spanned: int, plan: Floats
) -> tuple[int, int, int]:
    """Fill `plan` from pair `first` on. Returns the strips a pair, and their rows and columns.

    A cell spans `spanned` steps of each track: 0 for points, 1 for segments.
    """
    left = runs.shape[1] - first
    strips, height, width, best = 1, 0, 0, 0.0
    tallest, widest, useful, seen = 1, 1, 0, 0
    trial = LANES
    while trial:
        while seen < LANES // trial and seen < left:
            n, m = runs[A_POINTS, first + seen], runs[B_POINTS, first + seen]
            tallest = n - spanned if n - spanned > tallest else tallest
            widest = m - spanned if m - spanned > widest else widest
            useful += n * m
            seen += 1
        columns = (widest + trial - 1) // trial
        gain = useful / ((tallest + trial) * (columns + ROW_COST))
        if trial == LANES or (gain > best and columns <= WIDEST):
            strips, height, width, best = trial, tallest, columns, gain
        trial //= 2

    for lane in range(LANES):
        place, strip = lane // strips, lane % strips
        pair = first + (place if place < left else 0)
        n, m = runs[A_POINTS, pair], runs[B_POINTS, pair]
        rows = n - spanned if n > 1 else 1
        columns = m - spanned if m > 1 else 1
        plan[A_START, lane], plan[A_END, lane] = runs[A_FIRST, pair], runs[A_FIRST, pair] + n - 1
        plan[B_START, lane], plan[B_END, lane] = runs[B_FIRST, pair], runs[B_FIRST, pair] + m - 1
        plan[ROWS, lane], plan[COLUMNS, lane] = rows, columns - strip * width
        plan[DELAY, lane], plan[OFFSET, lane] = strip, strip * width
        plan[CEILING, lane] = ceilings[pair]
        plan[LAST_ROW, lane] = rows if place < left and strip == (columns - 1) // width else np.inf
    return strips, height, width
