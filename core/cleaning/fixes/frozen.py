"""Positions that a receiver went on repeating while it moved."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import kernel
from ..block import Block
from ..findings import Findings
from ..reach import leaps, pace_around
from ..sampling import distance
from ..settings import Cleaning
from ..stops.motion import WALKING_SPEED


def drop_frozen(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Repeats that end in a leap hide a gap. Any that the leap had no need of are a real stop."""
    repeated = (block.x[1:] == block.x[:-1]) & (block.y[1:] == block.y[:-1])
    if not repeated.any():
        return block
    frozen = np.zeros(len(block.x), bool)
    leap = leaps(block, block.interval, settings.max_speed)
    _mark(block.x, block.y, block.t, block.offsets, leap, frozen)
    return found.remove(block, frozen, "frozen position")


@kernel
def _mark(x: Floats, y: Floats, t: Floats, offsets: Ints, leap: Bools, frozen: Bools) -> None:
    for line in range(len(offsets) - 1):
        first, last = offsets[line], offsets[line + 1] - 1
        since = first
        for j in range(first + 1, last + 1):
            if x[j] == x[since] and y[j] == y[since]:
                continue
            if leap[j] and j > since + 1:
                speed = max(pace_around(x, y, t, since, j, first, last), WALKING_SPEED)
                needed = distance(x[j] - x[since], y[j] - y[since]) / speed
                for i in range(since + 1, j):
                    frozen[i] = t[j] - t[i] < 2 * needed
            since = j
