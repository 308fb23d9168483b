"""The styles of routes and of their trips: a few routes strongly, and the rest quietly."""

from collections.abc import Mapping

from qgis.core import (
    QgsExpression,
    QgsLabelLineSettings,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsVectorLayer,
)

from ..legend import QUIET_MM, Entry, Legend, RouteId, others_label
from ..palette import NOISE, QUIET, QUIET_TRIP
from ..styles import categorised, draw_in_order, style, trip_symbol
from ..symbols import (
    IS_PLAYING,
    directed_line,
    highlight_selection,
    line,
    number_labels,
    show_labels,
    yielding,
)
from .side_by_side import Layout, Placing

MOST_UNFOLDED = 100  # quiet routes with a line of their own in the legend

Rule = QgsRuleBasedRenderer.Rule


@style
def routes(legend: Legend, layout: Layout, layer: QgsVectorLayer) -> None:
    """Thin lines lie over wide ones, so both show. The quiet ones fold away in the legend."""
    root = Rule(None)
    for entry in legend.strong:
        offset = layout.get(entry.cluster_id, Placing()).offset_mm
        root.appendChild(_rule(entry, directed_line(entry.colour, entry.width_mm, offset)))
    if quiet := legend.quiet:
        others = Rule(None, label=others_label(quiet), elseRule=True)
        for entry in quiet[:MOST_UNFOLDED]:
            others.appendChild(_rule(entry, yielding(line(QUIET, QUIET_MM))))
        if rest := quiet[MOST_UNFOLDED:]:
            symbol = yielding(line(QUIET, QUIET_MM))
            others.appendChild(Rule(symbol, label=others_label(rest), elseRule=True))
        root.appendChild(others)
    layer.setRenderer(QgsRuleBasedRenderer(root))
    draw_in_order(layer, f"if({_is_among(legend.strong)}, cluster_id, NULL)")
    _badges(legend.strong, layout, layer)


@style
def trips_by_route(legend: Legend, layer: QgsVectorLayer) -> None:
    """Faint, as the backdrop to their routes. With no routes, the trips are all there is to see."""
    categories: list[tuple[object, QgsSymbol, str]] = [
        (entry.cluster_id, trip_symbol(entry.colour, 0.25, entry.size, pale=0.5), entry.label)
        for entry in legend.strong
    ]
    if quiet := legend.quiet:
        symbol = trip_symbol(QUIET_TRIP, 0.2, sum(entry.size for entry in quiet), pale=0.75)
        categories.append(([entry.cluster_id for entry in quiet], symbol, others_label(quiet)))
    if legend.noise:
        width, pale = (0.15, 0.5) if legend.entries else (0.4, 0)
        symbol = trip_symbol(NOISE, width, legend.noise, pale=pale)
        categories.append(("", symbol, legend.noise_label))
    layer.setRenderer(categorised("cluster_id", categories))
    draw_in_order(layer, _is_among(legend.strong))
    highlight_selection(layer)


@style
def trips_of(entry: Entry, layer: QgsVectorLayer) -> None:
    """Those of one route, and no others."""
    symbol = trip_symbol(entry.colour, 0.3, entry.size, pale=0.3, dashed_in=layer)
    layer.setRenderer(categorised("cluster_id", [(entry.cluster_id, symbol, entry.label)]))
    highlight_selection(layer)


def is_route(cluster_id: RouteId) -> str:
    return QgsExpression.createFieldEqualityExpression("cluster_id", cluster_id)


def _rule(entry: Entry, symbol: QgsSymbol) -> QgsRuleBasedRenderer.Rule:
    return Rule(symbol, filterExp=is_route(entry.cluster_id), label=entry.label)


def _badges(entries: list[Entry], layout: Layout, layer: QgsVectorLayer) -> None:
    """Only strong routes have one: another's would sit on a line that hides its own."""
    badges = number_labels(layer, _by_route({each.cluster_id: each.badge for each in entries}))
    badges.isExpression = True
    badges.lineSettings().setAnchorClipping(QgsLabelLineSettings.AnchorClipping.UseEntireLine)
    badges.lineSettings().setAnchorTextPoint(QgsLabelLineSettings.AnchorTextPoint.CenterOfText)
    places = {key: round(placing.badge_at, 3) for key, placing in layout.items()}
    colours = {entry.cluster_id: entry.colour for entry in entries}
    for name, expression in (
        (QgsPalLayerSettings.Property.LineAnchorPercent, _by_route(places)),
        (QgsPalLayerSettings.Property.ShapeFillColor, _by_route(colours)),
        (QgsPalLayerSettings.Property.Show, f"NOT {IS_PLAYING}"),
    ):
        badges.dataDefinedProperties().setProperty(name, QgsProperty.fromExpression(expression))
    show_labels(layer, badges)


def _by_route(values: Mapping[RouteId, str | float]) -> str:
    """An expression for the feature's own value, or NULL."""
    pairs = (QgsExpression.quotedValue(each) for pair in values.items() for each in pair)
    return f"map_get(map({', '.join(pairs)}), cluster_id)"


def _is_among(entries: list[Entry]) -> str:
    keys = ", ".join(QgsExpression.quotedValue(entry.cluster_id) for entry in entries)
    return f"coalesce(array_contains(array({keys}), cluster_id), false)"
