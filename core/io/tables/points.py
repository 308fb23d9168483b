"""A table of points, from a layer or a CSV file: finds its ids, times and order."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...arrays import Floats, Ints, offsets_from
from ...blocks import blocks
from ...errors import InputError
from ...model.ground import WGS84, parse_crs
from ...progress import Progress
from .. import schema
from ..recorded import Recorded
from ..settings import Reading
from ..wkb import NO_MEASURE, Vertices
from . import columns
from .identify import guess_ids
from .stamps import Times
from .time_fields import find_times
from .times import in_zone
from .values import as_numbers, as_text, codes_of, join_text, spells, typed


def coordinate_fields(names: list[str], reading: Reading) -> tuple[str, str] | None:
    projected = reading.crs is not None and not parse_crs(reading.crs).is_geographic
    return columns.find_coordinates(names, reading.x_field, reading.y_field, projected)


def no_coordinates(names: list[str], reading: Reading) -> InputError:
    for parameter, name in (("X_FIELD", reading.x_field), ("Y_FIELD", reading.y_field)):
        if name:
            columns.require(names, name, parameter)
    return InputError(
        f"No longitude and latitude, or x and y, among the columns {columns.listed(names)}. "
        "Set X_FIELD and Y_FIELD. The table needs a row of column names."
    )


def read_table(
    frame: pd.DataFrame, name: str, reading: Reading, progress: Progress, untyped: bool = False
) -> Recorded:
    """Rows whose coordinates are in two of their columns."""
    fields = coordinate_fields(list(frame.columns), reading)
    if fields is None:
        raise no_coordinates(list(frame.columns), reading)
    x, y = (as_numbers(frame[field]) for field in fields)
    for field, values, letter in zip(fields, (x, y), "ws", strict=True):
        progress(0)
        if not np.isfinite(values).any():
            raise InputError(
                f"The column {field!r} holds no numbers. Coordinates must be decimal numbers, "
                "such as -87.63. Convert them, or set X_FIELD and Y_FIELD to other columns."
            )
        for side in columns.matching(frame.columns, columns.HEMISPHERE):
            values[spells(frame[side], letter) & (values > 0)] *= -1
    crs = _table_crs(fields, y, reading)
    progress.info(f"Took x from {fields[0]!r} and y from {fields[1]!r}, in {parse_crs(crs).name}.")
    vertices = Vertices(x, y, None, None, np.empty(0, np.int64), are_lines=False)
    frame = frame.drop(columns=list(fields))
    return read_points(frame, vertices, crs, name, reading, progress, untyped)


def read_points(
    frame: pd.DataFrame,
    vertices: Vertices,
    crs: str,
    name: str,
    reading: Reading,
    progress: Progress,
    untyped: bool = False,
) -> Recorded:
    """A row of `frame` a vertex. `name` is the id if no column is. `untyped` cells are text."""
    frame, ours = schema.restore_own_layer(frame, are_lines=False)
    x, y, z, m = vertices.x, vertices.y, vertices.z, vertices.m
    times: Times | None
    used: list[str] = []
    if ours and m is not None and reading.time_field in (None, "time"):
        untimed = (m < NO_MEASURE) | frame["time"].isna().to_numpy()
        times = Times(np.where(untimed, np.nan, m), np.zeros(len(m), bool))
    else:
        times, used = find_times(frame, m, reading, progress.part(0, 0.4))

    if reading.id_field:
        id_fields = [columns.require(list(frame.columns), reading.id_field, "ID_FIELD")]
    else:
        seconds = times.seconds if times else None
        id_fields = guess_ids(frame.drop(columns=used), x, y, seconds, progress.part(0.4, 0.5))
    track, first = _group(frame, id_fields, progress.part(0.5, 0.6))
    ids = [as_text(frame[field].iloc[first]) for field in id_fields]
    ids = [join_text(ids, "/")] if len(ids) > 1 else ids
    table = {"trajectory_id": ids[0].to_pandas() if ids else [name]}

    t = _in_time_zone(times, used, track, reading, progress.part(0.6, 0.7)) if times else None
    left_out = Counter[str]()
    order_field = reading.order_field or ("seq" if ours else None)
    rows = _ordered_rows(frame, track, t, order_field, left_out, progress.part(0.7, 0.9))

    if z is None and (heights := columns.matching(frame.columns, columns.ELEVATION)):
        progress.info(f"Took the elevation from {heights[0]!r}.")
        z = as_numbers(frame[heights[0]])
    interpolated = spells(frame["interpolated"], "true", "1", "t") if ours else None
    # A column that was taken for its looks alone may be more than the points' time.
    spent = used if reading.time_field or columns.matching(used, columns.TIME) else []
    frame = frame.drop(columns=[*spent, *schema.VERTEX_FIELDS * ours], errors="ignore")
    if untyped:
        for field in frame.columns.difference([*id_fields, *schema.IDS]):
            progress(0.9)
            frame[field] = typed(frame[field])
    frame = schema.attributes_of(frame, id_fields[0] if len(id_fields) == 1 else None, ours)
    if "source_id" in frame:
        table["source_id"] = frame.pop("source_id").iloc[first].reset_index(drop=True)
    counts = np.bincount(track[rows], minlength=len(first))
    attributes = dict(frame.items())
    return Recorded(x, y, t, z, counts, table, crs, attributes, rows, interpolated, left_out)


def _table_crs(fields: tuple[str, str], y: Floats, reading: Reading) -> str:
    """CRS, unless it is a projection and the columns plainly hold degrees."""
    in_degrees = columns.name_degrees(*fields)
    if reading.crs and (parse_crs(reading.crs).is_geographic or not in_degrees):
        return reading.crs
    if not in_degrees:
        raise InputError(
            f"The columns {fields[0]!r} and {fields[1]!r} do not say what CRS they are in. "
            "Set CRS: EPSG:4326 for longitude and latitude."
        )
    return reading.crs if reading.crs and (np.abs(y) > 180).mean() > 0.5 else WGS84


def _group(frame: pd.DataFrame, id_fields: list[str], progress: Progress) -> tuple[Ints, Ints]:
    """Each row's track, numbered in order of appearance, and each track's first row."""
    track = np.zeros(len(frame), np.int64)
    for index, field in enumerate(id_fields):
        progress(index / len(id_fields))
        codes = codes_of(frame[field])
        track = pd.factorize(track * len(frame) + codes)[0] if index else codes
    progress(1)
    highest = np.maximum.accumulate(track)
    return track, np.flatnonzero(np.r_[True, highest[1:] > highest[:-1]])


def _in_time_zone(
    times: Times, fields: list[str], track: Ints, reading: Reading, progress: Progress
) -> Floats:
    zone = reading.time_zone or "UTC"
    if {"utc", "gmt"} & set(columns.words(" ".join(fields))):
        zone = "UTC"
    if times.zoneless.any():
        progress.info(f"The times name no zone, so they were read in {zone} (TIME_ZONE).")
    if times.unreadable:
        progress.warn(f"{times.unreadable:,} of the times could not be read.")
    return in_zone(times, zone, track, progress)


def _ordered_rows(
    frame: pd.DataFrame,
    track: Ints,
    t: Floats | None,
    order_field: str | None,
    left_out: Counter[str],
    progress: Progress,
) -> Ints:
    """The rows to use: by track, then by time, then by `order_field`, then as they stand."""
    names, rows = list(frame.columns), np.arange(len(frame))
    if visible := columns.lookup(names, "visible"):
        hidden = spells(frame[visible], "false")
        left_out["rows marked as not visible"] = int(hidden.sum())
        rows = rows[~hidden]
    if order_field:
        ranks = _ranks(frame[columns.require(names, order_field, "ORDER_FIELD")])
    progress(0.2)
    rows = rows[_stable_order(track[rows], progress.part(0.2, 0.5))]
    if order_field:
        _sort_within_tracks(rows, track, ranks, progress.part(0.5, 0.7))
    if t is None:
        return rows
    # A row without a time keeps its place among rows that are in order, and has none otherwise.
    unknown = np.isnan(t)
    if unknown.any():
        timed = rows[~unknown[rows]]
        falls = (np.diff(t[timed]) < 0) & (np.diff(track[timed]) == 0)
        lost = (np.isin(track, track[timed[1:][falls]]) & unknown)[rows]
        left_out["unsorted rows with no time"] = int(lost.sum())
        rows = rows[~lost]
    _sort_within_tracks(rows, track, t, progress.part(0.7, 1))
    return rows


def _stable_order(track: Ints, progress: Progress) -> Ints | slice:
    """Sixteen bits at a time, which numpy sorts in linear time."""
    if not (track[1:] < track[:-1]).any():
        return slice(None)
    order = np.argsort(track.astype(np.uint16), kind="stable")
    progress(0.5)
    if track.max() >> 16:
        order = order[np.argsort((track[order] >> 16).astype(np.uint16), kind="stable")]
    return order


def _sort_within_tracks(rows: Ints, track: Ints, key: Floats, progress: Progress) -> None:
    """Sort, in place, the rows of each track in which `key` falls."""
    offsets = offsets_from(np.bincount(track[rows]))
    for first, end in blocks(offsets, progress):
        part = rows[offsets[first] : offsets[end]]
        owner, keys = track[part], key[part]
        falls = (keys[1:] < keys[:-1]) & (owner[1:] == owner[:-1])
        moved = np.flatnonzero(np.isin(owner, owner[1:][falls]))
        part[moved] = part[moved[np.lexsort((keys[moved], owner[moved]))]]


def _ranks(column: pd.Series) -> Floats:
    """Numbers that sort as the column should: "10" comes after "9"."""
    numbers = as_numbers(column)
    if np.isfinite(numbers).sum() >= column.notna().sum() / 2:
        return np.nan_to_num(numbers, nan=np.inf)
    return pc.rank(as_text(column), tiebreaker="min").to_numpy().astype(np.float64)
