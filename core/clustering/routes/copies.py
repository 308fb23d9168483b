"""Copies of one recording, as when a file was saved twice or in two formats."""

import numpy as np

from ...arrays import Ints
from ...model.tracks import Tracks

SAME_PLACE = 1.5  # metres, by which formats round a position
SAME_LENGTH = 0.02  # by which that rounding changes a length


def originals(tracks: Tracks, order: Ints, group: Ints) -> Ints:
    """For each trip the first in `order` of its copies, which may be itself.

    Copies start and end in the same second at the same places. Lines without times are never
    copies: a planner may give two people the very same one.
    """
    start, end = np.rint(tracks.start_times), np.rint(tracks.end_times)
    order = order[np.lexsort((end[order], start[order], tracks.region[order], group[order]))]
    a, b = order[:-1], order[1:]
    same = (start[a] == start[b]) & (end[a] == end[b]) & (group[a] == group[b])
    if same.any():
        same &= tracks.region[a] == tracks.region[b]
        for point in (tracks.offsets[:-1], tracks.offsets[1:] - 1):
            x, y = tracks.x[point], tracks.y[point]
            same &= np.hypot(x[a] - x[b], y[a] - y[b]) <= SAME_PLACE
        lengths = tracks.lengths()
        same &= np.abs(lengths[a] - lengths[b]) <= SAME_LENGTH * lengths[a]
    first = np.maximum.accumulate(np.where(np.append(False, same), 0, np.arange(len(order))))
    found = np.empty(len(order), np.int64)
    found[order] = order[first]
    return found
