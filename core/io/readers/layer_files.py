"""Reads a GeoPackage, Shapefile or the like through GDAL, without QGIS."""

import warnings
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...errors import InputError
from ...progress import Progress
from ..features import Features
from ..folders.sources import Entry
from ..read_features import read_layer
from ..recorded import Recorded
from ..settings import Request
from ..tables.columns import listed
from ..wkb import LINES_A_BATCH, POINTS_A_BATCH, Gathering, has_curves

# So that integers and booleans with NULLs keep their types.
NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    pa.int16(): pd.Int16Dtype(),
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
}


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    features = open_layer(Path(entry.place), progress.part(0, 0.5))
    return read_layer(features, entry.stem, request, progress.part(0.5, 1))


def as_frame(table: pa.Table) -> pd.DataFrame:
    """A JSON field comes as its text."""
    for index, kind in enumerate(table.schema.types):
        if isinstance(kind, pa.BaseExtensionType):
            cells = table[index].combine_chunks().storage
            table = table.set_column(index, table.column_names[index], cells)
    return table.replace_schema_metadata().to_pandas(types_mapper=NULLABLE.get, split_blocks=True)


def open_layer(path: Path, progress: Progress) -> Features:
    """The file's first layer of lines, or else of points, or else its first layer."""
    import pyogrio

    try:
        with warnings.catch_warnings():
            # Said of the layer's type alone: GDAL's Arrow stream keeps M.
            warnings.filterwarnings("ignore", "Measured")
            layers = [(name, kind or "") for name, kind in pyogrio.list_layers(path)]
            name, kind = min(layers, key=lambda it: ("Line" not in it[1], "Point" not in it[1]))
            if len(layers) > 1:
                names = listed([name for name, _ in layers])
                progress.info(f"Read the layer {name!r}. The file holds {names}.")
            count = max(pyogrio.read_info(path, layer=name)["features"], 1)
            size = LINES_A_BATCH if "Line" in kind else POINTS_A_BATCH
            with pyogrio.open_arrow(path, layer=name, batch_size=size, use_pyarrow=True) as opened:
                (about, reader), shapes, batches, done = opened, Gathering(), [], 0
                column = about["geometry_type"] and (about["geometry_name"] or "wkb_geometry")
                fields = pa.schema([field for field in reader.schema if field.name != column])
                for batch in reader:
                    if column:
                        shapes.add(batch[column])
                    # Copies, as a view of any one column keeps the whole batch in memory.
                    batches.append([pa.concat_arrays([batch[field]]) for field in fields.names])
                    done += len(batch)
                    progress(min(done / count, 1))
    except (RuntimeError, ValueError, OSError) as error:
        raise InputError(f"GDAL cannot read it: {error}") from None

    table = pa.Table.from_batches(
        [pa.record_batch(each, schema=fields) for each in batches], fields
    )
    del batches
    geometry = None
    if column:
        geometry = shapes.whole()
        progress(1)
        if has_curves(geometry):  # read this way, GDAL makes them linear
            geometry = pa.array(pyogrio.raw.read(path, layer=name, columns=[])[2], geometry.type)
    progress(1)
    frame = as_frame(table)
    # A GeoPackage without a CRS names one that is "Undefined".
    crs = None if '["Undefined' in (about["crs"] or "")[:30] else about["crs"]
    del table
    pa.default_memory_pool().release_unused()
    return Features(frame, geometry, about["geometry_type"] or "None", crs)
