"""Writes to a Processing sink feature by feature: temporary layers, servers, and appending."""

from qgis.core import QgsFeature, QgsFeatureSink, QgsGeometry

from ...core.errors import TrajLabError
from ...core.io.writers.fitting import Fitted
from .columns import to_qgis

ROWS_A_STEP = 2_000


def add_features(sink: QgsFeatureSink, part: Fitted) -> None:
    features = [QgsFeature() for _ in range(len(part))]
    for feature, *values in zip(features, *map(to_qgis, part.table.columns), strict=True):
        feature.setAttributes(values)
    if part.wkb is not None:
        for feature, shape in zip(features, part.wkb.to_pylist(), strict=True):
            geometry = QgsGeometry()
            geometry.fromWkb(shape)
            feature.setGeometry(geometry)
    if not (sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert) and sink.flushBuffer()):
        raise TrajLabError(f"Could not write the result: {sink.lastError()}")
