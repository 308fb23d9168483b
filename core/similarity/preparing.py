"""Chooses the settings that were left empty, and makes the copies of tracks that are compared."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, offsets_from
from ..blocks import BLOCK_POINTS, by_blocks
from ..errors import InputError
from ..memory import require_memory
from ..model.local_time import DAY, local_seconds, local_zones
from ..model.polylines import Polylines
from ..model.resampling import evenly_spaced, spaced_counts
from ..model.tracks import Tracks
from ..progress import Progress
from .engine.curvature import on_true_planes
from .engine.shapes import OFF_THE_EARTH, Planes, Shapes
from .measures.measure import measure_of
from .settings import Comparison

# A track of the median length gets this many steps, unless they would be longer than a block.
USUAL_STEPS, LONGEST_STEP = 40, 100.0
FEWEST_STEPS, MOST_STEPS = 16, 200
# Points of one route lie up to half a step apart along it, and a receiver's error across it.
TOLERANCE_STEPS, RECEIVER_ERROR, ERROR_SHARE = 0.6, 40.0, 0.05
BYTES_A_POINT = 80


def settle(tracks: Polylines, comparison: Comparison, progress: Progress) -> Comparison:
    """With `spacing`, and `tolerance` if the measure has one, taken from `tracks` where empty."""
    _warn_of_unused(comparison, progress)
    wants_tolerance = measure_of(comparison).needs_tolerance and comparison.tolerance is None
    if comparison.spacing is not None and not wants_tolerance:
        return comparison
    lengths = tracks.lengths(progress)
    moving = lengths > 0
    usual = float(np.median(lengths[moving])) if moving.any() else 0.0
    if comparison.spacing is None:
        spacing = _rounded(min(usual / USUAL_STEPS, LONGEST_STEP))
        comparison = replace(comparison, spacing=spacing, adaptive=True)
        progress.info(
            f"SPACING is {spacing:g} m, from the usual length of a trajectory. Each is compared "
            f"in no fewer than {FEWEST_STEPS} steps and no more than {MOST_STEPS}."
        )
    if wants_tolerance:
        steps = (
            _spacings(lengths, comparison)
            if comparison.spacing
            else lengths / np.maximum(tracks.counts - 1, 1)
        )
        step = float(np.median(steps[moving])) if moving.any() else 0.0
        tolerance = _rounded(max(TOLERANCE_STEPS * step, min(RECEIVER_ERROR, ERROR_SHARE * usual)))
        comparison = replace(comparison, tolerance=tolerance)
        progress.info(
            f"TOLERANCE is {tolerance:g} m, from the usual step and length of a trajectory."
        )
    return comparison


def prepare(tracks: Polylines, comparison: Comparison, progress: Progress) -> Shapes:
    """`comparison` must be settled."""
    kind = measure_of(comparison)
    timed = kind.weighs_time
    if timed and not tracks.timed.all():
        raise InputError(
            f"TIME_WEIGHT is above 0, but {np.count_nonzero(~tracks.timed):,} of {len(tracks):,} "
            "trajectories have no times. Set TIME_WEIGHT to 0, or give them times."
        )
    lines, planes = tracks, OFF_THE_EARTH
    if isinstance(tracks, Tracks) and tracks.source and tracks.source.ground.planes and len(tracks):
        rows = np.array([plane.numbers for plane in tracks.source.ground.planes])
        lines, planes = on_true_planes(tracks.part(0, len(tracks)), Planes(rows, tracks.region))
    zeros = _clock_zeros(tracks, comparison) if timed else None
    if comparison.spacing:
        lengths = lines.lengths(progress.part(0, 0.2))
        spacings = _spacings(lengths, comparison)
        points = np.divide(lengths, spacings, out=np.zeros(len(tracks)), where=spacings > 0).sum()
        require_memory(points * BYTES_A_POINT, "Resampling", "Use a larger SPACING.")

    def shapes_of(first: int, end: int) -> Shapes:
        part = lines.part(first, end)
        if timed:
            _require_rising_times(part)
        if comparison.spacing and end:
            part = evenly_spaced(part, spacings[first:end])
        clock = None if zeros is None else part.t - np.repeat(zeros[first:end], part.counts)
        return Shapes.of(part.x, part.y, part.offsets, kind.has_time, clock)

    if len(lines.x) <= BLOCK_POINTS:
        progress(0.2)
        return replace(shapes_of(0, len(lines)), planes=planes)
    counts = spaced_counts(lines, spacings) if comparison.spacing else lines.counts
    offsets = offsets_from(counts)
    points = np.empty((2 + kind.has_time + timed, offsets[-1]))

    def fill(first: int, end: int) -> list[Floats]:
        shapes = shapes_of(first, end)
        points[:, offsets[first] : offsets[end]] = shapes.points
        return [shapes.steps]

    (steps,) = by_blocks(lines.offsets, fill, progress.part(0.2, 1))
    return Shapes(points, offsets, counts, steps, planes)


def _warn_of_unused(comparison: Comparison, progress: Progress) -> None:
    kind = measure_of(comparison)
    by = "MATCH=SAME_GROUND" if comparison.match == "same_ground" else comparison.measure.upper()
    if comparison.time_weight and not kind.has_time:
        progress.warn(f"TIME_WEIGHT has no effect: {by} does not use times.")
    if comparison.raw and not kind.has_raw:
        progress.warn(f"RAW has no effect: {by} has no other scale.")
    if comparison.omega != Comparison.omega and by != "SDTW":
        progress.warn(f"OMEGA has no effect: {by} does not weigh headings.")
    if comparison.tolerance is not None and not kind.needs_tolerance:
        progress.warn(f"TOLERANCE has no effect: {by} does not match points within a distance.")
    if comparison.time_origin != Comparison.time_origin and not kind.weighs_time:
        progress.warn("TIME_ORIGIN has no effect while times are not weighed.")


def _spacings(lengths: Floats, comparison: Comparison) -> Floats:
    spacings = np.full(len(lengths), comparison.spacing, float)
    if not comparison.adaptive:
        return spacings
    return np.where(
        lengths > 0, np.clip(spacings, lengths / MOST_STEPS, lengths / FEWEST_STEPS), spacings
    )


def _require_rising_times(tracks: Polylines) -> None:
    if tracks.with_faulty_times().any():
        raise InputError("With TIME_WEIGHT, every point needs a time, and times must never fall.")


def _clock_zeros(tracks: Polylines, comparison: Comparison) -> Floats:
    """The moment from which each track's time is counted."""
    starts = tracks.start_times
    if comparison.time_origin != "day":
        return starts * (comparison.time_origin == "start")
    zones = np.full(len(tracks), comparison.time_zone or "UTC", object)
    if isinstance(tracks, Tracks) and not comparison.time_zone:
        zones = local_zones(tracks)
    return starts - local_seconds(starts, zones) % DAY


def _rounded(metres: float) -> float:
    return float(f"{metres:.2g}")
