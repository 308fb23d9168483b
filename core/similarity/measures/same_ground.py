"""Measures that ignore order, and so start, direction and laps.

Each point has a gap to the other track's line. A track's gaps are summed up in one number, and the
distance is the larger of the two tracks' numbers.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined
from ..engine.lanes import (
    LANES,
    Lanes,
    greater,
    largest,
    lesser,
    like,
    root,
    total,
    where,
)
from ..engine.recurrence import Rule, Settings
from .measure import Block, Measure, Side
from .paths import nearest_links
from .terms import Segment, position, segment, squared_gap_to


class _Point(NamedTuple):
    x: Lanes
    y: Lanes
    onward: Segment


@inlined
def share_apart(gaps: Lanes, settings: Settings) -> float:
    return total(where(gaps <= settings.squared_tolerance, 0, like(gaps, 1))) / LANES


@inlined
def _describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> _Point:
    here = position(points, at, start, end, model)
    x, y = position(points, lesser(at + 1, end), start, end, model)
    return _Point(here.x, here.y, segment(x - here.x, y - here.y, model))


@inlined
def _gap(a: _Point, b: _Point, settings: Settings) -> Lanes:
    return squared_gap_to(a.x - b.x, a.y - b.y, b.onward)


@inlined
def _cell(
    gap: Lanes,
    _: Lanes,
    a: Any,
    b: Any,
    diagonal: Lanes,
    up: Lanes,
    left: Lanes,
    settings: Settings,
) -> Lanes:
    return lesser(gap, left)


class Unordered(Measure):
    reach = (0, 2)

    def directions(self, block: Block) -> list[Block]:
        return [block]

    def directed(self, block: Block) -> Floats:
        found = super().directed(block)
        open_ = np.flatnonzero(found <= block.limits)
        found[open_] = np.maximum(found[open_], super().directed(block.only(open_).swapped()))
        return found

    def links(self, pair: Block) -> tuple[Floats, Floats, Floats]:
        return nearest_links(pair, to_line=self.reach[1] > 0)


@inlined
def _keep_largest(so_far: Lanes, square: Lanes, settings: Settings) -> Lanes:
    return greater(so_far, square)


@inlined
def _largest_bound(side: Side, settings: Settings) -> float:
    return np.sqrt(largest(side.gaps))


class LargestGap(Unordered):
    rule = Rule("largest", _describe, _gap, _cell, fold=_keep_largest)
    bound = _largest_bound
    stretch = 2.0

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits**2

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return np.sqrt(results[0])


@inlined
def _add_gap(so_far: Lanes, square: Lanes, settings: Settings) -> Lanes:
    return so_far + root(square)


@inlined
def _mean_bound(side: Side, settings: Settings) -> float:
    return total(root(side.gaps)) / LANES


class MeanGap(Unordered):
    rule = replace(LargestGap.rule, name="mean", fold=_add_gap)
    bound = _mean_bound

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits * n

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return results[0] / n


@inlined
def _add_square(so_far: Lanes, square: Lanes, settings: Settings) -> Lanes:
    return so_far + square


@inlined
def _root_mean_square_bound(side: Side, settings: Settings) -> float:
    return np.sqrt(total(side.gaps) / LANES)


class RootMeanSquareGap(Unordered):
    rule = replace(LargestGap.rule, name="root_mean_square", fold=_add_square)
    bound = _root_mean_square_bound

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits**2 * n

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return np.sqrt(results[0] / n)


@inlined
def _count_apart(so_far: Lanes, square: Lanes, settings: Settings) -> Lanes:
    return where(square <= settings.squared_tolerance, so_far, so_far + 1)


@inlined
def _share_bound(side: Side, settings: Settings) -> float:
    return share_apart(side.gaps, settings)


class ShareApart(MeanGap):
    rule = replace(LargestGap.rule, name="share", fold=_count_apart)
    bound = _share_bound
    needs_tolerance = True
    greatest = 1.0
