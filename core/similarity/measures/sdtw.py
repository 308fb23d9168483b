"""Segment-based dynamic time warping (Mao and others, Sensors 17(3):524, 2017)."""

from typing import Any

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
from .measure import Block, Measure, split
from .paths import warping_path
from .same_ground import RootMeanSquareGap, segment, squared_gap_to
from .time_term import describe_times, prediction_gap, with_predictions

# Rounding in a point-segment distance grows with the step, and in an angle it is fixed.
DOUBTFUL_STEPS = 0.04
DOUBTFUL_OMEGA = 0.02


@inlined
def _describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> Any:
    """Position (0-3), the way to it from the midpoint before (4, 5), proxy (6-9), heading (10)."""
    before, after = greater(at - 1, start), lesser(at + 1, end)
    x, y = gather(points, X, at), gather(points, Y, at)
    x_before, y_before = gather(points, X, before), gather(points, Y, before)
    dx, dy = gather(points, X, after) - x_before, gather(points, Y, after) - y_before
    return (
        split(x, model)
        + split(y, model)
        + (like(model, (x - x_before) * 0.5), like(model, (y - y_before) * 0.5))
        + segment(dx * 0.5, dy * 0.5, model)
        + (like(model, gather(points, HEADING, at)),)
    )


@inlined
def _offset(a: Any, b: Any) -> tuple[Lanes, Lanes]:
    return (a[0] - b[0]) + (a[1] - b[1]), (a[2] - b[2]) + (a[3] - b[3])


@inlined
def _midpoint_offset(a: Any, b: Any) -> tuple[Lanes, Lanes]:
    x, y = _offset(a, b)
    return x - (a[4] - b[4]), y - (a[5] - b[5])


@inlined
def _gap(a: Any, b: Any, settings: Settings) -> Lanes:
    x, y = _offset(a, b)
    to_b = squared_gap_to(x + b[4], y + b[5], b[6:10])
    return root(to_b) + root(squared_gap_to(a[4] - x, a[5] - y, a[6:10]))


@inlined
def _step(weight: Lanes, a: Any, b: Any, best: Lanes, omega: float) -> Lanes:
    turn = abs(a[10] - b[10])
    angle = greater(lesser(2 * np.pi - turn, turn), 0)  # 0 where a heading is NaN
    return best + weight * (angle + omega)


@inlined
def _cell(
    gap: Lanes,
    gap_before: Lanes,
    a: Any,
    b: Any,
    diagonal: Lanes,
    up: Lanes,
    left: Lanes,
    settings: Settings,
) -> Lanes:
    x, y = _midpoint_offset(a, b)
    weight = (gap + gap_before) * root(squared_length(x, y))
    return _step(weight, a, b, lesser(lesser(diagonal, up), left), settings[0])


@inlined
def _timed_describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> Any:
    return _describe(points, at, start, end, model) + describe_times(points, at, model)


@inlined
def _timed_gap(a: Any, b: Any, settings: Settings) -> Lanes:
    x, y = _offset(a, b)
    return (
        _gap(a, b, settings)
        + prediction_gap(x, y, a[11:13], b[11:13], a[13:16], b[13:16]) * settings[1]
    )


@inlined
def _timed_cell(
    gap: Lanes,
    gap_before: Lanes,
    a: Any,
    b: Any,
    diagonal: Lanes,
    up: Lanes,
    left: Lanes,
    settings: Settings,
) -> Lanes:
    x, y = _midpoint_offset(a, b)
    middle = (
        root(squared_length(x, y))
        + prediction_gap(x, y, a[11:13], b[11:13], a[16:], b[16:]) * settings[1]
    )
    best = lesser(lesser(diagonal, up), left)
    return _step((gap + gap_before) * middle, a, b, best, settings[0])


@inlined
def _bound(gaps: Lanes, facts: Any, sizes: Any, settings: Settings) -> float:
    omega, tau, raw = settings
    fewest, most, _, other_most = sizes
    rows = total(gaps) / LANES * fewest
    corners = (facts[0] + facts[1]) / (1 if fewest > 1 else 2)
    if raw:
        # No gap exceeds twice the extent, unless times predict a place outside it.
        return 0.0 if tau or not facts[2] else 2 * omega * max(rows, corners) / np.sqrt(facts[2])
    mean = 2 * max(rows / (fewest + other_most), corners / (most + other_most))
    return np.sqrt(2 * mean / ((2 + tau) * (1 + tau)))


class Sdtw(Measure):
    rule = Rule("sdtw", _describe, _gap, _cell, segments=True)
    bound = _bound
    same_ground = RootMeanSquareGap
    single = has_raw = has_time = True
    reach = (1, 3)

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        omega, tau = float(comparison.omega), float(comparison.time_weight)
        self.settings = (omega, tau, float(comparison.raw))
        self._unit = 2 * (2 + tau) * (1 + tau) * omega  # what a cell costs 1 m apart
        if tau:
            self.rule = Rule("timed_sdtw", _timed_describe, _timed_gap, _timed_cell, segments=True)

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
