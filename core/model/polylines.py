"""Bare geometry: many lines as flat columns, with no names, attributes or place on the Earth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints, offsets_from
from ..blocks import by_blocks
from ..errors import InputError
from ..progress import UNWATCHED, Progress

INTERPOLATED = -1
POINT_COLUMNS = ("x", "y", "t", "z", "row")


@dataclass(frozen=True, eq=False, repr=False)
class Polylines:
    """Line `i` is points `offsets[i]` to `offsets[i + 1]`, of which it has at least one.

    A point has `x` and `y` in metres, `t` in Unix seconds and `z`, both NaN where unknown, and
    its `row` among the points as they were read, or `INTERPOLATED`.
    """

    x: Floats
    y: Floats
    t: Floats
    z: Floats
    row: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} trajectories, {len(self.x):,} points>"

    @property
    def counts(self) -> Ints:
        """Points in each line."""
        return np.diff(self.offsets)

    @property
    def owner(self) -> Ints:
        """The line of each point."""
        return self.at_points(np.arange(len(self), dtype=np.int64))

    @property
    def start_times(self) -> Floats:
        return self.t[self.offsets[:-1]]

    @property
    def end_times(self) -> Floats:
        return self.t[self.offsets[1:] - 1]

    @property
    def timed(self) -> Bools:
        """Which lines have times."""
        return ~np.isnan(self.start_times)

    def at_points(self, values: np.ndarray) -> np.ndarray:
        """A value a line, as a value a point."""
        counts = self.counts
        return by_blocks(self.offsets, lambda a, b: [np.repeat(values[a:b], counts[a:b])])[0]

    def by_parts(
        self, work: Callable[["Polylines"], Sequence[np.ndarray]], progress: Progress = UNWATCHED
    ) -> list[np.ndarray]:
        """The columns that `work` would give for all the lines, made a few lines at a time."""
        return by_blocks(self.offsets, lambda first, end: work(self.part(first, end)), progress)

    def steps(self) -> Floats:
        """Metres to each point from the one before it; 0 at the start of a line."""
        return self.by_parts(lambda part: [part._steps()])[0]

    def lengths(self, progress: Progress = UNWATCHED) -> Floats:
        """Metres along each line."""
        return self.by_parts(lambda part: [part.sums(part._steps())], progress)[0]

    def extents(self) -> Floats:
        """The diagonal of each line's box. Unlike its length, jitter and laps do not add to it."""
        starts = self.offsets[:-1]
        width, height = (
            np.maximum.reduceat(column, starts) - np.minimum.reduceat(column, starts)
            for column in (self.x, self.y)
        )
        return np.hypot(width, height)

    def recorded(self) -> Bools:
        """The points that fill no gap. A resampled line has only its ends recorded: all count."""

        def of_part(part: Polylines) -> list[Bools]:
            is_fix = part.row != INTERPOLATED
            return [is_fix | part.at_points(part.sums(is_fix) <= 2)]

        return self.by_parts(of_part)[0]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Of a value a point, for each line."""
        kind = np.int64 if values.dtype == bool else None
        return np.add.reduceat(values, self.offsets[:-1], dtype=kind)

    def _steps(self) -> Floats:
        steps = np.zeros(len(self.x))
        steps[1:] = np.sqrt(np.diff(self.x) ** 2 + np.diff(self.y) ** 2)
        steps[self.offsets[:-1]] = 0
        return steps

    def points(self, line: int) -> Floats:
        """One line as an `(n, 3)` array of x, y and t."""
        run = slice(self.offsets[line], self.offsets[line + 1])
        return np.column_stack((self.x[run], self.y[run], self.t[run]))

    def columns(self, points: Ints | Bools | slice) -> tuple[Floats, Floats, Floats, Floats, Ints]:
        """`POINT_COLUMNS` of the chosen points."""
        return self.x[points], self.y[points], self.t[points], self.z[points], self.row[points]

    def plain_columns(self) -> list[np.ndarray]:
        """As kernels take them. A uniform or read-only one would make each compile again."""
        return [np.require(each, requirements=("C", "W")) for each in self.columns(slice(None))]

    def part(self, first: int, end: int) -> "Polylines":
        """The geometry of lines `first` up to `end`, without a copy."""
        run = slice(self.offsets[first], self.offsets[end])
        return Polylines(*self.columns(run), self.offsets[first : end + 1] - run.start)

    def with_faulty_times(self) -> Bools:
        """The lines whose times fall, are infinite, or are missing at only some points."""
        unknown = np.isnan(self.t)
        faulty = np.r_[False, (self.t[1:] < self.t[:-1]) | (unknown[1:] != unknown[:-1])]
        faulty[self.offsets[:-1]] = False
        return np.logical_or.reduceat(faulty[: len(self.t)] | np.isinf(self.t), self.offsets[:-1])


def polylines_from(
    x: ArrayLike, y: ArrayLike, t: ArrayLike | None, offsets: ArrayLike
) -> Polylines:
    """From flat columns in metres, which are checked."""
    x, y = np.ascontiguousarray(x, np.float64), np.ascontiguousarray(y, np.float64)
    offsets = np.ascontiguousarray(offsets, np.int64)
    unknown = np.full(len(x), np.nan)
    t = unknown if t is None else np.ascontiguousarray(t, np.float64)
    if not x.shape == y.shape == t.shape == unknown.shape:
        raise InputError("x, y and t must be flat columns of the same length.")
    if offsets[0] or offsets[-1] != len(x) or (offsets[1:] <= offsets[:-1]).any():
        raise InputError("The offsets must rise from 0 to the number of points.")
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise InputError("A track has NaN or infinite coordinates. Remove those points.")
    return Polylines(x, y, t, unknown, np.arange(len(x), dtype=np.int64), offsets)


def joined_arrays(arrays: Sequence[ArrayLike]) -> tuple[Floats, Floats, Floats, Ints]:
    """`(n, 2)` or `(n, 3)` arrays of x, y and t as flat columns, and the offsets of each."""
    parts = [np.asarray(array, np.float64) for array in arrays]
    if any(part.ndim != 2 or part.shape[1] not in (2, 3) or not len(part) for part in parts):
        raise InputError("Give each track as an (n, 2) or (n, 3) array with at least one row.")
    offsets = offsets_from([len(part) for part in parts])
    columns = np.full((3, offsets[-1]), np.nan)
    for part, start in zip(parts, offsets.tolist(), strict=False):
        columns[: part.shape[1], start : start + len(part)] = part.T
    return columns[0], columns[1], columns[2], offsets
