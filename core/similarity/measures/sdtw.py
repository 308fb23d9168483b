"""Segment-based dynamic time warping (Mao and others, Sensors 17(3):524, 2017)."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined
from ..engine.lanes import (
    LANES,
    Lanes,
    gather,
    greater,
    lesser,
    like,
    root,
    squared_length,
    total,
)
from ..engine.recurrence import Rule, Runs, Settings
from ..engine.shapes import HEADING, X, Y
from ..settings import Comparison
from .measure import Block, Measure, Side
from .paths import warping_path
from .same_ground import RootMeanSquareGap
from .terms import Segment, Split, minus, segment, split, squared_gap_to
from .time_term import Times, describe_times, prediction_gap, with_predictions

# Rounding in a point-segment distance grows with the step, and in an angle it is fixed.
DOUBTFUL_STEPS = 0.04
DOUBTFUL_OMEGA = 0.02


class _Point(NamedTuple):
    x: Split
    y: Split
    half_x: Lanes  # the way to it from the midpoint before
    half_y: Lanes
    proxy: Segment
    heading: Lanes


class _TimedPoint(NamedTuple):
    point: _Point
    times: Times


@inlined
def _describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> _Point:
    before, after = greater(at - 1, start), lesser(at + 1, end)
    x, y = gather(points, X, at), gather(points, Y, at)
    x_before, y_before = gather(points, X, before), gather(points, Y, before)
    dx, dy = gather(points, X, after) - x_before, gather(points, Y, after) - y_before
    return _Point(
        split(x, model),
        split(y, model),
        like(model, (x - x_before) * 0.5),
        like(model, (y - y_before) * 0.5),
        segment(dx * 0.5, dy * 0.5, model),
        like(model, gather(points, HEADING, at)),
    )


@inlined
def _midpoint_offset(a: _Point, b: _Point) -> tuple[Lanes, Lanes]:
    return minus(a.x, b.x) - (a.half_x - b.half_x), minus(a.y, b.y) - (a.half_y - b.half_y)


@inlined
def _gap(a: _Point, b: _Point, settings: Settings) -> Lanes:
    x, y = minus(a.x, b.x), minus(a.y, b.y)
    to_b = squared_gap_to(x + b.half_x, y + b.half_y, b.proxy)
    return root(to_b) + root(squared_gap_to(a.half_x - x, a.half_y - y, a.proxy))


@inlined
def _step(weight: Lanes, a: _Point, b: _Point, best: Lanes, omega: float) -> Lanes:
    turn = abs(a.heading - b.heading)
    angle = greater(lesser(2 * np.pi - turn, turn), 0)  # 0 where a heading is NaN
    return best + weight * (angle + omega)


@inlined
def _cell(
    gap: Lanes,
    gap_before: Lanes,
    a: _Point,
    b: _Point,
    diagonal: Lanes,
    up: Lanes,
    left: Lanes,
    settings: Settings,
) -> Lanes:
    x, y = _midpoint_offset(a, b)
    weight = (gap + gap_before) * root(squared_length(x, y))
    return _step(weight, a, b, lesser(lesser(diagonal, up), left), settings.omega)


@inlined
def _timed_describe(
    points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes
) -> _TimedPoint:
    return _TimedPoint(_describe(points, at, start, end, model), describe_times(points, at, model))


@inlined
def _timed_gap(a: _TimedPoint, b: _TimedPoint, settings: Settings) -> Lanes:
    x, y = minus(a.point.x, b.point.x), minus(a.point.y, b.point.y)
    predicted = prediction_gap(x, y, a.times.speed, b.times.speed, a.times.point, b.times.point)
    return _gap(a.point, b.point, settings) + predicted * settings.time_weight


@inlined
def _timed_cell(
    gap: Lanes,
    gap_before: Lanes,
    a: _TimedPoint,
    b: _TimedPoint,
    diagonal: Lanes,
    up: Lanes,
    left: Lanes,
    settings: Settings,
) -> Lanes:
    x, y = _midpoint_offset(a.point, b.point)
    predicted = prediction_gap(x, y, a.times.speed, b.times.speed, a.times.middle, b.times.middle)
    middle = root(squared_length(x, y)) + predicted * settings.time_weight
    best = lesser(lesser(diagonal, up), left)
    return _step((gap + gap_before) * middle, a.point, b.point, best, settings.omega)


@inlined
def _bound(side: Side, settings: Settings) -> float:
    omega, tau = settings.omega, settings.time_weight
    rows = total(side.gaps) / LANES * side.fewest
    corners = (side.wider_end + side.nearer_end) / (1 if side.fewest > 1 else 2)
    if settings.raw:
        # No gap exceeds twice the extent, unless times predict a place outside it.
        return (
            0.0 if tau or not side.extent else 2 * omega * max(rows, corners) / np.sqrt(side.extent)
        )
    mean = 2 * max(rows / (side.fewest + side.other_most), corners / (side.most + side.other_most))
    return np.sqrt((2 * mean + tau * tau * side.predicted) / ((2 + tau) * (1 + tau)))


_TIMED_RULE = Rule("timed_sdtw", _timed_describe, _timed_gap, _timed_cell, segments=True)


class Sdtw(Measure):
    rule = Rule("sdtw", _describe, _gap, _cell, segments=True)
    bound = _bound
    same_ground = RootMeanSquareGap
    single = has_raw = has_time = True
    reach = (1, 3)

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        omega, tau = float(comparison.omega), float(comparison.time_weight)
        self._unit = 2 * (2 + tau) * (1 + tau) * omega  # what a cell costs 1 m apart
        if tau:
            self.rule = _TIMED_RULE

    def runs(self, block: Block) -> Runs:
        if not self.comparison.time_weight:
            return block.runs()
        return with_predictions(block.runs(), self.comparison.time_origin == "day")

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return np.full(len(n), np.inf) if self.comparison.raw else limits**2 * self._scale(n, m)

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        cost, peak = results
        if self.comparison.raw:
            return np.divide(cost, peak, out=np.zeros(len(n)), where=peak > 0)
        return np.sqrt(cost / self._scale(n, m))

    def doubt(self, block: Block) -> Floats | float:
        if self.comparison.omega < DOUBTFUL_OMEGA:
            return np.inf
        step = np.maximum(block.first.steps[block.a], block.second.steps[block.b])
        return (DOUBTFUL_STEPS * step) ** 2 * self._scale(*block.sizes())

    def links(self, pair: Block) -> tuple[Floats, Floats, Floats]:
        """Between midpoints, with each cell's cost on the metre scale."""
        table = self.table(pair)
        path = warping_path(table)
        costs = np.sqrt(np.diff(table[path], prepend=0) / self._unit)
        a, b = (
            (places[:, at] + places[:, np.minimum(at + 1, places.shape[1] - 1)]) / 2
            for places, at in zip(pair.places(), path, strict=True)
        )
        return a, b, costs

    def _scale(self, n: Ints, m: Ints) -> Floats:
        return (np.maximum(n - 1, 1) + np.maximum(m - 1, 1)) * (self._unit / 2)


MEASURE = Sdtw
