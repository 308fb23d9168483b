"""A layer's features as they are now, for another thread to read even if the layer goes."""

from qgis.core import (
    Qgis,
    QgsFeatureIterator,
    QgsFeatureRequest,
    QgsFields,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from ...processing_provider.layers.origin import crs_text
from ...processing_provider.maps.fields import SHOWN, field_in


class Snapshot:
    """Has the methods of a Processing source that `read_layer` uses. `only` narrows it by id."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        self._source, self._fields = QgsVectorLayerFeatureSource(layer), layer.fields()
        self._kind, self._count = layer.wkbType(), layer.featureCount()
        self.crs = crs_text(layer.crs())
        self.names = {name: own for name in SHOWN if (own := field_in(layer, name))}
        self.only: list[int] | None = None

    def fields(self) -> QgsFields:
        return self._fields

    def wkbType(self) -> Qgis.WkbType:
        return self._kind

    def featureCount(self) -> int:
        return self._count

    def getFeatures(self, request: QgsFeatureRequest, *flags: object) -> QgsFeatureIterator:
        return self._source.getFeatures(
            request if self.only is None else request.setFilterFids(self.only)
        )


def snapshot_of(layer: QgsVectorLayer | None) -> Snapshot | None:
    return None if layer is None else Snapshot(layer)
