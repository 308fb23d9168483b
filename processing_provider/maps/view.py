"""The part of the world that a new map shows."""

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsFeatureRequest,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)

from .fields import leads, weight_field

MERCATOR_LIMITS = (-180, -84, 180, 84)
MOST_FRAMED = 2_000  # features; a sample stands for a larger layer


def view_of(layers: list[QgsVectorLayer]) -> QgsReferencedRectangle:
    """Where most of the trips are, with a margin. `layers` are listed from the bottom up."""
    layers = [layer for layer in layers if layer.featureCount()] or layers
    main = next((layer for layer in layers if leads(layer)), layers[0])
    extent = _main_area(main)
    extent.grow(0.05 * max(extent.width(), extent.height()) or 0.001)
    return on_tiles(QgsReferencedRectangle(extent, main.crs()))


def on_tiles(view: QgsReferencedRectangle) -> QgsReferencedRectangle:
    """In the tiles' own projection, wherever that can show it."""
    degrees, tiles = (QgsCoordinateReferenceSystem(code) for code in ("EPSG:4326", "EPSG:3857"))
    to_degrees = QgsCoordinateTransform(view.crs(), degrees, QgsCoordinateTransformContext())
    if to_degrees.isValid() and not view.isNull():
        area = to_degrees.transformBoundingBox(view)
        if QgsRectangle(*MERCATOR_LIMITS).contains(area):
            to_map = QgsCoordinateTransform(degrees, tiles, QgsCoordinateTransformContext())
            return QgsReferencedRectangle(to_map.transformBoundingBox(area), tiles)
    return view


def _main_area(layer: QgsVectorLayer) -> QgsRectangle:
    import numpy as np  # not while QGIS starts

    from .framing import main_frame

    if layer.geometryType() != Qgis.GeometryType.Line:
        return layer.extent()
    weight = weight_field(layer)
    request = QgsFeatureRequest().setSubsetOfAttributes([weight] if weight else [], layer.fields())
    if (count := layer.featureCount()) > MOST_FRAMED:
        request.setFilterFids(np.linspace(1, count, MOST_FRAMED, dtype=np.int64).tolist())
    boxes, weights = [], []
    for feature in layer.getFeatures(request):
        if not (box := feature.geometry().boundingBox()).isNull():
            boxes.append((box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()))
            trips = feature[weight] if weight else 1
            weights.append(trips if isinstance(trips, int) else 1)
    if not boxes:
        return layer.extent()
    return QgsRectangle(*main_frame(np.array(boxes), np.array(weights)).tolist())
