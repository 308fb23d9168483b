"""The style of each kind of result. Each function returns one that dresses a layer."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial, wraps
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeatureRenderer,
    QgsFeatureRequest,
    QgsGraduatedSymbolRenderer,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)

from .filled import dashed_where_filled
from .legend import Legend
from .palette import FIRST, INK, NOISE, cluster_colours, paler
from .symbols import line, marker, moving, number_labels, show_labels, trip_line

BLUE, RED = FIRST[:2]
# Falls steadily in lightness, so that it reads in any kind of vision.
LOW_TO_HIGH = ("#fdb42f", "#ed7953", "#cc4778", "#8f0da4", "#2a0593")


def style(dress: Callable[..., None]) -> Callable[..., Callable[[QgsVectorLayer], None]]:
    """Lets `dress(*facts, layer)` be given its facts now and its layer later."""
    return wraps(dress)(lambda *facts: partial(dress, *facts))


@style
def trajectories(count: int, layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(trip_symbol(BLUE, 0.45, count, dashed_in=layer)))


@style
def backdrop(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(line(NOISE, 0.2, 0.5)))
    layer.setOpacity(0.5)


@style
def assigned(legend: Legend, layer: QgsVectorLayer) -> None:
    """Here the trips that fit no route are the news, so they are dark and on top."""
    categories = [
        (entry.cluster_id, trip_symbol(entry.colour, 0.4, entry.size), entry.label)
        for entry in legend.entries
    ]
    if legend.noise:
        categories.append(("", trip_symbol(INK, 0.35, legend.noise), legend.noise_label))
    layer.setRenderer(categorised("cluster_id", categories))
    draw_in_order(layer, "cluster_id IS NULL")


@style
def stops(durations: pd.Series, layer: QgsVectorLayer) -> None:
    def symbol(level: int) -> QgsSymbol:
        return marker(LOW_TO_HIGH[level], 1.8 + 0.6 * level, opacity=0.85)

    layer.setRenderer(graduated("duration_s / 60", durations / 60, "min", symbol))


@style
def removed(counts: Counter[str], layer: QgsVectorLayer) -> None:
    categories = [
        (reason, marker(colour, 1.8), f"{reason} ({count:,})")
        for (reason, count), colour in zip(
            counts.most_common(), cluster_colours(len(counts)), strict=True
        )
    ]
    layer.setRenderer(categorised("reason", categories))


@style
def vertices(layer: QgsVectorLayer) -> None:
    categories = [
        (0, marker(BLUE, 1.4), "Recorded"),
        (1, marker(RED, 1.6, "diamond"), "Interpolated"),
    ]
    # The second name is a Shapefile's.
    layer.setRenderer(categorised("if(try(interpolated, interpolat), 1, 0)", categories))


@style
def matches(ranks: pd.Series, layer: QgsVectorLayer) -> None:
    """The nearest are darkest, thickest and on top."""
    last = int(ranks.max()) if len(ranks) else 1
    ends = np.unique(np.geomspace(1, last, len(LOW_TO_HIGH)).round().astype(int)).tolist()
    ranges = []
    for level, (before, end) in enumerate(pairwise([0, *ends])):
        text = f"Rank {end}" if end == before + 1 else f"Ranks {before + 1} to {end}"
        colour = LOW_TO_HIGH[-1 - level]
        symbol = moving(trip_line(colour, 1.1 - 0.18 * level), colour)
        ranges.append(QgsRendererRange(before + 0.5, end + 0.5, symbol, text))
    layer.setRenderer(QgsGraduatedSymbolRenderer("rank", ranges))
    draw_in_order(layer, "-rank")


@style
def links(costs: pd.Series, layer: QgsVectorLayer) -> None:
    layer.setRenderer(graduated("cost", costs, "", lambda level: line(LOW_TO_HIGH[level], 0.5)))


@style
def hotspots(visits: pd.Series, layer: QgsVectorLayer) -> None:
    def symbol(level: int) -> QgsSymbol:
        return marker(LOW_TO_HIGH[level], 4 + 1.6 * level, opacity=0.85)

    layer.setRenderer(graduated("visits", visits, "visits", symbol))
    draw_in_order(layer, "-visits")
    show_labels(layer, number_labels(layer, "visits"))


def trip_symbol(
    colour: str,
    width: float,
    count: int,
    *,
    pale: float = 0,
    dashed_in: QgsVectorLayer | None = None,
) -> QgsSymbol:
    """For `count` trips. Many lines on one street add up, so each is fainter."""
    opacity = 0.9 * max(min(1, (10 / max(count, 1)) ** 0.25), 0.2)
    symbol = trip_line(paler(colour, pale), width, opacity)
    return moving(symbol if dashed_in is None else dashed_where_filled(symbol, dashed_in), colour)


def categorised(field: str, categories: Iterable[tuple[Any, QgsSymbol, str]]) -> QgsFeatureRenderer:
    return QgsCategorizedSymbolRenderer(field, [QgsRendererCategory(*each) for each in categories])


def graduated(
    expression: str, values: pd.Series, unit: str, symbol: Callable[[int], QgsSymbol]
) -> QgsFeatureRenderer:
    """Classes of about equal count."""
    shares = np.linspace(0, 1, len(LOW_TO_HIGH) + 1)
    breaks = (
        np.unique(np.quantile(values, shares, method="nearest")).tolist() if len(values) else [0]
    )
    bounds = list(pairwise(breaks)) or [(breaks[0], breaks[0])]
    levels = np.linspace(len(LOW_TO_HIGH) - 1, 0, len(bounds)).round().astype(int)[::-1].tolist()
    ranges = [
        QgsRendererRange(
            low - 1e-6,
            high + 1e-6,
            symbol(level),
            f"{_short(low)} to {_short(high)} {unit}".strip(),
        )
        for level, (low, high) in zip(levels, bounds, strict=True)
    ]
    return QgsGraduatedSymbolRenderer(expression, ranges)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def draw_in_order(layer: QgsVectorLayer, expression: str) -> None:
    """Rising, so the highest is on top; NULL is underneath."""
    clause = QgsFeatureRequest.OrderByClause(expression, True, True)
    layer.renderer().setOrderBy(QgsFeatureRequest.OrderBy([clause]))
    layer.renderer().setOrderByEnabled(True)
