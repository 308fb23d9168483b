"""Finds TrajLab's results among a project's layers, by their fields and their contents."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFeatureRequest,
    QgsLayerTreeGroup,
    QgsLayerTreeLayer,
    QgsMapLayer,
    QgsProject,
    QgsVectorLayer,
)

from ...processing_provider.maps.fields import field_in, is_routes

# Layers with one of these only inherit the fields of the trips that they were made from.
DERIVED = ("query_id", "segment_id", "rank")
QUESTIONS = ("flows", "search", "passes")  # algorithms that the panel runs on a result
# A layer's property: the question that it answers, and the id of the result's main layer.
ANSWERS = "trajlab/answers"


@dataclass(frozen=True)
class Result:
    """It has trips, routes or both."""

    trips: QgsVectorLayer | None
    routes: QgsVectorLayer | None
    detours: QgsVectorLayer | None

    @property
    def outputs(self) -> dict[str, QgsVectorLayer]:
        """Its layers from the bottom up, under the names of their parameters."""
        named = {"OUTPUT": self.trips, "ROUTES": self.routes, "DETOURS": self.detours}
        return {name: layer for name, layer in named.items() if layer is not None}

    @property
    def main(self) -> QgsVectorLayer:
        return self.trips if self.routes is None else self.routes

    @property
    def group(self) -> QgsLayerTreeGroup:
        return node_of(self.main).parent()

    @property
    def title(self) -> str:
        node = node_of(self.main)  # it has none while it is being removed
        return (node is not None and node.parent().name()) or self.main.name()

    @contextmanager
    def legend_kept(self) -> Iterator[None]:
        """QGIS folds a long legend away whenever its style changes."""
        was_open = (node := node_of(self.main)) is not None and node.isExpanded()
        yield
        if was_open:
            node.setExpanded(True)


def results_in(project: QgsProject) -> list[Result]:
    """From the top of the legend down."""
    lines = [
        layer
        for layer in (node.layer() for node in project.layerTreeRoot().findLayers())
        if isinstance(layer, QgsVectorLayer)
        and layer.isValid()
        and layer.geometryType() == Qgis.GeometryType.Line
        and field_in(layer, "cluster_id")
        and not any(field_in(layer, name) for name in DERIVED)
    ]
    routes = [layer for layer in lines if is_routes(layer)]
    detours = [layer for layer in lines if field_in(layer, "farthest_m")]
    trips = [each for each in lines if field_in(each, "route_dist") and not is_routes(each)]

    def beside(layer: QgsVectorLayer, others: list[QgsVectorLayer]) -> list[QgsVectorLayer]:
        place = lines.index(layer)
        return sorted(
            others,
            key=lambda each: (not _are_together(each, layer), abs(lines.index(each) - place)),
        )

    pairs = []
    for layer in routes:
        own = next((each for each in beside(layer, trips) if _are_trips_of(each, layer)), None)
        trips = [each for each in trips if each is not own]
        pairs.append((own, layer))
    results = []
    for own, layer in [*pairs, *((each, None) for each in trips)]:
        main = own if layer is None else layer
        near = [each for each in beside(main, detours) if _are_together(each, main)]
        results.append(Result(own, layer, near[0] if near else None))
    return sorted(results, key=lambda result: lines.index(result.main))


def answer_of(result: Result, name: str) -> QgsVectorLayer | None:
    layers, owner = QgsProject.instance().mapLayers().values(), f"{name} {result.main.id()}"
    return next((each for each in layers if each.customProperty(ANSWERS) == owner), None)


def is_shown(layer: QgsMapLayer) -> bool:
    return (node := node_of(layer)) is not None and node.isVisible()


def set_shown(layer: QgsMapLayer | None, is_on: bool) -> None:
    if layer is not None and (node := node_of(layer)) is not None:
        node.setItemVisibilityChecked(is_on)
        if is_on:
            node.setItemVisibilityCheckedParentRecursive(True)


def node_of(layer: QgsMapLayer) -> QgsLayerTreeLayer:
    return QgsProject.instance().layerTreeRoot().findLayer(layer)


def _are_together(layer: QgsVectorLayer, other: QgsVectorLayer) -> bool:
    """In one group of the legend or, outside any, in one file."""
    group = node_of(layer).parent()
    if group.parent() is not None:
        return group is node_of(other).parent()
    return layer.source().partition("|")[0] == other.source().partition("|")[0]


def _are_trips_of(trips: QgsVectorLayer, routes: QgsVectorLayer) -> bool:
    """Whether they agree on the first route's size. With no routes, there is only their place."""
    sizes = [field_in(layer, "cluster_size") for layer in (trips, routes)]
    request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry).setLimit(1)
    route = next(routes.getFeatures(request), None)
    if route is None or not all(sizes):
        return all(sizes) and _are_together(trips, routes)
    is_on_it = QgsExpression.createFieldEqualityExpression("cluster_id", route["cluster_id"])
    trip = next(trips.getFeatures(request.setFilterExpression(is_on_it)), None)
    return trip is not None and trip[sizes[0]] == route[sizes[1]]
