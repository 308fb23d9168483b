"""The one data type: many trajectories as flat columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints, offsets_from, ranges, run_of
from ..blocks import by_blocks
from ..columns import is_uniform, uniform
from ..errors import InputError
from ..result import Layers, Result
from .ground import Ground
from .names import make_room
from .polylines import INTERPOLATED, Polylines, joined_arrays, polylines_from

if TYPE_CHECKING:
    from ..io.features import Features


@dataclass(frozen=True, eq=False)
class Source:
    """The points as they were read, which `Tracks.row` indexes.

    Hours of the day are in `local_zone` or, without one, in the zone where each trip starts.
    """

    x: Floats
    y: Floats
    attributes: pd.DataFrame
    ground: Ground
    local_zone: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Tracks(Polylines, Result):
    """Trajectories in ground metres: `Polylines` with names, attributes and a place on the Earth.

    A track's `t` never falls, or is NaN throughout. `table` has a row a track: `trajectory_id`
    (text), `source_id`, then its attributes. `region` is the part of the Earth whose projection a
    track uses. Plain planar data has no `source`. Nothing changes a `Tracks` in place.

    Index it by position, slice, id, a list of either, or a mask such as
    `tracks[tracks.table["type"] == "run"]`. Iterating gives a `Tracks` of one at a time.
    """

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
        lines = polylines_from(x, y, t, offsets)
        names = pd.Series(np.arange(len(lines)) if ids is None else ids).astype(str).array
        if len(names) != len(lines) or (ids is not None and len(names.unique()) < len(names)):
            raise InputError("Give each track an id of its own.")
        if (faulty := lines.with_faulty_times()).any():
            raise InputError(
                f"The times of track {names[faulty.argmax()]!r} fall, or some are missing. Sort "
                "its points by time, or use from_geodataframe, which repairs them."
            )
        table = pd.DataFrame({"trajectory_id": names, "source_id": names})
        return cls(
            *lines.columns(slice(None)), lines.offsets, table, np.zeros(len(lines), np.int64)
        )

    @classmethod
    def from_arrays(cls, arrays: Sequence[ArrayLike], ids: ArrayLike | None = None) -> "Tracks":
        """From planar `(n, 2)` or `(n, 3)` arrays of x, y and optionally t."""
        return cls.planar(*joined_arrays(arrays), ids)

    def __getitem__(self, key: int | str | slice | ArrayLike) -> "Tracks":
        if isinstance(key, slice):
            return self.take(np.arange(len(self))[key])
        if isinstance(getattr(key, "dtype", None), pd.BooleanDtype):
            key = pd.array(key).to_numpy(bool, na_value=False)
        chosen = np.asarray(key).reshape(-1)
        if chosen.dtype.kind not in "OU":
            return self.take(chosen if len(chosen) else np.empty(0, np.int64))
        found, missing = pd.Index(self.ids).get_indexer_non_unique(chosen)
        if len(missing):
            raise KeyError(f"No trajectory has the id {str(chosen[missing[0]])!r}.")
        return self.take(found)

    def __iter__(self) -> Iterator["Tracks"]:
        for track in range(len(self)):
            run = slice(*self.offsets[track : track + 2])
            yield self.regroup(run, offsets_from([run.stop - run.start]), np.array([track]))

    def layers(self) -> Layers:
        return {"trajectories": self.as_lines, "points": self.as_points}

    def as_lines(self) -> "Features":
        from ..io.write_features import line_features

        return line_features(self)

    def as_points(self) -> "Features":
        from ..io.write_features import vertex_features

        return vertex_features(self)

    @property
    def ids(self) -> np.ndarray:
        return self.table["trajectory_id"].to_numpy(object)

    @property
    def crs(self) -> str | None:
        """The input's; None for plain planar data."""
        return self.source.ground.crs if self.source else None

    def regroup(self, points: Ints | Bools | slice, offsets: Ints, parents: Ints) -> "Tracks":
        """The chosen `points` as new tracks, each with the attributes of its parent track."""
        return self._made_of(self.columns(points), offsets, parents)

    def take(self, tracks: ArrayLike) -> "Tracks":
        """The tracks at these indices, or under this mask."""
        chosen = np.arange(len(self))[np.asarray(tracks)]
        return self.pieces(self.offsets[chosen], self.counts[chosen], chosen)

    def pieces(self, starts: Ints, counts: Ints, parents: Ints) -> "Tracks":
        """As `regroup`, of so many points from each of these on."""
        offsets = offsets_from(counts)

        def gathered(column: np.ndarray) -> np.ndarray:
            if is_uniform(column):
                return uniform(column[0], offsets[-1])
            return by_blocks(offsets, lambda a, b: [column[ranges(starts[a:b], counts[a:b])]])[0]

        # One at a time, as the pieces may come from all over a column that lies on disk.
        columns = list(map(gathered, self.columns(slice(None))))
        return self._made_of(columns, offsets, parents)

    def keep(self, points: Bools | Callable[[Polylines], Bools]) -> "Tracks":
        """Only the points under this mask, or under that which a function gives for some tracks.

        A track that loses all of them goes.
        """

        whole = self.columns(slice(None))

        def kept(first: int, end: int) -> list[np.ndarray]:
            part, run = self.part(first, end), slice(self.offsets[first], self.offsets[end])
            mask = points(part) if callable(points) else points[run]
            return [part.sums(mask), *(each[run][mask] for each in whole if not is_uniform(each))]

        counts, *varied = by_blocks(self.offsets, kept)
        left, size = np.flatnonzero(counts), counts.sum()
        columns = [uniform(each[0], size) if is_uniform(each) else varied.pop(0) for each in whole]
        return self._made_of(columns, offsets_from(counts[left]), left)

    def bare(self) -> "Tracks":
        """Only where they run, which is quicker to copy: no times, heights or attributes."""
        unknown, row = uniform(np.nan, len(self.x)), uniform(np.int64(INTERPOLATED), len(self.x))
        return replace(self, t=unknown, z=unknown, row=row, table=self.table[[]])

    def _made_of(self, columns: Sequence[np.ndarray], offsets: Ints, parents: Ints) -> "Tracks":
        x, y, t, z, row = columns
        table = self.table.iloc[parents].reset_index(drop=True)
        return Tracks(x, y, t, z, row, offsets, table, self.region[parents], self.source)

    def with_columns(self, **columns: Any) -> "Tracks":
        """With results added to `table`. An attribute of the same name becomes `input_<name>`."""
        return replace(self, table=make_room(self.table, *columns).assign(**columns))

    def to_crs(self, x: Floats, y: Floats, track: Ints) -> tuple[Floats, Floats]:
        """Positions on or near the given tracks, from ground metres to the input's CRS."""
        if self.source is None:
            return x, y
        return self.source.ground.to_crs(x, y, self.region[track])

    def coordinates(self, first: int = 0, end: int | None = None) -> tuple[Floats, Floats]:
        """The points of these tracks, or of all, in the input's CRS; recorded ones as read."""
        run = slice(self.offsets[first], self.offsets[len(self) if end is None else end])
        if self.source is None:
            return self.x[run], self.y[run]
        row = self.row[run]
        x, y = self.source.x[row], self.source.y[row]
        made = np.flatnonzero(row == INTERPOLATED)
        if len(made):
            track = run_of(self.offsets, run.start + made)
            x[made], y[made] = self.to_crs(self.x[run][made], self.y[run][made], track)
        return x, y
