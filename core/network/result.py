"""What counting the flows gives back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, offsets_from, ranges, run_of
from ..blocks import by_slices, in_order
from ..cleaning.result import Cleaned
from ..columns import stacked
from ..io.features import Features
from ..io.write_features import lengths, plain_line_features
from ..model.datetimes import as_datetimes
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .areas import Area
from .lines import Lines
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
        return self.trips_on_streets()

    def trips_on_streets(self, progress: Progress = UNWATCHED) -> Tracks:
        """`matched`, with progress."""

        def of_block(block: Match, area: Area) -> list[np.ndarray]:
            lines, t, trip = block.lines()
            region = np.full(len(trip), area.region, np.int64)
            return [lines.x, lines.y, lines.counts, t, area.trips[trip], region]

        tasks = [(block, each.area) for each in self.areas for block in each.blocks]
        x, y, counts, t, trip, region = stacked(in_order(of_block, tasks, progress.part(0, 0.7)))
        tracks, lines = self.cleaned.tracks, Lines(x, y, offsets_from(counts))
        table = tracks.table.iloc[trip].reset_index(drop=True)
        runs = drawn(lines, t, table, region, tracks, progress.part(0.7, 1)).with_columns(
            part=pd.Series(trip).groupby(trip).cumcount() + 1, unmatched_m=self.unmatched_m[trip]
        )
        return runs if len(self.areas) == 1 else runs.take(np.argsort(trip, kind="stable"))

    def _stretches(self) -> Features:
        lines = self.streets.take(self.table["stretch_id"].to_numpy() - 1)
        return plain_line_features(*lines.coordinates(), lines.offsets, self.table, lines.crs)


def drawn(
    lines: Lines,
    t: Floats | None,
    table: pd.DataFrame,
    region: Ints,
    like: Tracks,
    progress: Progress = UNWATCHED,
) -> Tracks:
    """Lines on the ground of `like` as tracks, with none of its points or their attributes."""
    (x, y, offsets), source = lines, like.source

    def of_slice(run: slice) -> list[np.ndarray]:
        row = np.arange(run.start, run.stop, dtype=np.int64)
        given = source.ground.to_crs(x[run], y[run], region[run_of(offsets, row)]) if source else ()
        return [np.full(len(row), np.nan), row, *given]

    unknown, row, *given = by_slices(len(x), of_slice, progress)
    if source is not None:
        attributes = pd.DataFrame(index=range(len(x)))
        source = replace(source, x=given[0], y=given[1], attributes=attributes)
    return Tracks(x, y, unknown if t is None else t, unknown, row, offsets, table, region, source)


def true_scales(lines: Tracks) -> Floats:
    """True metres to one on the plane, which differ where an area spans several regions."""
    return lengths(lines) / np.maximum(lines.lengths(), 1e-9)
