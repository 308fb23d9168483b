"""Measures that ignore order, and so start, direction and laps.

Each point has a gap to the other track's line. A track's gaps are summed up in one number, and the
distance is the larger of the two tracks' numbers.
"""

from dataclasses import replace
from typing import Any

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
    multiply_add,
    root,
    squared_length,
    total,
    where,
)
from ..engine.recurrence import Rule, Settings
from .measure import Block, Measure, position
from .paths import nearest_links


@inlined
def segment(dx: Lanes, dy: Lanes, model: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """For `squared_gap_to`: a segment's vector reversed, and the vector over its squared length."""
    square = squared_length(dx, dy)
    inverse = where(square < 1e-30, 0, 1 / square)
    return (
        like(model, 0 - dx),
        like(model, 0 - dy),
        like(model, dx * inverse),
        like(model, dy * inverse),
    )


@inlined
def squared_gap_to(x: Lanes, y: Lanes, segment: Any) -> Lanes:
    """From a point, measured from the segment's start, to the segment."""
    along = lesser(greater(multiply_add(x, segment[2], y * segment[3]), 0), 1)
    return squared_length(multiply_add(along, segment[0], x), multiply_add(along, segment[1], y))


@inlined
def share_apart(gaps: Lanes, settings: Settings) -> float:
    return total(where(gaps <= settings[0], 0, like(gaps, 1))) / LANES


@inlined
def _describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> Any:
    here = position(points, at, start, end, model)
    x, y = position(points, lesser(at + 1, end), start, end, model)
    return here + segment(x - here[0], y - here[1], model)


@inlined
def _gap(a: Any, b: Any, settings: Settings) -> Lanes:
    return squared_gap_to(a[0] - b[0], a[1] - b[1], b[2:])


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
def _largest_bound(gaps: Lanes, facts: Any, sizes: Any, settings: Settings) -> float:
    return np.sqrt(largest(gaps))


class LargestGap(Unordered):
    rule = Rule("largest", _describe, _gap, _cell, fold=_keep_largest)
    bound = _largest_bound

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits**2

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return np.sqrt(results[0])


@inlined
def _add_gap(so_far: Lanes, square: Lanes, settings: Settings) -> Lanes:
    return so_far + root(square)


@inlined
def _mean_bound(gaps: Lanes, facts: Any, sizes: Any, settings: Settings) -> float:
    return total(root(gaps)) / LANES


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
def _root_mean_square_bound(gaps: Lanes, facts: Any, sizes: Any, settings: Settings) -> float:
    return np.sqrt(total(gaps) / LANES)


class RootMeanSquareGap(Unordered):
    rule = replace(LargestGap.rule, name="root_mean_square", fold=_add_square)
    bound = _root_mean_square_bound

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits**2 * n

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return np.sqrt(results[0] / n)


@inlined
def _count_apart(so_far: Lanes, square: Lanes, settings: Settings) -> Lanes:
    return where(square <= settings[0], so_far, so_far + 1)


@inlined
def _share_bound(gaps: Lanes, facts: Any, sizes: Any, settings: Settings) -> float:
    return share_apart(gaps, settings)


class ShareApart(MeanGap):
    rule = replace(LargestGap.rule, name="share", fold=_count_apart)
    bound = _share_bound
    needs_tolerance = True
    greatest = 1.0
