"""The centre line of trips that go the same way."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from ...arrays import Floats, Ints, offsets_from
from ...blocks import blocks, each
from ...jit import kernel
from ...model.polylines import INTERPOLATED
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from ...similarity.parts.lines import Lines
from ...similarity.parts.matching import match

VOTERS = 3  # trips that a vertex takes, so that two can outvote one
VERTICES = 2_000, 250  # at most; and at least, where sparse fixes of many trips interleave
SMOOTHING = 5  # times the trips' scatter between vertices, or the line would trace their jitter
FAITHFUL = 0.5  # of that scatter: vertices that change the line by less are dropped
PATIENCE = 2  # steps, after which a vertex makes do with the trips that there are
GAUGED = 12  # fixes of each trip that show the scatter
FIXES_AT_A_TIME = 60_000
SETTLING = 8  # steps towards a geometric median


@dataclass(frozen=True, eq=False)
class Votes:
    """`trips` in order of their `line`, and for each line how they are counted.

    `depth` of them run along any one part of it. It reaches as far as `reaching` of them do.
    """

    trips: Tracks
    line: Ints
    depth: Ints
    reaching: Ints

    @cached_property
    def steps(self) -> Floats:
        return medians(self.trips.lengths() / self.trips.counts, self.line, len(self.depth))


def centre_lines(
    guides: Tracks, votes: Votes, tolerance: Floats, directed: bool, progress: Progress
) -> Tracks:
    """Each of `guides` moved to the middle of its trips' fixes. The lines have no times.

    The fixes are put in order along the guide, and each few in turn give their geometric median.
    At first most of the trips must vote on each vertex, wherever they go, which settles the way.
    Then only the fixes on that way vote, in threes, which brings out its corners.
    """
    starts = np.searchsorted(votes.line, np.arange(len(guides) + 1))

    def drawn(ends: tuple[int, int], progress: Progress) -> tuple[Floats, Ints]:
        lines, own = np.arange(*ends), np.arange(*starts[list(ends)])
        some = Votes(
            *(votes.trips.take(own), votes.line[own] - ends[0]),
            *(votes.depth[lines], votes.reaching[lines]),
        )
        return _drawn(guides.take(lines), some, tolerance[lines], directed, progress)

    groups = list(blocks(votes.trips.offsets[starts], UNWATCHED, FIXES_AT_A_TIME))
    vertices, counts = zip(*each(drawn, groups, progress), strict=True)
    return _reshaped(guides, np.concatenate(vertices), np.concatenate(counts))


def _drawn(
    guides: Tracks, votes: Votes, tolerance: Floats, directed: bool, progress: Progress
) -> tuple[Floats, Ints]:
    """The vertices, and how many each line has."""
    trips, line = votes.trips, votes.line
    every, owner, majority = np.arange(len(trips)), trips.owner, votes.depth // 2 + 1
    shares = (np.arange(GAUGED) + 0.5) / GAUGED
    sampled = (trips.offsets[:-1, None] + shares * trips.counts[:, None]).astype(np.int64).ravel()
    for rough, part in ((True, progress.part(0, 0.5)), (False, progress.part(0.5, 1))):
        lines = Lines.of(guides)
        found = match(trips, lines, every, line, tolerance[line], directed=directed, progress=part)
        along, gap = np.concatenate([(one.along, one.gap) for _, one in found], axis=1)
        scatter = np.nan_to_num(medians(gap[sampled], line[owner[sampled]], len(guides)))
        guides = _voted(
            *(lines, guides, votes, _bridged(along, trips) if rough else along),
            np.maximum(
                (1 + rough) * SMOOTHING * scatter,
                np.clip(votes.steps, *(lines.lengths / n for n in VERTICES)),
            ),
            majority if rough else np.minimum(majority, VOTERS),
        )
    shapes = shapely.linestrings(guides.x, guides.y, indices=guides.owner)
    shapes = shapely.simplify(shapes, FAITHFUL * scatter, preserve_topology=False)
    return shapely.get_coordinates(shapes), shapely.get_num_coordinates(shapes)


def medians(values: Floats, group: Ints, count: int) -> Floats:
    """Of the known values in each of `count` groups."""
    known = ~np.isnan(values)
    order = np.flatnonzero(known)[np.argsort(values[known])]
    ordered = np.append(values[order[np.argsort(group[order], kind="stable")]], np.nan)
    sizes = np.bincount(group[known], minlength=count)
    lower, upper = (
        np.where(sizes, np.cumsum(sizes) - sizes + (sizes - k) // 2, -1) for k in (1, 0)
    )
    return (ordered[lower] + ordered[upper]) / 2


def _bridged(along: Floats, trips: Tracks) -> Floats:
    """With places for the fixes that are off the guide between two that are on it."""
    on, owner = np.flatnonzero(~np.isnan(along)), trips.owner
    if not len(on):
        return along
    between = np.interp(np.arange(len(owner)), on, owner[on], -1, -1) == owner
    travelled = np.cumsum(trips.steps()) + owner
    placed = np.interp(travelled, travelled[on], along[on])
    return np.where(between & np.isnan(along), placed, along)


def _voted(
    lines: Lines, guides: Tracks, votes: Votes, along: Floats, spacing: Floats, voters: Ints
) -> Tracks:
    trips, owner = votes.trips, votes.trips.owner
    line = votes.line[owner]
    # With the lines end to end one sort does, and each trip's fixes come as a run that is sorted.
    starts = np.cumsum(np.full(len(guides), 3 * np.nanmax(np.abs(along), initial=0)))
    known = np.flatnonzero(~np.isnan(along))
    known = known[np.argsort(along[known] + starts[line[known]], kind="stable")]
    start = _end(lines, votes, along, known, guides.offsets[:-1], -np.inf)
    end = _end(lines, votes, along, known[::-1], guides.offsets[1:] - 1, np.inf)
    known = known[(along[known] > start[line[known], 2]) & (along[known] < end[line[known], 2])]
    vertices, counts = np.empty((len(known), 2)), np.zeros(len(guides), np.int64)
    _vote(
        *(trips.x[known], trips.y[known], along[known], owner[known], len(trips)),
        offsets_from(np.bincount(line[known], minlength=len(guides))),
        *(spacing, voters, PATIENCE * np.maximum(spacing, votes.steps), vertices, counts),
    )
    offsets = offsets_from(counts)
    places = np.column_stack((offsets[:-1], offsets[1:])).ravel()
    ends = np.hstack((start[:, :2], end[:, :2])).reshape(-1, 2)
    return _reshaped(guides, np.insert(vertices[: offsets[-1]], places, ends, axis=0), counts + 2)


def _end(
    lines: Lines, votes: Votes, along: Floats, inwards: Ints, own: Ints, beyond: float
) -> Floats:
    """Rows of x, y and `along`: the median of the outermost trips' outermost fixes.

    A loop keeps its `own` end, because each of its trips is outermost somewhere.
    """
    trip = votes.trips.owner[inwards]
    firsts = np.flatnonzero(~pd.Index(trip).duplicated())
    firsts = firsts[np.argsort(votes.line[trip[firsts]], kind="stable")]
    fixes, line = inwards[firsts], votes.line[trip[firsts]]
    outer = np.arange(len(line)) - np.searchsorted(line, line) < 2 * votes.reaching[line] - 1
    found = np.column_stack(
        [
            medians(column[fixes[outer]], line[outer], len(own))
            for column in (votes.trips.x, votes.trips.y, along)
        ]
    )
    kept = np.column_stack((lines.x[own], lines.y[own], np.full(len(own), beyond)))
    return np.where(np.isnan(found) | (lines.laps > 0)[:, None], kept, found)


@kernel
def _vote(
    x: Floats,
    y: Floats,
    along: Floats,
    trip: Ints,
    trips: int,
    offsets: Ints,
    spacing: Floats,
    voters: Ints,
    patience: Floats,
    vertices: Floats,
    counts: Ints,
) -> None:
    fixes, made = np.zeros(trips, np.int64), 0
    for line in range(len(counts)):
        first, last = offsets[line], offsets[line + 1]
        while first < last:
            end, heard, far = first, 0, along[first] + spacing[line]
            farthest = far + patience[line]
            while end < last and along[end] <= (farthest if heard < voters[line] else far):
                heard += fixes[trip[end]] == 0
                fixes[trip[end]] += 1
                end += 1
            # Weiszfeld's method from the mean, with one vote a trip however many fixes it has.
            at_x, at_y = x[first], y[first]
            for settled in range(SETTLING):
                total = east = north = 0.0
                for i in range(first, end):
                    dx, dy = x[i] - at_x, y[i] - at_y
                    distance = math.sqrt(dx * dx + dy * dy) + spacing[line] / 8 if settled else 1.0
                    weight = 1 / (fixes[trip[i]] * distance)
                    total, east, north = total + weight, east + weight * dx, north + weight * dy
                at_x, at_y = at_x + east / total, at_y + north / total
            if heard >= voters[line] or end < last:
                vertices[made, 0], vertices[made, 1] = at_x, at_y
                made += 1
                counts[line] += 1
            for i in range(first, end):
                fixes[trip[i]] = 0
            first = end


def _reshaped(lines: Tracks, vertices: Floats, counts: Ints) -> Tracks:
    x, y = np.ascontiguousarray(vertices.T)
    unknown, row = np.full(len(x), np.nan), np.full(len(x), INTERPOLATED, np.int64)
    return replace(lines, x=x, y=y, t=unknown, z=unknown, row=row, offsets=offsets_from(counts))
