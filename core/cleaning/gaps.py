"""Filling the stretches where fixes are missing."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Ints, ranges, run_of
from ..memory import require_memory
from ..model.resampling import BYTES_A_POINT
from ..model.tracks import INTERPOLATED, Tracks
from .findings import Findings
from .headings import along_headings
from .sampling import intervals, steps_around, waits
from .settings import Cleaning
from .split import max_gaps

MIN_GAP_INTERVALS = 3
STEPS_EACH_SIDE = 5
MOST_TIMES_DENSER = 10


def fill(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """Evenly spaced points across each gap, as far apart as the fixes around it."""
    interval = intervals(tracks)
    least = found.settle(tracks, "min_gap", settings.min_gap, MIN_GAP_INTERVALS * interval)
    most = max_gaps(tracks, settings, found, interval)
    wait = waits(tracks)
    ends = np.flatnonzero(wait > np.repeat(least, tracks.counts))
    ends = ends[wait[ends] <= most[run_of(tracks.offsets, ends)]]
    counts = _counts(tracks, ends)
    ends, counts = ends[counts > 0], counts[counts > 0]
    if not len(ends):
        return tracks

    gap = np.repeat(np.arange(len(ends)), counts)
    share = ranges(np.ones_like(counts), counts) / (counts[gap] + 1)
    after = ends[gap]
    new = {"row": np.full(len(gap), INTERPOLATED)}
    for name in ("x", "y", "t", "z"):
        column = getattr(tracks, name)
        new[name] = column[after - 1] + share * (column[after] - column[after - 1])
    if settings.fill == "headings":
        new["x"], new["y"] = along_headings(tracks, ends, gap, share)

    found.added += len(gap)
    found.notes["Gaps filled"] += len(ends)
    made = after + np.arange(len(gap))
    recorded = np.ones(len(wait) + len(gap), bool)
    recorded[made] = False
    columns: dict[str, Any] = {}
    for name, values in new.items():
        columns[name] = np.empty(len(recorded), values.dtype)
        columns[name][recorded], columns[name][made] = getattr(tracks, name), values
    return replace(
        tracks, **columns, offsets=tracks.offsets + np.searchsorted(after, tracks.offsets)
    )


def _counts(tracks: Tracks, ends: Ints) -> Ints:
    """The points to add before each of `ends`."""
    metres, seconds = steps_around(tracks, ends, STEPS_EACH_SIDE)
    length, wait = metres[:, STEPS_EACH_SIDE].copy(), seconds[:, STEPS_EACH_SIDE].copy()
    metres[:, STEPS_EACH_SIDE] = seconds[:, STEPS_EACH_SIDE] = np.nan
    steps = np.count_nonzero(~np.isnan(metres), axis=1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        by_length = length * steps / np.nansum(metres, axis=1)
        by_time = wait * steps / np.nansum(seconds, axis=1)
    # Beside a standstill the steps say nothing about spacing, but the sampling rate does.
    parts = np.where(by_length > MOST_TIMES_DENSER * by_time, by_time, by_length)
    # Never closer than a millisecond, so that times still rise.
    parts = np.minimum(np.nan_to_num(parts, posinf=0), wait * 1000)
    counts = np.maximum(np.rint(parts) - 1, 0)
    require_memory(counts.sum() * BYTES_A_POINT, "Filling the gaps", "Use a smaller MAX_GAP.")
    return counts.astype(np.int64)
