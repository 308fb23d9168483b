"""Boxes around the sections of a track, or of many tracks, and the lower bounds they give.

An outline is five rows of `LANES` numbers. The first four hold a box for each section: least x,
least y, and the greatest x and y negated. The fifth holds boxes in that form for the first cell,
the last cell and the whole track, then the number of cells and its negative. So the outline of a
group of tracks is the least of theirs, number by number. Where times count, a sixth row holds the
start, the end negated and the mean speed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints, offsets_from
from ...blocks import SLICE, each_block, slices
from ...jit import inlined, kernel
from ...model.local_time import DAY
from ...model.planes import EQUATORIAL_RADIUS
from ...progress import Progress
from ..engine.curvature import seen_from_above
from ..engine.lanes import (
    LANES,
    Lanes,
    greater,
    lane,
    least_so_far,
    lesser,
    like,
    load,
    squared_length,
    where,
)
from ..engine.shapes import CLOCK, Shapes, X, Y
from ..measures.measure import Measure, Side

Outlines = np.ndarray  # float32 (count, 5, LANES)

EXTRAS, TIMES = 4, 5
STARTS, ENDS, SPEED, PERIOD = range(4)
FIRST, LAST, WHOLE, CELLS = 0, 4, 8, 12
ROUNDING = 2.0**-22  # more than single precision loses
SHRINK = 1 - 64 * ROUNDING  # of a squared gap, for the arithmetic on it


class View(NamedTuple):
    """Boxes are measured from `centre`: on the tracks' plane or, with several, from `above` one.

    Its last number is the clock's, where there is one.
    """

    centre: Floats
    above: Floats | None


def outlines(
    shapes: Shapes, tracks: Ints, measure: Measure, view: View, progress: Progress
) -> Outlines:
    """Every box is rounded outwards."""
    # Only on one plane are the speeds and extents known that the bound on time needs.
    timed = measure.weighs_time and measure.comparison.time_origin != "start" and view.above is None
    out = np.empty((len(tracks), TIMES + timed, LANES), np.float32)
    if timed:
        out[:, TIMES] = _times(shapes, tracks, measure, view)
    counts, spanned = shapes.counts[tracks], int(measure.rule.segments)

    def outline(first: int, end: int) -> None:
        part = slice(first, end)
        points, firsts = shapes.points, shapes.offsets[tracks[part]]
        bends = np.zeros(end - first)
        if view.above is not None:
            points, firsts, bends = seen_from_above(shapes, tracks[part], view.above)
        _outline(
            points, firsts, counts[part], bends, spanned, measure.reach, view.centre, out[part]
        )

    for _ in each_block(offsets_from(counts), outline, progress) if len(tracks) else ():
        pass
    if view.above is not None and measure.is_sum:
        # Raw SDTW divides by a pair's extent, which that view understates.
        out[:, EXTRAS, WHOLE:CELLS] = -2 * np.pi * EQUATORIAL_RADIUS
    return out


def _times(shapes: Shapes, tracks: Ints, measure: Measure, view: View) -> Floats:
    starts = shapes.offsets[tracks]
    first, last = shapes.points[:, starts], shapes.points[:, starts + shapes.counts[tracks] - 1]
    start, end = first[CLOCK] - view.centre[-1], last[CLOCK] - view.centre[-1]
    margin, row = (np.abs(start) + np.abs(end)) * ROUNDING, np.zeros((len(tracks), LANES))
    row[:, STARTS], row[:, ENDS] = start - margin, -end - margin
    covered = np.hypot(last[X] - first[X], last[Y] - first[Y]) * SHRINK
    row[:, SPEED] = covered / np.where(end > start, end - start, np.inf)
    row[:, PERIOD] = DAY * (measure.comparison.time_origin == "day")
    return row


@kernel
def _outline(
    points: Floats,
    firsts: Ints,
    counts: Ints,
    bends: Floats,
    spanned: int,
    reach: tuple[int, int],
    centre: Floats,
    out: Outlines,
) -> None:
    for track in range(len(counts)):
        first, last = firsts[track], counts[track] - 1
        cells = last + 1 - spanned if last else 1
        for box in range(LANES + 3):
            if box < LANES:
                low, high = box * cells // LANES, ((box + 1) * cells - 1) // LANES
            else:
                low = cells - 1 if box == LANES + 1 else 0
                high = 0 if box == LANES else cells - 1
            low, high = max(2 * low - reach[0], 0), min(2 * high + reach[1], 2 * last)
            for axis in range(2):
                least, most = np.inf, -np.inf
                half = low
                while half <= high:
                    value = points[axis, np.uint64(first + (half >> 1))] - centre[axis]
                    if half & 1:
                        value += points[axis, np.uint64(first + (half >> 1) + 1)] - centre[axis]
                        value /= 2
                    least = value if value < least else least
                    most = value if value > most else most
                    half += 1 if half & 1 or half + 1 == high else 2
                margin = (abs(least) + abs(most)) * ROUNDING + bends[track]
                if box < LANES:
                    out[track, axis, box], out[track, axis + 2, box] = (
                        least - margin,
                        -most - margin,
                    )
                else:
                    at = (box - LANES) * 4 + axis
                    out[track, EXTRAS, at], out[track, EXTRAS, at + 2] = (
                        least - margin,
                        -most - margin,
                    )
        out[track, EXTRAS, CELLS], out[track, EXTRAS, CELLS + 1] = cells, -cells
        out[track, EXTRAS, CELLS + 2] = out[track, EXTRAS, CELLS + 3] = 0


def centres(boxes: Outlines) -> Outlines:
    """Twice the x and y of the middle of every other section: `LANES` numbers a track.

    Where times count, one of them is the start, as metres at the usual speed.
    """
    chosen = [0, 2, 4, 6, 9, 11, 13, 15]
    keys = np.empty((len(boxes), LANES), np.float32)
    for run in slices(len(boxes), size=SLICE // LANES):
        some = boxes[run]
        keys[run] = (some[:, X : Y + 1] - some[:, X + 2 : Y + 3])[..., chosen].reshape(-1, LANES)
    if boxes.shape[1] > TIMES and len(boxes):
        keys[:, 1] = boxes[:, TIMES, STARTS] * np.median(boxes[:, TIMES, SPEED])
    return keys


@inlined
def _box_gap(a: Outlines, i: int, a_box: int, b: Outlines, j: int, b_box: int) -> float:
    """Squared, between two of the extra boxes."""
    square = 0.0
    for axis in range(2):
        right = a[i, EXTRAS, a_box + axis] + b[j, EXTRAS, b_box + axis + 2]
        left = b[j, EXTRAS, b_box + axis] + a[i, EXTRAS, a_box + axis + 2]
        gap = np.float64(right if right > left else left)
        square += gap * gap if gap > 0 else 0.0
    return square * SHRINK


@inlined
def _gaps_to(own: Outlines, i: int, other: Outlines, j: int, section: int) -> Lanes:
    """Squared, from each of one outline's sections to one of the other's. Not yet shrunk."""
    slot = i * own.shape[1]
    x = greater(load(own, slot) + other[j, 2, section], load(own, slot + 2) + other[j, 0, section])
    y = greater(
        load(own, slot + 1) + other[j, 3, section], load(own, slot + 3) + other[j, 1, section]
    )
    return squared_length(greater(x, 0), greater(y, 0))


@inlined
def _section_gaps(own: Outlines, i: int, other: Outlines, j: int) -> Lanes:
    least = like(own, np.inf)
    for section in range(LANES):
        least = lesser(_gaps_to(own, i, other, j, section), least)
    return least * SHRINK


@inlined
def _share_apart_in_order(a: Outlines, i: int, b: Outlines, j: int, square: float) -> float:
    """The least share of a's sections without a match, if matches keep the order of both."""
    missed, square = like(a, 0.0), square / SHRINK
    for section in range(LANES):
        missed = least_so_far(where(_gaps_to(b, j, a, i, section) <= square, missed, missed + 1))
    return lane(missed, LANES - 1) / LANES


@inlined
def _head_start(a: Outlines, i: int, b: Outlines, j: int) -> float:
    """The least way that whichever track ends first is carried on before the other starts."""
    if a.shape[1] <= TIMES:
        return 0.0
    least = np.inf
    for days in range(-1, 2):
        shift = np.float64(days * a[i, TIMES, PERIOD])
        a_first = (shift + b[j, TIMES, STARTS] + a[i, TIMES, ENDS]) * a[i, TIMES, SPEED]
        b_first = (-shift + a[i, TIMES, STARTS] + b[j, TIMES, ENDS]) * b[j, TIMES, SPEED]
        least = min(least, max(a_first, b_first))
    return least


@inlined
def lower_bound(
    bound: Callable[..., float],
    a: Outlines,
    i: int,
    b: Outlines,
    j: int,
    views: tuple[bool, bool],
    enough: float,
    settings: Any,
) -> float:
    """No track in outline `a[i]` is closer than this to one in `b[j]`.

    The cheap views come first, and a bound above `enough` ends the work. `bound` is the measure's.
    """
    either_way, in_order = views
    first = last = np.inf
    for turned in range(0, LAST * either_way + 1, LAST):
        start, end = _box_gap(a, i, turned, b, j, FIRST), _box_gap(a, i, LAST - turned, b, j, LAST)
        first, last = min(first, max(start, end)), min(last, start, end)
    extent = 0.0
    for axis in range(WHOLE, WHOLE + 2):
        low = min(a[i, EXTRAS, axis], b[j, EXTRAS, axis])
        high = -min(a[i, EXTRAS, axis + 2], b[j, EXTRAS, axis + 2])
        extent += np.float64(high - low) ** 2 / SHRINK
    a_cells = np.float64(a[i, EXTRAS, CELLS]), -np.float64(a[i, EXTRAS, CELLS + 1])
    b_cells = np.float64(b[j, EXTRAS, CELLS]), -np.float64(b[j, EXTRAS, CELLS + 1])

    predicted = max(_head_start(a, i, b, j) - np.sqrt(extent), 0.0) ** 2
    best = apart = 0.0
    gaps = like(a, _box_gap(a, i, WHOLE, b, j, WHOLE))
    for view in range(3 + in_order):
        if view == 1:
            gaps = _section_gaps(b, j, a, i)
        elif view == 2:
            gaps = _section_gaps(a, i, b, j)
        elif view == 3:
            apart = _share_apart_in_order(a, i, b, j, settings.squared_tolerance)
        own, others = (b_cells, a_cells) if view == 1 else (a_cells, b_cells)
        side = Side(
            gaps, first, last, extent, predicted, apart, own[0], own[1], others[0], others[1]
        )
        found = bound(side, settings) - 1e-12
        best = found if found > best else best
        if best > enough:
            break
    return best
