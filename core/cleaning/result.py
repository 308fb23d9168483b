"""What cleaning gives back, put together from the cleaned blocks and the findings."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, offsets_from
from ..blocks import by_slices
from ..io.write_features import place_features
from ..model.datetimes import as_datetimes
from ..model.polylines import INTERPOLATED, POINT_COLUMNS
from ..model.tracks import Tracks
from ..result import Layers, Result
from .block import MOST_MOVERS
from .findings import Findings, Points, Stops
from .removals import Removals, Removing


@dataclass(frozen=True, eq=False, repr=False)
class Cleaned(Result):
    """`points_in - points_removed + points_added == points_out`, and `removed` has each point.

    `stops` has `trajectory_id`, `start_time`, `end_time`, `duration_s`, `n_points` and `radius_m`;
    `removed` has `trajectory_id`, `time` and `reason`. Both have `x` and `y` in the input's CRS.
    `chosen` holds the settings that were left empty, each as the median over the tracks.
    """

    tracks: Tracks
    stops: pd.DataFrame
    removals: Removals
    points_in: int
    points_added: int
    chosen: dict[str, float]

    @cached_property
    def removed(self) -> pd.DataFrame:
        return self.removals.table(slice(None))

    @property
    def points_removed(self) -> int:
        return len(self.removals)

    @property
    def points_out(self) -> int:
        return len(self.tracks.x)

    def summary(self) -> str:
        return (
            f"{len(self.tracks):,} trajectories, {len(self.stops):,} stops, "
            f"{self.points_removed:,} points removed, {self.points_added:,} added"
        )

    def layers(self) -> Layers:
        return {
            "trajectories": self.tracks.as_lines,
            "stops": partial(place_features, self.stops, self.tracks.crs),
            "removed": lambda: place_features(self.removed, self.tracks.crs),
        }


def joined(raw: Tracks, mover: Ints, counts: Ints, columns: list[np.ndarray]) -> Tracks:
    """The blocks' lines, not yet named."""
    points: dict[str, Any] = dict(zip(POINT_COLUMNS, columns, strict=True))
    origin = mover // MOST_MOVERS
    whole = np.array_equal(origin, np.arange(len(raw)))
    table = raw.table if whole else raw.table.take(origin).reset_index(drop=True)
    return replace(
        raw, **points, offsets=offsets_from(counts), table=table, region=raw.region[origin]
    )


def assemble(
    raw: Tracks, tracks: Tracks, mover: Ints, found: Findings, removing: Removing
) -> Cleaned:
    tracks = _numbered(tracks, mover // MOST_MOVERS, raw)
    places = _Places(raw, tracks, mover)
    nothing = Points(mover[:0], raw.x[:0], raw.y[:0], raw.t[:0], raw.row[:0])
    chosen = {name: np.concatenate(values) for name, values in found.chosen.items()}
    return Cleaned(
        tracks,
        _stop_table(
            found.stops or [Stops(nothing, raw.t[:0], raw.t[:0], mover[:0], raw.x[:0])], places
        ),
        _removals(removing, places),
        len(raw.x),
        found.added,
        {
            name: float(np.sort(values)[len(values) // 2])
            for name, values in chosen.items()
            if len(values)
        },
    )


def _numbered(pieces: Tracks, origin: Ints, raw: Tracks) -> Tracks:
    """The pieces of one track are numbered: `bus_1`, `bus_2`."""
    cut = np.bincount(origin)[origin] > 1
    if not cut.any():
        return pieces
    number = np.arange(len(origin)) - np.searchsorted(origin, origin) + 1
    ids = pieces.ids.copy()
    taken, stems, mark = set(raw.ids), ids[cut], "_"
    while len(taken) + len(stems) > len(
        taken.union(new := [f"{s}{mark}{n}" for s, n in zip(stems, number[cut], strict=True)])
    ):
        mark += "_"
    ids[cut] = new
    names = pd.array(ids, dtype=raw.table["trajectory_id"].dtype)
    return replace(pieces, table=pieces.table.assign(trajectory_id=names))


@dataclass(frozen=True)
class _Places:
    """Gives single points the id of their trip, and the input's coordinates."""

    raw: Tracks
    tracks: Tracks
    mover: Ints

    @cached_property
    def names(self) -> pd.api.extensions.ExtensionArray:
        """The ids of the output and then those of the input."""
        ids = self.tracks.table["trajectory_id"]
        return pd.concat((ids, self.raw.table["trajectory_id"])).array

    @cached_property
    def starts(self) -> np.ndarray:
        """Complex numbers sort by their real part, then by their imaginary part."""
        return self.mover + 1j * np.nan_to_num(self.tracks.start_times)

    def pieces(self, mover: Ints, t: Floats) -> Ints:
        """Among `names`: the piece that had begun by then, or else the first, or else the input."""
        first = np.searchsorted(self.mover, mover)
        end = np.searchsorted(self.mover, mover, side="right")
        piece = np.where(end > first, first, len(self.mover) + mover // MOST_MOVERS)
        several = np.flatnonzero(end - first > 1)
        if len(several):
            moments = mover[several] + 1j * np.nan_to_num(t[several])
            piece[several] = np.maximum(
                np.searchsorted(self.starts, moments, "right") - 1, first[several]
            )
        return piece

    def coordinates(self, points: Points) -> dict[str, Floats]:
        mover, x, y, _, row = points
        if self.raw.source is None:
            return {"x": x, "y": y}
        east, north = self.raw.source.x[row], self.raw.source.y[row]
        if len(made := np.flatnonzero(row == INTERPOLATED)):
            east[made], north[made] = self.raw.to_crs(x[made], y[made], mover[made] // MOST_MOVERS)
        return {"x": east, "y": north}


def _stop_table(stops: list[Stops], places: _Places) -> pd.DataFrame:
    centres, *measures = zip(*stops, strict=True)
    points = Points.joined(centres)
    start, end, count, radius = map(np.concatenate, measures)
    columns = {
        "trajectory_id": places.names.take(places.pieces(points.mover, start)),
        "start_time": as_datetimes(start),
        "end_time": as_datetimes(end),
        "duration_s": end - start,
        "n_points": count,
        "radius_m": radius,
    }
    return pd.DataFrame(columns | places.coordinates(points), copy=False)


def _removals(removing: Removing, places: _Places) -> Removals:
    points, reason = removing.whole()

    def placed(run: slice) -> list[np.ndarray]:
        some = Points._make(column[run] for column in points)
        return [places.pieces(some.mover, some.t), *places.coordinates(some).values()]

    piece, x, y = by_slices(len(reason), placed)
    return Removals(places.names, removing.counts, piece, points.t, reason, x, y)
