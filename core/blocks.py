"""Long work, a block at a time, so that it reports progress and can be cancelled."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .arrays import Ints
from .progress import UNWATCHED, Progress

BLOCK_POINTS = 200_000
SLICE = 1 << 16


def blocks(offsets: Ints, progress: Progress) -> Iterator[tuple[int, int]]:
    """The first track, and the one past the last, of blocks of about `BLOCK_POINTS` points."""
    starts = offsets.searchsorted(np.arange(0, offsets[-1], BLOCK_POINTS)).tolist()
    for first, end in pairwise(sorted({*starts, len(offsets) - 1})):
        progress(offsets[first] / offsets[-1])
        yield first, end
    progress(1.0)


def slices(count: int, progress: Progress = UNWATCHED, size: int = SLICE) -> Iterator[slice]:
    """Slices small enough to keep temporary arrays in the processor's cache."""
    for start in range(0, count, size):
        progress(start / count)
        yield slice(start, min(start + size, count))
