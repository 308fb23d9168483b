"""Parquet tables, and GeoParquet layers."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..features import Features
from ..folders.sources import Entry
from ..read_features import read_pieces
from ..recorded import Recorded
from ..settings import Request
from .layer_files import as_frame


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    pieces = _pieces(entry, progress.part(0, 0.4))
    return read_pieces(pieces, _features, entry.stem, request, progress.part(0.4, 1))


def _pieces(entry: Entry, progress: Progress) -> Iterator[pa.Table]:
    with entry.open() as stream:
        try:
            is_seekable = not entry.packing and Path(entry.place).is_file()
            source = stream if is_seekable else pa.BufferReader(stream.read())
            file, done = pyarrow.parquet.ParquetFile(source), 0
            yield file.schema_arrow.empty_table()
            for batch in file.iter_batches(use_threads=False):
                yield pa.Table.from_batches([batch], file.schema_arrow)
                done += len(batch)
                progress(done / max(file.metadata.num_rows, 1))
        except pa.ArrowException as error:
            raise InputError(f"It cannot be read as Parquet: {error}") from None


def _features(table: pa.Table) -> Features:
    geometry = crs = None
    if about := json.loads((table.schema.metadata or {}).get(b"geo", "null")):
        column = about["columns"][about["primary_column"]]
        if column["encoding"] != "WKB":
            raise InputError("Its geometry is not WKB. Save it again with that encoding.")
        geometry = table[about["primary_column"]].cast(pa.large_binary()).combine_chunks()
        crs = column.get("crs", WGS84)
        crs = json.dumps(crs) if isinstance(crs, dict) else crs
        table = table.drop_columns([*about["columns"], *{"bbox"} & set(table.column_names)])
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index")])
    return Features(as_frame(table), geometry, "Unknown", crs)
