"""Features of a layer to `Tracks`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..model.ground import WGS84, parse_crs
from ..model.names import free_names
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from . import schema, wkb
from .assemble import assemble
from .coordinates import NO_CRS, possible
from .features import Features
from .huge_tables import read_in_parts
from .lines import read_lines
from .recorded import NoTracks, Recorded
from .settings import Request
from .tables import wkt
from .tables.columns import matching
from .tables.points import Table, read_points, read_table, with_types
from .tables.positions import named_pairs
from .tables.values import as_text, join_text

GUARD = re.compile(r"^'(?=[-=+@\t\r])")

AsFeatures = Callable[[pa.Table], Features]


def from_features(features: Features, *, progress: Progress = UNWATCHED, **reading: Any) -> Tracks:
    """Lines, points or rows with coordinates as trajectories. `reading` is as in `Reading`."""
    request = Request(**reading)
    parse_crs(request.crs or WGS84)
    recorded = read_layer(features, "1", request, progress.part(0, 0.5))
    return assemble(recorded, request, progress.part(0.5, 1))


def from_pieces(
    pieces: Iterable[pa.Table], as_features: AsFeatures, progress: Progress, **reading: Any
) -> Tracks:
    """As `from_features`, for points that come some rows at a time, however many."""
    request = Request(**reading)
    parse_crs(request.crs or WGS84)
    recorded = read_pieces(pieces, as_features, "1", request, progress.part(0, 0.6))
    return assemble(recorded, request, progress.part(0.6, 1))


def read_pieces(
    pieces: Iterable[pa.Table],
    as_features: AsFeatures,
    name: str,
    request: Request,
    progress: Progress,
) -> Recorded:
    def read(table: pa.Table, request: Request, progress: Progress) -> Recorded:
        return read_layer(as_features(table), name, request, progress)

    return read_in_parts(pieces, read, request, progress)


def places_from(features: Features, *, progress: Progress = UNWATCHED) -> pd.DataFrame:
    """The attributes of a point layer, with `x` and `y` in its CRS."""
    vertices = wkb.decode(features.wkb, progress) if features.wkb is not None else None
    if vertices is None or vertices.are_lines:
        raise InputError("The input is not a point layer. Give a layer of stops.")
    if not features.crs:
        raise InputError(NO_CRS)
    counts, frame = np.diff(vertices.offsets), _attributes(features)
    if "trajectory_id" not in frame:  # as a Shapefile cuts it
        frame = frame.rename(columns={"trajectory": "trajectory_id"})
    frame = frame.set_axis(free_names(frame.columns, "xy"), axis=1)
    frame = frame.iloc[np.repeat(np.arange(len(frame)), counts)].assign(x=vertices.x, y=vertices.y)
    usable = possible(vertices.x, vertices.y, features.crs)
    if lost := (counts == 0).sum() + (~usable).sum():
        progress.warn(f"Left out: points with missing or impossible coordinates ({lost:,}).")
    return frame[usable].reset_index(drop=True)


def read_layer(features: Features, name: str, request: Request, progress: Progress) -> Recorded:
    """`name` becomes the id of points that have no id column."""
    if not len(features):
        raise NoTracks("The input has no features. Check its filter and its selection.")
    table = Table(_attributes(features), [name])
    if features.wkb is None:
        return read_rows(table, replace(request, crs=request.crs or features.crs), progress)
    crs = features.crs or request.crs
    if not crs:
        raise InputError(NO_CRS)
    vertices = wkb.decode(features.wkb, progress.part(0, 0.4))
    recorded = _with_geometry(table, vertices, crs, request, progress.part(0.4, 1))
    recorded.applied |= set() if features.crs else {"crs"}
    return recorded


def read_rows(table: Table, request: Request, progress: Progress) -> Recorded:
    """A table with columns of coordinates, or one of WKT."""
    frame, column = table.frame, None
    if table.is_text and all(name in frame for name in schema.IDS):
        frame = _unguarded(frame)
    if not (request.x_field or request.y_field):
        has_pair = bool(named_pairs(list(frame.columns), request))
        shapes = matching(frame.columns, wkt.NAMES) if has_pair else frame.columns
        column = lines = wkt.wkt_column(frame[shapes], *wkt.LINES)
        if not (lines or has_pair):
            column = wkt.wkt_column(frame, "POINT")
    if column is None:
        return read_table(replace(table, frame=frame), request, progress)
    # A workbook's cell holds only so much, and a longer line runs on in WKT_2, WKT_3 and so on.
    parts = [name for name in frame if re.fullmatch(rf"{re.escape(column)}(_\d+)?", name)]
    parts = parts if all(name in frame for name in schema.IDS) else [column]
    vertices = wkt.decode(join_text([as_text(frame[name]) for name in parts], ""), bool(lines))
    crs = request.crs or WGS84
    progress.info(f"Took the geometry from {column!r}, in {parse_crs(crs).name}.")
    table = replace(table, frame=frame.drop(columns=parts))
    recorded = _with_geometry(table, vertices, crs, request, progress)
    recorded.applied.add("crs")
    return recorded


def _with_geometry(
    table: Table, vertices: wkb.Vertices, crs: str, request: Request, progress: Progress
) -> Recorded:
    frame, counts = table.frame, np.diff(vertices.offsets)
    if not len(vertices.x):
        raise NoTracks(f"None of the input's {len(counts):,} features has a geometry.")
    if vertices.are_lines:
        if table.is_text:
            frame = with_types(frame, [request.id_field or ""], progress.part(0, 0))
        return replace(read_lines(frame, vertices, crs, request, progress), files=table.file)
    if (counts != 1).any():
        rows = np.repeat(np.arange(len(frame)), counts)
        file = None if table.file is None else table.file[rows]
        table = replace(table, frame=frame.iloc[rows].reset_index(drop=True), file=file)
    recorded = read_points(table, vertices, crs, request, progress)
    recorded.left_out["features with no geometry"] = int((counts == 0).sum())
    return recorded


def _unguarded(frame: pd.DataFrame) -> pd.DataFrame:
    """TrajLab's own table, without the ' that keeps a spreadsheet from running a text."""
    frame = frame.rename(columns=lambda name: GUARD.sub("", name))
    for name in frame.select_dtypes("category"):
        if pc.any(pc.starts_with(text := as_text(frame[name]), "'")).as_py():
            frame[name] = pd.Categorical([cell and GUARD.sub("", cell) for cell in text.tolist()])
    return frame


def _attributes(features: Features) -> pd.DataFrame:
    if features.attributes.columns.empty:
        return pd.DataFrame(index=range(len(features)))
    names = free_names(map(str, features.attributes.columns))
    return features.attributes.set_axis(names, axis=1).reset_index(drop=True)
