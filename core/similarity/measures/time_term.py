"""SDTW's time term: how far a point is from where the other track would be at its time."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, offsets_from
from ...jit import inlined, kernel
from ...model.local_time import DAY
from ..engine.batches import A_FIRST, A_POINTS, B_FIRST, B_POINTS
from ..engine.lanes import Lanes, any_lane, gather, like, multiply_add, root, squared_length, where
from ..engine.recurrence import Runs
from ..engine.shapes import CLOCK, HEADING, X, Y
from .terms import Position, Split, minus, split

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


@kernel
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


@kernel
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


class Moment(NamedTuple):
    time: Split
    known_gap: Lanes  # to the other track at that time; negative if it has ended


class Times(NamedTuple):
    speed: Position  # the track's mean
    point: Moment
    middle: Moment  # of the segment that ends at the point


@inlined
def _moment(points: Floats, clock: int, gap: int, at: Lanes, model: Lanes) -> Moment:
    square = like(model, gather(points, gap, at))
    time = split(gather(points, clock, at), model)
    return Moment(time, where(square < 0, square, root(abs(square))))


@inlined
def describe_times(points: Floats, at: Lanes, model: Lanes) -> Times:
    east, north = gather(points, SPEED_X, at), gather(points, SPEED_Y, at)
    point = _moment(points, np.int64(CLOCK), np.int64(POINT_GAP), at, model)
    middle = _moment(points, np.int64(MIDDLE_CLOCK), np.int64(MIDDLE_GAP), at, model)
    return Times(Position(like(model, east), like(model, north)), point, middle)


@inlined
def prediction_gap(
    x: Lanes, y: Lanes, a_speed: Position, b_speed: Position, a: Moment, b: Moment
) -> Lanes:
    """`x` and `y` lead from b to a."""
    wait = minus(b.time, a.time)
    b_later = wait > 0
    known = where(b_later, b.known_gap, where(wait < 0, a.known_gap, -1))
    if not any_lane(known < 0):
        return known
    x = multiply_add(where(b_later, a_speed.x, b_speed.x), wait, x)
    y = multiply_add(where(b_later, a_speed.y, b_speed.y), wait, y)
    return where(known < 0, root(squared_length(x, y)), known)
