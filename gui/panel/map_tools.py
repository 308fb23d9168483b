"""The panel's tools on the map, and what lies under a click."""

from collections.abc import Mapping
from typing import Any

from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QKeyEvent

REACH_MM = 3
MOST_LOOKED_AT = 2_000  # lines near one click


class StretchTool(QgsMapTool):
    """A click adds a corner. A right or a double click ends the line, and Escape drops it."""

    drawn = pyqtSignal(QgsGeometry)

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self._corners: list[QgsPointXY] = []
        self._has_ended = False
        self.band = QgsRubberBand(canvas, Qgis.GeometryType.Line)
        self.band.setColor(QColor(34, 34, 34, 200))
        self.band.setWidth(3)
        self.band.setLineStyle(Qt.PenStyle.DotLine)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if self._has_ended:  # the release of the double click
            self._has_ended = False
        elif event.button() == Qt.MouseButton.LeftButton:
            self._corners.append(event.mapPoint())
        else:
            self._end()

    def canvasDoubleClickEvent(self, event: QgsMapMouseEvent) -> None:
        self._has_ended = True
        self._end()

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self._corners:
            self.band.setToGeometry(QgsGeometry.fromPolylineXY([*self._corners, event.mapPoint()]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._drop()

    def deactivate(self) -> None:
        self._drop()
        super().deactivate()

    def _end(self) -> None:
        line, is_long = QgsGeometry.fromPolylineXY(self._corners), len(self._corners) > 1
        self._drop()
        if is_long:
            self.band.setToGeometry(line)
            self.drawn.emit(line)

    def _drop(self) -> None:
        self._corners = []
        self.band.reset(Qgis.GeometryType.Line)


def line_at(
    canvas: QgsMapCanvas,
    layer: QgsVectorLayer | None,
    click: QgsPointXY,
    shifts: Mapping[Any, float] | None,
) -> QgsFeature | None:
    """The nearest as drawn. `shifts` has the routes to look at, and their shift in mm."""
    if layer is None:
        return None
    settings = canvas.mapSettings()
    millimetre = settings.mapUnitsPerPixel() * settings.outputDpi() / 25.4
    request = QgsFeatureRequest().setLimit(MOST_LOOKED_AT)
    request.setDestinationCrs(settings.destinationCrs(), QgsProject.instance().transformContext())
    request.setFilterRect(QgsRectangle(click, click, False).buffered(2 * REACH_MM * millimetre))
    request.setFlags(Qgis.FeatureRequestFlag.ExactIntersect)
    nearest, least = None, float(REACH_MM)
    for feature in layer.getFeatures(request):
        key = feature["cluster_id"]
        shift = 0 if shifts is None else shifts.get(key) if isinstance(key, int | str) else None
        if shift is not None:
            squared, _, _, side = feature.geometry().closestSegmentWithContext(click)
            if (away := abs(side * squared**0.5 / millimetre - shift)) < least:
                nearest, least = feature, away
    return nearest
