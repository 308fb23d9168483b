"""The algorithms behind the panel's buttons, and where their layers go."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import processing
from qgis.core import (
    QgsApplication,
    QgsDataProvider,
    QgsDataSourceUri,
    QgsFeature,
    QgsGeometry,
    QgsNullSymbolRenderer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)

from ...processing_provider.maps.desktop import unmarked
from ...processing_provider.running.recipe import Recipe
from .results import ANSWERS, Result, answer_of, set_shown
from .session import Session
from .start import Start

TABLES = {"OUTPUT": "trips", "ROUTES": "routes", "DETOURS": "detours"}
LEVELS = ("COARSER", "NORMAL", "FINER")
FOR_STORED_TRIPS = ("GROUP_FIELD", "MIN_SIZE", "LOCAL_ZONE")  # the settings that still apply

Parameters = dict[str, Any]


class Jobs:
    def __init__(self, session: Session, start: Start) -> None:
        self._session, self._start, self._activity = session, start, session.activity

    def find_routes(self) -> None:
        def load(results: Parameters, context: QgsProcessingContext) -> None:
            for layer in _taken(context):
                project.addMapLayer(layer)
            if recordings := project.layerTreeRoot().findLayer(inputs.get("INPUT", "")):
                recordings.setItemVisibilityChecked(False)
            self._session.awaits_result = True

        inputs, project = self._start.inputs(), QgsProject.instance()
        self._activity.run("findroutes", inputs | self._loaded_outputs(), load)

    def open_dialog(self) -> None:
        given = self._start.inputs() | self._loaded_outputs()
        dialog = processing.createAlgorithmDialog("trajlab:findroutes", given)
        dialog.algorithmFinished.connect(self._follow_dialog)
        dialog.show()

    def _follow_dialog(self, succeeded: bool, results: Parameters) -> None:
        self._session.awaits_result = succeeded

    def level_beside(self, result: Result, step: int) -> str | None:
        """One coarser (-1) or finer (1), if there is one."""
        recipe = Recipe.of(result.main)
        if (
            result.trips is None
            or result.routes is None
            or recipe.algorithm not in ("", "findroutes")
        ):
            return None
        index = LEVELS.index(_level_of(recipe)) + step
        return LEVELS[index] if 0 <= index < len(LEVELS) else None

    def change_level(self, result: Result, level: str) -> None:
        """The same layers show another file. The earlier one stays, so going back is at once."""
        self._session.choose(None)
        recipe, outputs = Recipe.of(result.main), result.outputs
        levels = dict(recipe.levels)
        if all(layer.providerType() == "ogr" for layer in outputs.values()):
            levels[_level_of(recipe)] = {name: layer.source() for name, layer in outputs.items()}

        def show(uris: Parameters, _: object = None) -> None:
            if result not in self._session.results:
                return
            self._session.open(result)
            after = replace(recipe, inputs=recipe.inputs | {"DETAIL": level}, levels=levels)
            for name, layer in outputs.items():
                options = QgsDataProvider.ProviderOptions()
                layer.removeSelection()
                if layer is not result.detours:  # or QGIS would rebuild the outdated style, slowly
                    layer.setRenderer(QgsNullSymbolRenderer())
                layer.setDataSource(uris[name], layer.name(), "ogr", options)
                after.attach_to(layer)
            self._session.read()  # which styles them anew

        known = levels.get(level, {})
        if all(_file_of(known.get(name, "")).is_file() for name in outputs):
            show(known)
            return
        path = self._start.new_file(f"{_stem(result)}-{level.lower()}")
        given = self._recordings(result, "findroutes") | {"DETAIL": level}
        self._activity.run(
            "findroutes", given | {name: _table(path, name) for name in outputs}, show
        )

    def flows(self, result: Result, then: Callable[[QgsVectorLayer], None]) -> None:
        self._ask(result, "flows", "Flows", self._recordings(result, "flows"), then)

    def similar(self, result: Result, trip: QgsFeature, name: str) -> None:
        def part(condition: str) -> QgsProcessingFeatureSourceDefinition:
            layer_id = result.outputs["OUTPUT"].id()
            return QgsProcessingFeatureSourceDefinition(layer_id, filterExpression=condition)

        def say(matches: QgsVectorLayer) -> None:
            self._activity.conclude(f"The {matches.featureCount():,} trips most like {name}")

        given = {"INPUT": part(f"$id <> {trip.id()}"), "QUERY": part(f"$id = {trip.id()}")}
        self._ask(result, "search", f"Trips like {name}", given, say)

    def passes(
        self, result: Result, line: QgsGeometry, then: Callable[[QgsVectorLayer], None]
    ) -> None:
        """`line` is in the map's CRS."""
        stretch, feature = QgsVectorLayer("LineString", "Stretch", "memory"), QgsFeature()
        stretch.setCrs(self._session.canvas.mapSettings().destinationCrs())
        feature.setGeometry(line)
        stretch.dataProvider().addFeature(feature)
        self._stretch = stretch  # Processing does not keep it alive
        given = {"INPUT": result.outputs["OUTPUT"].id(), "SEGMENTS": stretch}
        zone = Recipe.of(result.main).inputs.get("LOCAL_ZONE")
        self._ask(result, "passes", "Passes", given | {"LOCAL_ZONE": zone}, then)

    def _ask(
        self,
        result: Result,
        name: str,
        title: str,
        given: Parameters,
        then: Callable[[QgsVectorLayer], None],
    ) -> None:
        """The answer goes on top of the result, in place of the last one to that question."""
        project, earlier = QgsProject.instance(), answer_of(result, name)
        owner = f"{name} {result.main.id()}"

        def show(results: Parameters, context: QgsProcessingContext) -> None:
            if result not in self._session.results:
                return
            layer = answer_of(result, name)
            # Where it wrote the file of the last answer, the run has reloaded that layer instead.
            for new in _taken(context):
                if layer is not None:
                    project.removeMapLayer(layer)
                layer = project.addMapLayer(unmarked(new), False)
                layer.setCustomProperty(ANSWERS, owner)
                result.group.insertLayer(0, layer)
            if layer is not None:
                layer.setName(title)
                set_shown(layer, True)
                then(layer)

        path = self._start.new_file(f"{_stem(result)}-{name}")
        if earlier is not None and _file_of(earlier.source()).parent == path.parent:
            path = _file_of(earlier.source())
        output = QgsProcessingOutputLayerDefinition(str(path), project)
        self._activity.run(name, given | {"OUTPUT": output}, show)

    def _recordings(self, result: Result, name: str) -> Parameters:
        """What the result was made from or, where that is gone, its own trips."""
        recipe, algorithm = Recipe.of(result.main), _algorithm(name)
        # A project may come from someone else, so it never says where anything is sent.
        settings = {
            each.name() for each in algorithm.parameterDefinitions() if not each.isDestination()
        }
        inputs = {
            key: recipe.inputs[key] for key in recipe.inputs.keys() & settings - {"SCHEDULER"}
        }
        sources = [*inputs.get("FILES", ()), *filter(None, map(inputs.get, ("INPUT", "FOLDER")))]
        if recipe.algorithm == "findroutes" and sources and all(map(_is_there, sources)):
            return inputs
        first = next(iter(recipe.levels.values()), {}).get("OUTPUT", "")
        trips = first if _file_of(first).is_file() else result.outputs["OUTPUT"].id()
        kept = {key: inputs[key] for key in FOR_STORED_TRIPS if key in inputs}
        contents = self._session.contents
        kept |= contents.comparing() if contents else {}
        return {"INPUT": trips} | {key: kept[key] for key in kept.keys() & settings}

    def _loaded_outputs(self) -> Parameters:
        path = self._start.new_file(f"{self._start.name}-routes")
        return {
            name: QgsProcessingOutputLayerDefinition(_table(path, name), QgsProject.instance())
            for name in TABLES
        }


def _taken(context: QgsProcessingContext) -> Iterator[QgsVectorLayer]:
    """The styled layers that a run has opened for loading."""
    for uri, details in context.layersToLoadOnCompletion().items():
        opened = QgsProcessingUtils.mapLayerFromString(uri, context, False)
        if (layer := context.takeResultLayer(opened.id())) is not None:
            layer.setName(details.name)
            yield layer


def _is_there(source: str) -> bool:
    """A file, or a layer by its id. A temporary one comes back empty from a restart."""
    layer = QgsProject.instance().mapLayer(source)
    return Path(source).exists() if layer is None else layer.isValid() and layer.featureCount() != 0


def _level_of(recipe: Recipe) -> str:
    return str(recipe.inputs.get("DETAIL", "NORMAL")).upper()


def _stem(result: Result) -> str:
    name = Recipe.of(result.main).title.partition(": ")[2]
    is_file = result.main.providerType() == "ogr"
    return name or (_file_of(result.main.source()).stem if is_file else "routes")


def _table(path: Path, name: str) -> str:
    uri = QgsDataSourceUri()
    uri.setDatabase(path.as_posix())
    uri.setDataSource("", TABLES[name], "geom")
    return f"ogr:{uri.uri()}"


def _file_of(source: str) -> Path:
    return Path(source.partition("|")[0])


def _algorithm(name: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"trajlab:{name}")
