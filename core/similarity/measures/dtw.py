"""Dynamic time warping: the least sum of point distances along a warping path."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined
from ..engine.lanes import LANES, Lanes, gather, lesser, root, squared_length, total
from ..engine.recurrence import Rule, Settings
from ..engine.shapes import X, Y
from .measure import Block, Measure, split
from .paths import point_links, warping_path
from .same_ground import MeanGap


@inlined
def _describe(points: Floats, at: Lanes, start: Lanes, end: Lanes, model: Lanes) -> Any:
    return split(gather(points, X, at), model) + split(gather(points, Y, at), model)


@inlined
def _gap(a: Any, b: Any, settings: Settings) -> Lanes:
    return root(squared_length((a[0] - b[0]) + (a[1] - b[1]), (a[2] - b[2]) + (a[3] - b[3])))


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
def _bound(gaps: Lanes, facts: Any, sizes: Any, settings: Settings) -> float:
    fewest, most, _, other_most = sizes
    rows = total(root(gaps)) / LANES * fewest
    corners = (np.sqrt(facts[0]) + np.sqrt(facts[1])) / (1 if fewest > 1 else 2)
    if settings[2]:
        return max(rows, corners)
    return 2 * max(rows / (fewest + other_most), corners / (most + other_most))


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
