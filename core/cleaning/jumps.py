"""Cutting a trip where the way between two fixes cannot be taken on trust."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import kernel
from .block import Block
from .findings import Findings
from .reach import VEHICLE, leaps, may_fly, pace_around, reach
from .sampling import DENSE, GAP_INTERVALS, distance
from .settings import Cleaning

# So few unseen steps are holes in a recording. More of them are how it was sampled.
FEW = 3
SHORTEST = 1000.0  # metres; a shorter hole cannot hide much


def cut_at_jumps(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Cut at leaps that no vehicle could make, and at gaps that would be most of their trip."""
    interval = block.interval
    leap, _ = leaps(block, interval, settings.max_speed)
    points = np.flatnonzero(leap)
    steps = block.steps()
    leap[points[may_fly(steps[points], block.wait[points])]] = False
    unseen = leap | (block.wait > block.at_points(GAP_INTERVALS * interval))
    cut = np.zeros(len(leap), bool)
    _mark_impossible(block.x, block.y, block.t, block.offsets, leap, cut)
    found.notes["Cuts at jumps too fast to be travel"] += int(cut.sum())
    block = block.cut(cut)
    if settings.max_gap is None:
        steps[cut] = 0
        unseen &= steps > SHORTEST
        while (cut := _outweighing(block, steps, unseen)).any():
            found.notes["Cuts at gaps that would have been most of a trip"] += int(cut.sum())
            block, steps[cut] = block.cut(cut), 0
    return block


def _outweighing(block: Block, steps: Floats, unseen: Bools) -> Bools:
    """In each line, the longest unseen step if it and the next `FEW - 1` are over half of it."""
    starts, cut = block.offsets[:-1], np.zeros(len(steps), bool)
    hidden = np.where(unseen, steps, 0)
    half = np.add.reduceat(steps, starts) / 2
    for line in np.flatnonzero(np.add.reduceat(hidden, starts) > half):
        own = hidden[starts[line] : block.offsets[line + 1]]
        cut[starts[line] + own.argmax()] = np.sort(own)[-FEW:].sum() > half[line]
    return cut


@kernel
def _mark_impossible(
    x: Floats, y: Floats, t: Floats, offsets: Ints, leap: Bools, cut: Bools
) -> None:
    for line in range(len(offsets) - 1):
        first, last = offsets[line], offsets[line + 1] - 1
        for j in range(first + 1, last + 1):
            if leap[j]:
                step, wait = distance(x[j] - x[j - 1], y[j] - y[j - 1]), t[j] - t[j - 1]
                # A receiver that has lost the signal lags behind for a while before it catches up.
                most = reach(wait + DENSE, pace_around(x, y, t, j - 1, j, first, last), VEHICLE)
                cut[j] = step > most
