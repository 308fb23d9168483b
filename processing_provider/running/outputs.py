"""The outputs of one run: created as the job asks, styled at its end, removed if it fails."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.io.features import Features
from ..layers.columns import fields_of
from ..layers.destination import Place, check_places, place_of
from ..layers.geopackage import GeoPackageWriter
from ..layers.origin import Origin, recording_at
from ..layers.sink import SinkWriter
from ..maps.basemap import Basemap
from ..maps.desktop import mark_results
from ..maps.details import describe_fields, save_style
from ..parameters.kinds import Values, is_empty

Writer = SinkWriter | GeoPackageWriter
Style = Callable[[QgsVectorLayer], None]


@dataclass(frozen=True)
class Written:
    uri: str
    place: Place | None
    title: str
    style: Style | None

    def dress(self, layer: QgsVectorLayer) -> QgsVectorLayer:
        describe_fields(layer)
        if self.style is not None:
            self.style(layer)
        return layer

    def open(self) -> QgsVectorLayer:
        """A styled layer of its own, apart from the one that Processing holds."""
        options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
        return self.dress(QgsVectorLayer(self.uri, self.title, "ogr", options))


class Outputs:
    """Used on QGIS's threads only."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, given: Values, context: QgsProcessingContext
    ) -> None:
        self._algorithm, self._given, self._context = algorithm, given, context
        self._writer: Writer | None = None
        self._closes_into: Place | None = None
        self._made: list[Place] = []
        self.layers: dict[str, Written] = {}
        self.on_map: dict[str, Written] = {}
        self.titles = {each.name(): each.description() for each in algorithm.parameterDefinitions()}
        # From the bottom of the map to its top.
        self._stack = [each.name for each in sorted(algorithm.PARAMETERS, key=lambda p: p.level)]
        self._files = [
            each.name()
            for each in algorithm.destinationParameterDefinitions()
            if not isinstance(each, QgsProcessingParameterFeatureSink)
        ]
        self.sinks = {
            sink.name(): place_of(given[sink.name()], context, f".{sink.defaultFileExtension()}")
            for sink in algorithm.destinationParameterDefinitions()
            if isinstance(sink, QgsProcessingParameterFeatureSink)
            and not is_empty(given, sink.name())
        }

    def check(self, values: Values) -> None:
        places = {name: place for name, place in self.sinks.items() if place}
        places |= {name: Place(Path(values[name])) for name in self._files if values.get(name)}
        origins = [value for value in values.values() if isinstance(value, Origin)]
        inputs = [Place(origin.path, origin.table) for origin in origins if origin.path]
        inputs += [Place(Path(path)) for path in values.get("FILES") or []]
        if values.get("FOLDER"):
            folder = Path(values["FOLDER"]).resolve()
            within = [
                place for place in places.values() if place.path.resolve().is_relative_to(folder)
            ]
            inputs += [place for place in within if recording_at(str(place.path))]
        check_places(inputs, places)

    def create(self, name: str, table: pa.Table, like: Features, style: Style | None) -> Writer:
        place, given = self.sinks[name], self._given[name]
        definition = given if isinstance(given, QgsProcessingOutputLayerDefinition) else None
        is_appending = definition is not None and definition.useRemapping()
        if place is not None and place.is_geopackage and not is_appending:
            uri, self._writer = place.uri, GeoPackageWriter(place, table, like)
            self._closes_into = place
            if definition is not None and definition.destinationProject is not None:
                title = definition.destinationName or self.titles[name]
                details = QgsProcessingContext.LayerDetails(
                    title, definition.destinationProject, name
                )
                self._context.addLayerToLoadOnCompletion(uri, details)
        else:
            kind = QgsWkbTypes.parseType(like.geometry_type.replace("None", "NoGeometry"))
            crs = QgsCoordinateReferenceSystem(like.crs or "")
            sink, uri = self._algorithm.parameterAsSink(
                self._given, name, self._context, fields_of(table), kind, crs
            )
            self._writer = SinkWriter(sink, place)
            if place is not None and not is_appending:
                self._made.append(place)
        self.layers[name] = Written(uri, place, self.titles[name], style)
        if self._context.willLoadLayerOnCompletion(uri):
            self._context.layerToLoadOnCompletionDetails(uri).layerSortKey = self._stack.index(name)
        return self._writer

    def create_for_map(
        self, name: str, table: pa.Table, like: Features, style: Style | None
    ) -> Writer:
        """A temporary copy of a layer that the map needs and that has no file to be read from."""
        place = Place(Path(QgsProcessingUtils.generateTempFilename(f"{name.lower()}.gpkg")))
        self.on_map[name] = Written(place.uri, place, self.titles[name], style)
        self._writer, self._closes_into = GeoPackageWriter(place, table, like), place
        return self._writer

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
        if self._closes_into is not None:
            self._made.append(self._closes_into)
        self._writer = self._closes_into = None

    def begin_file(self, path: str) -> None:
        self._made.append(Place(Path(path)))

    def discard(self) -> None:
        if self._writer is not None:
            self._writer.abandon()
        for place in self._made:
            place.remove()
        # The dialog loads a failed run's layers too.
        ours = {written.uri for written in self.layers.values()}
        to_load = self._context.layersToLoadOnCompletion()
        self._context.setLayersToLoadOnCompletion(
            {uri: to_load[uri] for uri in to_load.keys() - ours}
        )

    def release(self) -> None:
        del self._algorithm, self._given, self._context, self._writer

    def apply_styles(self, context: QgsProcessingContext, basemap: Basemap | None) -> None:
        """On the layers that Processing will load, and in their files for whoever opens them."""
        styled = []
        for written in (self.layers[name] for name in self._stack if name in self.layers):
            if written.place is not None and written.place.table is not None:
                _forget_tables(written.place.path, context)
            if layer := QgsProcessingUtils.mapLayerFromString(written.uri, context):
                styled.append(written.dress(layer))
                if written.place in self._made and layer.isSpatial():
                    save_style(layer, written.place.path)
        mark_results([layer for layer in styled if layer.isSpatial()], basemap)

    def map_layers(self) -> dict[str, Written]:
        """From the bottom up."""
        layers = self.layers | self.on_map
        return {name: layers[name] for name in self._stack if name in layers}


def _forget_tables(path: Path, context: QgsProcessingContext) -> None:
    """While QGIS has a GeoPackage open, it goes by the tables that it found on opening it."""
    for layer in context.temporaryLayerStore().mapLayers().values():
        if layer.source().startswith(str(path)):
            layer.reload()
