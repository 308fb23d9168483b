"""The part of the world that a new map shows."""

import math

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)

from .details import is_routes

MERCATOR_LIMITS = (-180, -84, 180, 84)
SPECK = 60  # a route is too small to see on a map this many times its size


def view_of(layers: list[QgsVectorLayer]) -> QgsReferencedRectangle:
    """The lowest layer with a margin, in the tiles' own projection wherever that can show it."""
    extent, crs = _main_area(layers[0], layers[-1]), layers[0].crs()
    degrees = QgsCoordinateReferenceSystem("EPSG:4326")
    to_degrees = QgsCoordinateTransform(crs, degrees, QgsCoordinateTransformContext())
    if to_degrees.isValid() and not extent.isNull():
        area = to_degrees.transformBoundingBox(extent)
        if QgsRectangle(*MERCATOR_LIMITS).contains(area):
            crs = QgsCoordinateReferenceSystem("EPSG:3857")
            to_map = QgsCoordinateTransform(degrees, crs, QgsCoordinateTransformContext())
            extent = to_map.transformBoundingBox(area)
    extent.grow(0.05 * max(extent.width(), extent.height()) or 1)
    return QgsReferencedRectangle(extent, crs)


def _main_area(trips: QgsVectorLayer, top: QgsVectorLayer) -> QgsRectangle:
    """Everything, unless trips far from home would shrink the busiest route to a speck."""
    busiest = next(top.getFeatures(), None) if is_routes(top) else None
    if busiest is None:
        return trips.extent()
    area = busiest.geometry().boundingBox()
    reach = SPECK * _diagonal(area)
    if _diagonal(trips.extent()) <= reach:
        return trips.extent()
    surroundings = area.buffered(reach / 4)
    for trip in trips.getFeatures(surroundings):
        if surroundings.contains(box := trip.geometry().boundingBox()):
            area.combineExtentWith(box)
    return area


def _diagonal(box: QgsRectangle) -> float:
    return math.hypot(box.width(), box.height())
