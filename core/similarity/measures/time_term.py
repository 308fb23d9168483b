"""SDTW's time term: how far a point is from where the other track would be at its time."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined, kernel
from ...model.local_time import DAY
from ..engine.batches import A_FIRST, A_POINTS, B_FIRST, B_POINTS
from ..engine.lanes import Lanes, any_lane, gather, like, multiply_add, root, squared_length, where
from ..engine.recurrence import Runs
from ..engine.shapes import CLOCK, X, Y
from .terms import Position, Split, minus, split

# Rows that follow those of `Shapes.points`. The first two belong to the midpoint before a point.
MIDDLE_CLOCK, MIDDLE_GAP, POINT_GAP, SPEED_X, SPEED_Y = range(CLOCK + 1, CLOCK + 6)


def with_predictions(pairs: Runs, by_day: bool) -> Runs:
    """A copy of each pair's tracks on one clock, with the gaps that depend on one point alone."""
    runs = pairs.runs.copy()
    points = np.empty((SPEED_Y + 1, runs[A_POINTS].sum() + runs[B_POINTS].sum()))
    _side_by_side(pairs.a_points, pairs.b_points, DAY * by_day, runs, points)
    return Runs(points, points, runs)


@kernel
def _side_by_side(a: Floats, b: Floats, period: float, runs: Ints, out: Floats) -> None:
    """Also points `runs` at the copies. A pair is moved by whole periods, unless that is 0."""
    at = 0
    for pair in range(runs.shape[1]):
        n, m = runs[A_POINTS, pair], runs[B_POINTS, pair]
        lead = b[CLOCK, runs[B_FIRST, pair]] - a[CLOCK, runs[A_FIRST, pair]]
        shift = np.rint(lead / period) * period if period else 0.0
        _copy(a, runs[A_FIRST, pair], n, max(shift, 0.0), out, at)
        _copy(b, runs[B_FIRST, pair], m, max(-shift, 0.0), out, at + n)
        _predict(out, at, n, at + n, m)
        _predict(out, at + n, m, at, n)
        runs[A_FIRST, pair], runs[B_FIRST, pair] = at, at + n
        at += n + m


@inlined
def _copy(points: Floats, first: int, count: int, shift: float, out: Floats, start: int) -> None:
    last = first + count - 1
    duration = points[CLOCK, last] - points[CLOCK, first]
    for row in range(CLOCK + 1):
        for k in range(count):
            value = points[row, np.uint64(first + k)]
            out[row, np.uint64(start + k)] = value + (shift if row == CLOCK else 0.0)
    for axis in range(2):
        speed = (points[axis, last] - points[axis, first]) / duration if duration else 0.0
        for k in range(count):
            out[SPEED_X + axis, np.uint64(start + k)] = speed


@inlined
def _predict(points: Floats, start: int, count: int, other: int, others: int) -> None:
    """The squared gap from each midpoint and point to the other track at its time, or -1 if that
    track has ended. Before it starts, the gap is never used."""
    one, last = np.uint64(1), np.uint64(other + others - 1)
    j = previous = np.uint64(other)
    back = np.uint64(start)
    for k in range(start, start + count):
        i = np.uint64(k)
        points[MIDDLE_CLOCK, i] = (points[CLOCK, back] + points[CLOCK, i]) / 2
        for row in range(MIDDLE_GAP, POINT_GAP + 1):
            time, square = (points[CLOCK, back] + points[CLOCK, i]) / 2, -1.0
            if time <= points[CLOCK, last]:
                while points[CLOCK, j] < time:
                    previous, j = j, j + one
                span = points[CLOCK, j] - points[CLOCK, previous]
                share = (points[CLOCK, j] - time) / span if span else 0.0
                x = points[X, j] - share * (points[X, j] - points[X, previous])
                y = points[Y, j] - share * (points[Y, j] - points[Y, previous])
                x -= (points[X, back] + points[X, i]) / 2
                y -= (points[Y, back] + points[Y, i]) / 2
                square = x * x + y * y
            points[row, i], back = square, i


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
