"""Parquet tables, and GeoParquet layers."""

import json

import pyarrow as pa
import pyarrow.parquet

from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..features import Features
from ..folders.sources import Entry
from ..read_features import read_layer
from ..recorded import Recorded
from ..settings import Request
from .layer_files import as_frame


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    batches, done = [], 0
    with entry.open() as stream:
        try:
            source = (
                stream if entry.is_named and not entry.packing else pa.BufferReader(stream.read())
            )
            file = pyarrow.parquet.ParquetFile(source)
            for batch in file.iter_batches(use_threads=False):
                batches.append(batch)
                done += len(batch)
                progress(0.4 * done / max(file.metadata.num_rows, 1))
        except pa.ArrowException as error:
            raise InputError(f"It cannot be read as Parquet: {error}") from None
    table = pa.Table.from_batches(batches, file.schema_arrow)
    del batches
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
    features = Features(as_frame(table), geometry, "Unknown", crs)
    del table
    return read_layer(features, entry.stem, request, progress.part(0.4, 1))
