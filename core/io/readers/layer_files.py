"""Reads a GeoPackage, Shapefile or the like through GDAL, without QGIS."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ...errors import InputError
from ...progress import Progress
from ..features import Features
from ..folders.sources import Entry
from ..read_features import read_layer, read_pieces
from ..recorded import Recorded
from ..settings import Request
from ..tables.columns import listed
from ..wkb import LINES_A_BATCH, POINTS_A_BATCH, gathered, has_curves

# So that integers and booleans with NULLs keep their types.
NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    pa.int16(): pd.Int16Dtype(),
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
}


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    layer = _Layer.of(Path(entry.place), progress)
    pieces = layer.pieces(progress.part(0, 0.5))
    if layer.kind.startswith(("Point", "None")):
        return read_pieces(pieces, layer.features, entry.stem, request, progress.part(0.5, 1))
    return read_layer(layer.whole(pieces), entry.stem, request, progress.part(0.5, 1))


def as_frame(table: pa.Table) -> pd.DataFrame:
    """A JSON field comes as its text."""
    for index, kind in enumerate(table.schema.types):
        if isinstance(kind, pa.BaseExtensionType):
            cells = table[index].combine_chunks().storage
            table = table.set_column(index, table.column_names[index], cells)
    return table.replace_schema_metadata().to_pandas(types_mapper=NULLABLE.get, split_blocks=True)


def open_layer(path: Path, progress: Progress) -> Features:
    layer = _Layer.of(path, progress)
    return layer.whole(layer.pieces(progress))


@dataclass(frozen=True)
class _Layer:
    """`column` is that of the geometry, if there is any."""

    path: Path
    name: str
    kind: str
    column: str | None
    crs: str | None
    count: int

    @classmethod
    def of(cls, path: Path, progress: Progress) -> "_Layer":
        """The file's first layer of lines, or else of points, or else its first layer."""
        with _gdal() as pyogrio, _keeping_m():
            layers = [(name, kind or "") for name, kind in pyogrio.list_layers(path)]
            name, _ = min(layers, key=lambda it: ("Line" not in it[1], "Point" not in it[1]))
            about = pyogrio.read_info(path, layer=name)
        if len(layers) > 1:
            names = listed([name for name, _ in layers])
            progress.info(f"Read the layer {name!r}. The file holds {names}.")
        kind = about["geometry_type"]
        column = kind and (about["geometry_name"] or "wkb_geometry")
        # A GeoPackage without a CRS names one that is "Undefined".
        crs = None if '["Undefined' in (about["crs"] or "")[:30] else about["crs"]
        return cls(path, name, kind or "None", column, crs, max(about["features"], 1))

    def pieces(self, progress: Progress) -> Iterator[pa.Table]:
        size, done = LINES_A_BATCH if "Line" in self.kind else POINTS_A_BATCH, 0
        options = {"layer": self.name, "batch_size": size, "use_pyarrow": True}
        with _gdal() as pyogrio, ExitStack() as stack:
            with _keeping_m():
                _, reader = stack.enter_context(pyogrio.open_arrow(self.path, **options))
            yield reader.schema.empty_table()
            for batch in reader:
                yield pa.Table.from_batches([batch])
                done += len(batch)
                progress(min(done / self.count, 1))

    def features(self, table: pa.Table) -> Features:
        return self.whole([table])

    def whole(self, pieces: Iterable[pa.Table]) -> Features:
        geometry, table = gathered(pieces, self.column)
        if geometry is not None and not self.kind.startswith("Point") and has_curves(geometry):
            with _gdal() as pyogrio:  # read this way, GDAL makes them linear
                shapes = pyogrio.raw.read(self.path, layer=self.name, columns=[])[2]
            geometry = pa.array(shapes, geometry.type)
        return Features(as_frame(table), geometry, self.kind, self.crs)


@contextmanager
def _gdal() -> Iterator[Any]:
    import pyogrio

    try:
        yield pyogrio
    except (RuntimeError, ValueError, OSError) as error:
        raise InputError(f"GDAL cannot read it: {error}") from None


@contextmanager
def _keeping_m() -> Iterator[None]:
    """pyogrio warns that it drops M, but only from the layer's type: the Arrow stream keeps it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Measured")
        yield
