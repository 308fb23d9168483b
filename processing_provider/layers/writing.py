"""Features into a Processing sink, in bulk where the sink is a new GeoPackage table."""

import pyarrow as pa
import pyarrow.compute as pc
from osgeo import gdal, ogr
from qgis.core import QgsFeature, QgsFeatureSink, QgsGeometry

from ...core.errors import TrajLabError
from .columns import to_qgis
from .destination import Place

# Text that a spreadsheet would run as a formula. A plain signed number is no such text.
FORMULA = r"^(\s*[=+@-]|of:=)"
SIGNED_NUMBER = r"^[+-]\d+([.,]\d+)?$"
SPREADSHEETS = (".csv", ".tsv", ".ods")


class SinkWriter:
    """Feature by feature, which every destination takes."""

    rows_a_step = 2_000

    def __init__(self, sink: QgsFeatureSink, place: Place | None) -> None:
        self._sink = sink
        self._is_spreadsheet = place is not None and place.path.suffix.lower() in SPREADSHEETS

    def add(self, table: pa.Table, wkb: pa.Array | None) -> None:
        columns = map(_inert, table.columns) if self._is_spreadsheet else table.columns
        features = [QgsFeature() for _ in range(len(table))]
        for feature, *values in zip(features, *map(to_qgis, columns), strict=True):
            feature.setAttributes(values)
        if wkb is not None:
            for feature, shape in zip(features, wkb.to_pylist(), strict=True):
                geometry = QgsGeometry()
                geometry.fromWkb(shape)
                feature.setGeometry(geometry)
        if not self._sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert):
            raise TrajLabError(f"Could not write the result: {self._sink.lastError()}")

    def close(self) -> None:
        self._sink.flushBuffer()
        self._sink = None  # QGIS closes the file with the last reference

    abandon = close


class GeoPackageWriter:
    """Through GDAL's Arrow interface, into the empty table that QGIS has created and closed."""

    rows_a_step = 20_000

    def __init__(self, place: Place) -> None:
        with gdal.ExceptionMgr():
            self._dataset = gdal.OpenEx(str(place.path), gdal.OF_VECTOR | gdal.OF_UPDATE)
            self._layer = self._create_again(self._dataset.GetLayer(place.table or 0))
            self._dataset.StartTransaction()

    def _create_again(self, empty: ogr.Layer) -> ogr.Layer:
        """GDAL builds the spatial index in one go only for a table that it has just created."""
        name, kind, crs = empty.GetName(), empty.GetGeomType(), empty.GetSpatialRef()
        fields = [(field.name, field.type, field.GetSubType()) for field in empty.schema]
        options = ["OVERWRITE=YES", f"GEOMETRY_NAME={empty.GetGeometryColumn() or 'geom'}"]
        layer = self._dataset.CreateLayer(name, crs and crs.Clone(), kind, options)
        for field_name, field_type, subtype in fields:
            field = ogr.FieldDefn(field_name, field_type)
            field.SetSubType(subtype)
            layer.CreateField(field)
        return layer

    def add(self, table: pa.Table, wkb: pa.Array | None) -> None:
        if wkb is not None:
            geometry = pa.field(
                self._layer.GetGeometryColumn(),
                wkb.type,
                metadata={"ARROW:extension:name": "ogc.wkb"},
            )
            table = table.append_column(geometry, wkb)
        with ogr.ExceptionMgr():
            for batch in table.to_batches():
                self._layer.WritePyArrow(batch)

    def close(self) -> None:
        with gdal.ExceptionMgr():
            self._dataset.CommitTransaction()
            self._dataset.Close()

    def abandon(self) -> None:
        self._dataset.RollbackTransaction()
        self._dataset.Close()


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.string():
        return column
    is_formula = pc.and_not(
        pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, SIGNED_NUMBER)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", column, ""), column)
