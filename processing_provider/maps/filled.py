"""Draws the stretches that were filled in across gaps dashed, so that none passes for recorded."""

from qgis.core import QgsLineSymbol, QgsVectorLayer
from qgis.PyQt.QtCore import Qt

from ...core.io.schema import INTERPOLATED_RANGES
from .symbols import Setting, generated, vary

DASH_AND_SPACE_MM = [1.2, 1.0]
# A line that was edited has other vertices than its ranges count.
HAS_GAPS = (
    f"coalesce(length({INTERPOLATED_RANGES}) > 0 AND n_points = num_points($geometry), false)"
)
# `@ends` holds the recorded vertices either side of each gap, after the line's first and before
# its last. So its even spans were recorded, and its odd ones filled.
SPANS = f"""with_variable('ends',
  array_cat(array(1), string_to_array(replace({INTERPOLATED_RANGES}, '-', ',')), array(n_points)),
with_variable('along', array_foreach(generate_series(0, array_length(@ends) - 1),
  distance_to_vertex($geometry,
    min(max(@ends[@element] + if(@element % 2, -1, 1), 0), n_points - 1) * (@element > 0))),
collect_geometries(array_foreach(generate_series({{first}}, array_length(@ends) - 2, 2),
  line_substring($geometry, @along[@element], @along[@element + 1])))))"""


def dashed_where_filled(solid: QgsLineSymbol, layer: QgsVectorLayer) -> QgsLineSymbol:
    """`solid` is a symbol of one simple line. Lines without gaps are drawn by it, at its speed."""
    if INTERPOLATED_RANGES not in layer.fields().names():
        return solid
    whole, recorded, filled = (solid.symbolLayer(0).clone() for _ in range(3))
    filled.setUseCustomDashPattern(True)
    filled.setCustomDashVector(DASH_AND_SPACE_MM)
    filled.setPenCapStyle(Qt.PenCapStyle.FlatCap)
    parts = [vary(whole, Setting.LayerEnabled, f"NOT {HAS_GAPS}")]
    for first, stroke in enumerate((recorded, filled)):
        spans = generated(SPANS.format(first=first), QgsLineSymbol([stroke]))
        parts.append(vary(spans, Setting.LayerEnabled, HAS_GAPS))
    symbol = QgsLineSymbol(parts)
    symbol.setOpacity(solid.opacity())
    return symbol
