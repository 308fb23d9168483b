"""A table of points, from a layer or a CSV file: finds its ids, times and order."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..ground import WGS84, parse_crs
from ..progress import Progress
from . import columns, schema
from .identify import guess_ids
from .recorded import Recorded
from .settings import Reading
from .times import UNITS, Times, in_zone, read_times, unix_unit
from .values import as_numbers, as_text, codes_of, is_blank, typed
from .wkb import Vertices

CLOCK = r"^\s*\d\d?:\d\d"
DATE_AND_CLOCK = r"^\s*\d{1,4}[-/.]\w+[-/.]\d{1,4}[T\s,]+\d\d?:\d\d"


def table_crs(x_field: str, y_field: str, reading: Reading) -> str:
    if reading.crs:
        return reading.crs
    if not columns.name_degrees(x_field, y_field):
        raise InputError(
            f"The columns {x_field!r} and {y_field!r} do not say what CRS they are in. Set CRS: "
            "EPSG:4326 for longitude and latitude."
        )
    return WGS84


def coordinate_fields(names: list[str], reading: Reading) -> tuple[str, str] | None:
    projected = reading.crs is not None and not parse_crs(reading.crs).is_geographic
    return columns.find_coordinates(names, reading.x_field, reading.y_field, projected)


def no_coordinates(names: list[str], reading: Reading) -> InputError:
    for parameter, name in (("X_FIELD", reading.x_field), ("Y_FIELD", reading.y_field)):
        if name:
            columns.require(names, name, parameter)
    return InputError(
        f"No longitude and latitude, or x and y, among the columns {columns.listed(names)}. "
        "Set X_FIELD and Y_FIELD."
    )


def read_table(
    frame: pd.DataFrame, name: str, reading: Reading, progress: Progress, untyped: bool = False
) -> Recorded:
    """Rows whose coordinates are in two of their columns."""
    fields = coordinate_fields(list(frame.columns), reading)
    if fields is None:
        raise no_coordinates(list(frame.columns), reading)
    crs = table_crs(*fields, reading)
    progress.info(f"Took x from {fields[0]!r} and y from {fields[1]!r}, in {parse_crs(crs).name}.")
    x, y = (as_numbers(frame[field]) for field in fields)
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
    names, left_out = list(frame.columns), Counter[str]()
    order_field = "seq" if ours else None
    if reading.order_field:
        order_field = columns.require(names, reading.order_field, "ORDER_FIELD")
    times, time_fields = _find_times(frame, vertices.m, ours, reading, progress.part(0, 0.4))

    if reading.id_field:
        id_fields = [columns.require(names, reading.id_field, "ID_FIELD")]
    else:
        id_fields = guess_ids(frame.drop(columns=time_fields), times and times.seconds, progress)
    track = np.zeros(len(frame), np.int64)
    for field in id_fields:
        codes = codes_of(frame[field])
        track = pd.factorize(track * len(frame) + codes)[0] if track.any() else codes
    progress(0.5)

    t = None
    if times:
        says_utc = any(re.search("utc|gmt", field, re.IGNORECASE) for field in time_fields)
        zone = "UTC" if says_utc else reading.time_zone
        if times.zoneless.any():
            progress.info(f"The times name no zone, so they were read in {zone} (TIME_ZONE).")
        if times.unreadable:
            progress.warn(f"{times.unreadable:,} of the times could not be read.")
        t = in_zone(times, zone, track, progress.part(0.5, 0.6))

    rows = np.arange(len(frame))
    if visible := columns.lookup(names, "visible"):
        hidden = _spells(frame[visible], "false")
        left_out["rows marked as not visible"] = int(hidden.sum())
        rows = rows[~hidden]
    if order_field:
        rows = rows[np.argsort(_ranks(frame[order_field])[rows], kind="stable")]
    if (np.diff(track[rows]) < 0).any():
        rows = rows[np.argsort(track[rows], kind="stable")]
    progress(0.7)
    if t is not None:
        rows = _in_time_order(rows, track, t, left_out)
    progress(0.8)

    first = np.flatnonzero(np.diff(np.maximum.accumulate(track), prepend=-1))
    ids = [as_text(frame[field].iloc[first]) for field in id_fields]
    if len(ids) > 1:
        ids = [pc.binary_join_element_wise(*(i.cast("string").fill_null("") for i in ids), "/")]
    table = {"trajectory_id": ids[0].to_pandas() if ids else [name] * len(first)}

    z, interpolated = vertices.z, None
    if z is None and (heights := columns.matching(names, columns.ELEVATION)):
        progress.info(f"Took the elevation from {heights[0]!r}.")
        z = as_numbers(frame[heights[0]])
    if ours:
        interpolated = _spells(frame["interpolated"], "true|1|t")
        time_fields = [*time_fields, *schema.VERTEX_FIELDS]
    frame = frame.drop(columns=time_fields, errors="ignore")
    if untyped:
        for field in frame.columns.difference([*id_fields, *schema.IDS]):
            progress(0.9)
            frame[field] = typed(frame[field])
    frame = schema.attributes_of(frame, id_fields[0] if len(id_fields) == 1 else None, ours)
    if "source_id" in frame:
        table["source_id"] = frame.pop("source_id").iloc[first].reset_index(drop=True)
    counts = np.bincount(track[rows], minlength=len(first))
    attributes = dict(frame.items())
    return Recorded(
        vertices.x, vertices.y, t, z, counts, table, crs, attributes, rows, interpolated, left_out
    )


def _find_times(
    frame: pd.DataFrame, m: Floats | None, ours: bool, reading: Reading, progress: Progress
) -> tuple[Times | None, list[str]]:
    """The rows' times, and the columns that they came from."""
    names = list(frame.columns)
    if reading.time_field:
        found = [columns.require(names, reading.time_field, "TIME_FIELD")]
    else:
        found = _guess_time_fields(frame)
        unit = None if m is None else "seconds" if ours else unix_unit(m)
        if m is not None and unit and (ours or not found):
            progress.info(f"Read the points' M values as Unix time in {unit}.")
            return read_times(pd.Series(np.where(m < -1e38, np.nan, m), name="M"), unit), []
    if not found:
        order = repr(reading.order_field) if reading.order_field else "the order of the rows"
        progress.info(f"No column holds times (TIME_FIELD), so the points follow {order}.")
        return None, []

    column, used = frame[found[0]], found[:1]
    dates = [name for name in columns.matching(names, columns.DATE) if name != found[0]]
    if dates and _mostly_matches(column, CLOCK):
        day = pc.replace_substring_regex(as_text(frame[dates[0]]), "[T ]00:00:00.*", "")
        parts = (text.cast("string") for text in (day, as_text(column)))
        used = [dates[0], found[0]]
        column = pc.binary_join_element_wise(*parts, " ").to_pandas().rename(" and ".join(used))
    if not reading.time_field or len(used) > 1:
        others = f" {columns.listed(found[1:])} could also be TIME_FIELD." if found[1:] else ""
        progress.info(f"Took the times from {' and '.join(map(repr, used))}.{others}")
    return read_times(column, reading.time_format, progress), used


def _guess_time_fields(frame: pd.DataFrame) -> list[str]:
    """Columns named as times are, then those that look like times, the most varied first."""
    filled = [name for name in frame.columns if frame[name].notna().any()]
    if named := columns.matching(filled, columns.TIME):
        return named
    stamps = [name for name in filled if _holds_times(frame[name])]
    stamps.sort(key=lambda name: -frame[name].iloc[:10_000].nunique())
    return stamps


def _holds_times(column: pd.Series) -> bool:
    if pd.api.types.is_datetime64_any_dtype(column) or _mostly_matches(column, DATE_AND_CLOCK):
        return True
    if not re.search("time|date|epoch|zeit", str(column.name), re.IGNORECASE):
        return False
    return _mostly_matches(column, CLOCK) or unix_unit(as_numbers(column.iloc[:1000])) in UNITS


def _mostly_matches(column: pd.Series, pattern: str) -> bool:
    sample = as_text(column.iloc[:: max(len(column) // 200, 1)])
    matches = pc.match_substring_regex(sample.filter(~is_blank(sample)), pattern)
    return (pc.mean(matches).as_py() or 0) > 0.5


def _spells(column: pd.Series, words: str) -> Bools:
    found = pc.match_substring_regex(as_text(column), f"^({words})$", ignore_case=True)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def _ranks(column: pd.Series) -> np.ndarray:
    """Numbers that sort as the column should: "10" comes after "9"."""
    numbers = as_numbers(column)
    if np.isfinite(numbers).sum() >= column.notna().sum() / 2:
        return numbers
    return pc.rank(as_text(column), tiebreaker="min").to_numpy()


def _in_time_order(rows: Ints, track: Ints, t: Floats, left_out: Counter[str]) -> Ints:
    """Sort each track's rows by time; equal times keep their order.

    A row without a time keeps its place where the track's other rows were in order already.
    Among unsorted rows it has no place, and is left out.
    """
    timed = rows[~np.isnan(t[rows])]
    falls = (np.diff(t[timed]) < 0) & (np.diff(track[timed]) == 0)
    if not falls.any():
        return rows
    unsorted = np.zeros(track.max() + 1, bool)
    unsorted[track[timed[1:][falls]]] = True
    lost = unsorted[track[rows]] & np.isnan(t[rows])
    left_out["unsorted rows with no time"] = int(lost.sum())
    rows = rows[~lost]
    moved = np.flatnonzero(unsorted[track[rows]])
    rows[moved] = rows[moved][np.lexsort((t[rows[moved]], track[rows[moved]]))]
    return rows
