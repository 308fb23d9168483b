"""Fixes at (0, 0), which receivers write when they have no position."""

import numpy as np

from ..model.tracks import INTERPOLATED, Tracks
from .findings import Findings
from .settings import Cleaning

FAR = 100_000.0


def drop_null_island(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """They go however many there are, unless the track really passes there."""
    if tracks.source is None:
        return tracks
    zero = tracks.source.x[tracks.row] == 0
    if not zero.any():
        return tracks
    zero &= (tracks.source.y[tracks.row] == 0) & (tracks.row != INTERPOLATED)
    for track in np.unique(tracks.owner[zero]):
        run = slice(*tracks.offsets[track : track + 2])
        places = tracks.x[run] + 1j * tracks.y[run]
        real = places[~zero[run]]
        if len(real):
            longest_step = np.abs(np.diff(real)).max() if len(real) > 1 else np.inf
            zero[run] &= np.abs(real - places[zero[run]][0]).min() > max(FAR, 3 * longest_step)
    return found.remove(tracks, zero, "at (0, 0)")
