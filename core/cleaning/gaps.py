"""Filling the stretches where fixes are missing."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Ints, ranges, run_of
from ..memory import require_memory
from ..model.polylines import INTERPOLATED
from ..model.resampling import BYTES_A_POINT
from .block import Block
from .findings import Findings
from .headings import along_headings
from .sampling import GAP_INTERVALS, steps_around
from .settings import Cleaning
from .split import max_gaps

STEPS_EACH_SIDE = 5
MOST_TIMES_DENSER = 10


def fill(block: Block, settings: Cleaning, found: Findings, most_invented: float = 1.0) -> Block:
    """Evenly spaced points across each gap, as far apart as the fixes around it.

    A line whose gaps are more than the share `most_invented` of its length is left as it is.
    """
    if settings.fill == "none":
        return block
    interval = block.interval
    least = found.settle(block, "min_gap", settings.min_gap, GAP_INTERVALS * interval)
    most = max_gaps(block, settings, found, interval)
    wait = block.wait
    ends = np.flatnonzero(wait > block.at_points(least))
    ends = ends[wait[ends] <= most[run_of(block.offsets, ends)]]
    counts = _counts(block, ends)
    line = run_of(block.offsets, ends)
    if most_invented < 1 and settings.min_gap is None and len(ends):
        metres = np.hypot(block.x[ends] - block.x[ends - 1], block.y[ends] - block.y[ends - 1])
        patchy = np.bincount(line, metres, len(block)) > most_invented * block.lengths()
        found.notes["Trips left unfilled, as most of their length is in gaps"] += int(patchy.sum())
        counts[patchy[line]] = 0
    ends, counts = ends[counts > 0], counts[counts > 0]
    if not len(ends):
        return block

    gap = np.repeat(np.arange(len(ends)), counts)
    share = ranges(np.ones_like(counts), counts) / (counts[gap] + 1)
    after = ends[gap]
    new: dict[str, Any] = {
        "row": np.full(len(gap), INTERPOLATED, np.int64),
        "still": block.still[after],
    }
    for name in ("x", "y", "t", "z"):
        column = getattr(block, name)
        new[name] = column[after - 1] + share * (column[after] - column[after - 1])
    if settings.fill == "headings":
        new["x"], new["y"] = along_headings(block, ends, gap, share)

    found.added += len(gap)
    found.notes["Gaps filled"] += len(ends)
    made = after + np.arange(len(gap))
    recorded = np.ones(len(wait) + len(gap), bool)
    recorded[made] = False
    columns: dict[str, Any] = {}
    for name, values in new.items():
        columns[name] = np.empty(len(recorded), values.dtype)
        columns[name][recorded], columns[name][made] = getattr(block, name), values
    return replace(block, **columns, offsets=block.offsets + np.searchsorted(after, block.offsets))


def _counts(block: Block, ends: Ints) -> Ints:
    """The points to add before each of `ends`."""
    metres, seconds = steps_around(block, ends, STEPS_EACH_SIDE)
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
