"""Writes a GeoPackage table in bulk, through GDAL's Arrow interface."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from osgeo import gdal, ogr, osr

from ...core.errors import TrajLabError
from ...core.io.features import Features
from .destination import Place

GEOMETRY = "geom"
# GDAL builds a spatial index on closing, in a step that cannot be cancelled.
MOST_INDEXED = 500_000


class GeoPackageWriter:
    """One transaction: until `close`, the other tables and an earlier one of its name are safe."""

    rows_a_step = 20_000
    holds_nan = True

    def __init__(self, place: Place, table: pa.Table, like: Features) -> None:
        self._place, self._name = place, place.table or place.path.stem
        self._is_new_file = place.table is None or not place.path.exists()
        self._is_indexed = like.wkb is not None and len(table) <= MOST_INDEXED
        shape = like.geometry_type.rstrip("ZM")
        extras = like.geometry_type.removeprefix(shape)
        kind = ogr.GT_SetModifier(getattr(ogr, f"wkb{shape}"), "Z" in extras, "M" in extras)
        with self._explained():
            crs = osr.SpatialReference() if like.crs else None
            if crs is not None:
                crs.SetFromUserInput(like.crs)
                crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
            if self._is_new_file:
                Place(place.path).remove()
                self._dataset = gdal.GetDriverByName("GPKG").Create(
                    str(place.path), 0, 0, 0, gdal.GDT_Unknown
                )
            else:
                self._dataset = gdal.OpenEx(str(place.path), gdal.OF_VECTOR | gdal.OF_UPDATE)
            self._dataset.StartTransaction()
            options = ["OVERWRITE=YES", f"GEOMETRY_NAME={GEOMETRY}"]
            if not self._is_indexed:
                options.append("SPATIAL_INDEX=NO")
            self._layer = self._dataset.CreateLayer(self._name, crs, kind, options)
            for column in table.schema:
                self._layer.CreateFieldFromPyArrowSchema(column)

    def add(self, table: pa.Table, wkb: pa.Array | None) -> None:
        if wkb is not None:
            geometry = pa.field(GEOMETRY, wkb.type, metadata={"ARROW:extension:name": "ogc.wkb"})
            table = table.append_column(geometry, wkb)
        with self._explained():
            for batch in table.to_batches():
                self._layer.WritePyArrow(batch)

    def close(self) -> None:
        with self._explained():
            self._dataset.CommitTransaction()
            self._dataset.Close()

    def abandon(self) -> None:
        with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():  # they no longer matter
            if self._is_indexed:  # or closing would build the index of a table that is gone
                self._dataset.DeleteLayer(self._name)
            self._dataset.RollbackTransaction()
            self._dataset.Close()
        if self._is_new_file:
            Place(self._place.path).remove()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with gdal.ExceptionMgr(), ogr.ExceptionMgr(), osr.ExceptionMgr():
                yield
        except RuntimeError as error:
            raise TrajLabError(f"Could not write {self._place.path}: {error}") from None
