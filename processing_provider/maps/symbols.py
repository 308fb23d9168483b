"""The lines, markers and labels that the styles are made of. Sizes are millimetres."""

from qgis.core import (
    Qgis,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsSimpleLineSymbolLayer,
    QgsTextBufferSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

CASING_MM = 0.2
ARROW_EVERY_MM = 30


def line(colour: str, width: float, opacity: float = 1) -> QgsLineSymbol:
    symbol = QgsLineSymbol([_stroke(colour, width)])
    symbol.setOpacity(opacity)
    return symbol


def directed_line(colour: str, width: float, offset: float = 0) -> QgsLineSymbol:
    """Cased in white, with arrows, `offset` to the right of the direction of travel."""
    arrows = QgsMarkerLineSymbolLayer(True, ARROW_EVERY_MM)
    arrows.setOffsetAlongLine(ARROW_EVERY_MM / 3)
    arrows.setAverageAngleLength(3)
    arrow = marker(colour, 2.2 + width, "triangle")
    arrow.setAngle(90)
    arrows.setSubSymbol(arrow)
    layers = [_stroke("#ffffff", width + 2 * CASING_MM), _stroke(colour, width), arrows]
    for layer in layers:
        layer.setOffset(offset)
    return QgsLineSymbol(layers)


def marker(colour: str, size: float, shape: str = "circle", opacity: float = 1) -> QgsMarkerSymbol:
    symbol = QgsMarkerSymbol.createSimple(
        {
            "name": shape,
            "color": colour,
            "size": str(size),
            "outline_color": "white",
            "outline_width": str(CASING_MM),
        }
    )
    symbol.setOpacity(opacity)
    return symbol


def label(layer: QgsVectorLayer, expression: str) -> QgsPalLayerSettings:
    """Settings for a short, bold label with a white halo; `show_labels` puts them on a layer."""
    halo = QgsTextBufferSettings()
    halo.setEnabled(True)
    halo.setSize(0.9)
    text = QgsTextFormat()
    text.setSize(9)
    text.setForcedBold(True)
    text.setColor(QColor("#222222"))
    text.setBuffer(halo)
    settings = QgsPalLayerSettings()
    settings.fieldName, settings.isExpression = expression, True
    is_line = layer.geometryType() == Qgis.GeometryType.Line
    settings.placement = (
        Qgis.LabelPlacement.Horizontal if is_line else Qgis.LabelPlacement.OverPoint
    )
    settings.setFormat(text)
    return settings


def show_labels(layer: QgsVectorLayer, settings: QgsPalLayerSettings) -> None:
    layer.setLabeling(QgsVectorLayerSimpleLabeling(settings))
    layer.setLabelsEnabled(True)


def _stroke(colour: str, width: float) -> QgsSimpleLineSymbolLayer:
    stroke = QgsSimpleLineSymbolLayer(QColor(colour), width)
    stroke.setPenCapStyle(Qt.PenCapStyle.RoundCap)
    stroke.setPenJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return stroke
