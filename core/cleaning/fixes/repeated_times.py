"""Fixes that share a timestamp."""

from dataclasses import replace

import numpy as np

from ..block import Block
from ..findings import Findings
from ..settings import Cleaning

# With this share of its moves made in no time, a track's clock is coarser than its sampling.
COARSE = 0.25


def make_times_rise(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Of fixes with one time the first stays, unless that would thin out the whole track."""
    tied = block.wait == 0
    if not tied.any():
        return block
    moved = block.steps() > 0
    starts = block.offsets[:-1]
    instant, moves = (np.add.reduceat(m, starts, dtype=np.int64) for m in (tied & moved, moved))
    coarse = instant > COARSE * moves
    if coarse.any():
        block = _spread(found.remove(block, tied & ~moved, "repeated time"), coarse, found)
    return found.remove(block, block.wait == 0, "repeated time")


def _spread(block: Block, coarse: np.ndarray, found: Findings) -> Block:
    """Spread each run of one time over its tick. A clock that never ticks gives no times at all."""
    owner, wait, tick = block.owner, block.wait, block.interval
    firsts = np.flatnonzero(wait != 0)
    sizes = np.diff(firsts, append=len(wait))
    room = np.fmin(np.append(wait[firsts[1:]], np.nan), tick[owner[firsts]])
    later = (np.arange(len(wait)) - np.repeat(firsts, sizes)) * np.repeat(room / sizes, sizes)
    frozen = coarse & (tick == 0)
    later[~coarse[owner]] = 0
    later[frozen[owner]] = np.nan
    found.notes["Points that shared a time and were spread up to the next"] += (later > 0).sum()
    found.notes["Trajectories with one time throughout, now without times"] += frozen.sum()
    return replace(block, t=block.t + later)
