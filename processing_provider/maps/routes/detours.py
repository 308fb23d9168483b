"""The style of the stretches where trips leave their routes."""

from qgis.core import QgsLineSymbol, QgsSingleSymbolRenderer, QgsVectorLayer
from qgis.PyQt.QtCore import Qt

from ..styles import draw_in_order, style
from ..symbols import line

CASING, DASHES = "#222222", "#ffdd33"


@style
def detours(layer: QgsVectorLayer) -> None:
    """Striped like a warning tape, which no route's colour can be taken for."""
    casing, dashes = line(CASING, 0.7), line(DASHES, 0.4)
    stripes = dashes.takeSymbolLayer(0)
    stripes.setPenStyle(Qt.PenStyle.DashLine)
    stripes.setPenCapStyle(Qt.PenCapStyle.FlatCap)
    layer.setRenderer(QgsSingleSymbolRenderer(QgsLineSymbol([casing.takeSymbolLayer(0), stripes])))
    draw_in_order(layer, "farthest_m")
