"""Writes to a Processing sink feature by feature, which every destination takes."""

import pyarrow as pa
import pyarrow.compute as pc
from qgis.core import QgsFeature, QgsFeatureSink, QgsGeometry

from ...core.errors import TrajLabError
from .columns import to_qgis
from .destination import Place

# Text that a spreadsheet would run as a formula. A plain signed number is no such text.
FORMULA = r"^(\s*[=+@-]|of:=)"
SIGNED_NUMBER = r"^[+-]\d+([.,]\d+)?$"
SPREADSHEETS = (".csv", ".tsv", ".ods")


class SinkWriter:
    rows_a_step = 2_000

    def __init__(self, sink: QgsFeatureSink, place: Place | None) -> None:
        self._sink = sink
        self.holds_nan = place is None  # as an unknown Z or M; GDAL refuses it in most formats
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


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.string():
        return column
    is_formula = pc.and_not(
        pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, SIGNED_NUMBER)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", column, ""), column)
