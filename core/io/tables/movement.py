"""The paths that a table's rows would make, by which one reading of it is set against another."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from .values import codes_of

SAMPLE = 50_000


@dataclass(frozen=True, eq=False)
class Paths:
    """Some `rows` of a table, each in a `group`, with its place as x + iy and its time or 0."""

    rows: Ints
    place: np.ndarray
    t: Floats
    group: Ints

    @classmethod
    def sampled(cls, x: Floats, y: Floats, t: Floats | None, group: Ints) -> "Paths":
        """The earliest rows that have a position, or else the first."""
        placed = np.isfinite(x + y) & (x != 0)
        if t is None or np.isnan(t).all():
            rows = np.flatnonzero(placed)[:SAMPLE]
            return cls(rows, x[rows] + 1j * y[rows], np.zeros(len(rows)), group[rows])
        rows = np.flatnonzero(placed & ~np.isnan(t))
        if len(rows) > SAMPLE:
            rows = np.sort(rows[np.argpartition(t[rows], SAMPLE)[:SAMPLE]])
        return cls(rows, x[rows] + 1j * y[rows], t[rows], group[rows])

    def codes(self, column: pd.Series) -> Ints:
        return codes_of(column.iloc[self.rows])

    def parted(self, column: pd.Series) -> "Paths":
        return replace(self, group=within(self.group, column.iloc[self.rows]))

    def repeats(self) -> bool:
        """Whether groups have two rows on average, as they do not under a row's own number."""
        return len(np.unique(self.group)) <= len(self.rows) / 2

    def steps(self, at_changes_of: pd.Series | None = None) -> tuple[Floats, Floats]:
        """The length and the seconds of each step, or of those at which a column changes."""
        order = np.lexsort((self.t, self.group))
        seconds = np.diff(self.t[order])
        taken: Bools = (np.diff(self.group[order]) == 0) & ~np.isnan(seconds)
        if at_changes_of is not None:
            taken &= np.diff(self.codes(at_changes_of)[order]) != 0
        return np.abs(np.diff(self.place[order]))[taken], seconds[taken]

    def length(self) -> float:
        return float(self.steps()[0].sum())


def within(group: Ints, column: pd.Series) -> Ints:
    """Groups parted by a column's values, and numbered in order of appearance."""
    codes = codes_of(column)
    return pd.factorize(group * len(group) + codes)[0] if group.any() else codes


def median(values: Floats) -> float:
    """Of the known values; 0 if there are none."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else 0.0
