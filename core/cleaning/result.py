"""What cleaning gives back, put together from the cleaned blocks and the findings."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, offsets_from
from ..model.tracks import Tracks
from ..progress import Progress
from .findings import Findings, Points, Stops, origins

UTC_TIMES = pd.DatetimeTZDtype("us", "UTC")


@dataclass(frozen=True, eq=False)
class Cleaned:
    """`points_in - points_removed + points_added == points_out`, and `removed` has each point.

    `stops` has `trajectory_id`, `start_time`, `end_time`, `duration_s` and `n_points`; `removed`
    has `trajectory_id`, `time` and `reason`. Both have `x` and `y` in the input's CRS. `chosen`
    holds the settings that were left empty, each as the median over the tracks.
    """

    tracks: Tracks
    stops: pd.DataFrame
    removed: pd.DataFrame
    points_in: int
    points_added: int
    chosen: dict[str, float]

    @property
    def points_removed(self) -> int:
        return len(self.removed)

    @property
    def points_out(self) -> int:
        return len(self.tracks.x)


def assemble(raw: Tracks, parts: list[Tracks], found: Findings, progress: Progress) -> Cleaned:
    """Join the blocks. `parts` is emptied, to free their memory."""
    origin = np.concatenate([origins(part) for part in parts])
    tracks = _join(raw, parts, origin)
    progress(0.5)
    places = _Places(raw, tracks, origin)
    nothing = Points(origin[:0], raw.x[:0], raw.y[:0], raw.t[:0], raw.row[:0])
    chosen = {name: np.concatenate(values) for name, values in found.chosen.items()}
    return Cleaned(
        tracks,
        _stop_table(found.stops or [Stops(nothing, raw.t[:0], raw.t[:0], origin[:0])], places),
        _removed_table(found.removed or [("", nothing)], places),
        len(raw.x),
        found.added,
        {
            name: float(np.sort(values)[len(values) // 2])
            for name, values in chosen.items()
            if len(values)
        },
    )


def _join(raw: Tracks, parts: list[Tracks], origin: Ints) -> Tracks:
    offsets = offsets_from(np.concatenate([part.counts for part in parts]))
    pieces = {name: [getattr(part, name) for part in parts] for name in ("x", "y", "t", "z", "row")}
    parts.clear()
    columns: dict[str, Any] = {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}
    table = _table(raw.table, origin)
    return replace(raw, **columns, offsets=offsets, table=table, region=raw.region[origin])


def _table(table: pd.DataFrame, origin: Ints) -> pd.DataFrame:
    """A row a piece. The pieces of one track are numbered: `bus_1`, `bus_2`."""
    if np.array_equal(origin, np.arange(len(table))):
        return table
    pieces = table.take(origin).reset_index(drop=True)
    cut = np.bincount(origin, minlength=len(table))[origin] > 1
    if cut.any():
        number = np.arange(len(origin)) - np.searchsorted(origin, origin) + 1
        ids = pieces["trajectory_id"].to_numpy(object, copy=True)
        taken, stems, mark = set(table["trajectory_id"].tolist()), ids[cut], "_"
        while len(taken) + len(stems) > len(
            taken.union(new := [f"{s}{mark}{n}" for s, n in zip(stems, number[cut], strict=True)])
        ):
            mark += "_"
        ids[cut] = new
        pieces["trajectory_id"] = pd.array(ids, dtype=table["trajectory_id"].dtype)
    return pieces


@dataclass(frozen=True)
class _Places:
    """Gives single points the id of their trip, and the input's coordinates."""

    raw: Tracks
    tracks: Tracks
    origin: Ints

    @cached_property
    def names(self) -> pd.api.extensions.ExtensionArray:
        """The ids of the output and then, if any track has gone, those of the input."""
        ids = self.tracks.table["trajectory_id"]
        if len(np.unique(self.origin)) < len(self.raw):
            ids = pd.concat((ids, self.raw.table["trajectory_id"]))
        return ids.array

    def ids(self, origin: Ints, t: Floats) -> pd.api.extensions.ExtensionArray:
        """The piece that had begun by then, or else the first; the input's id if none is left."""
        first = np.searchsorted(self.origin, origin)
        end = np.searchsorted(self.origin, origin, side="right")
        piece = np.where(end > first, first, len(self.origin) + origin)
        several = np.flatnonzero(end - first > 1)
        if len(several):
            # Complex numbers sort by their real part, then by their imaginary part.
            starts = self.origin + 1j * np.nan_to_num(self.tracks.start_times)
            moments = origin[several] + 1j * np.nan_to_num(t[several])
            piece[several] = np.maximum(
                np.searchsorted(starts, moments, "right") - 1, first[several]
            )
        return self.names.take(piece)

    def coordinates(self, points: Points) -> dict[str, Floats]:
        origin, x, y, t, row = points
        offsets, region = np.arange(len(x) + 1), self.raw.region[origin]
        singles = replace(self.raw, x=x, y=y, t=t, row=row, offsets=offsets, region=region)
        return dict(zip("xy", singles.coordinates(), strict=True))


def _stop_table(stops: list[Stops], places: _Places) -> pd.DataFrame:
    points = _concatenate([part.place for part in stops])
    start, end, count = (np.concatenate([part[k] for part in stops]) for k in (1, 2, 3))
    columns = {
        "trajectory_id": places.ids(points.origin, start),
        "start_time": _datetimes(start),
        "end_time": _datetimes(end),
        "duration_s": end - start,
        "n_points": count,
    }
    return pd.DataFrame(columns | places.coordinates(points), copy=False)


def _removed_table(removed: list[tuple[str, Points]], places: _Places) -> pd.DataFrame:
    points = _concatenate([part for _, part in removed])
    reasons = pd.Index([reason for reason, _ in removed]).array
    sizes = [len(part.row) for _, part in removed]
    columns = {
        "trajectory_id": places.ids(points.origin, points.t),
        "time": _datetimes(points.t),
        "reason": reasons.take(np.repeat(np.arange(len(sizes)), sizes)),
    }
    return pd.DataFrame(columns | places.coordinates(points), copy=False)


def _concatenate(parts: list[Points]) -> Points:
    return Points(*map(np.concatenate, zip(*parts, strict=True)))


def _datetimes(t: Floats) -> pd.api.extensions.ExtensionArray:
    with np.errstate(invalid="ignore"):
        return pd.array(np.rint(t * 1e6).astype("datetime64[us]"), dtype=UTC_TIMES)
