"""The pair engine: fills the tables of many pairs at once, one in each lane, keeping one row.

Row `i` and column `j` of a table belong to the i-th point (or segment) of one track and the j-th
of the other, counted from 1. Row 0 and column 0 are its border. A cell never holds less than the
least of the three before it, so cells that follow only from cells past the pair's ceiling are
skipped, and keep an old value that is past it too. When a whole row is, the pair is abandoned.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import inlined, kernel
from .batches import (
    A_END,
    A_START,
    B_END,
    B_POINTS,
    B_START,
    CEILING,
    COLUMNS,
    DELAY,
    LAST_ROW,
    OFFSET,
    PLAN_ROWS,
    ROWS,
    WIDEST,
    plan_batch,
)
from .lanes import (
    LANES,
    Lanes,
    any_lane,
    greater,
    lane,
    lesser,
    like,
    load,
    load_terms,
    shift,
    store,
    store_terms,
    where,
)

MOST_TERMS = 24


class Settings(NamedTuple):
    """The settings of a comparison, as kernels read them."""

    squared_tolerance: float = 0.0
    omega: float = 1.0
    time_weight: float = 0.0
    raw: bool = False


Precision = tuple[str, str]  # of the gaps, and of the cells
SINGLE, MIXED, DOUBLE = ("float32", "float32"), ("float32", "float64"), ("float64", "float64")


@dataclass(frozen=True)
class Rule:
    """How a measure fills its table. The functions are `inlined` and work on lanes.

    - `describe(points, at, start, end, model)`: what a cell needs to know of point `at` of a track
      that runs from `start` to `end`, as up to `MOST_TERMS` lanes in the precision of `model`.
    - `gap(a, b, settings)`: how far apart two described points are.
    - `cell(gap, gap_before, a, b, diagonal, up, left, settings)`: the value of a cell.
    - `down` and `across`: how the border grows with each row and each column.
    - `segments`: cells lie between points, and `gap_before` is the gap at their other corner.
    - `fold(total, row_end, settings)`: gathers the ends of the rows into the result, which is
      otherwise the last cell. It must never lower the total.
    """

    name: str
    describe: Callable[..., Any]
    gap: Callable[..., Any]
    cell: Callable[..., Any]
    down: float = np.inf
    across: float = np.inf
    segments: bool = False
    fold: Callable[..., Any] | None = None


@dataclass(frozen=True, eq=False)
class Runs:
    """Pairs of tracks as runs of two arrays of points. `batches` names the rows of `runs`."""

    a_points: Floats
    b_points: Floats
    runs: Ints


def fill_tables(
    rule: Rule,
    pairs: Runs,
    ceilings: Floats,
    settings: Settings,
    precision: Precision,
    stop: Bools,
    kept: Floats | None = None,
) -> Floats:
    """Each pair's result and, for segments, its largest gap, as two rows.

    One above its ceiling may come back as any value above it. Setting `stop[0]` ends the work.
    """
    slots = max(WIDEST, int(pairs.runs[B_POINTS].max(initial=0)) // LANES + 1) + 1
    gaps, row = _aligned(slots * (1 + MOST_TERMS), precision[0]), _aligned(slots, precision[1])
    results = np.full((2, len(ceilings)), np.inf)
    _compile(rule, precision)(
        *(pairs.a_points, pairs.b_points, pairs.runs, ceilings, settings),
        *(np.empty((PLAN_ROWS, LANES)), gaps[slots * LANES :], row, gaps),
        *(row[:0] if kept is None else kept, stop, results),
    )
    return results


@cache
def compile_both(rule: Rule) -> None:
    """Which precision a run needs depends on its data, and only the first should have to wait."""
    nothing = Runs(np.empty((0, 0)), np.empty((0, 0)), np.empty((4, 0), np.int64))
    for precision in SINGLE, DOUBLE:
        fill_tables(rule, nothing, np.empty(0), Settings(), precision, np.zeros(1, bool))


def whole_table(rule: Rule, pair: Runs, settings: Settings) -> Floats:
    """Every cell of one pair's table, without the border."""
    plan, unlimited = np.empty((PLAN_ROWS, LANES)), np.full(1, np.inf)
    strips, rows, width = plan_batch(pair.runs, unlimited, 0, int(rule.segments), plan)
    kept = np.empty((rows + strips, width + 1, LANES))
    fill_tables(rule, pair, unlimited, settings, DOUBLE, np.zeros(1, bool), kept.ravel())
    table = np.hstack([kept[k + 1 : k + 1 + rows, 1:, k] for k in range(strips)])
    return table[:, : int(plan[COLUMNS, 0])]


def _aligned(slots: int, dtype: str) -> np.ndarray:
    """Room for so many lanes, none of which straddles two cache lines."""
    space = np.empty((slots + 1) * LANES, dtype)
    return space[-space.ctypes.data % 64 // space.itemsize :]


@inlined
def _under(row: np.ndarray, ceiling: Lanes, low: int, high: int) -> tuple[int, int]:
    """The first and last of these columns in which some lane is not past its ceiling."""
    while low <= high and not any_lane(load(row, low) <= ceiling):
        low += 1
    while high > low and not any_lane(load(row, high) <= ceiling):
        high -= 1
    return low, high


@cache
def _compile(rule: Rule, precision: Precision) -> Any:
    describe, gap, cell, fold = rule.describe, rule.gap, rule.cell, rule.fold
    down, across, spanned = rule.down, rule.across, int(rule.segments)

    @kernel(variant=f"_{rule.name}_{precision[0]}_{precision[1]}")
    def fill(
        a_points: Floats,
        b_points: Floats,
        runs: Ints,
        ceilings: Floats,
        settings: Settings,
        plan: Floats,
        pack: np.ndarray,
        row: np.ndarray,
        gaps: np.ndarray,
        kept: np.ndarray,
        stop: Bools,
        results: Floats,
    ) -> None:
        zero = like(gaps, 0.0)
        packed_start = packed_offset = like(plan, -1.0)
        first = packed_width = np.int64(0)
        while first < runs.shape[1]:
            strips, height, width = plan_batch(runs, ceilings, first, np.int64(spanned), plan)
            start, end, offset = load(plan, B_START), load(plan, B_END), load(plan, OFFSET)
            moved = abs(start - packed_start) + abs(offset - packed_offset)
            if width != packed_width or any_lane(moved > 0):
                packed_start, packed_offset, packed_width = start, offset, width
                for j in range(width + 1):
                    at = lesser(greater(start + offset + (j + spanned - 1), start), end)
                    store_terms(pack, j, describe(b_points, at, start, end, zero))
            for j in range(width + 1):
                store(row, j, like(row, 0.0))
                store(gaps, j, zero)

            start, end, delay = load(plan, A_START), load(plan, A_END), load(plan, DELAY)
            last_row = load(plan, LAST_ROW)
            peak, total, a = zero, like(row, 0.0), describe(a_points, start, start, end, zero)
            low, high = 0, width  # the columns of the row above that are under a ceiling
            for step in range(height + strips):
                if stop[0]:
                    return
                i = step - delay
                ceiling = like(row, where(i <= load(plan, ROWS), load(plan, CEILING), -1))
                at = lesser(greater(start + i + (spanned - 1), start), end)
                above, a = a, describe(a_points, at, start, end, zero)

                begin, finish = (low if low else 1), (high + 1 if high < width else width)
                left = diagonal = load(row, begin - 1)
                if begin == 1:
                    border = like(row, where(i > 0, i * down, 0))
                    left = where(delay == 0, border, shift(load(row, width), 1))
                    store(row, 0, left)
                gap_before = load(gaps, begin - 1)
                if spanned:
                    here = gap(a, load_terms(pack, begin - 1, a), settings)
                    store(gaps, begin - 1, here)
                    peak = greater(greater(where(delay == 0, 0, shift(peak, 1)), peak), here)
                while True:
                    for j in range(begin, finish + 1):
                        b, up = load_terms(pack, j, a), load(row, j)
                        here = gap(a, b, settings)
                        left = cell(here, gap_before, a, b, diagonal, up, left, settings)
                        store(row, j, left)
                        diagonal = up
                        if spanned:
                            gap_before, peak = load(gaps, j), greater(here, peak)
                            store(gaps, j, here)
                    if finish == width or not any_lane(left <= ceiling):
                        break
                    if spanned:
                        gap_before = gap(above, load_terms(pack, finish, a), settings)
                    begin = finish = finish + 1

                if step < strips:
                    for j in range(width + 1):
                        border = like(row, where(offset + j > 0, (offset + j) * across, 0))
                        store(row, j, where(i <= 0, border, load(row, j)))
                if fold is not None:
                    total = where(i <= 0, total, fold(total, left, settings))
                if len(kept):
                    for j in range(width + 1):
                        store(kept, step * (width + 1) + j, load(row, j))
                if any_lane(i == last_row):
                    for k in range(LANES):
                        if plan[LAST_ROW, k] == step - plan[DELAY, k]:
                            last = row[int(plan[COLUMNS, k]) * LANES + k]
                            pair = first + k // strips
                            results[0, pair] = last if fold is None else lane(total, k)
                            results[1, pair] = lane(peak, k)

                if fold is None:
                    low, high = _under(row, ceiling, low, finish)
                    if low > high:
                        break
                    if strips > 1:  # each strip may be entered from its left at any row
                        low, high = 0, width
                elif not any_lane((total <= ceiling) & (last_row < np.inf)):
                    break
            first += LANES // strips

    return fill
