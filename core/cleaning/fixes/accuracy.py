"""Fixes that the receiver itself reported as poor."""

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ..block import Block
from ..findings import Findings
from ..reach import SLACK
from ..sampling import GAP_INTERVALS
from ..settings import Cleaning

TIMES_WORSE = 3.0  # than the better fixes of the same recording
STAND_IN_EVERY = 120.0  # seconds


def drop_inaccurate(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Where a mover goes far with nothing better, as underground, the best of them stay.

    It needs every point still in its place, so this must be the first step.
    """
    accuracy = block.raw.errors
    poor = (accuracy > 2 * SLACK) & ~np.isnan(block.t)
    if not poor.any():
        return block
    better = pd.Series(accuracy).groupby(block.owner).quantile(0.25)
    poor &= accuracy > TIMES_WORSE * block.at_points(better.to_numpy())
    # An error that is small beside the steps to and from the fix does no harm.
    steps = np.where(np.isnan(block.wait), np.nan, block.steps())
    poor &= 2 * accuracy > np.fmin(steps, np.roll(steps, -1))
    poor[_stand_ins(block, accuracy, poor)] = False
    return found.remove(block, poor, "poor accuracy")


def _stand_ins(block: Block, accuracy: Floats, poor: Bools) -> Ints:
    points, good, owner = np.flatnonzero(poor), np.flatnonzero(~poor), block.owner
    line, t = owner[points], block.t[points]
    window = np.maximum(STAND_IN_EVERY, GAP_INTERVALS * block.interval)[line]
    # The good fix on either side; at the end of a line, the poor one itself.
    after = np.searchsorted(good, points)
    sides = good.take(np.array([after - 1, after]), mode="clip")
    sides = np.where((owner[sides] == line) & ((sides - points) * [[-1], [1]] > 0), sides, points)
    alone = ((np.abs(block.t[sides] - t) > window / 2) | (sides == points)).all(axis=0)
    moved = np.hypot(np.ptp(block.x[sides], axis=0), np.ptp(block.y[sides], axis=0))
    needed = alone & (moved > accuracy[points])
    ranked = pd.Series(accuracy[points], points)[needed]
    return ranked.groupby([line[needed], (t // window)[needed]]).idxmin().to_numpy(np.int64)
