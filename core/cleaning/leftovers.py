"""Repeated fixes, and tracks that go nowhere."""

import numpy as np

from .block import Block
from .findings import Findings
from .sampling import DENSE, intervals
from .settings import Cleaning
from .stops.marks import MIN_TIME
from .stops.motion import DRIFT_SPEED, travels
from .stops.stays import PLACE

MIN_POINTS = 2
FEWEST_TO_JUDGE = 8
SMALL_PART = 0.1  # of a recording


def drop_repeats(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Of consecutive fixes at one place the first stays. Untimed lines are left alone."""
    repeated = np.zeros(len(block.x), bool)
    repeated[1:] = (block.x[1:] == block.x[:-1]) & (block.y[1:] == block.y[:-1])
    repeated[block.offsets[:-1]] = False
    return found.remove(block, repeated & ~np.isnan(block.t), "repeated position")


def drop_stationary(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Tracks that only jitter about one place. One that travels stays, however small it is."""
    starts, size = block.offsets[:-1], block.extents()
    idle = block.timed & (size < PLACE / 2) & (block.counts >= FEWEST_TO_JUDGE)
    if idle.any():  # between sparse fixes there is time to creep
        dense = block.end_times - block.start_times <= DENSE * block.counts
        idle &= dense & (block.lengths() >= 2 * size)
    for line in np.flatnonzero(idle):
        last = block.offsets[line + 1] - 1
        idle[line] = not travels(block.x, block.y, block.t, starts[line], last, DRIFT_SPEED, 0.0)
    return found.remove(block, block.at_points(idle), "stationary track")


def drop_scraps(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Pieces of a longer recording that get nowhere, or are only a moment of dense sampling."""
    if settings.min_points is not None:
        return block
    recordings, own = block.raw.lines, block.origin
    seconds = block.end_times - block.start_times
    piece = seconds < SMALL_PART * (recordings.end_times - recordings.start_times)[own]
    if not piece.any():
        return block
    nowhere = block.extents() < np.minimum(PLACE / 2, SMALL_PART * recordings.extents()[own])
    seen = (block.counts - 2) * np.minimum(block.interval, DENSE)
    moment = (seen < MIN_TIME) & (intervals(recordings)[own] <= DENSE)
    return found.remove(block, block.at_points(piece & (nowhere | moment)), "too short for a trip")


def drop_tiny(block: Block, settings: Cleaning, found: Findings) -> Block:
    least = found.settle(block, "min_points", settings.min_points, MIN_POINTS)
    return found.remove(block, block.at_points(block.counts < least), "too few points")
