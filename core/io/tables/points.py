"""A table of points, from a layer or a file: finds its coordinates, ids, times and order."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Ints
from ...errors import InputError
from ...model.ground import WGS84, parse_crs
from ...progress import Progress
from .. import schema
from ..recorded import NoTracks, Recorded
from ..settings import Judged, Request
from ..wkb import NO_MEASURE, Vertices
from . import columns, positions, time_fields
from .exporters import Exporter, exporter_of
from .identify import guess_ids, id_column
from .movement import Paths, within
from .numbers import parse_numbers
from .ordering import ordered_rows
from .stamps import Times
from .times import read_times, unix_unit
from .values import as_numbers, as_text, filled, join_text, spells, typed
from .zones import as_instants


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of one file, or of several whose `file` says which. No track spans two.

    A file's name is the id of its rows if no column is. With `is_text`, cells have no types yet.
    """

    frame: pd.DataFrame
    names: list[str]
    file: Ints | None = None
    is_text: bool = False
    has_decimal_points: bool = False


def read_table(table: Table, request: Request, progress: Progress) -> Recorded:
    """Rows whose coordinates are in their columns."""
    fields = positions.find_fields(table.frame, request)
    x, y = positions.read_positions(table.frame, fields)
    for field, values in zip(fields, (x, y), strict=True):
        if not np.isfinite(values).any():
            raise NoTracks(
                f"The column {field!r} holds no numbers. Coordinates must be decimal numbers, "
                "such as -87.63. Convert them, or set X_FIELD and Y_FIELD to other columns."
            )
    progress(0)
    if positions.name_degrees(fields) and not request.crs and positions.are_minutes(x, y):
        progress.info("Read the coordinates as degrees and minutes, such as 4718.5 for 47°18.5'.")
        x, y = positions.from_minutes(x), positions.from_minutes(y)
    crs = _table_crs(fields, y, request)
    x_from = "x" if fields[0] == fields[1] else f"x from {fields[0]!r}"
    progress.info(f"Took {x_from} and y from {fields[1]!r}, in {parse_crs(crs).name}.")
    vertices = Vertices(x, y, None, None, np.empty(0, np.int64), are_lines=False)
    recorded = read_points(table, vertices, crs, request, progress, fields)
    recorded.applied |= {"x_field", "y_field", *["crs"] * (crs == request.crs)}
    return recorded


def read_points(
    table: Table,
    vertices: Vertices,
    crs: str,
    request: Request,
    progress: Progress,
    spent: tuple[str, ...] = (),
) -> Recorded:
    """A row of `table` a vertex. The `spent` columns gave the vertices."""
    exporter = exporter_of(table.frame.columns)
    request = replace(request, date_order=exporter.date_order or request.date_order)
    frame, ours = schema.restore_own_layer(table.frame.drop(columns=list(spent)), are_lines=False)
    x, y, m = vertices.x, vertices.y, vertices.m
    file = np.zeros(len(x), np.int64) if table.file is None else table.file

    clocks: list[time_fields.Clock] = []
    times: Times | None
    if ours and m is not None and request.time_field in (None, "time"):
        untimed = (m < NO_MEASURE) | frame["time"].isna().to_numpy()
        times = Times(np.where(untimed, np.nan, m), np.zeros(len(m), bool))
    else:
        clocks, times = _first_times(frame, m, ours, request, progress.part(0, 0.4))

    if request.judged:
        id_names = list(request.judged.ids)
    elif request.id_field:
        id_names = [(columns.require(list(frame.columns), request.id_field, "ID_FIELD"),)]
    else:
        seconds = times.seconds if times and not (clocks and clocks[0].doubtful) else None
        rest = frame.drop(columns=list({name for clock in clocks for name in clock.fields}))
        paths = Paths.sampled(x, y, seconds, file)
        id_names = guess_ids(rest, file, paths, progress.part(0.4, 0.5))
    ids = [id_column(frame, names) for names in id_names]
    track, first = _group(file, ids, progress.part(0.5, 0.6))

    used: tuple[str, ...] = ()
    if times and clocks:
        moves = Paths.sampled(x, y, None, track) if clocks[1:] or clocks[0].doubtful else None
        used, times = _best_times(clocks, times, frame, moves, request, progress.part(0.6, 0.6))
    t, applied = None, {"id_field", "time_field", "order_field"}
    if times:
        t, in_given_zone = as_instants(
            times, used, frame, track, exporter, request, progress.part(0.6, 0.7)
        )
        are_typed = all(pd.api.types.is_datetime64_any_dtype(frame[name]) for name in used)
        applied |= {*["time_zone"] * in_given_zone, *["time_format"] * (not are_typed)}
    else:
        order = repr(request.order_field) if request.order_field else "the order of the rows"
        progress.info(f"No column holds times (TIME_FIELD), so the points follow {order}.")
    left_out = Counter[str]()
    order_field = request.order_field or ("seq" if ours else None)
    rows = ordered_rows(frame, track, t, order_field, left_out, progress.part(0.7, 0.9))

    z = _elevations(table, exporter, progress) if vertices.z is None else vertices.z
    interpolated = None
    if ours:
        interpolated = spells(frame["interpolated"], "true", "1", "t")
        frame = schema.restore_unknown_z(frame, replace(vertices, z=z))
    # A column that was taken for its looks alone may be more than the points' time.
    dropped = used if request.time_field or used[1:] or columns.matching(used, columns.TIME) else ()
    derived = (*schema.VERTEX_FIELDS, *["elevation"] * (vertices.z is None)) * ours
    frame = frame.drop(columns=[*dropped, *derived], errors="ignore")
    id_fields = [str(column.name) for column in ids]
    if table.is_text:
        texts = request.judged.texts if request.judged else ()
        frame = with_types(frame, [*id_fields, *texts], progress.part(0.9, 1))
    texts = tuple(name for name in frame.select_dtypes("category") if _is_filled(frame[name]))
    frame = schema.attributes_of(frame, id_fields[0] if len(ids) == 1 else None, ours)
    described = {"trajectory_id": _ids(ids, first, file[first], table.names)}
    if "source_id" in frame:
        described["source_id"] = frame.pop("source_id").iloc[first].reset_index(drop=True)
    counts = np.bincount(track[rows], minlength=len(first))
    recorded = Recorded(x, y, t, z, counts, described, crs, dict(frame.items()), rows, interpolated)
    order_shown = times.order if times else None
    recorded.judged = Judged(tuple(id_names), used, texts)
    return replace(
        recorded, left_out=left_out, files=file[first], applied=applied, date_order=order_shown
    )


def with_types(frame: pd.DataFrame, id_fields: list[str], progress: Progress) -> pd.DataFrame:
    """Columns of text as the types that they spell. Ids stay as typed."""
    changed = {}
    for done, name in enumerate(frame.select_dtypes("category")):
        progress(done / len(frame.columns))
        if name not in (*id_fields, *schema.IDS):
            changed[name] = typed(frame[name])
    return pd.DataFrame({name: changed.get(name, frame[name]) for name in frame}, frame.index)


def _is_filled(words: pd.Series) -> bool:
    return len(filled(as_text(pd.Series(words.cat.categories[:100])))) > 0


def _first_times(
    frame: pd.DataFrame, m: Floats | None, ours: bool, request: Request, progress: Progress
) -> tuple[list[time_fields.Clock], Times | None]:
    """The ways to read the times, and the times of the first. M counts if no column is sure."""
    if request.judged:
        clocks = [time_fields.Clock(request.judged.times)] * bool(request.judged.times)
    elif ours and not request.time_field:
        clocks = [time_fields.Clock(("time",))] * bool(frame["time"].notna().any())
    else:
        clocks = time_fields.propose(frame, request)
    if all(clock.doubtful for clock in clocks) and m is not None and (unit := unix_unit(m)):
        progress.info(f"Read the points' M values as Unix time in {unit}.")
        return [], read_times(pd.Series(m, name="M"))
    try:
        return time_fields.read_first(clocks, frame, request, progress) if clocks else ([], None)
    except InputError as error:
        is_vague = clocks[0].doubtful and not columns.matching(clocks[0].fields, columns.TIME)
        if request.time_field or not (request.order_field or is_vague):
            raise
        progress.warn(f"{error} Until then the points are without times.")
        return [], None


def _best_times(
    clocks: list[time_fields.Clock],
    times: Times,
    frame: pd.DataFrame,
    paths: Paths | None,
    request: Request,
    progress: Progress,
) -> tuple[tuple[str, ...], Times | None]:
    """The columns whose times suit the movement best, and those times."""
    best = time_fields.most_plausible(clocks, times, frame, paths, request) if paths else clocks[0]
    if best is None:
        progress.info(f"The movement does not follow {clocks[0]}, so that is not the time.")
        return (), None
    if best is not clocks[0]:
        times = best.read(frame, request, progress)
    if not request.time_field or len(best.fields) > 1:
        rest = [clock.fields[-1] for clock in clocks if clock is not best]
        others = f" {columns.listed(rest)} could also be TIME_FIELD." if rest else ""
        progress.info(f"Took the times from {best}.{others}")
    if times.unreadable:
        progress.warn(f"{times.unreadable:,} of the times could not be read.")
    return best.fields, times


def _table_crs(fields: tuple[str, str], y: Floats, request: Request) -> str:
    """CRS, unless it is a projection and the columns plainly hold degrees."""
    is_guessed = fields[0].startswith(columns.UNNAMED) and not (request.x_field and request.crs)
    in_degrees = positions.name_degrees(fields) or is_guessed
    if request.crs and (parse_crs(request.crs).is_geographic or not in_degrees):
        return request.crs
    if not in_degrees:
        raise InputError(
            f"The columns {fields[0]!r} and {fields[1]!r} do not say what CRS they are in. "
            "Set CRS: EPSG:4326 for longitude and latitude."
        )
    return request.crs if request.crs and (np.abs(y) > 180).mean() > 0.5 else WGS84


def _elevations(table: Table, exporter: Exporter, progress: Progress) -> Floats | None:
    for name in columns.matching(table.frame.columns, columns.ELEVATION)[:1]:
        unit = exporter.unit_of(name)
        progress.info(f"Took the elevation from {name!r}{', in feet' * (unit != 1)}.")
        column = table.frame[name]
        if table.has_decimal_points and column.dtype == "category":  # so 1,234 is in thousands
            words = pc.replace_substring(as_text(pd.Series(column.cat.categories)), ",", "")
            return np.append(parse_numbers(words), np.nan)[column.cat.codes] * unit
        return as_numbers(column) * unit
    return None


def _group(file: Ints, ids: list[pd.Series], progress: Progress) -> tuple[Ints, Ints]:
    """Each row's track, numbered in order of appearance, and each track's first row."""
    track = file
    for index, column in enumerate(ids):
        progress(index / len(ids))
        track = within(track, column)
    progress(1)
    highest = np.maximum.accumulate(track)
    return track, np.flatnonzero(np.r_[True, highest[1:] > highest[:-1]])


def _ids(ids: list[pd.Series], first: Ints, files: Ints, names: list[str]) -> pd.Series:
    """Each track's id. A file whose rows have none gives its name."""
    named = pa.array(names, pa.large_string()).take(files)
    if not ids:
        return named.to_pandas()
    parts = [as_text(column.iloc[first]) for column in ids]
    given = join_text(parts, "/") if len(parts) > 1 else parts[0]
    is_alone = np.bincount(files)[files] == 1
    return pc.if_else(is_alone, pc.coalesce(given, named), given).to_pandas()
