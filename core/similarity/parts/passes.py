"""Every time that a trip runs along a line from end to end."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from ...arrays import Bools, Floats, Ints, offsets_from, ranges, run_of, united
from ...jit import kernel
from ...model.polylines import Polylines, polylines_from
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from .lines import PROBES, Lines, probes
from .matching import advance_between, match

CORNER_CUT = 0.3  # how far the true path may lie from the middle of a step, in steps
STRETCH = 16  # points of a trip that share a box, in the search for lines near it
MOST_PIECES = 16  # that a long step is divided into
MOST_MISSED = 0.1  # of the line, as round a wild fix or an obstacle


@dataclass(frozen=True, eq=False)
class Passes:
    """A row a pass, sorted by `line`, `trip` and `start`.

    `start` and `end` are places among the tracks' points: 7.25 is a quarter of the way from point 7
    to point 8.
    """

    trip: Ints
    line: Ints
    start: Floats
    end: Floats


def find_passes(
    tracks: Tracks,
    lines: Tracks,
    tolerance: Floats,
    progress: Progress = UNWATCHED,
    gaps: Bools | None = None,
) -> Passes:
    """Passes in each line's own direction, within its `tolerance`; on a loop, each whole lap.

    Both must be on one ground. A line may be shorter than the step between two fixes, but is
    not sought wholly within the steps that lead to `gaps`.
    """
    steps = tracks.steps()
    gaps = np.zeros(len(steps), bool) if gaps is None else gaps
    line, trip = _candidates(tracks, steps, gaps, lines, float(tolerance.max(initial=0)))
    if not len(trip):
        return Passes(trip, line, np.empty(0), np.empty(0))
    dense, places, slack = _divided(tracks, steps, float(tolerance.min()))
    indexed, found = Lines.of(lines), []
    for some, matched in match(
        dense, indexed, trip, line, tolerance[line], slack=slack, progress=progress
    ):
        rows = np.empty((len(matched.point), 3))
        count = _passes(
            *(matched.offsets, matched.along, matched.gap, matched.advance, places[matched.point]),
            *(indexed, line[some], tolerance[line[some]], rows),
        )
        found.append(rows[:count] + np.array([some.start, 0, 0]))
    pair, start, end = np.concatenate(found).T
    return Passes(trip[pair.astype(np.int64)], line[pair.astype(np.int64)], start, end)


def _candidates(
    tracks: Tracks, steps: Floats, gaps: Bools, lines: Tracks, near: float
) -> tuple[Ints, Ints]:
    """The pairs of a line and a trip that comes near all its probes but one, sorted by line.

    How near follows the steps just there, so that one long step does not put a trip near every
    line. At least one probe must be met outside the gaps.
    """
    counts, after = -(-tracks.counts // STRETCH), np.flatnonzero(gaps)
    starts = np.repeat(tracks.offsets[:-1], counts) + STRETCH * ranges(0 * counts, counts)
    starts = united(starts, np.sort(np.append(after, after + 1)))
    starts = starts[starts < len(steps)]  # each gap is now a stretch of its own
    trip = run_of(tracks.offsets, starts)
    before = np.maximum(starts - 1, tracks.offsets[trip])
    reach = near + CORNER_CUT * np.maximum.reduceat(steps, starts)
    corners = [
        extreme(extreme.reduceat(axis, starts), axis[before]) + sign * reach
        for extreme, sign in ((np.minimum, -1), (np.maximum, 1))
        for axis in (tracks.x, tracks.y)
    ]
    index = shapely.STRtree(shapely.points(*(axis.ravel() for axis in probes(lines))))
    stretch, probe = index.query(shapely.box(*corners)).astype(np.int64)
    pair = probe // PROBES * len(tracks) + trip[stretch]
    seen = np.isin(pair, pair[~gaps[starts[stretch]]])
    meetings = np.unique((pair * PROBES + probe % PROBES)[seen])
    pairs, met = np.unique(meetings // PROBES, return_counts=True)
    line, trip = np.divmod(pairs[met >= PROBES - 1], len(tracks))
    together = lines.region[line] == tracks.region[trip]
    return line[together], trip[together]


def _divided(tracks: Tracks, steps: Floats, spacing: float) -> tuple[Polylines, Floats, Floats]:
    """With points along the long steps: each one's place among the old, and how unsure it is."""
    pieces = np.clip(np.ceil(steps / spacing), 1, MOST_PIECES).astype(np.int64)
    end = np.repeat(np.arange(len(steps)), pieces)
    back = 1 - ranges(np.ones_like(pieces), pieces) / pieces[end]
    x, y = (axis[end] - back * (axis[end] - axis[end - 1]) for axis in (tracks.x, tracks.y))
    dense = polylines_from(x, y, None, offsets_from(pieces)[tracks.offsets])
    return dense, end - back, 2 * CORNER_CUT * np.minimum(back, 1 - back) * steps[end]


@kernel
def _passes(
    offsets: Ints,
    along: Floats,
    gap: Floats,
    advance: Floats,
    place: Floats,
    lines: Lines,
    line: Ints,
    tolerance: Floats,
    rows: Floats,
) -> int:
    """A pass runs from the last crossing of the start to the first of the end.

    A trip that comes within the tolerance of an end and does not cross it is timed where nearest.
    """
    count = 0
    for pair in range(len(line)):
        length = lines.along[lines.offsets[line[pair] + 1] - 1]
        lap, near = lines.laps[line[pair]], min(tolerance[pair], length / 4)
        start = end = at = np.nan  # `at` is metres into this pass
        start_miss = end_miss = np.inf
        last, missed = -1, 0.0
        for i in range(offsets[pair], offsets[pair + 1] + 1):
            over = i == offsets[pair + 1]
            if not over and np.isnan(along[i]):
                continue
            moved = np.nan if over or last < 0 else advance_between(along[last], along[i], lap)
            if not over and np.isnan(advance[i]) and not np.isnan(start):
                missed += abs(moved)
            broken = np.isnan(moved) or missed > MOST_MISSED * length
            broken = broken or (np.isnan(advance[i]) and np.isnan(start))
            if not broken and at < length <= at + moved:
                end = place[last] + (length - at) / moved * (place[i] - place[last])
            if broken or at + moved >= length:
                if end > start:
                    rows[count, 0], rows[count, 1], rows[count, 2] = pair, start, end
                    count += 1
                start, end, start_miss, end_miss, missed = np.nan, np.nan, np.inf, np.inf, 0.0
                at -= lap
            if over:
                break
            if broken:
                at = along[i] - (lap if along[i] > lap - near else 0.0)
            else:
                if at <= 0 < at + moved:
                    start = place[last] - at / moved * (place[i] - place[last])
                    start_miss, missed = 0.0, 0.0
                at += moved
            if abs(at) <= near and math.hypot(at, gap[i]) < start_miss:
                start, start_miss = place[i], math.hypot(at, gap[i])
            if length - near <= at < length and math.hypot(length - at, gap[i]) < end_miss:
                end, end_miss = place[i], math.hypot(length - at, gap[i])
            last = i
    return count
