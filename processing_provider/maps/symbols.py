"""The lines, markers and labels that the styles are made of. Sizes are millimetres."""

from qgis.core import (
    Qgis,
    QgsGeometryGeneratorSymbolLayer,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsSimpleLineSymbolLayer,
    QgsTextBackgroundSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF, Qt
from qgis.PyQt.QtGui import QColor

CASING_MM = 0.2
ARROW_EVERY_MM = 30
# QGIS's own offset tears a jittery line and drops the parts of a loop that overlap. This one
# smooths the line on the page, then moves each vertex sideways.
SHIFTED = """with_variable('line', simplify($geometry, 0.4), make_line(array_foreach(
  generate_series(1, num_points(@line)),
  with_variable('heading', radians(angle_at_vertex(@line, @element - 1)),
  with_variable('leg', max(@element, 2),
  with_variable('turn', @heading - azimuth(point_n(@line, @leg - 1), point_n(@line, @leg)),
    project(point_n(@line, @element), {offset} / max(cos(@turn), 0.6), @heading - pi() / 2)
  )))
)))"""


def line(colour: str, width: float, opacity: float = 1) -> QgsLineSymbol:
    symbol = QgsLineSymbol([_stroke(colour, width)])
    symbol.setOpacity(opacity)
    return symbol


def directed_line(colour: str, width: float, offset: float = 0) -> QgsLineSymbol:
    """Cased in white, with arrows, `offset` to the right of the direction of travel."""
    arrows = QgsMarkerLineSymbolLayer(True, ARROW_EVERY_MM)
    arrows.setOffsetAlongLine(ARROW_EVERY_MM / 3)
    arrows.setAverageAngleLength(3)
    arrow = marker(colour, 1.5 + 1.3 * width, "triangle")
    arrow.setAngle(90)
    arrows.setSubSymbol(arrow)
    layers = [_stroke("#ffffff", width + 2 * CASING_MM), _stroke(colour, width), arrows]
    shifted = QgsGeometryGeneratorSymbolLayer.create({"SymbolType": "Line"})
    shifted.setUnits(Qgis.RenderUnit.Millimeters)
    shifted.setGeometryExpression(SHIFTED.format(offset=round(offset, 2)))
    shifted.setSubSymbol(QgsLineSymbol(layers))
    return QgsLineSymbol([shifted])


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


def number_labels(layer: QgsVectorLayer, field: str) -> QgsPalLayerSettings:
    """Bold white figures: on a badge along a line, or right on a point's marker."""
    text = QgsTextFormat()
    text.setSize(8)
    text.setForcedBold(True)
    text.setColor(QColor("white"))
    settings = QgsPalLayerSettings()
    settings.fieldName = field
    settings.obstacleSettings().setIsObstacle(False)
    settings.placement = Qgis.LabelPlacement.OverPoint
    if layer.geometryType() == Qgis.GeometryType.Line:
        badge = QgsTextBackgroundSettings()
        badge.setEnabled(True)
        badge.setSize(QSizeF(0.9, 0.1))
        badge.setRadii(QSizeF(1.2, 1.2))
        badge.setStrokeColor(QColor("white"))
        badge.setStrokeWidth(CASING_MM)
        text.setBackground(badge)
        settings.placement = Qgis.LabelPlacement.Horizontal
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
