"""Fixes that share a timestamp."""

from dataclasses import replace

import numpy as np

from ..model.tracks import Tracks
from .findings import Findings
from .sampling import intervals, waits
from .settings import Cleaning

# With this share of its moves made in no time, a track's clock is coarser than its sampling.
COARSE = 0.25


def make_times_rise(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """Of fixes with one time the first stays, unless that would thin out the whole track."""
    tied = waits(tracks) == 0
    if not tied.any():
        return tracks
    moved = tracks.steps() > 0
    starts = tracks.offsets[:-1]
    instant, moves = (np.add.reduceat(m, starts, dtype=np.int64) for m in (tied & moved, moved))
    coarse = instant > COARSE * moves
    if coarse.any():
        tracks = _spread(found.remove(tracks, tied & ~moved, "repeated time"), coarse, found)
    return found.remove(tracks, waits(tracks) == 0, "repeated time")


def _spread(tracks: Tracks, coarse: np.ndarray, found: Findings) -> Tracks:
    """Spread each run of one time over its tick. A clock that never ticks gives no times at all."""
    owner, wait, tick = tracks.owner, waits(tracks), intervals(tracks)
    firsts = np.flatnonzero(wait != 0)
    sizes = np.diff(firsts, append=len(wait))
    room = np.fmin(np.append(wait[firsts[1:]], np.nan), tick[owner[firsts]])
    later = (np.arange(len(wait)) - np.repeat(firsts, sizes)) * np.repeat(room / sizes, sizes)
    frozen = coarse & (tick == 0)
    later[~coarse[owner]] = 0
    later[frozen[owner]] = np.nan
    found.notes["Points that shared a time and were spread up to the next"] += (later > 0).sum()
    found.notes["Trajectories with one time throughout, now without times"] += frozen.sum()
    return replace(tracks, t=tracks.t + later)
