"""Fixes at (0, 0), which receivers write when they have no position."""

import numpy as np

from ..block import Block
from ..findings import Findings
from ..settings import Cleaning

FAR = 100_000.0


def drop_null_island(block: Block, settings: Cleaning, found: Findings) -> Block:
    """They go however many there are, unless the track really passes there."""
    if not len(block.raw.null_rows):
        return block
    zero = np.isin(block.row, block.raw.null_rows)
    for track in np.unique(block.owner[zero]):
        run = slice(*block.offsets[track : track + 2])
        places = block.x[run] + 1j * block.y[run]
        real = places[~zero[run]]
        if len(real):
            longest_step = np.abs(np.diff(real)).max() if len(real) > 1 else np.inf
            zero[run] &= np.abs(real - places[zero[run]][0]).min() > max(FAR, 3 * longest_step)
    return found.remove(block, zero, "at (0, 0)")
