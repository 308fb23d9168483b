"""Dynamic time warping: the least sum of point distances along a warping path."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined
from ..engine.lanes import LANES, Lanes, gather, lesser, root, squared_length, total
from ..engine.recurrence import Rule, Settings
from ..engine.shapes import X, Y
from .measure import Block, Measure, Side
from .paths import point_links, warping_path
from .same_ground import MeanGap
from .terms import Position, minus, split


@inlined
def _describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> Position:
    return Position(split(gather(points, X, at), model), split(gather(points, Y, at), model))


@inlined
def _gap(a: Position, b: Position, settings: Settings) -> Lanes:
    return root(squared_length(minus(a.x, b.x), minus(a.y, b.y)))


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
    return lesser(lesser(diagonal, up), left) + gap


@inlined
def _bound(side: Side, settings: Settings) -> float:
    rows = total(root(side.gaps)) / LANES * side.fewest
    corners = (np.sqrt(side.wider_end) + np.sqrt(side.nearer_end)) / (1 if side.fewest > 1 else 2)
    if settings.raw:
        return max(rows, corners)
    return 2 * max(rows / (side.fewest + side.other_most), corners / (side.most + side.other_most))


class Dtw(Measure):
    rule = Rule("dtw", _describe, _gap, _cell)
    bound = _bound
    same_ground = MeanGap
    single = has_raw = True

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits if self.comparison.raw else limits * ((n + m) / 2)

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return results[0] if self.comparison.raw else results[0] / ((n + m) / 2)

    def links(self, pair: Block) -> tuple[Floats, Floats, Floats]:
        return point_links(pair, *warping_path(self.table(pair)))


MEASURE = Dtw
