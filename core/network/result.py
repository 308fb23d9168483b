"""What counting the flows gives back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, ranges
from ..cleaning.result import Cleaned
from ..io.features import Features
from ..io.write_features import lengths, plain_line_features
from ..model.datetimes import as_datetimes
from ..model.tracks import Tracks
from ..result import Layers, Result
from .areas import Area
from .lines import Lines, joined
from .matching import Match, Visits


@dataclass(frozen=True, eq=False)
class Matched:
    """The trips of one area on its network. With roads, each stretch is part of a `feature`."""

    area: Area
    blocks: list[Match]
    feature: Ints
    min_trips: int


@dataclass(frozen=True, eq=False, repr=False)
class Flows(Result):
    """`table` has a row a stretch, or a stretch and group, the busiest stretch first.

    Line `stretch_id - 1` of `streets` is its shape. `unmatched_m` is each cleaned trip's length
    away from the streets, and `chosen` holds the settings that were left empty.
    """

    COLOURED_BY = "trips"

    table: pd.DataFrame
    group_field: str | None
    streets: Tracks
    cleaned: Cleaned
    unmatched_m: Floats
    chosen: dict[str, float]
    visits: Visits
    areas: list[Matched]

    def summary(self) -> str:
        return f"{len(self.cleaned.tracks):,} trips on {len(self.streets):,} stretches"

    def layers(self) -> Layers:
        return {
            "flows": self._stretches,
            "paths": lambda: Features(self.paths, None, "None", None),
            "matched": lambda: self.matched.as_lines(),
        }

    @cached_property
    def paths(self) -> pd.DataFrame:
        """A row each time that a trip uses a stretch, in the order of travel."""
        visits, ids = self.visits, self.cleaned.tracks.table["trajectory_id"]
        counts = np.bincount(visits.trip)
        columns = {
            "trajectory_id": ids.array.take(visits.trip),
            "seq": ranges(np.zeros_like(counts), counts),
            "stretch_id": visits.stretch + 1,
            "forward": visits.forward,
            "start_time": as_datetimes(visits.start_time),
            "end_time": as_datetimes(visits.end_time),
        }
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def matched(self) -> Tracks:
        """The trips along the streets. One that leaves them has a line for each `part` on them."""
        tracks, found = self.cleaned.tracks, []
        for each in self.areas:
            for lines, t, trip in map(Match.lines, each.blocks):
                region = np.full(len(trip), each.area.region, np.int64)
                found.append((lines, t, each.area.trips[trip], region))
        blocks, *columns = zip(*found, strict=True)
        t, trip, region = map(np.concatenate, columns)
        table = tracks.table.iloc[trip].reset_index(drop=True)
        runs = drawn(joined(blocks), t, table, region, tracks).with_columns(
            part=pd.Series(trip).groupby(trip).cumcount() + 1, unmatched_m=self.unmatched_m[trip]
        )
        return runs if len(self.areas) == 1 else runs.take(np.argsort(trip, kind="stable"))

    def _stretches(self) -> Features:
        lines = self.streets.take(self.table["stretch_id"].to_numpy() - 1)
        return plain_line_features(*lines.coordinates(), lines.offsets, self.table, lines.crs)


def drawn(
    lines: Lines, t: Floats | None, table: pd.DataFrame, region: Ints, like: Tracks
) -> Tracks:
    """Lines on the ground of `like` as tracks, with none of its points or their attributes."""
    (x, y, offsets), source = lines, like.source
    if source is not None:
        given = source.ground.to_crs(x, y, np.repeat(region, lines.counts))
        source = replace(
            source, x=given[0], y=given[1], attributes=pd.DataFrame(index=range(len(x)))
        )
    unknown, row = np.full(len(x), np.nan), np.arange(len(x), dtype=np.int64)
    return Tracks(x, y, unknown if t is None else t, unknown, row, offsets, table, region, source)


def true_scales(lines: Tracks) -> Floats:
    """True metres to one on the plane, which differ where an area spans several regions."""
    return lengths(lines) / np.maximum(lines.lengths(), 1e-9)
