"""The lines, markers and labels that the styles are made of. Sizes are millimetres."""

from qgis.core import (
    Qgis,
    QgsGeometryGeneratorSymbolLayer,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSimpleLineSymbolLayer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextBackgroundSettings,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF, Qt
from qgis.PyQt.QtGui import QColor

CASING_MM = 0.2
ARROW_EVERY_MM = 35
FARTHEST_MM = 1.8  # of a shift: QGIS's Identify finds a line within 2 mm of the click
FARTHEST_M = 250  # of a shift on the ground
FULL_SCALE = round(1000 * FARTHEST_M / FARTHEST_MM)  # on a smaller map, all shifts shrink
MOST_SHIFTED = 2_000  # vertices
# Qt takes half a minute, and cannot be stopped, to give width to a long line that keeps crossing
# itself. A hairline takes it no time.
IS_TANGLED = """num_points($geometry) * length($geometry)
  > 200000 * (bounds_width($geometry) + bounds_height($geometry))"""
# QGIS's own offset tears a jittery line and drops the parts of a loop that overlap. This one
# smooths the line on the page, then moves each vertex sideways. The legend's icon, which has no
# cluster_id, stays in place.
SHIFTED = """with_variable('line', simplify($geometry, 0.3),
with_variable('shift', {offset} * min(1, {full_scale} / @map_scale),
if(@shift = 0 OR try(cluster_id) IS NULL OR num_points(@line) > {most}, @line,
make_line(array_foreach(
  generate_series(1, num_points(@line)),
  with_variable('heading', radians(angle_at_vertex(@line, @element - 1)),
  with_variable('leg', max(@element, 2),
  with_variable('turn', @heading - azimuth(point_n(@line, @leg - 1), point_n(@line, @leg)),
    project(point_n(@line, @element), @shift / max(cos(@turn), 0.8), @heading - pi() / 2)
  )))
)))))"""
IS_PLAYING = "@map_end_time IS NOT NULL"  # under the Temporal Controller
# `shape` at the end of the controller's frame, for a trip that was under way during the frame.
MOVING = """with_variable('first', m(start_point($geometry)),
with_variable('last', m(end_point($geometry)),
with_variable('moment', min(epoch(@map_end_time) / 1000, @last),
  if(@first <= @moment AND @last >= epoch(@map_start_time) / 1000, {shape}, NULL)
)))"""
DOT = "line_interpolate_point_by_m($geometry, @moment)"
TAIL = """line_substring($geometry,
  line_locate_m($geometry, max(@first, @moment - min(300, (@last - @first) / 10))),
  line_locate_m($geometry, @moment))"""

Setting = QgsSymbolLayer.Property


def line(colour: str, width: float, opacity: float = 1) -> QgsLineSymbol:
    symbol = QgsLineSymbol([_stroke(colour, width)])
    symbol.setOpacity(opacity)
    return symbol


def trip_line(colour: str, width: float, opacity: float = 1) -> QgsLineSymbol:
    """It fades under the Temporal Controller, to leave the stage to `moving`."""
    stroke, tint = _stroke(colour, width), QColor(colour)
    tint.setAlphaF(opacity)
    stroke.setColor(tint)
    is_moving = f"{IS_PLAYING} AND m(start_point($geometry)) IS NOT NULL"
    faded = f"set_color_part(@value, 'alpha', {min(tint.alpha(), 60)})"
    vary(stroke, Setting.StrokeColor, f"if({is_moving}, {faded}, @value)")
    return QgsLineSymbol([stroke])


def moving(symbol: QgsLineSymbol, colour: str) -> QgsLineSymbol:
    """With a dot and its tail, which travel along the line under the Temporal Controller."""
    for shape, look in ((TAIL, line(colour, 0.8, 0.7)), (DOT, marker(colour, 2.4))):
        layer = generated(MOVING.format(shape=shape), look)
        symbol.appendSymbolLayer(vary(layer, Setting.LayerEnabled, IS_PLAYING))
    return symbol


def directed_line(colour: str, width: float, offset: float = 0) -> QgsLineSymbol:
    """Cased in white, with arrows, `offset` to the right of the direction of travel."""
    arrows = QgsMarkerLineSymbolLayer(True, ARROW_EVERY_MM)
    arrows.setOffsetAlongLine(ARROW_EVERY_MM / 3)
    arrows.setAverageAngleLength(3)
    arrow = marker(colour, 1.5 + 1.3 * width, "triangle")
    arrow.setAngle(90)
    arrows.setSubSymbol(arrow)
    layers = [_stroke("#ffffff", width + CASING_MM), _stroke(colour, width), arrows]
    expression = SHIFTED.format(
        offset=round(offset, 2),
        full_scale=FULL_SCALE,
        most=MOST_SHIFTED,
    )
    shifted = generated(expression, yielding(QgsLineSymbol(layers)))
    shifted.setUnits(Qgis.RenderUnit.Millimeters)
    return QgsLineSymbol([shifted])


def shift_at(offset: float, scale: float) -> float:
    """As `directed_line` draws it: less on a map so small that it would leave its street."""
    return offset * min(1, FULL_SCALE / scale)


def yielding(symbol: QgsSymbol) -> QgsSymbol:
    """Faint while trips move beneath it."""
    faint = QgsProperty.fromExpression(f"if({IS_PLAYING}, 20, {100 * symbol.opacity():.0f})")
    symbol.setDataDefinedProperty(QgsSymbol.Property.Opacity, faint)
    return symbol


def highlight_selection(layer: QgsVectorLayer) -> None:
    """QGIS's thin yellow line would be lost beneath a route, and on a pale map."""
    selection = layer.selectionProperties()
    selection.setSelectionRenderingMode(Qgis.SelectionRenderingMode.CustomSymbol)
    selection.setSelectionSymbol(QgsLineSymbol([_stroke("#ffdd33", 2.6), _stroke("#222222", 0.3)]))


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


def generated(expression: str, symbol: QgsSymbol) -> QgsGeometryGeneratorSymbolLayer:
    """Draws the expression's geometry with `symbol`."""
    layer = QgsGeometryGeneratorSymbolLayer.create({"geometryModifier": expression})
    layer.setSymbolType(symbol.type())
    layer.setSubSymbol(symbol)
    return layer


def vary(
    layer: QgsSymbolLayer, setting: QgsSymbolLayer.Property, expression: str
) -> QgsSymbolLayer:
    layer.setDataDefinedProperty(setting, QgsProperty.fromExpression(expression))
    return layer


def _stroke(colour: str, width: float) -> QgsSimpleLineSymbolLayer:
    stroke = QgsSimpleLineSymbolLayer(QColor(colour), width)
    stroke.setPenCapStyle(Qt.PenCapStyle.RoundCap)
    stroke.setPenJoinStyle(Qt.PenJoinStyle.RoundJoin)
    vary(stroke, Setting.StrokeWidth, f"if({IS_TANGLED}, 0, @value)")
    return stroke
