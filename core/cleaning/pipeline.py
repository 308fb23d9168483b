"""The cleaning jobs, each a row of steps. `settings` are the fields of `settings.Cleaning`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..blocks import blocks
from ..model.combine import reground
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from .findings import Findings
from .gaps import fill
from .jumps import drop_jumps
from .leftovers import drop_repeats, drop_stationary, drop_tiny
from .null_island import drop_null_island
from .repeated_times import make_times_rise
from .result import Cleaned, assemble
from .settings import Cleaning
from .spikes import drop_spikes
from .split import checked_field, cut_trips, drop_between_trips, with_field
from .stops import drop_stops, mark_stops

Step = Callable[[Tracks, Cleaning, Findings], Tracks]

BAD_FIXES = (drop_null_island, make_times_rise, drop_jumps, drop_spikes)
LEFTOVERS = (drop_stationary, drop_repeats, drop_tiny)

SENTENCES = {
    "max_speed": "MAX_SPEED follows each trajectory's speeds: a jump away and back at over "
    "{:.3g} m/s is typically a spike.",
    "min_time": "MIN_TIME is {:g} s, and at least three fixes or a silence.",
    "max_gap": "MAX_GAP follows each trajectory's sampling: typically {:,.0f} s.",
    "max_stop": "MAX_STOP follows each trajectory's sampling and length: typically {:,.0f} s.",
    "min_gap": "MIN_GAP follows each trajectory's sampling: typically {:,.4g} s.",
    "min_points": "MIN_POINTS is {:g}.",
}


def clean(tracks: Tracks, *, progress: Progress = UNWATCHED, **settings: Any) -> Cleaned:
    """Remove bad fixes, cut into trips, take out stops and leftovers, and fill the gaps."""
    steps = (*BAD_FIXES, mark_stops, cut_trips, drop_stops, *LEFTOVERS, fill)
    return run(steps, tracks, Cleaning(**settings), progress)


def split(tracks: Tracks, *, progress: Progress = UNWATCHED, **settings: Any) -> Cleaned:
    """Cut at gaps, long stops and changes of a field. The points between two trips go."""
    steps = (mark_stops, cut_trips, drop_between_trips, drop_tiny)
    return run(steps, tracks, Cleaning(**settings), progress)


def remove_outliers(tracks: Tracks, *, progress: Progress = UNWATCHED, **settings: Any) -> Cleaned:
    """Remove spikes, repeats, and stationary and tiny tracks."""
    return run((*BAD_FIXES, *LEFTOVERS), tracks, Cleaning(**settings), progress)


def find_stops(tracks: Tracks, *, progress: Progress = UNWATCHED, **settings: Any) -> Cleaned:
    """Find the stops, and remove their points except those on arriving and leaving."""
    return run((mark_stops, drop_stops), tracks, Cleaning(**settings), progress)


def fill_gaps(tracks: Tracks, *, progress: Progress = UNWATCHED, **settings: Any) -> Cleaned:
    """Interpolate across gaps longer than `min_gap` and up to `max_gap`."""
    return run((fill,), tracks, Cleaning(**settings), progress)


def run(steps: Sequence[Step], tracks: Tracks, settings: Cleaning, progress: Progress) -> Cleaned:
    """Take each block of tracks through all the steps while it is in the processor's cache."""
    settings = checked_field(tracks, settings, progress)
    found = Findings()
    parts = [_block(tracks, 0, 0)] if not len(tracks) else []
    for first, end in blocks(tracks.offsets, progress.part(0, 0.9)):
        part = _block(tracks, first, end)
        start, size = tracks.offsets[first], len(part.x)
        for done, step in enumerate(steps, 1):
            if len(part):
                part = step(part, settings, found)
            progress(0.9 * (start + size * done / len(steps)) / len(tracks.x))
        parts.append(part)
    cleaned = assemble(tracks, parts, found, progress.part(0.9, 0.95))
    _report(tracks, cleaned, found, progress)
    trips = reground(with_field(cleaned.tracks, settings.split_field), progress.part(0.95, 1))
    progress(1.0)
    return replace(cleaned, tracks=trips)


def _block(tracks: Tracks, first: int, end: int) -> Tracks:
    offsets = tracks.offsets[first : end + 1]
    # Read-only arrays would make every kernel compile a second time.
    columns: list[np.ndarray] = [
        np.require(column[offsets[0] : offsets[-1]], requirements=("C", "W"))
        for column in (tracks.x, tracks.y, tracks.t, tracks.z, tracks.row)
    ]
    x, y, t, z, row = columns
    table = pd.DataFrame(index=np.arange(first, end))
    region = tracks.region[first:end]
    return Tracks(x, y, t, z, row, offsets - offsets[0], table, region, tracks.source)


def _report(raw: Tracks, cleaned: Cleaned, found: Findings, progress: Progress) -> None:
    if untimed := np.count_nonzero(~raw.timed):
        progress.info(
            f"Trajectories without times: {untimed:,}. Spikes, stops and gaps need times, "
            "so those steps skipped them."
        )
    for name, value in cleaned.chosen.items():
        progress.info(SENTENCES[name].format(value))
    if found.stops:
        progress.info(f"Stops found: {len(cleaned.stops):,}.")
    for note, count in found.notes.items():
        if count:
            progress.info(f"{note}: {count:,}.")
    reasons: Counter[str] = Counter()
    for reason, points in found.removed:
        reasons[reason] += len(points.row)
    if reasons:
        listed = "; ".join(f"{reason} {count:,}" for reason, count in reasons.most_common())
        progress.info(f"Points removed, by reason: {listed}.")
    progress.info(
        f"{cleaned.points_in:,} points in - {cleaned.points_removed:,} removed + "
        f"{cleaned.points_added:,} added = {cleaned.points_out:,} out. "
        f"Trajectories: {len(raw):,} in, {len(cleaned.tracks):,} out."
    )
    if len(raw) and not len(cleaned.tracks):
        progress.warn("No trajectory is left: none of them travels far enough for a line.")
