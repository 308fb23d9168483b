"""Cutting recordings into trips."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, run_of, united
from ..errors import InputError
from ..model.polylines import INTERPOLATED
from ..model.tracks import Tracks
from ..places.termini.cuts import terminus_cuts
from ..progress import Progress
from .block import Block
from .findings import Findings
from .sampling import steps_around
from .settings import Cleaning
from .stops.marks import inside_stops, stop_ends

# Each default is the longer of some seconds and some of the track's usual intervals.
MAX_GAP, MAX_GAP_INTERVALS = 600.0, 15
MAX_STOP, MAX_STOP_INTERVALS = 1200.0, 6
# Between long legs, as on a day's hike, a longer stop is still only a rest.
REST_IN_LEGS, LONGEST_REST = 1 / 3, 2700.0


def cut_trips(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Cut at gaps, either side of long stops and where SPLIT_FIELD changes. No point goes."""
    interval = block.interval
    cut = np.zeros(len(block.x), bool)
    gaps = _gaps(block, settings, found, interval)
    first, last = _long_stops(block, settings, found, interval)
    cut[gaps] = cut[first + 1] = cut[last] = True
    found.notes["Cuts at gaps longer than MAX_GAP"] += len(gaps)
    found.notes["Cuts at stops longer than MAX_STOP"] += len(first)
    if block.raw.values is not None:
        changes = _changes(block, block.raw.values[block.raw.points_of(block.row)])
        found.notes["Cuts where SPLIT_FIELD changes"] += int(changes.sum())
        cut |= changes
    return block.cut(cut)


def cut_at_termini(
    trips: Tracks, mover: Ints, found: Findings, progress: Progress
) -> tuple[Tracks, Ints]:
    """Termini are found from all the vehicles together, so this follows the work on blocks."""
    cuts = terminus_cuts(trips, mover, progress)
    found.notes["Cuts at termini"] += len(cuts)
    offsets = united(trips.offsets, cuts)
    parents = run_of(trips.offsets, offsets[:-1])
    return trips.regroup(slice(None), offsets, parents), mover[parents]


def drop_between_trips(block: Block, settings: Cleaning, found: Findings) -> Block:
    """The pieces that lie wholly in a stop. Stops within a trip keep their points."""
    idle = np.logical_and.reduceat(inside_stops(block), block.offsets[:-1])
    return found.remove(block, block.at_points(idle), "stop")


def max_gaps(block: Block, settings: Cleaning, found: Findings, interval: Floats) -> Floats:
    default = np.maximum(MAX_GAP, MAX_GAP_INTERVALS * interval)
    return found.settle(block, "max_gap", settings.max_gap, default)


def checked_field(tracks: Tracks, settings: Cleaning, progress: Progress) -> Cleaning:
    """The settings, without a SPLIT_FIELD that can cut nothing."""
    field = settings.split_field
    if field is None or field in _point_fields(tracks):
        return settings
    if field not in tracks.table and len(tracks):
        fields = ", ".join(map(str, [*_point_fields(tracks), *tracks.table]))
        raise InputError(f"The input has no field '{field}'. For SPLIT_FIELD use one of {fields}.")
    progress.info(f"SPLIT_FIELD '{field}' never changes within a trajectory, so it cuts nothing.")
    return replace(settings, split_field=None)


def with_field(tracks: Tracks, field: str | None) -> Tracks:
    """With each piece's value of SPLIT_FIELD as an attribute, so that users can filter by it."""
    if field is None or field in tracks.table:
        return tracks
    values = _point_fields(tracks)[field].take(tracks.row).reset_index(drop=True)
    firsts = values.where(tracks.row != INTERPOLATED).groupby(tracks.owner).first()
    return tracks.with_columns(**{field: firsts.array})


def _point_fields(tracks: Tracks) -> pd.DataFrame:
    return pd.DataFrame() if tracks.source is None else tracks.source.attributes


def _gaps(block: Block, settings: Cleaning, found: Findings, interval: Floats) -> Ints:
    """The points that follow a gap."""
    limits = np.repeat(max_gaps(block, settings, found, interval), block.counts)
    points = np.flatnonzero(block.wait > limits)
    if settings.max_gap is not None or not len(points):
        return points
    # Silence at a stop is for MAX_STOP to judge, and several in a row are a slower sampling rate.
    _, seconds = steps_around(block, points, 2)
    alike = seconds > seconds[:, 2:3] / 4
    slower = (alike[:, :-2] & alike[:, 1:-1] & alike[:, 2:]).any(axis=1)
    return points[~block.still[points] & ~slower]


def _long_stops(
    block: Block, settings: Cleaning, found: Findings, interval: Floats
) -> tuple[Ints, Ints]:
    first, last = stop_ends(block.still)
    track = run_of(block.offsets, first)
    seconds = block.t[last] - block.t[first]
    rests = seconds > MAX_STOP
    resting = np.bincount(track[rests], seconds[rests], len(block))
    legs = np.bincount(track[rests], minlength=len(block)) + 1
    leg = (block.end_times - block.start_times - resting) / legs
    rest = np.clip(REST_IN_LEGS * leg, MAX_STOP, LONGEST_REST)
    default = np.maximum(rest, MAX_STOP_INTERVALS * interval)
    long = seconds > found.settle(block, "max_stop", settings.max_stop, default)[track]
    return first[long], last[long]


def _changes(block: Block, codes: Ints) -> Bools:
    """Points whose value differs from the last known one in their track."""
    known = np.flatnonzero(codes >= 0)
    changed = np.zeros(len(codes), bool)
    changed[known[1:]] = (np.diff(codes[known]) != 0) & (np.diff(block.owner[known]) == 0)
    return changed
