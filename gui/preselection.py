"""The layer that the Find Routes dialog opens with."""

from qgis.core import Qgis, QgsMapLayer, QgsProject, QgsVectorLayer

from ..processing_provider.layers.destination import place_of_layer
from ..processing_provider.maps.fields import is_routes
from ..processing_provider.running.algorithm import MADE_BY


def recordings_layer(active: QgsMapLayer | None) -> QgsVectorLayer | None:
    """The active layer, or the recordings that it stands for."""
    if not isinstance(active, QgsVectorLayer):
        return None
    algorithm, input_id = active.customProperty(MADE_BY, ["", ""])
    if algorithm == "findroutes" or is_routes(active):
        return QgsProject.instance().mapLayer(input_id)
    if active.geometryType() == Qgis.GeometryType.Polygon:
        return None
    return _tracks_of_gpx(active) or active


def _tracks_of_gpx(layer: QgsVectorLayer) -> QgsVectorLayer | None:
    """A dragged GPX file brings five layers, and QGIS makes an empty one active."""
    place = place_of_layer(layer)
    if place is None or place.path.suffix.lower() != ".gpx" or _has_features(layer):
        return None
    for other in QgsProject.instance().mapLayers().values():
        beside = place_of_layer(other)
        is_lines = (
            isinstance(other, QgsVectorLayer) and other.geometryType() == Qgis.GeometryType.Line
        )
        if beside and beside.path == place.path and is_lines and _has_features(other):
            return other
    return None


def _has_features(layer: QgsVectorLayer) -> bool:
    return next(layer.getFeatures(), None) is not None
