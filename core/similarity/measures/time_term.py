"""SDTW's time term: how far a point is from where the other track would be at its time."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints, offsets_from
from ...jit import inlined, kernel
from ..engine.batches import A_FIRST, A_POINTS, B_FIRST, B_POINTS
from ..engine.lanes import Lanes, any_lane, gather, like, multiply_add, root, squared_length, where
from ..engine.recurrence import Runs
from ..engine.shapes import CLOCK, HEADING, X, Y
from .measure import split

DAY = 86_400.0
# Rows that follow those of `Shapes.points`. The first two belong to the midpoint before a point.
MIDDLE_CLOCK, MIDDLE_GAP, POINT_GAP, SPEED_X, SPEED_Y = range(CLOCK + 1, CLOCK + 6)


def with_predictions(pairs: Runs, by_day: bool) -> Runs:
    """A copy of each pair's tracks on one clock, with the gaps that depend on one point alone."""
    runs = pairs.runs.copy()
    sides = []
    for first, count in (A_FIRST, A_POINTS), (B_FIRST, B_POINTS):
        offsets = offsets_from(runs[count])
        sides.append((pairs.runs[first], offsets, np.empty((SPEED_Y + 1, offsets[-1]))))
        runs[first] = offsets[:-1]
    a_start, b_start = pairs.a_points[CLOCK, sides[0][0]], pairs.b_points[CLOCK, sides[1][0]]
    days = np.rint((b_start - a_start) / DAY) * DAY * by_day
    _copy(pairs.a_points, np.maximum(days, 0), *sides[0])
    _copy(pairs.b_points, np.maximum(-days, 0), *sides[1])
    for own, other in sides, sides[::-1]:
        _predict(*own[1:], *other[1:])
    return Runs(sides[0][2], sides[1][2], runs)


@kernel(_nrt=False)
def _copy(points: Floats, shifts: Floats, firsts: Ints, offsets: Ints, out: Floats) -> None:
    for pair in range(len(firsts)):
        start, count = offsets[pair], offsets[pair + 1] - offsets[pair]
        first, last = firsts[pair], firsts[pair] + count - 1
        duration = points[CLOCK, last] - points[CLOCK, first]
        speed_x = (points[X, last] - points[X, first]) / duration if duration else 0.0
        speed_y = (points[Y, last] - points[Y, first]) / duration if duration else 0.0
        before = points[CLOCK, first] + shifts[pair]
        for k in range(count):
            at, source = np.uint64(start + k), np.uint64(first + k)
            time = points[CLOCK, source] + shifts[pair]
            out[X, at], out[Y, at] = points[X, source], points[Y, source]
            out[HEADING, at], out[CLOCK, at] = points[HEADING, source], time
            out[MIDDLE_CLOCK, at] = (before + time) / 2
            out[SPEED_X, at], out[SPEED_Y, at] = speed_x, speed_y
            before = time


@kernel(_nrt=False)
def _predict(offsets: Ints, own: Floats, other_offsets: Ints, other: Floats) -> None:
    """The squared gap from each point and midpoint to the other track at its time, or -1 if that
    track has ended. Before it starts, the gap is never used."""
    one = np.uint64(1)
    for pair in range(len(offsets) - 1):
        start = np.uint64(offsets[pair])
        j, last = np.uint64(other_offsets[pair]), np.uint64(other_offsets[pair + 1] - 1)
        previous = j
        for i in range(start, np.uint64(offsets[pair + 1])):
            for row in range(MIDDLE_GAP, POINT_GAP + 1):
                back = i - one if row == MIDDLE_GAP and i > start else i
                time = (own[CLOCK, back] + own[CLOCK, i]) / 2
                while j < last and other[CLOCK, j] < time:
                    previous, j = j, j + one
                span = other[CLOCK, j] - other[CLOCK, previous]
                share = (other[CLOCK, j] - time) / span if span else 0.0
                x = other[X, j] - share * (other[X, j] - other[X, previous])
                y = other[Y, j] - share * (other[Y, j] - other[Y, previous])
                x -= (own[X, back] + own[X, i]) / 2
                y -= (own[Y, back] + own[Y, i]) / 2
                own[row, i] = x * x + y * y if time <= other[CLOCK, last] else -1.0


@inlined
def _moment(points: Floats, clock: int, gap: int, at: Lanes, model: Lanes) -> Any:
    square = like(model, gather(points, gap, at))
    rounded, rest = split(gather(points, clock, at), model)
    return rounded, rest, where(square < 0, square, root(abs(square)))


@inlined
def describe_times(points: Floats, at: Lanes, model: Lanes) -> Any:
    """The mean speed (0, 1), then a time and a known gap for the point (2-4) and the midpoint."""
    speed = like(model, gather(points, SPEED_X, at)), like(model, gather(points, SPEED_Y, at))
    point = _moment(points, np.int64(CLOCK), np.int64(POINT_GAP), at, model)
    middle = _moment(points, np.int64(MIDDLE_CLOCK), np.int64(MIDDLE_GAP), at, model)
    return speed + point + middle


@inlined
def prediction_gap(x: Lanes, y: Lanes, a_speed: Any, b_speed: Any, a: Any, b: Any) -> Lanes:
    """`x` and `y` lead from b to a. Each of those is a time in two parts and a known gap."""
    wait = (b[0] - a[0]) + (b[1] - a[1])
    b_later = wait > 0
    known = where(b_later, b[2], where(wait < 0, a[2], -1))
    if not any_lane(known < 0):
        return known
    x = multiply_add(where(b_later, a_speed[0], b_speed[0]), wait, x)
    y = multiply_add(where(b_later, a_speed[1], b_speed[1]), wait, y)
    return where(known < 0, root(squared_length(x, y)), known)
