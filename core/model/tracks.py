"""The one data type: many trajectories as flat columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints, offsets_from, ranges, run_of
from ..errors import InputError
from .ground import Ground

INTERPOLATED = -1


@dataclass(frozen=True, eq=False)
class Source:
    """The points as they were read, which `Tracks.row` indexes."""

    x: Floats
    y: Floats
    attributes: pd.DataFrame
    ground: Ground


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    """Trajectories in ground metres. Track `i` is points `offsets[i]` to `offsets[i + 1]`.

    A point has `x` and `y`, `t` in Unix seconds, `z`, and its `row` in `source` (or
    `INTERPOLATED`). A track has at least one point. Its `t` never falls, or is NaN throughout;
    `z` is NaN where unknown. `table` has a row a track: `trajectory_id` (unique text),
    `source_id`, then its attributes. `region` is the part of the Earth whose projection a track
    uses. Plain planar data has no `source`. Nothing changes a `Tracks` in place.
    """

    x: Floats
    y: Floats
    t: Floats
    z: Floats
    row: Ints
    offsets: Ints
    table: pd.DataFrame
    region: Ints
    source: Source | None = None

    @classmethod
    def planar(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        t: ArrayLike | None,
        offsets: ArrayLike,
        ids: ArrayLike | None = None,
    ) -> "Tracks":
        """From flat columns that are already in metres. Ids default to "0", "1" and so on."""
        x, y = np.ascontiguousarray(x, np.float64), np.ascontiguousarray(y, np.float64)
        offsets = np.ascontiguousarray(offsets, np.int64)
        unknown = np.full(len(x), np.nan)
        t = unknown if t is None else np.ascontiguousarray(t, np.float64)
        count = len(offsets) - 1
        names = pd.Series(np.arange(count) if ids is None else ids).astype(str).array
        table = pd.DataFrame({"trajectory_id": names, "source_id": names})
        return cls(x, y, t, unknown, np.arange(len(x)), offsets, table, np.zeros(count, np.int64))

    @classmethod
    def from_arrays(cls, arrays: Sequence[ArrayLike], ids: ArrayLike | None = None) -> "Tracks":
        """From planar `(n, 2)` or `(n, 3)` arrays of x, y and optionally t."""
        columns, offsets = flat_columns(arrays)
        return cls.planar(columns[0], columns[1], columns[2], offsets, ids)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Tracks: {len(self):,} trajectories, {len(self.x):,} points>"

    @property
    def ids(self) -> np.ndarray:
        return self.table["trajectory_id"].to_numpy(object)

    @property
    def crs(self) -> str | None:
        """The input's; None for plain planar data."""
        return self.source.ground.crs if self.source else None

    @property
    def counts(self) -> Ints:
        """Points in each track."""
        return np.diff(self.offsets)

    @property
    def owner(self) -> Ints:
        """The track of each point."""
        return np.repeat(np.arange(len(self)), self.counts)

    @property
    def start_times(self) -> Floats:
        return self.t[self.offsets[:-1]]

    @property
    def end_times(self) -> Floats:
        return self.t[self.offsets[1:] - 1]

    @property
    def timed(self) -> Bools:
        """Which tracks have times."""
        return ~np.isnan(self.start_times)

    def steps(self) -> Floats:
        """Metres to each point from the one before it; 0 at the start of a track."""
        steps = np.zeros(len(self.x))
        steps[1:] = np.sqrt(np.diff(self.x) ** 2 + np.diff(self.y) ** 2)
        steps[self.offsets[:-1]] = 0
        return steps

    def lengths(self) -> Floats:
        """Metres along each track."""
        return np.add.reduceat(self.steps(), self.offsets[:-1])

    def points(self, track: int) -> Floats:
        """One track as an `(n, 3)` array of x, y and t."""
        run = slice(self.offsets[track], self.offsets[track + 1])
        return np.column_stack((self.x[run], self.y[run], self.t[run]))

    def regroup(self, points: Ints | Bools, offsets: Ints, parents: Ints) -> "Tracks":
        """The chosen `points` as new tracks, each with the attributes of its parent track."""
        return Tracks(
            self.x[points],
            self.y[points],
            self.t[points],
            self.z[points],
            self.row[points],
            offsets,
            self.table.iloc[parents].reset_index(drop=True),
            self.region[parents],
            self.source,
        )

    def take(self, tracks: ArrayLike) -> "Tracks":
        """The tracks at these indices, or under this mask."""
        chosen = np.arange(len(self))[np.asarray(tracks)]
        counts = self.counts[chosen]
        return self.regroup(ranges(self.offsets[chosen], counts), offsets_from(counts), chosen)

    def keep(self, points: Bools) -> "Tracks":
        """Only the points under this mask. A track that loses all of them goes."""
        counts = np.add.reduceat(points, self.offsets[:-1], dtype=np.int64)
        left = np.flatnonzero(counts)
        return self.regroup(points, offsets_from(counts[left]), left)

    def with_columns(self, **columns: Any) -> "Tracks":
        """With results added to `table`. An attribute of the same name becomes `input_<name>`."""
        table = self.table
        for name, values in columns.items():
            table = make_room(table, name).assign(**{name: values})
        return replace(self, table=table)

    def to_crs(self, x: Floats, y: Floats, track: Ints) -> tuple[Floats, Floats]:
        """Positions on or near the given tracks, from ground metres to the input's CRS."""
        if self.source is None:
            return x, y
        return self.source.ground.to_crs(x, y, self.region[track])

    def coordinates(self) -> tuple[Floats, Floats]:
        """Every point in the input's CRS; recorded ones exactly as they were read."""
        if self.source is None:
            return self.x, self.y
        x, y = self.source.x[self.row], self.source.y[self.row]
        made = np.flatnonzero(self.row == INTERPOLATED)
        if len(made):
            track = run_of(self.offsets, made)
            x[made], y[made] = self.to_crs(self.x[made], self.y[made], track)
        return x, y


def flat_columns(arrays: Sequence[ArrayLike]) -> tuple[Floats, Ints]:
    """Rows of x, y and t for all the tracks end to end, and the offsets of each."""
    parts = [np.asarray(array, np.float64) for array in arrays]
    if any(part.ndim != 2 or part.shape[1] not in (2, 3) or not len(part) for part in parts):
        raise InputError("Give each track as an (n, 2) or (n, 3) array with at least one row.")
    offsets = offsets_from([len(part) for part in parts])
    columns = np.full((3, offsets[-1]), np.nan)
    for part, start in zip(parts, offsets.tolist(), strict=False):
        columns[: part.shape[1], start : start + len(part)] = part.T
    if not np.isfinite(columns[:2]).all():
        raise InputError("A track has NaN or infinite coordinates. Remove those points.")
    return columns, offsets


def make_room(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Rename any column that would clash with `name`. File formats ignore letter case."""
    for column in [column for column in table.columns if column.lower() == name.lower()]:
        taken = set(table.columns.str.lower())
        free = f"input_{column}"
        while free.lower() in taken:
            free = f"input_{free}"
        table = table.rename(columns={column: free})
    return table
