"""What every measure has in common. A measure's own file adds its cell rule and its bound."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import ClassVar, NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ..engine.batches import by_size
from ..engine.curvature import on_pair_planes
from ..engine.lanes import Lanes
from ..engine.recurrence import (
    DOUBLE,
    MIXED,
    SINGLE,
    Precision,
    Rule,
    Runs,
    Settings,
    compile_both,
    fill_tables,
    whole_table,
)
from ..engine.shapes import Shapes
from ..settings import Comparison

# Single precision is within this share of the truth wherever it is used at all.
ERROR = 1e-4
MOST_SINGLE_POINTS = 1_500  # in a pair; past it the sums need double precision
# A block of this many pairs is tried narrowly first, if a glance at some shows most side by side.
FEWEST_NARROWED, GLANCE, MOSTLY = 400, 17, 0.7
BESIDE, NARROW = 4, 0.6  # steps


@dataclass(frozen=True, eq=False)
class Block:
    """A piece of work: tracks `a` of `first`, each against its track `b` of `second`.

    A distance above its limit may come back as any value above it. `exact` asks for double
    precision. `arranged` pairs are already in a good order for the lanes.
    """

    first: Shapes
    second: Shapes
    a: Ints
    b: Ints
    limits: Floats
    exact: bool = False
    arranged: bool = False
    stop: Bools = field(default_factory=lambda: np.zeros(1, bool))

    def only(self, chosen: Bools | Ints | slice) -> "Block":
        return replace(self, a=self.a[chosen], b=self.b[chosen], limits=self.limits[chosen])

    def swapped(self) -> "Block":
        return replace(self, first=self.second, second=self.first, a=self.b, b=self.a)

    def compact(self) -> "Block":
        """With copies of just the tracks that it needs."""
        (first, a), (second, b) = self.first.take(self.a), self.second.take(self.b)
        return replace(self, first=first, second=second, a=a, b=b)

    def flat(self) -> "Block":
        """With the two tracks of each pair on one plane."""
        first, second = self.first.planes, self.second.planes
        if not (first.several or second.several):
            return self
        shared = (first.rows[first.of[self.a]] == second.rows[second.of[self.b]]).all(axis=1)
        if shared.all():
            return self
        kept = self.only(shared).compact()
        redrawn = on_pair_planes(self.first, self.second, self.a[~shared], self.b[~shared])
        sides = []
        for shapes, tracks, copies in zip(
            (kept.first, kept.second), (kept.a, kept.b), redrawn, strict=True
        ):
            places = np.empty(len(shared), np.int64)
            places[shared], places[~shared] = tracks, len(shapes) + np.arange(len(copies))
            sides.append((Shapes.joined((shapes, copies)), places))
        return replace(self, first=sides[0][0], a=sides[0][1], second=sides[1][0], b=sides[1][1])

    def sizes(self) -> tuple[Ints, Ints]:
        return self.first.counts[self.a], self.second.counts[self.b]

    def side_by_side(self) -> Bools:
        """The pairs whose starts, middles and ends are each within a few steps."""
        shares, sides = np.array([[0], [0.5], [1]]), []
        for shapes, tracks in (self.first, self.a), (self.second, self.b):
            at = shapes.offsets[tracks] + (shares * (shapes.counts[tracks] - 1)).astype(np.int64)
            sides.append(shapes.points[:2, at])
        gaps = np.hypot(*(sides[0] - sides[1])).max(axis=0)
        return gaps <= BESIDE * self.first.steps[self.a]

    def places(self) -> tuple[Floats, Floats]:
        """The x and y `(2, n)` of each track of a single pair."""
        pair = self.compact()
        return pair.first.points[:2], pair.second.points[:2]

    def runs(self) -> Runs:
        n, m = self.sizes()
        runs = np.array([self.first.offsets[self.a], n, self.second.offsets[self.b], m])
        return Runs(self.first.points, self.second.points, runs)


class Side(NamedTuple):
    """What the index knows of a pair of tracks, or of groups, as one of them sees the other.

    All lengths are squared.
    """

    gaps: Lanes  # from each of its sections to the other side
    wider_end: float  # of the gaps between the first cells and between the last
    nearer_end: float
    extent: float  # of both sides together
    predicted: float  # the least that the time term can be
    unmatched: float  # a share of it that has no match in order
    fewest: float  # cells
    most: float
    other_fewest: float
    other_most: float


class Measure:
    """A distance between tracks.

    `bound(side, settings)` is `inlined`, and gives a lower bound on the distance from one `Side`.
    `same_ground` is the measure that stands in when order is ignored.
    """

    rule: Rule
    bound: ClassVar[Callable[..., float]]
    same_ground: ClassVar[type["Measure"]]
    # Measures that take a root in every cell run in single precision where that is safe.
    single: ClassVar[bool] = False
    needs_tolerance: ClassVar[bool] = False
    has_raw: ClassVar[bool] = False
    has_time: ClassVar[bool] = False
    greatest: ClassVar[float] = np.inf
    # Its value against a mean distance's, for the same two trips.
    stretch: ClassVar[float] = 1.0
    # Half steps before and after a point that its cell may look at.
    reach: ClassVar[tuple[int, int]] = (0, 0)

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.either_way = comparison.match == "either_way"
        # Two computed distances that differ by more than this factor are in their true order.
        self.margin = 1 + 2 * ERROR * self.single
        self.matches_in_order = self.needs_tolerance and comparison.match == "directed"
        self.settings = Settings(
            squared_tolerance=float(comparison.tolerance or 0) ** 2,
            omega=float(comparison.omega),
            time_weight=float(comparison.time_weight),
            raw=bool(comparison.raw),
        )

    @property
    def is_sum(self) -> bool:
        """Whether distances grow with the number of points."""
        return self.has_raw and self.comparison.raw

    @property
    def is_share(self) -> bool:
        """Whether distances run from 0 to 1."""
        return self.greatest == 1

    @property
    def weighs_time(self) -> bool:
        return self.has_time and self.comparison.time_weight > 0

    def ceiling(self, limits: Floats, n: Ints, m: Ints) -> Floats:
        """The table's result at a distance of `limits`, between tracks of `n` and `m` points."""
        raise NotImplementedError

    def finish(self, results: Floats, n: Ints, m: Ints) -> Floats:
        """The distances, from the two rows that `fill_tables` gives."""
        raise NotImplementedError

    def links(self, pair: Block) -> tuple[Floats, Floats, Floats]:
        """What one pair's distance is made of: places `(2, k)` on each track, and their costs."""
        raise NotImplementedError

    def doubt(self, block: Block) -> Floats | float:
        """The table's result below which single precision is not within `ERROR`."""
        return 0.0

    def runs(self, block: Block) -> Runs:
        return block.runs()

    def table(self, pair: Block) -> Floats:
        return whole_table(self.rule, self.runs(pair), self.settings)

    def distances(self, block: Block) -> Floats:
        """Each is on the same side of its limit as it is in double precision.

        A pair that equals its limit is inside, so that a threshold may be copied from a result.
        """
        if self.single:
            compile_both(self.rule)
        block = block.flat()
        found = self._narrowly_first(block)
        if self.single and not block.exact:
            limits = block.limits
            near = (found > limits * (1 - ERROR)) & (found < limits * (1 + ERROR))
            if (close := np.flatnonzero(near & (found != limits))).size:
                exact = self._either_way(replace(block.only(close), exact=True))
                crossed = (exact <= limits[close]) != (found[close] <= limits[close])
                found[close[crossed]] = exact[crossed]
        return found

    def directions(self, block: Block) -> list[Block]:
        """The ways of comparing a pair, of which the closest counts."""
        if not self.either_way:
            return [block]
        block = block.compact()
        # Reversing each in turn keeps the distance symmetric, to the last bit and with times.
        return [
            block,
            replace(block, first=block.first.backwards()),
            replace(block, second=block.second.backwards()),
        ]

    def directed(self, block: Block) -> Floats:
        n, m = block.sizes()
        ceilings = self.ceiling(block.limits * (1 + 2 * ERROR), n, m)
        pairs, results = self.runs(block), np.empty((2, len(n)))

        def run(chosen: Bools, ceilings: Floats, precision: Precision) -> None:
            at = np.flatnonzero(chosen)
            if not block.arranged and len(at) > 1:
                at = at[by_size(n[at], m[at])]
            some = Runs(pairs.a_points, pairs.b_points, pairs.runs.take(at, axis=1))
            results[:, at] = fill_tables(
                self.rule, some, ceilings[at], self.settings, precision, block.stop
            )

        if self.single and not block.exact:
            doubt, long = self.doubt(block), n + m > MOST_SINGLE_POINTS
            for chosen, precision in (~long, SINGLE), (long, MIXED):
                if chosen.any():
                    run(chosen, np.maximum(ceilings, doubt), precision)
            overflowed = np.isnan(results[0]) | (np.isinf(results[0]) & np.isinf(ceilings))
            double = (results[0] < doubt) | overflowed
        else:
            double = np.ones(len(n), bool)
        if double.any():
            run(double, ceilings, DOUBLE)
        return self.finish(results, n, m)

    def _narrowly_first(self, block: Block) -> Floats:
        """Trips on one route are within a step of each other, and with that for a limit only a
        narrow band of each table is filled. It changes no result."""
        if len(block.a) < FEWEST_NARROWED or self.is_sum or self.is_share or self.rule.fold:
            return self._either_way(block)
        if self.weighs_time or block.only(slice(None, None, GLANCE)).side_by_side().mean() < MOSTLY:
            return self._either_way(block)
        steps = np.maximum(block.first.steps[block.a], block.second.steps[block.b])
        narrow = np.minimum(block.limits, NARROW * self.stretch * steps)
        found = self._either_way(replace(block, limits=narrow))
        if (wide := np.flatnonzero((found > narrow) & (narrow < block.limits))).size:
            found[wide] = self._either_way(replace(block.only(wide), arranged=False))
        return found

    def _either_way(self, block: Block) -> Floats:
        forwards, *others = self.directions(block)
        found = self.directed(forwards)
        for other in others:
            found = np.minimum(
                found, self.directed(replace(other, limits=np.minimum(block.limits, found)))
            )
        return found


@cache
def _measure_named(name: str) -> type[Measure]:
    """Each name in `settings.MEASURES` is a module here, with a `MEASURE`."""
    return import_module(f".{name}", __package__).MEASURE


def measure_of(comparison: Comparison) -> Measure:
    kind = _measure_named(comparison.measure)
    return (kind.same_ground if comparison.match == "same_ground" else kind)(comparison)
