"""Long work on tracks, a block at a time, so that it reports progress and can be cancelled."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .arrays import Ints
from .progress import Progress

BLOCK_POINTS = 200_000


def blocks(offsets: Ints, progress: Progress) -> Iterator[tuple[int, int]]:
    """The first track, and the one past the last, of blocks of about `BLOCK_POINTS` points."""
    starts = np.searchsorted(offsets, np.arange(0, offsets[-1], BLOCK_POINTS))
    for first, end in pairwise(np.unique(np.append(starts, len(offsets) - 1)).tolist()):
        progress(offsets[first] / offsets[-1])
        yield first, end
    progress(1.0)
