"""CSV, with the file of types by which QGIS opens it as a layer."""

import codecs
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from .fitting import Fitted
from .texts import written

GEOMETRY_TYPES = {"WKT": "WKT", "longitude": "CoordX", "latitude": "CoordY"}
TYPES = {
    pa.bool_(): "Integer(Boolean)",
    pa.int64(): "Integer64",
    pa.float64(): "Real",
    pa.date32(): "Date",
    pa.time32("ms"): "Time",
    pa.timestamp("ms"): "DateTime",
    pa.timestamp("ms", "UTC"): "DateTime",
}


def write_csv(first: Fitted, parts: Iterable[Fitted], path: Path) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # by which Excel knows it
        for index, part in enumerate(parts):
            options = csv.WriteOptions(include_header=not index, delimiter=separator)
            csv.write_csv(_as_written(part.table), file, options)
    kinds = [
        (index < 2 and GEOMETRY_TYPES.get(column.name)) or TYPES.get(column.type, "String")
        for index, column in enumerate(first.table.schema)
    ]
    path.with_suffix(".csvt").write_text(",".join(kinds) + "\n", encoding="ascii")


def _as_written(table: pa.Table) -> pa.Table:
    def is_plain(column: pa.ChunkedArray) -> bool:
        return not (pa.types.is_timestamp(column.type) or pa.types.is_binary(column.type))

    columns = [each if is_plain(each) else written(each) for each in table.columns]
    return pa.table(columns, table.column_names)
