"""What the cells of several measures know of a point, and the gaps between such points."""

from typing import NamedTuple

from ...arrays import Floats
from ...jit import inlined
from ..engine.lanes import Lanes, gather, greater, lesser, like, multiply_add, squared_length, where
from ..engine.recurrence import Settings
from ..engine.shapes import X, Y


class Split(NamedTuple):
    """A large number in single precision. Differences taken part by part lose nothing to its
    size, so they hold anywhere on the Earth."""

    rounded: Lanes
    rest: Lanes


class Position(NamedTuple):
    x: Lanes
    y: Lanes


class Segment(NamedTuple):
    """Its vector reversed, and its vector over its squared length."""

    back_x: Lanes
    back_y: Lanes
    share_x: Lanes
    share_y: Lanes


@inlined
def split(value: Lanes, model: Lanes) -> Split:
    rounded = like(model, value)
    return Split(rounded, like(model, value - rounded))


@inlined
def minus(a: Split, b: Split) -> Lanes:
    return (a.rounded - b.rounded) + (a.rest - b.rest)


@inlined
def position(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> Position:
    return Position(gather(points, X, at), gather(points, Y, at))


@inlined
def squared_gap(a: Position, b: Position, settings: Settings) -> Lanes:
    return squared_length(a.x - b.x, a.y - b.y)


@inlined
def segment(dx: Lanes, dy: Lanes, model: Lanes) -> Segment:
    square = squared_length(dx, dy)
    inverse = where(square < 1e-30, 0, 1 / square)
    back_x, back_y = like(model, 0 - dx), like(model, 0 - dy)
    return Segment(back_x, back_y, like(model, dx * inverse), like(model, dy * inverse))


@inlined
def squared_gap_to(x: Lanes, y: Lanes, line: Segment) -> Lanes:
    """From a point, measured from the segment's start, to the segment."""
    along = lesser(greater(multiply_add(x, line.share_x, y * line.share_y), 0), 1)
    return squared_length(multiply_add(along, line.back_x, x), multiply_add(along, line.back_y, y))
