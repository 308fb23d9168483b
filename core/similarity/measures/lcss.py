"""Longest common subsequence. A cell counts the points of the first track left unmatched."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...jit import inlined
from ..engine.lanes import Lanes, lesser, where
from ..engine.recurrence import Rule, Settings
from .measure import Block, Measure, Side
from .paths import matched_points, point_links
from .same_ground import ShareApart, share_apart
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
    return lesser(where(gap <= settings.squared_tolerance, diagonal, up + 1), left)


@inlined
def _bound(side: Side, settings: Settings) -> float:
    return 1 - (1 - max(share_apart(side.gaps, settings), side.unmatched)) * max(
        side.most / side.other_fewest, 1.0
    )


class Lcss(Measure):
    rule = Rule("lcss", position, squared_gap, _cell, down=1.0, across=0.0)
    bound = _bound
    same_ground = ShareApart
    needs_tolerance = True
    greatest = 1.0

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        return n - np.minimum(n, m) + limits * np.minimum(n, m)

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        return (results[0] - (n - np.minimum(n, m))) / np.minimum(n, m)

    def links(self, pair: Block) -> tuple[Floats, Floats, Floats]:
        return point_links(
            pair,
            *matched_points(pair, self.table(pair), self.rule, self.settings.squared_tolerance),
        )


MEASURE = Lcss
