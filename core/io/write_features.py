"""`Tracks` and places to features of a layer."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyproj

from ..arrays import Floats, Ints, offsets_from, run_of
from ..blocks import blocks, by_blocks, in_order, slices
from ..model.datetimes import as_datetimes
from ..model.local_time import local_starts
from ..model.names import make_room
from ..model.polylines import Polylines
from ..model.tracks import INTERPOLATED, Tracks
from ..model.travel import travel_fields
from ..progress import UNWATCHED, Progress
from . import schema, wkb
from .coordinates import unwrap
from .features import Features
from .point_values import write_values
from .tables.values import as_text

# Within this many metres of its centre, a region's plane is true to 0.05%.
EXACT_WITHIN = 200_000
POINTS_A_BLOCK = 600_000


def line_features(tracks: Tracks, progress: Progress = UNWATCHED) -> Features:
    """A line a trajectory, in the input's CRS, with Z where known and Unix time as M."""
    fields, has_z, has_m = _line_fields(tracks, progress.part(0, 0.1))
    if _has_point_values(tracks):
        fields[schema.POINT_VALUES] = _point_values(tracks, 0, len(tracks), progress.part(0.1, 0.4))
    encoded = partial(_packed_lines, tracks, has_z, has_m)
    geometry = wkb.as_array(*by_blocks(tracks.offsets, encoded, progress.part(0.4, 1)))
    return Features(fields, geometry, wkb.type_name(True, has_z, has_m), tracks.crs)


def line_blocks(tracks: Tracks, progress: Progress) -> Iterator[Features]:
    """`line_features` some lines at a time, each made while the one before is written."""
    fields, has_z, has_m = _line_fields(tracks, progress.part(0, 0.2))
    table = pa.Table.from_pandas(fields, preserve_index=False)  # which settles the types for all

    def block(first: int, end: int) -> Features:
        some = table[first:end].to_pandas(
            types_mapper=pd.ArrowDtype, ignore_metadata=True, use_threads=False
        )
        if _has_point_values(tracks):
            some[schema.POINT_VALUES] = _point_values(tracks, first, end, UNWATCHED)
        geometry = wkb.as_array(*_packed_lines(tracks, has_z, has_m, first, end))
        return Features(some, geometry, wkb.type_name(True, has_z, has_m), tracks.crs)

    runs = list(blocks(tracks.offsets, UNWATCHED, POINTS_A_BLOCK)) or [(0, 0)]
    return in_order(block, runs, progress.part(0.2, 1))


def _line_fields(tracks: Tracks, progress: Progress) -> tuple[pd.DataFrame, bool, bool]:
    """With `POINT_VALUES` still empty; and whether the lines have Z, and M."""
    start, end, length = tracks.start_times, tracks.end_times, lengths(tracks)
    values = as_datetimes(start), as_datetimes(end), end - start, length, tracks.counts
    derived = dict(zip(schema.LINE_FIELDS, values, strict=True))
    derived |= travel_fields(tracks, length, progress)
    local = local_starts(tracks)
    derived["local_hour"] = pd.array(local.hour, "Int64")
    derived["weekday"] = pd.array(local.day_of_week + 1, "Int64")
    if (flagged := tracks.row == INTERPOLATED).any():
        derived[schema.INTERPOLATED_RANGES] = schema.write_ranges(flagged, tracks.offsets)
    unknown = np.isnan(tracks.z)
    has_z, has_m = not unknown.all(), bool(tracks.timed.any())
    if has_z and unknown.any():
        derived[schema.UNKNOWN_Z] = schema.write_ranges(unknown, tracks.offsets)
    if _has_point_values(tracks):
        derived[schema.POINT_VALUES] = None
    return _fields(tracks.table, derived), has_z, has_m


def _has_point_values(tracks: Tracks) -> bool:
    return tracks.source is not None and len(tracks.source.attributes.columns) > 0


def _point_values(tracks: Tracks, first: int, end: int, progress: Progress) -> Any:
    part, attributes = tracks.part(first, end), tracks.source and tracks.source.attributes
    return write_values(attributes, part.row, part.offsets, progress).array


def _packed_lines(
    tracks: Tracks, has_z: bool, has_m: bool, first: int, end: int
) -> tuple[Ints, np.ndarray]:
    part, (x, y) = tracks.part(first, end), tracks.coordinates(first, end)
    z, m, offsets = _elevations(part) if has_z else part.z, part.t, part.offsets
    x = unwrap(x, offsets, tracks.crs) if tracks.crs else x
    if (part.counts == 1).any():  # a line needs two vertices
        times = np.where(part.counts == 1, 2, 1)
        x, y, z, m = np.repeat([x, y, z, m], times[part.owner], axis=1)
        offsets = offsets_from(part.counts * times)
    return wkb.pack(wkb.Vertices(x, y, z if has_z else None, m if has_m else None, offsets, True))


def vertex_features(tracks: Tracks, progress: Progress = UNWATCHED) -> Features:
    """A point a vertex, with the attributes of its trajectory and its own.

    `speed` (m/s) and `heading` (degrees from north) are those of the step that arrives at the
    point; at a trajectory's first point, of the step that leaves it.
    """
    owner, index = tracks.owner, np.arange(len(tracks.x))
    seq = index - tracks.offsets[owner]
    to = index + ((seq == 0) & (tracks.counts[owner] > 1))
    origin = to - (tracks.counts[owner] > 1)
    heading, metres = _geodesics(tracks, origin, to, progress.part(0, 0.7))
    seconds = tracks.t[to] - tracks.t[origin]
    speed = metres / np.where(seconds > 0, seconds, np.nan)
    heading = np.where(metres > 0, heading % 360, np.nan)
    values = seq, as_datetimes(tracks.t), speed, heading, tracks.row == INTERPOLATED

    frame = tracks.table.iloc[owner].reset_index(drop=True)
    if tracks.source is not None:
        own = {name: _at_rows(c, tracks.row) for name, c in tracks.source.attributes.items()}
        frame = pd.concat([frame, pd.DataFrame(own, frame.index, copy=False)], axis=1)
    derived = dict(zip(schema.VERTEX_FIELDS, values, strict=True))
    unknown = np.isnan(tracks.z)
    z = None if unknown.all() else _elevations(tracks)
    if z is not None and unknown.any():
        derived[schema.UNKNOWN_Z] = unknown
    frame = _fields(frame, derived)
    x, y = tracks.coordinates()
    vertices = wkb.Vertices(x, y, z, _known(tracks.t), np.arange(len(x) + 1), False)
    return Features(frame, *wkb.encode(vertices, progress.part(0.8, 1)), tracks.crs)


def place_features(frame: pd.DataFrame, crs: str | None) -> Features:
    """A point a row, at its `x` and `y`."""
    x, y = (frame[name].to_numpy(np.float64) for name in "xy")
    geometry, kind = wkb.encode(wkb.Vertices(x, y, None, None, np.arange(len(x) + 1), False))
    fields = _fields(frame.drop(columns=["x", "y"]).reset_index(drop=True), {})
    return Features(fields, geometry, kind, crs)


def link_features(frame: pd.DataFrame, crs: str | None) -> Features:
    """A straight line a row, from `x0`, `y0` to `x1`, `y1`."""
    x, y = (frame[[f"{axis}0", f"{axis}1"]].to_numpy(np.float64).ravel() for axis in "xy")
    offsets = 2 * np.arange(len(frame) + 1, dtype=np.int64)
    return plain_line_features(x, y, offsets, frame.drop(columns=["x0", "y0", "x1", "y1"]), crs)


def plain_line_features(
    x: Floats, y: Floats, offsets: Ints, frame: pd.DataFrame, crs: str | None
) -> Features:
    """A line a row, without Z or M. `x` and `y` are in `crs`."""
    x = unwrap(x, offsets, crs) if crs else x
    geometry, kind = wkb.encode(wkb.Vertices(x, y, None, None, offsets, True))
    return Features(_fields(frame.reset_index(drop=True), {}), geometry, kind, crs)


def without_m(features: Features) -> Features:
    """For what cannot hold M: the times of a line's points go into the field `point_times`."""
    if features.wkb is None or not features.geometry_type.endswith("M"):
        return features
    vertices, fields = wkb.decode(features.wkb), features.attributes
    if vertices.are_lines:
        times, rows = pd.DataFrame({"t": vertices.m}), np.arange(len(vertices.x))
        column = write_values(times, rows, vertices.offsets, UNWATCHED)
        fields = make_room(fields, schema.POINT_TIMES).assign(**{schema.POINT_TIMES: column.array})
    return Features(fields, *wkb.encode(replace(vertices, m=None)), features.crs)


def without_nan(features: Features) -> Features:
    """For formats that refuse NaN, as Shapefiles do: an unknown M is 0.

    GDAL would drop every M if the first were "no data". The fields still say what has no time.
    """
    if features.wkb is None or not features.geometry_type.endswith("M"):
        return features
    vertices = wkb.decode(features.wkb)
    if vertices.m is not None:
        vertices.m[np.isnan(vertices.m)] = 0
    return replace(features, wkb=wkb.encode(vertices)[0]) if len(vertices.x) else features


def lengths(tracks: Tracks) -> Floats:
    """Metres along each track on the ellipsoid, however far it leaves its region."""

    def of_block(first: int, end: int) -> list[Floats]:
        part = tracks.part(first, end)
        steps = part.steps()
        if tracks.source is not None:
            region = part.at_points(tracks.region[first:end])
            reach = tracks.source.ground.from_centre(part.x, part.y, region)
            far = np.flatnonzero((reach + steps > EXACT_WITHIN) & (steps > 0))
            to = tracks.offsets[first] + far
            steps[far] = _geodesics(tracks, to - 1, to, UNWATCHED)[1]
        return [part.sums(steps)]

    return by_blocks(tracks.offsets, of_block)[0]


def _geodesics(tracks: Tracks, origin: Ints, to: Ints, progress: Progress) -> tuple[Floats, Floats]:
    """The bearing and the metres between pairs of points of one track."""
    x, y, ground = tracks.x, tracks.y, tracks.source and tracks.source.ground
    if not ground or not ground.planes:
        east, north = x[to] - x[origin], y[to] - y[origin]
        return np.degrees(np.arctan2(east, north)), np.hypot(east, north)
    bearing, metres = np.empty(len(to)), np.empty(len(to))
    earth = pyproj.Geod(ellps="WGS84")
    for block in slices(len(to), progress):
        region = tracks.region[run_of(tracks.offsets, to[block])]
        a, b = (ground.to_degrees(x[i], y[i], region) for i in (origin[block], to[block]))
        bearing[block], _, metres[block] = earth.inv(*a, *b)
    return bearing, metres


def _elevations(tracks: Polylines) -> Floats:
    """Z for a layer.

    NaN would spoil x and y when the layer is reprojected, so an unknown Z repeats the track's last
    known one, or else its first, or is 0.
    """
    unknown = np.isnan(tracks.z)
    if unknown.all() or not unknown.any():
        return np.where(unknown, 0, tracks.z)
    owner = tracks.owner
    held = pd.Series(tracks.z).groupby(owner).ffill().groupby(owner).bfill()
    return held.fillna(0).to_numpy()


def _fields(frame: pd.DataFrame, derived: dict[str, Any]) -> pd.DataFrame:
    """The ids, the derived fields, then the rest under names that no format mistakes."""
    frame = make_room(frame, *derived, *schema.RESERVED)
    ids = [name for name in schema.IDS if name in frame and derived]
    parts = [frame[ids], pd.DataFrame(derived, frame.index), frame.drop(columns=ids)]
    return pd.concat(parts, axis=1)


def _at_rows(column: pd.Series, rows: Ints) -> pd.Series:
    """NULL for an interpolated point, in a column of the same type."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        column = column.convert_dtypes()
    taken = pd.Series(column.array.take(rows, allow_fill=True))
    return as_text(taken).to_pandas() if taken.dtype == "category" else taken


def _known(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values
