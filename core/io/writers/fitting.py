"""Changes features into what a format can hold, and says what it cannot."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyproj
import shapely

from ...errors import InputError
from ...model.names import free_names
from ...progress import Progress
from .. import schema, wkb
from ..features import Features
from ..write_features import without_m, without_nan
from .formats import Format, format_of
from .texts import TEXT, decimals, inert, joined, joined_runs

DEGREES = "EPSG:4326"
PLACES = 8  # of a degree: a millimetre
GEOMETRY = "geom"
# Cut short, these would be read back wrong.
ENCODED = (schema.INTERPOLATED_RANGES, schema.POINT_VALUES, schema.UNKNOWN_Z)
PLAIN_TYPES = (pa.bool_(), pa.date32(), pa.binary())


@dataclass(frozen=True, eq=False)
class Fitted:
    """As `Features`, with the attributes in the few types that every format holds."""

    table: pa.Table
    wkb: pa.LargeBinaryArray | None
    geometry_type: str
    crs: str | None

    @classmethod
    def of(cls, features: Features) -> "Fitted":
        table = _storable(features.attributes)
        return cls(table, features.wkb, features.geometry_type, features.crs)

    def __len__(self) -> int:
        return len(self.table if self.wkb is None else self.wkb)

    def part(self, rows: slice) -> "Fitted":
        shapes = None if self.wkb is None else self.wkb[rows]
        return replace(self, table=self.table[rows], wkb=shapes)


def fit(features: Features, path: Path, progress: Progress) -> Fitted:
    form = format_of(path)
    if not form.holds_times:
        features = without_m(features)
    if features.wkb is not None and _needs_degrees(features.crs, form):
        features = _in_degrees(features)
    if form.driver in ("GPX", "KML") and not features.crs:
        raise InputError(f"{path.name} needs longitude and latitude, and the data has no CRS.")
    keeps_nan = form.driver in ("GPKG", "GPX")
    fitted = Fitted.of(features if keeps_nan else without_nan(features))
    if form.is_sheet and fitted.wkb is not None:
        fitted = _as_sheet(fitted, form.longest_text)
    table = fitted.table
    if form.longest_text:
        table = _shortened(table, form.longest_text, path, progress)
    if form.runs_formulas:
        columns = [inert(each.combine_chunks()) if _is_text(each) else each for each in table]
        table = pa.table(columns, inert(pa.array(table.column_names, TEXT)).to_pylist())
    if form.driver == "KML":  # GDAL writes the names into the XML as they are
        table = table.rename_columns(
            free_names(re.sub('[&<>"]', "_", name) for name in table.column_names)
        )
    return replace(fitted, table=table)


def true_vertices(fitted: Fitted) -> tuple[wkb.Vertices, Fitted]:
    """With NaN for each unknown elevation, which then needs no field to mark it."""
    vertices, table = wkb.decode(fitted.wkb), fitted.table
    if schema.UNKNOWN_Z in table.column_names and vertices.z is not None:
        marks = [name for name in (schema.UNKNOWN_Z, "n_points") if name in table.column_names]
        schema.restore_unknown_z(table.select(marks).to_pandas(), vertices)
        table = table.drop_columns(schema.UNKNOWN_Z)
    return vertices, replace(fitted, table=table)


def _storable(attributes: pd.DataFrame) -> pa.Table:
    table = pa.Table.from_pandas(attributes, preserve_index=False, nthreads=1)
    columns = [column.cast(_storable_type(column.type), safe=False) for column in table.columns]
    return pa.table(columns, names=table.column_names)


def _storable_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("ms", "UTC" if kind.tz else None)
    for is_such, storable_kind in (
        (pa.types.is_integer, pa.int64()),
        (pa.types.is_floating, pa.float64()),
        (pa.types.is_time, pa.time32("ms")),
    ):
        if is_such(kind):
            return storable_kind
    return kind if kind in PLAIN_TYPES else pa.string()


def _is_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), TEXT)


def _is_simple(features: Features | Fitted) -> bool:
    """Only these can have M values, which shapely may drop."""
    return features.geometry_type.startswith(("Point", "LineString"))


def _needs_degrees(crs: str | None, form: Format) -> bool:
    if not crs or not (form.is_in_degrees or form.driver == "GeoJSON"):
        return False
    return form.is_in_degrees or pyproj.CRS(crs).to_epsg(100) is None  # GeoJSON names it by code


def _in_degrees(features: Features) -> Features:
    try:
        transform = pyproj.Transformer.from_crs(features.crs, DEGREES, always_xy=True).transform
    except pyproj.exceptions.ProjError:
        raise InputError(
            "This format needs longitude and latitude. Save as a GeoPackage."
        ) from None
    if not len(features):
        shapes = features.wkb
    elif _is_simple(features):
        vertices = wkb.decode(features.wkb)
        x, y = transform(vertices.x, vertices.y)
        shapes, _ = wkb.encode(replace(vertices, x=x, y=y))
    else:
        moved = shapely.transform(
            _shapes(features.wkb), lambda xy: np.column_stack(transform(*xy.T))
        )
        shapes = pa.array(shapely.to_wkb(moved, flavor="iso"), pa.large_binary())
    return replace(features, wkb=shapes, crs=DEGREES)


def _shapes(column: pa.Array) -> np.ndarray:
    return shapely.from_wkb(column.to_numpy(zero_copy_only=False))


def _as_sheet(fitted: Fitted, longest: int | None) -> Fitted:
    """Points get a column for each coordinate, and other shapes one of WKT."""
    if fitted.geometry_type.startswith("Point"):
        points, fitted = true_vertices(fitted)
        axes = ("longitude", "latitude", "elevation") if fitted.crs else ("x", "y", "z")
        values = zip(axes, (points.x, points.y, points.z), strict=True)
        first = {
            name: pa.array(each.round(PLACES), from_pandas=True)
            for name, each in values
            if each is not None
        }
    else:
        text = _wkt(fitted)
        size = pc.max(pc.utf8_length(text)).as_py() or 1
        first = {  # what one cell cannot hold goes on in the next
            f"WKT_{index + 1}" if index else "WKT": pc.utf8_slice_codeunits(text, start, end)
            for index, start in enumerate(range(0, size, longest or size))
            for end in [start + (longest or size)]
        }
    names = (*first, *free_names(fitted.table.column_names, first))
    return Fitted(pa.table([*first.values(), *fitted.table.columns], names), None, "None", None)


def _wkt(fitted: Fitted) -> pa.Array:
    if not _is_simple(fitted):
        return pa.array(shapely.to_wkt(_shapes(fitted.wkb), PLACES), TEXT)
    lines = wkb.decode(fitted.wkb)
    parts = [decimals(lines.x, PLACES), " ", decimals(lines.y, PLACES)]
    for column in (lines.z, lines.m):
        parts += [] if column is None else [" ", decimals(column, 3)]
    kind = f"LINESTRING {fitted.geometry_type.removeprefix('LineString')}".strip()
    return joined(f"{kind} (", joined_runs(joined(*parts), lines.offsets, ","), ")")


def _shortened(table: pa.Table, longest: int, path: Path, progress: Progress) -> pa.Table:
    for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if not _is_text(column) or (pc.max(pc.binary_length(column)).as_py() or 0) <= longest:
            continue
        if name in ENCODED:
            fate = "left out"
            column = pc.if_else(pc.greater(pc.binary_length(column), longest), None, column)
        else:
            fate, column = "cut", pc.utf8_slice_codeunits(column, 0, longest)
        table = table.set_column(index, name, column)
        progress.warn(
            f"{path.name} holds {longest:,} characters in a field, so longer values of {name} are "
            f"{fate}. Save as a GeoPackage to keep them."
        )
    return table
