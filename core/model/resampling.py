"""Points at even steps of distance or time."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, offsets_from
from ..blocks import by_blocks
from ..errors import InputError
from ..io.given import TracksLike, as_tracks
from ..jit import kernel
from ..keywords import takes
from ..memory import require_room
from ..progress import UNWATCHED, Progress
from ..remote.link import Work, anywhere
from ..similarity.settings import Computing
from .polylines import INTERPOLATED, Polylines
from .tracks import Tracks

BYTES_A_POINT = 80  # its five columns, and one copy of them

Columns = list[np.ndarray]


@takes(Computing)
def resample(
    tracks: TracksLike,
    *,
    spacing: ArrayLike | None = None,
    interval: float | None = None,
    scheduler: str | None = None,
    progress: Progress = UNWATCHED,
) -> Tracks:
    """Each track with both its ends, and points interpolated between them.

    `spacing`, in metres, is one number or one a track. A track is divided into equal steps as near
    to it as fit; at 0 it is left as recorded. `interval`, in seconds, gives a point at each
    multiple of it from the start. With neither, the spacing is `usual_spacing(tracks)`.
    """
    tracks = as_tracks(tracks, progress)
    if spacing is not None and interval is not None:
        raise InputError("Give SPACING or INTERVAL, not both.")
    if interval is not None:
        steps, counts = _by_time(tracks, interval, progress)
    else:
        if spacing is None:
            spacing = usual_spacing(tracks)
            progress.info(f"SPACING is {spacing:.4g} m, the usual step between recorded points.")
        steps, counts = _by_distance(tracks, spacing)
    lines = _resampled(
        tracks, steps, counts, interval is not None, anywhere(_interpolated), progress
    )
    return replace(tracks, **vars(lines))


def evenly_spaced(
    lines: Polylines, spacing: ArrayLike, progress: Progress = UNWATCHED
) -> Polylines:
    """`resample` by distance, for bare geometry."""
    return _resampled(lines, *_by_distance(lines, spacing), False, Work(_interpolated), progress)


def spaced_counts(lines: Polylines, spacing: ArrayLike) -> Ints:
    """How many points `evenly_spaced` gives each line."""
    steps, counts = _by_distance(lines, spacing)
    return np.where(steps > 0, counts, lines.counts).astype(np.int64)


def _resampled(
    tracks: Polylines,
    steps: Floats,
    counts: Floats,
    by_time: bool,
    work: Work[Columns],
    progress: Progress,
) -> Polylines:
    counts = np.where(steps > 0, counts, tracks.counts)
    require_room(
        counts,
        BYTES_A_POINT,
        f"Resampling to {counts.sum():,.0f} points",
        f"Use a larger {'INTERVAL' if by_time else 'SPACING'}.",
    )
    offsets = offsets_from(counts.astype(np.int64))

    def interpolated(first: int, end: int) -> list[np.ndarray]:
        own = offsets[first : end + 1] - offsets[first]
        return work.run(tracks.part(first, end), steps[first:end], by_time, own)

    x, y, t, z, row = by_blocks(offsets, interpolated, progress, work.threads)
    return Polylines(x, y, t, z, row, offsets)


def _interpolated(lines: Polylines, steps: Floats, by_time: bool, offsets: Ints) -> Columns:
    made = [*(np.empty(offsets[-1]) for _ in "xytz"), np.empty(offsets[-1], np.int64)]
    _interpolate(*lines.plain_columns(), lines.offsets, steps, by_time, *made, offsets)
    return made


def usual_spacing(tracks: Tracks) -> float:
    """The spacing, to two digits, that keeps about as many points as there are."""
    steps = len(tracks.x) - len(tracks)
    return float(f"{tracks.lengths().sum() / steps:.2g}") if steps else 0.0


def _by_distance(tracks: Polylines, spacing: ArrayLike) -> tuple[Floats, Floats]:
    wanted = np.asarray(spacing, np.float64)
    if wanted.shape not in ((), (len(tracks),)) or not np.all(np.isfinite(wanted) & (wanted >= 0)):
        raise InputError("SPACING must be a number of metres, 0 or more, or one for each track.")
    lengths = np.empty(len(tracks))
    _measure(tracks.x, tracks.y, tracks.offsets, lengths)
    changed = (wanted > 0) & (tracks.counts > 1)
    with np.errstate(over="ignore"):
        parts = np.maximum(np.rint(lengths / np.where(changed, wanted, np.inf)), 1)
    # A track of no length still becomes its two ends, which takes a step above 0.
    return np.where(changed, np.maximum(lengths / parts, np.finfo(float).tiny), 0), parts + 1


def _by_time(tracks: Tracks, interval: float, progress: Progress) -> tuple[Floats, Floats]:
    if not 0 < interval < math.inf:
        raise InputError("INTERVAL must be a number of seconds above 0.")
    if len(tracks) and not tracks.timed.any():
        raise InputError("These trajectories have no times. Use SPACING in place of INTERVAL.")
    if untimed := np.count_nonzero(~tracks.timed):
        progress.warn(f"Trajectories without times were left as recorded: {untimed:,}.")
    durations = tracks.end_times - tracks.start_times
    with np.errstate(over="ignore"):
        # Unix times are rounded, which must not leave a sliver of a last step.
        parts = np.maximum(np.ceil(durations / interval - 1e-4), 1)
    return np.where(durations > 0, float(interval), 0), parts + 1


@kernel
def _measure(x: Floats, y: Floats, offsets: Ints, lengths: Floats) -> None:
    for track in range(len(lengths)):
        length = 0.0
        for i in range(offsets[track] + 1, offsets[track + 1]):
            dx, dy = x[i] - x[i - 1], y[i] - y[i - 1]
            length += math.sqrt(dx * dx + dy * dy)
        lengths[track] = length


@kernel
def _interpolate(
    x: Floats,
    y: Floats,
    t: Floats,
    z: Floats,
    row: Ints,
    offsets: Ints,
    steps: Floats,
    by_time: bool,
    new_x: Floats,
    new_y: Floats,
    new_t: Floats,
    new_z: Floats,
    new_row: Ints,
    new_offsets: Ints,
) -> None:
    for track in range(len(steps)):
        first, last = offsets[track], offsets[track + 1] - 1
        start, count = new_offsets[track], new_offsets[track + 1] - new_offsets[track]
        i, reached, span = first, 0.0, 0.0
        for k in range(count):
            out = start + k
            if steps[track] == 0 or k == 0 or k == count - 1:
                j = last if k == count - 1 else first + k
                new_x[out], new_y[out], new_t[out], new_z[out] = x[j], y[j], t[j], z[j]
                new_row[out] = row[j]
                continue
            target = k * steps[track]
            while reached < target and i < last:
                i += 1
                dx, dy = x[i] - x[i - 1], y[i] - y[i - 1]
                span = t[i] - t[i - 1] if by_time else math.sqrt(dx * dx + dy * dy)
                reached += span
            back = (reached - target) / span if reached > target else 0.0
            new_x[out] = x[i] - back * (x[i] - x[i - 1])
            new_y[out] = y[i] - back * (y[i] - y[i - 1])
            new_t[out] = t[i] - back * (t[i] - t[i - 1])
            new_z[out] = z[i] - back * (z[i] - z[i - 1])
            new_row[out] = INTERPOLATED
