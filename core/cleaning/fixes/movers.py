"""What becomes of the fixes off the believable path: false ones go, another mover's are parted."""

import numpy as np

from ...arrays import Bools, Ints, offsets_from
from ...model.polylines import Polylines
from ..block import MOST_MOVERS, Block
from ..findings import Findings
from ..reach import NEIGHBOURS, usual_limits
from ..settings import Cleaning
from ..stops.stays import PLACE
from .path import off_path


def keep_believable(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Each mover's path as a line of its own."""
    off = off_path(block, settings.max_speed)
    if off.any():
        block, off = _parted(block, off, settings, found)
        block = found.remove(block, off, "spike")
    found.settle(block, "max_speed", settings.max_speed, usual_limits(block, block.interval))
    return block


def _parted(block: Block, off: Bools, settings: Cleaning, found: Findings) -> tuple[Block, Bools]:
    """With other movers' paths as lines of their own, and the fixes that are on no path."""
    owner = block.owner
    mover = block.mover[owner]
    rest = np.flatnonzero(off)
    for number in range(1, MOST_MOVERS):
        rest = rest[np.bincount(owner[rest])[owner[rest]] >= NEIGHBOURS]
        if not len(rest) or off.all():
            break
        left_out = off_path(_grouped(block, rest, mover), settings.max_speed)
        if left_out.all():
            break
        second = _travelling_apart(block, rest[~left_out], np.flatnonzero(~off), owner)
        mover[second] += number
        found.notes["Movers parted from another with the same id"] += len(np.unique(owner[second]))
        rest = rest[left_out]

    parted = mover % MOST_MOVERS > 0
    if not parted.any():
        return block, off
    order = np.argsort(mover, kind="stable")
    return _grouped(block, order, mover), (off & ~parted)[order]


def _grouped(block: Block, points: Ints, mover: Ints) -> Block:
    """These points as a line a mover."""
    movers, counts = np.unique(mover[points], return_counts=True)
    return block.regroup(points, offsets_from(counts), movers)


def _travelling_apart(block: Block, points: Ints, path: Ints, owner: Ints) -> Ints:
    """Of these points off the `path`, those that make a journey of their own.

    They keep turning up between the path's fixes, much nearer each other than the path, and move.
    """
    places = block.x[points] + 1j * block.y[points]
    turn = np.searchsorted(path, points)
    beside = path[np.clip(turn - (points > block.offsets[owner[points]]), 0, len(path) - 1)]
    apart = np.abs(places - (block.x[beside] + 1j * block.y[beside]))
    step = np.abs(np.diff(places))
    follows = (2 * step < apart[1:]) & (np.diff(owner[points]) == 0)
    offsets = np.flatnonzero(np.r_[True, ~follows, True])

    def count(steps: Bools) -> Ints:
        return np.add.reduceat(np.r_[False, steps & follows], offsets[:-1], dtype=np.int64)

    journey = (count(np.diff(turn) > 0) > 2) & (count(step > 0) >= count(step == 0) + NEIGHBOURS)
    journey &= Polylines(*block.columns(points), offsets).extents() > PLACE
    return points[np.repeat(journey, np.diff(offsets))]
