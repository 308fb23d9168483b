"""Chooses the frame of a map: where most of the trips are, large enough to be read."""

import numpy as np

from ...core.arrays import Floats
from ...core.model.polylines import Polylines

CENTRES_TRIED = 24
# A line counts for its trips, times its share of the frame's size to this power. So a frame twice
# as wide must hold a quarter more trips.
LEGIBILITY = 1 / 3
GOOD_ENOUGH = 0.9  # of the best score; the widest such frame is taken, to cut fewer lines


def main_frame(boxes: Floats, weights: Floats) -> Floats:
    """A box is a line's west, south, east and north, and its weight the trips it stands for."""
    worth = weights * _diagonals(boxes) ** LEGIBILITY
    marks = np.linspace(0, worth.sum(), CENTRES_TRIED, endpoint=False)
    seeds = np.unique(np.searchsorted(np.cumsum(worth), marks))
    best, chosen = 0.0, np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]
    for centre in (boxes[seeds, :2] + boxes[seeds, 2:]) / 2:
        order = np.argsort(np.abs(boxes - np.tile(centre, 2)).max(axis=1), kind="stable")
        frames = np.hstack(
            (np.minimum.accumulate(boxes[order, :2]), np.maximum.accumulate(boxes[order, 2:]))
        )
        scores = np.cumsum(worth[order]) / np.maximum(_diagonals(frames), 1e-12) ** LEGIBILITY
        if scores.max() > best:
            best = scores.max()
            chosen = frames[np.flatnonzero(scores >= GOOD_ENOUGH * best)[-1]]
    return chosen


def boxes_of(lines: Polylines) -> Floats:
    ends = (np.minimum, np.maximum)
    starts = lines.offsets[:-1]
    return np.column_stack([end.reduceat(a, starts) for end in ends for a in (lines.x, lines.y)])


def _diagonals(boxes: Floats) -> Floats:
    return np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T)
