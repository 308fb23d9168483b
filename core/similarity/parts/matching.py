"""Which steps of a trip follow a line, and where along it.

Each step either follows the line or does not, and the cheapest account of the whole trip is found
by dynamic programming. A step that does not follow costs its length. One that does costs less,
the nearer it lies and the better its advance along the line agrees with its length.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, offsets_from, ranges
from ...blocks import blocks, in_order
from ...cores import cores
from ...jit import inlined, kernel
from ...model.polylines import Polylines
from ...progress import UNWATCHED, Progress
from .lines import MOST_VISITS, Lines, visits

# Costs, a metre. Going against the line falls short by twice the step, so it never follows.
# Sparse fixes cut corners, so the line may well be longer than the step: up to five times.
SHORTFALL, EXCESS, ASIDE = 0.7, 0.25, 0.25
# The points that a thread takes at a time, and such shares to a thread.
FEWEST_POINTS, MOST_POINTS, SHARES = 8_000, 100_000, 8
FREE = MOST_VISITS  # the state of a point that is on no visit of the line


@dataclass(frozen=True, eq=False)
class Matched:
    """Pair `i` is rows `offsets[i]` to `offsets[i + 1]`, a row for each `point` of its trip.

    `step` is the metres to the point, `along` its place on the line and `gap` its distance from it:
    both NaN where the trip does not follow the line. `advance` is how far along the line the step
    led, NaN if it does not follow. On a loop it goes on through the start.
    """

    offsets: Ints
    point: Ints
    step: Floats
    along: Floats
    gap: Floats
    advance: Floats


def match(
    tracks: Polylines,
    lines: Lines,
    trip: Ints,
    line: Ints,
    tolerance: Floats,
    *,
    directed: bool = True,
    slack: Floats | None = None,
    progress: Progress = UNWATCHED,
) -> Iterator[tuple[slice, Matched]]:
    """Each `trip` on the `line` at the same place, a block of pairs at a time.

    Both must be on one ground. A point may lie its pair's `tolerance` from the line, and its own
    `slack` further. Unless `directed`, a step may follow the line either way.
    """
    runs = shares(tracks, trip)

    def matched(some: slice) -> Matched:
        x, y, offsets, point = gathered(tracks, trip[some])
        room = np.zeros(len(point)) if slack is None else slack[point]
        found = matched_points(x, y, room, offsets, lines, line[some], tolerance[some], directed)
        return Matched(offsets, point, *found)

    return zip(runs, in_order(matched, [[run] for run in runs], progress), strict=True)


def shares(tracks: Polylines, trip: Ints) -> list[slice]:
    """Of the pairs, for a thread at a time."""
    offsets = offsets_from(tracks.offsets[trip + 1] - tracks.offsets[trip])
    size = int(np.clip(offsets[-1] // (SHARES * cores()), FEWEST_POINTS, MOST_POINTS))
    return [slice(*ends) for ends in blocks(offsets, UNWATCHED, size)]


def gathered(tracks: Polylines, trip: Ints) -> tuple[Floats, Floats, Ints, Ints]:
    """The x, y and offsets of these trips end to end, and which points they are."""
    counts = tracks.offsets[trip + 1] - tracks.offsets[trip]
    point = ranges(tracks.offsets[trip], counts)
    return tracks.x[point], tracks.y[point], offsets_from(counts), point


def matched_points(
    x: Floats,
    y: Floats,
    slack: Floats,
    offsets: Ints,
    lines: Lines,
    line: Ints,
    tolerance: Floats,
    directed: bool,
) -> Floats:
    """Rows of `Matched.step`, `along`, `gap` and `advance`."""
    found, longest = np.full((4, len(x)), np.nan), int(np.diff(offsets).max())
    _match(x, y, slack, offsets, lines, line, tolerance, directed, longest, *found)
    return found


@inlined
def advance_between(start: float, end: float, lap: float) -> float:
    """On a loop, the shorter way round."""
    return end - start - (lap * np.rint((end - start) / lap) if lap else 0.0)


@kernel
def _match(
    x: Floats,
    y: Floats,
    slack: Floats,
    offsets: Ints,
    lines: Lines,
    line: Ints,
    tolerance: Floats,
    directed: bool,
    longest: int,
    steps: Floats,
    along: Floats,
    gap: Floats,
    advance: Floats,
) -> None:
    places, gaps = np.empty((longest, MOST_VISITS)), np.empty((longest, MOST_VISITS))
    came_from = np.empty((longest, MOST_VISITS + 1), np.int8)
    costs, found = np.empty((2, MOST_VISITS + 1)), np.empty((2, MOST_VISITS))
    new_places, new_gaps = found[0], found[1]
    for pair in range(len(line)):
        first, count = offsets[pair], offsets[pair + 1] - offsets[pair]
        lap = lines.laps[line[pair]]
        before, best, cheapest = 0, FREE, 0.0
        for n in range(count):
            i, now = first + n, n & 1
            step = math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2) if n else 0.0
            steps[i], radius = step, tolerance[pair] + slack[i]
            here = visits(lines, line[pair], x[i], y[i], radius, new_places, new_gaps)
            costs[now, FREE], came_from[n, FREE] = cheapest + step, best
            best = FREE
            for k in range(here):
                places[n, k], gaps[n, k] = new_places[k], new_gaps[k]
                # Joining the line has a price, or every crossing street would follow it.
                cost, source = costs[now, FREE] + tolerance[pair] / 2, FREE
                aside = ASIDE * step * (gaps[n, k] / radius) ** 2
                for j in range(before):
                    moved = advance_between(places[n - 1, j], places[n, k], lap)
                    surplus = (moved if directed else abs(moved)) - step
                    total = costs[1 - now, j] + aside + max(EXCESS * surplus, -SHORTFALL * surplus)
                    if total <= cost:
                        cost, source = total, j
                costs[now, k], came_from[n, k] = cost, source
                if cost < costs[now, best]:
                    best = k
            before, cheapest = here, costs[now, best]

        for n in range(count - 1, -1, -1):
            source = came_from[n, best]
            if best != FREE:
                along[first + n], gap[first + n] = places[n, best], gaps[n, best]
                if source == FREE:
                    source = came_from[n, FREE]
                else:
                    moved = advance_between(places[n - 1, source], places[n, best], lap)
                    advance[first + n] = moved
            best = source
