"""Positions that a receiver went on repeating while it moved."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import kernel
from ..block import Block
from ..findings import Findings
from ..reach import pace, reach, usual_gain
from ..sampling import distance
from ..settings import Cleaning
from ..stops.motion import WALKING_SPEED


def drop_frozen(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Repeats that end in a leap hide a gap. Any that the leap had no need of are a real stop."""
    frozen = np.zeros(len(block.x), bool)
    _mark(block.x, block.y, block.t, block.offsets, float(settings.max_speed or 0), frozen)
    return found.remove(block, frozen, "frozen position")


@kernel
def _mark(x: Floats, y: Floats, t: Floats, offsets: Ints, limit: float, frozen: Bools) -> None:
    for line in range(len(offsets) - 1):
        since, last = offsets[line], offsets[line + 1] - 1
        for j in range(since + 1, last):
            if x[j] == x[since] and y[j] == y[since]:
                continue
            if j > since + 1:
                step, wait = distance(x[j] - x[since], y[j] - y[since]), t[j] - t[j - 1]
                onward = distance(x[j + 1] - x[j], y[j + 1] - y[j]) / (t[j + 1] - t[j])
                if step > (limit * wait if limit else reach(wait, onward, usual_gain(wait))):
                    needed = step / max(pace(x, y, t, j, j, j, last), WALKING_SPEED)
                    for i in range(since + 1, j):
                        frozen[i] = t[j] - t[i] < 2 * needed
            since = j
