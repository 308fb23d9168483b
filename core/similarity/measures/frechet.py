"""The discrete Fréchet distance: the longest link of the warping path that keeps it shortest."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined
from ..engine.lanes import Lanes, greater, largest, lesser
from ..engine.recurrence import Rule, Settings
from .measure import Block, Measure, Side
from .paths import point_links, warping_path
from .same_ground import LargestGap
from .terms import position, squared_gap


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
    return greater(lesser(lesser(diagonal, up), left), gap)


@inlined
def _bound(side: Side, settings: Settings) -> float:
    return np.sqrt(max(largest(side.gaps), side.wider_end))


class Frechet(Measure):
    rule = Rule("frechet", position, squared_gap, _cell)
    bound = _bound
    same_ground = LargestGap
    stretch = LargestGap.stretch

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return limits**2

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return np.sqrt(results[0])

    def links(self, pair: Block) -> tuple[Floats, Floats, Floats]:
        # Many paths share the longest link. This follows short links among them.
        table, (a, b) = self.table(pair), pair.places()
        lengths = np.hypot(np.subtract.outer(a[0], b[0]), np.subtract.outer(a[1], b[1]))
        lengths[table > table[-1, -1]] = np.inf
        return point_links(pair, *warping_path(lengths))


MEASURE = Frechet
