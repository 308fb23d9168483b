"""What cleaning gives back, put together from the cleaned blocks and the findings."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints, offsets_from
from ..io.write_features import place_features
from ..model.datetimes import as_datetimes
from ..model.polylines import POINT_COLUMNS
from ..model.tracks import Tracks
from ..result import Layers, Result
from .block import MOST_MOVERS
from .findings import Findings, Points, Stops
from .places import Places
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
    places = Places(raw, tracks, mover)
    nothing = Points(mover[:0], raw.x[:0], raw.y[:0], raw.t[:0], raw.row[:0])
    chosen = {name: np.concatenate(values) for name, values in found.chosen.items()}
    return Cleaned(
        tracks,
        _stop_table(
            found.stops or [Stops(nothing, raw.t[:0], raw.t[:0], mover[:0], raw.x[:0])], places
        ),
        Removals(*removing.whole(), removing.counts, places),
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


def _stop_table(stops: list[Stops], places: Places) -> pd.DataFrame:
    centres, *measures = zip(*stops, strict=True)
    points = Points.joined(centres)
    start, end, count, radius = map(np.concatenate, measures)
    columns = {
        "trajectory_id": places.ids(points.mover, start),
        "start_time": as_datetimes(start),
        "end_time": as_datetimes(end),
        "duration_s": end - start,
        "n_points": count,
        "radius_m": radius,
    }
    return pd.DataFrame(columns | places.coordinates(points), copy=False)
