"""The styles of flows along streets and between places."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from qgis.core import (
    Qgis,
    QgsExpression,
    QgsGraduatedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsProperty,
    QgsRendererRange,
    QgsRuleBasedRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsVectorLayer,
)

from .palette import NOISE
from .styles import categorised, draw_in_order, style
from .symbols import line, marker, number_labels, show_labels
from .volumes import Band, Volumes, group_label

# Red to blue, with no step that is pale or that colour-blind eyes confuse.
SLOW_TO_FAST = ("#a50026", "#f46d43", "#e6b333", "#5ea7cf", "#313695")
KMH = 3.6
MOST_ARROWS = 2000  # the quietest bands are switched off to stay under this
FAINT_FROM = 60  # arrows; the bands that come after so many are fainter
NUMBERED_PLACES = 15
Rule, Setting = QgsRuleBasedRenderer.Rule, QgsSymbolLayer.Property


@style
def flow_map(
    volumes: Volumes, speeds: pd.Series, close_scale: float, layer: QgsVectorLayer
) -> None:
    """By trips, with each direction apart from 1:`close_scale` on. A second style shows speed."""
    styles, trips = layer.styleManager(), _column(layer, "trips")
    if speeds.notna().any():
        _by_speed(volumes, speeds * KMH, layer)
        styles.removeStyle("Speed")
        styles.addStyleFromLayer("Speed")
    if volumes.group_field:
        _by_group(volumes, layer, lambda colour: line(colour, 1), sides=True)
        return
    root = Rule(None)
    for band in volumes.bands[::-1]:
        root.appendChild(
            Rule(
                line(band.colour, band.width_mm),
                round(close_scale),
                0,
                _within(band, trips),
                band.label,
            )
        )
    if layer.minimumValue(layer.fields().indexOf("trips")) == 0:
        root.appendChild(Rule(line(NOISE, 0.15), 0, 0, f"{trips} = 0", "No trips"))
    for name, side in (("forward", 1), ("backward", -1)):
        own = _column(layer, f"trips_{name}")
        label = f"Zoomed in: trips {name}"
        root.appendChild(
            Rule(_direction(volumes, own, side), 0, round(close_scale), f"{own} > 0", label)
        )
    layer.setRenderer(QgsRuleBasedRenderer(root))
    draw_in_order(layer, trips)


@style
def arrows(volumes: Volumes, counts: pd.Series, layer: QgsVectorLayer) -> None:
    trips = _column(layer, "trips")
    if volumes.group_field:
        size = _banded(volumes, trips, lambda band: _head_mm(band.width_mm))
        _by_group(volumes, layer, lambda colour: _arrow(colour, 1, size), sides=False)
        return
    root = Rule(None)
    for band in volumes.bands[::-1]:
        symbol = _arrow(band.colour, band.width_mm, str(_head_mm(band.width_mm)))
        so_far = int((counts >= band.least).sum()) if root.children() else 1
        symbol.setOpacity(min(1, FAINT_FROM / max(so_far, 1)) ** 0.7)
        rule = Rule(symbol, 0, 0, _within(band, trips), band.label)
        rule.setActive(so_far <= MOST_ARROWS)
        root.appendChild(rule)
    layer.setRenderer(QgsRuleBasedRenderer(root))
    draw_in_order(layer, trips)


@style
def places(table: pd.DataFrame, layer: QgsVectorLayer) -> None:
    """Sized by their trips. The busiest show their number, if they have one."""
    ends = table["departures"] + table["arrivals"]
    own = f"({_column(layer, 'departures')} + {_column(layer, 'arrivals')})"
    symbol, is_numbered = marker("#333333", 4), table["place_id"].dtype.kind == "i"
    least = max(int(ends.nlargest(NUMBERED_PLACES).min()), 1)
    size = (
        f"if({own} >= {least}, {3.8 if is_numbered else 1.5}, 1) + 2.5 * sqrt({own} / {ends.max()})"
    )
    symbol.setDataDefinedSize(QgsProperty.fromExpression(size))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    draw_in_order(layer, own)
    if is_numbered:
        labels = number_labels(layer, f"if({own} >= {least}, place_id, NULL)")
        labels.isExpression = True
        show_labels(layer, labels)


def _by_speed(volumes: Volumes, speeds: pd.Series, layer: QgsVectorLayer) -> None:
    """In even steps over the usual speeds. The outer classes are open."""
    trips, (slow, fast) = _column(layer, "trips"), speeds.quantile([0.05, 0.95])
    steps = np.linspace(min(slow, 0.8 * fast), max(fast, 1.2 * slow), len(SLOW_TO_FAST) + 1)[1:-1]
    breaks = sorted({float(f"{step:.2g}") for step in steps})
    labels = [
        f"Under {breaks[0]:g}",
        *(f"{a:g} to {b:g}" for a, b in pairwise(breaks)),
        f"Over {breaks[-1]:g}",
    ]
    width = _banded(volumes, trips, lambda band: max(band.width_mm, 0.5))
    ranges = [
        QgsRendererRange(low, high, _varying(line(colour, 1), StrokeWidth=width), f"{label} km/h")
        for (low, high), label, colour in zip(
            pairwise([0, *breaks, 1e9]), labels, SLOW_TO_FAST, strict=False
        )
    ]
    layer.setRenderer(
        QgsGraduatedSymbolRenderer(f"{_column(layer, 'typical_speed')} * {KMH}", ranges)
    )
    draw_in_order(layer, trips)


def _by_group(
    volumes: Volumes, layer: QgsVectorLayer, symbol: Callable[[str], QgsLineSymbol], *, sides: bool
) -> None:
    """With `sides`, the groups take the two sides of a street in turn. The narrowest is on top."""
    trips = _column(layer, "trips")
    width, categories = _banded(volumes, trips, lambda band: band.width_mm), []
    for index, (value, colour) in enumerate(volumes.groups.items()):
        own = _varying(symbol(colour), StrokeWidth=width)
        if sides:
            _varying(own, Offset=f"{(-1) ** index} * ({width}) / 2")
        key = value if isinstance(value, int | float | None) else str(value)
        categories.append((key, own, group_label(value)))
    layer.setRenderer(categorised(_column(layer, str(volumes.group_field)), categories))
    draw_in_order(layer, f"-{trips}")


def _direction(volumes: Volumes, trips: str, side: int) -> QgsSymbol:
    """To the right of the way of travel, with arrows."""
    width = _banded(volumes, trips, lambda band: band.width_mm + 0.3)
    colour, offset = (
        _banded(volumes, trips, lambda band: band.colour),
        f"{side} * (({width}) / 2 + 0.3)",
    )
    symbol = _varying(
        line(volumes.bands[-1].colour, 1), StrokeWidth=width, StrokeColor=colour, Offset=offset
    )
    head = marker(volumes.bands[-1].colour, 2.5, "triangle")
    head.setAngle(90 * side)
    heads = QgsMarkerLineSymbolLayer(True, 25)
    heads.setOffsetAlongLine(10)
    heads.setSubSymbol(_varying(head, Size=f"1.6 + 1.2 * ({width})", FillColor=colour))
    heads.setDataDefinedProperty(Setting.Offset, QgsProperty.fromExpression(offset))
    symbol.appendSymbolLayer(heads)
    return symbol


def _arrow(colour: str, width: float, size: str) -> QgsLineSymbol:
    """The head is halfway along, because the heads of a busy place would cover each other."""
    symbol, head = line(colour, width, 0.9), marker(colour, _head_mm(width), "triangle")
    head.setAngle(90)
    heads = QgsMarkerLineSymbolLayer(True)
    heads.setPlacements(Qgis.MarkerLinePlacement.CentralPoint)
    heads.setSubSymbol(_varying(head, Size=size))
    symbol.appendSymbolLayer(heads)
    return symbol


def _head_mm(width: float) -> float:
    return 1.8 + 1.6 * width


def _varying(symbol: QgsSymbol, **expressions: str) -> QgsSymbol:
    for name, expression in expressions.items():
        value = QgsProperty.fromExpression(expression)
        symbol.symbolLayer(0).setDataDefinedProperty(getattr(Setting, name), value)
    return symbol


def _banded(volumes: Volumes, trips: str, value: Callable[[Band], float | str]) -> str:
    """An expression for the `value` of the band that `trips` falls in."""
    *lower, top = (
        f"'{each}'" if isinstance(each, str) else f"{each:.2f}"
        for each in map(value, volumes.bands)
    )
    cases = [
        f"WHEN {trips} <= {b.most} THEN {own}" for b, own in zip(volumes.bands, lower, strict=False)
    ]
    return f"CASE {' '.join(cases)} ELSE {top} END" if cases else top


def _within(band: Band, trips: str) -> str:
    return f"{trips} >= {band.least} AND {trips} <= {band.most}"


def _column(layer: QgsVectorLayer, name: str) -> str:
    """A Shapefile cuts names to ten letters."""
    return QgsExpression.quotedColumnRef(name if layer.fields().indexOf(name) >= 0 else name[:10])
