"""What each file format can hold. Light enough to import while QGIS starts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Format:
    driver: str | None = None  # GDAL's; None leaves the choice to the suffix
    options: Mapping[str, str] = field(default_factory=dict)
    companions: tuple[str, ...] = ()  # the suffixes of the files that belong with it
    holds_times: bool = False  # as M values
    holds_tables: bool = True  # without geometry
    is_database: bool = False
    is_sheet: bool = False  # its geometry goes into columns
    is_in_degrees: bool = False
    is_styled: bool = True  # QGIS opens it with its geometry and its fields
    is_buffered: bool = False  # made in memory, since GDAL may not report a failed write
    runs_formulas: bool = False
    longest_text: int | None = None
    most_rows: int | None = None


SHEET_ROWS = 1_048_575
# In the order that a dialog offers them.
FORMATS = {
    ".gpkg": Format("GPKG", holds_times=True, is_database=True),
    ".shp": Format(
        "ESRI Shapefile",
        companions=(".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj"),
        holds_times=True,
        holds_tables=False,
        longest_text=254,
    ),
    # Its index would reorder the features.
    ".fgb": Format(
        "FlatGeobuf",
        {"SPATIAL_INDEX": "NO"},
        holds_times=True,
        holds_tables=False,
        is_buffered=True,
    ),
    ".geojson": Format("GeoJSON", {"AUTODETECT_JSON_STRINGS": "NO"}, is_buffered=True),
    ".gpx": Format(
        "GPX", holds_times=True, holds_tables=False, is_in_degrees=True, is_styled=False
    ),
    ".kml": Format(
        "KML", holds_tables=False, is_in_degrees=True, is_styled=False, is_buffered=True
    ),
    ".csv": Format(
        "CSV",
        companions=(".csvt",),
        holds_times=True,
        is_sheet=True,
        is_in_degrees=True,
        runs_formulas=True,
    ),
    ".xlsx": Format(
        "XLSX",
        holds_times=True,
        is_sheet=True,
        is_in_degrees=True,
        is_styled=False,
        is_buffered=True,
        longest_text=32_767,
        most_rows=SHEET_ROWS,
    ),
    ".ods": Format(
        "ODS",
        holds_times=True,
        is_sheet=True,
        is_in_degrees=True,
        is_styled=False,
        is_buffered=True,
        runs_formulas=True,
        most_rows=SHEET_ROWS,
    ),
}


_KNOWN = FORMATS | {
    ".json": FORMATS[".geojson"],
    ".tsv": FORMATS[".csv"],
    ".sqlite": Format("SQLite", {"LAUNDER": "NO"}, holds_times=True, is_database=True),
}


def format_of(path: Path) -> Format:
    return _KNOWN.get(path.suffix.lower(), Format())


def files_of(path: Path) -> list[Path]:
    """All that make up a data set, whether they exist or not."""
    form = format_of(path)
    # A journal left beside a database would be applied to the next one of its name.
    endings = ("-wal", "-shm", "-journal") if form.is_database else ()
    journals = (path.with_name(path.name + ending) for ending in endings)
    return [path, *map(path.with_suffix, form.companions), *journals]


def holds_database(path: Path) -> bool:
    """Whether there are tables to keep."""
    if not (format_of(path).is_database and path.is_file()):
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"


def table_name(path: Path, wanted: str | None = None) -> str:
    """The name that was wanted, or the file's own, changed where the format forbids it."""
    name = wanted or path.stem
    if not format_of(path).is_database:
        return re.sub(r"\W", "_", name)[:31]  # as a sheet's
    is_reserved = re.match(r"(?i)\W|gpkg|sqlite_|rtree_|layer_styles$", name)
    return f"layer_{name}" if is_reserved else name
