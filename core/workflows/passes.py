"""Every time that a trip runs along a given line, with its time."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import shapely

from ..arrays import Floats, Ints, offsets_from, ranges
from ..blocks import by_blocks
from ..columns import stacked
from ..errors import InputError
from ..io.features import Features
from ..io.given import TracksLike, as_tracks
from ..keywords import takes
from ..model.tracks import Tracks
from ..network.areas import Area, areas
from ..network.lines import Lines, joined
from ..network.noise import noise_among
from ..network.result import drawn, true_scales
from ..network.settings import Passing
from ..places.shapes import Shapes, ShapesLike, as_shapes, onto_plane
from ..progress import UNWATCHED, Progress
from ..remote.link import Work, anywhere
from ..result import Layers, Result
from ..similarity.parts.passes import find_passes
from ..similarity.settings import Computing

NOISES_ASIDE = 6.0
LONG_GAP = 4.0  # tolerances; the time of a place within it would be a guess


@dataclass(frozen=True, eq=False, repr=False)
class SegmentPasses(Result):
    """`tracks` has the piece of the trip for each pass, by segment, direction and time.

    Its table gains `segment_id`, `forward` and `rank` (1 is the quickest). `speeds` is each
    segment's length over the time of the pass. `segments` has every `segment_id`, passed or not.
    """

    COLOURED_BY = "rank"

    tracks: Tracks
    speeds: Floats
    segments: pd.Series
    chosen: dict[str, float]

    def summary(self) -> str:
        return f"{len(self.tracks):,} passes along {len(self.segments):,} segments"

    def layers(self) -> Layers:
        return {"passes": self._pieces}

    def _pieces(self) -> Features:
        lines = self.tracks.as_lines()
        fields = lines.attributes.assign(mean_speed=self.speeds)
        first = ["segment_id", "trajectory_id", "start_time", "end_time", "duration_s"]
        first += ["mean_speed", "rank", "forward"]
        return replace(lines, attributes=fields[[*first, *fields.columns.drop(first)]])


@takes(Passing, Computing)
def passes(
    tracks: TracksLike,
    segments: ShapesLike,
    *,
    segment_field: str | None = None,
    both_ways: bool = False,
    tolerance: float | None = None,
    scheduler: str | None = None,
    progress: Progress = UNWATCHED,
) -> SegmentPasses:
    """Each pass from a line's start to its end, and each lap of a closed one.

    `segments` is a file or GeoDataFrame of lines in any CRS, or Shapely lines in that of the
    tracks. The times at both ends are interpolated. The tracks are not cleaned or cut.
    """
    tracks = as_tracks(tracks, progress)
    if not len(tracks):
        raise InputError("The input has no trajectories.")
    shapes = as_shapes(segments, "SEGMENTS", ["lines"], tracks, progress.part(0, 0))
    names = shapes.names(segment_field, "SEGMENT_FIELD")
    lines, feature = _whole_lines(shapes, progress.part(0, 0))
    first, last = lines.ends.reshape(-1, 2).T
    both = joined([lines, lines.cut(last, first)])

    columns, done, widest = [], 0.0, 0.0
    for area in areas(tracks, progress.part(0, 0)):
        start, done = done, done + len(area.trips) / len(tracks)
        near = tolerance or NOISES_ASIDE * noise_among(area.fixes)
        x, y = onto_plane(shapes.crs, tracks, area.region)(both.x, both.y)
        if not np.isfinite(x + y).all():
            raise InputError("SEGMENTS is nowhere on Earth in its CRS. Check the layer's CRS.")
        work = anywhere(_passes_of, Lines(x, y, both.offsets), near)
        of_block = partial(_of_block, work, area, tracks.z)
        columns.append(
            by_blocks(area.fixes.offsets, of_block, progress.part(start, done), work.threads)
        )
        widest = max(widest, near)
    x, y, t, z, counts, trip, region, line, metres, in_gap = stacked(columns)
    unsure = int(np.sum(both_ways | (in_gap < len(feature))))
    table = tracks.table.iloc[trip].reset_index(drop=True)
    cut = replace(drawn(Lines(x, y, offsets_from(counts)), t, table, region, tracks), z=z)

    seconds, forward = cut.end_times - cut.start_times, line < len(feature)
    segment = feature[line % len(feature)]
    cut = cut.with_columns(
        segment_id=names.array.take(segment),
        forward=forward,
        rank=pd.Series(seconds).groupby(line).rank(method="min").astype("Int64"),
    )
    speeds = metres * true_scales(cut) / np.where(seconds > 0, seconds, np.nan)
    order = np.lexsort((cut.start_times, ~forward, segment))
    order = order if both_ways else order[forward[order]]

    if tolerance is None:
        progress.info(f"TOLERANCE is {widest:.3g} m, from how closely the trips keep together.")
    progress.info(
        f"Passes: {len(order):,}, along {len(np.unique(segment[order])):,} of the segments."
    )
    if unsure:
        progress.info(f"Passes left out because they start or end in a signal gap: {unsure:,}.")
    if other_way := len(cut) - len(order):
        say = progress.info if len(order) else progress.warn
        say(f"Passes against the lines' direction: {other_way:,}. BOTH_WAYS lists them too.")
    elif not len(order):
        progress.warn("No trip follows a segment from end to end. Check its place, or TOLERANCE.")
    return SegmentPasses(cut.take(order), speeds[order], names[feature], {"tolerance": widest})


def _of_block(
    work: Work[list[np.ndarray]], whole: Area, z: Floats, first: int, end: int
) -> list[np.ndarray]:
    area = whole.part(first, end)
    return work.run(area, z[area.points])


def _passes_of(lines: Lines, near: float, area: Area, z: Floats) -> list[np.ndarray]:
    """Of some trips: their passes' points, a value a pass, and the lines of those in a gap."""
    trips, sought = (Tracks.planar(x, y, None, offsets) for x, y, offsets in (area.fixes, lines))
    gaps = area.gaps(LONG_GAP * near)
    found = find_passes(trips, sought, np.full(len(sought), near), gaps=gaps)
    sure = ~np.any(
        [gaps[np.ceil(at).astype(np.int64)] & (at % 1 > 0) for at in (found.start, found.end)],
        axis=0,
    )
    pieces, t, z = _cut_out(area, z, found.start[sure], found.end[sure])
    trip, line = area.trips[found.trip[sure]], found.line[sure]
    return [
        *(pieces.x, pieces.y, t, z, pieces.counts),
        *(trip, np.full_like(trip, area.region), line, sought.lengths()[line]),
        found.line[~sure],
    ]


def _whole_lines(shapes: Shapes, progress: Progress) -> tuple[Lines, Ints]:
    """A line a feature, and that feature. Parts that do not meet are taken in their order."""
    merged = shapely.line_merge(shapes.geometry, directed=True)
    parts, feature = replace(shapes, geometry=merged).lines(progress)
    if not len(feature):
        raise InputError("The lines of SEGMENTS have no length.")
    feature, first = np.unique(feature, return_index=True)
    return parts._replace(offsets=np.append(parts.offsets[first], len(parts.x))), feature


def _cut_out(area: Area, z: Floats, start: Floats, end: Floats) -> tuple[Lines, Floats, Floats]:
    """The lines, times and elevations between these places among the area's fixes."""
    first = np.floor(start).astype(np.int64)
    counts = np.ceil(end).astype(np.int64) - first + 1
    at = np.clip(ranges(first, counts), np.repeat(start, counts), np.repeat(end, counts))
    before, after, share = np.floor(at).astype(np.int64), np.ceil(at).astype(np.int64), at % 1
    x, y, t, z = (
        values[before] + share * (values[after] - values[before])
        for values in (area.fixes.x, area.fixes.y, area.t, z)
    )
    return Lines(x, y, offsets_from(counts)), t, z
