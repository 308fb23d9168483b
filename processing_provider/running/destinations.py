"""Where each output of a run is sent, and what it must not overwrite. Read on the main thread."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterFeatureSink,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...core.errors import InputError
from ..layers.destination import Place, check_places, place_of, place_of_layer
from ..layers.origin import Origin, first_table, recording_at
from ..parameters.typed import Values, plain_value


@dataclass(frozen=True)
class Destinations:
    sinks: dict[str, Place | None]  # None for a temporary layer or a server
    files: dict[str, Place]

    @classmethod
    def of(
        cls,
        algorithm: QgsProcessingAlgorithm,
        given: Values,
        values: Values,
        context: QgsProcessingContext,
    ) -> "Destinations":
        """Those that were asked for. Refuses any that would destroy something."""
        found = cls({}, {})
        for each in algorithm.destinationParameterDefinitions():
            name = each.name()
            if not isinstance(each, QgsProcessingParameterFeatureSink):
                if values.get(name):
                    found.files[name] = Place(Path(values[name]))
            elif (address := plain_value(given, name, context)) or name == "OUTPUT":
                place = place_of(str(address or ""), f".{each.defaultFileExtension()}")
                if place and not (each.hasGeometry() or place.format.holds_tables):
                    raise InputError(f"{name} is a table. Save it as CSV or a GeoPackage.")
                found.sinks[name] = place
        inputs = [*_inputs(values, found.places()), *_inputs_of_model(context)]
        edited = [place_of_layer(layer) for layer in _layers_being_edited(context)]
        in_use = [("an input", place) for place in inputs]
        in_use += [("a layer that is being edited", place) for place in edited if place]
        check_places(in_use, found.places())
        return found

    def places(self) -> dict[str, Place]:
        return {name: place for name, place in self.sinks.items() if place} | self.files


def _inputs(values: Values, outputs: dict[str, Place]) -> Iterator[Place]:
    for origin in values.values():
        if isinstance(origin, Origin) and origin.path:
            yield Place(origin.path, origin.table)
    yield from (Place(Path(path)) for path in values.get("FILES") or [])
    if values.get("FOLDER"):
        folder = Path(values["FOLDER"]).resolve()
        for place in outputs.values():
            if place.path.resolve().is_relative_to(folder) and recording_at(str(place.path)):
                yield place


def _inputs_of_model(context: QgsProcessingContext) -> Iterator[Place]:
    """A step of a model gets the layers of the model's inputs and earlier steps as variables."""
    variables = context.expressionContext()
    scope = variables.scope(variables.indexOfScope("algorithm_inputs"))
    for name in scope.variableNames() if scope else ():
        if not scope.hasVariable(f"{name}_minx"):  # only a layer comes with its extent
            continue
        layer = variables.variable(name)
        if isinstance(layer, str) and (path := recording_at(layer)):
            yield Place(path)
            continue
        if isinstance(layer, str):
            layer = QgsProcessingUtils.mapLayerFromString(layer, context)
        if isinstance(layer, QgsMapLayer) and (place := place_of_layer(layer)):
            yield Place(place.path, place.table or first_table(place.path))


def _layers_being_edited(context: QgsProcessingContext) -> list[QgsVectorLayer]:
    layers = context.project().mapLayers().values() if context.project() else ()
    return [layer for layer in layers if isinstance(layer, QgsVectorLayer) and layer.isModified()]
