"""Repeated fixes, and tracks that go nowhere."""

import numpy as np

from ..model.tracks import Tracks
from .dwell import RADIUS
from .findings import Findings
from .motion import centre, travel_speed, travels
from .sampling import DENSE
from .settings import Cleaning

MIN_POINTS = 2
FEWEST_TO_JUDGE = 8


def drop_repeats(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """Of consecutive fixes at one place the first stays. Untimed lines are left alone."""
    repeated = np.zeros(len(tracks.x), bool)
    repeated[1:] = (tracks.x[1:] == tracks.x[:-1]) & (tracks.y[1:] == tracks.y[:-1])
    repeated[tracks.offsets[:-1]] = False
    return found.remove(tracks, repeated & ~np.isnan(tracks.t), "repeated position")


def drop_stationary(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """Tracks that only jitter about one place. One that travels stays, however small it is."""
    starts = tracks.offsets[:-1]
    width, height = (
        np.maximum.reduceat(column, starts) - np.minimum.reduceat(column, starts)
        for column in (tracks.x, tracks.y)
    )
    size = np.maximum(width, height)
    idle = tracks.timed & (size < 3 * RADIUS) & (tracks.counts >= FEWEST_TO_JUDGE)
    if idle.any():
        path = tracks.lengths()
        # Between sparse fixes there is time to creep, unless each step could cross the place.
        dense = tracks.end_times - tracks.start_times <= DENSE * tracks.counts
        idle &= (path >= 2 * size) & (dense | (4 * path > size * tracks.counts) & (size < RADIUS))
    for track in np.flatnonzero(idle):
        run = tracks.x, tracks.y, tracks.t, starts[track], tracks.offsets[track + 1] - 1
        idle[track] = not travels(*run, travel_speed(centre(*run)[2], 0.0), 0.0)
    return found.remove(tracks, np.repeat(idle, tracks.counts), "stationary track")


def drop_tiny(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    least = found.settle(tracks, "min_points", settings.min_points, MIN_POINTS)
    return found.remove(tracks, np.repeat(tracks.counts < least, tracks.counts), "too few points")
