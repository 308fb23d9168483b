"""The outputs of one run: staged as the job writes them, then put in place together, or dropped."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsFeedback,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.io.writers.fitting import DEGREES, Fitted
from ...core.io.writers.formats import holds_database, table_name
from ...core.io.writers.saving import require_fit
from ...core.io.writers.staging import Staging
from ..layers.columns import fields_of
from ..layers.database import end_logging, merging, tables_of
from ..layers.destination import Place, is_appending, place_of_layer
from ..layers.sink import add_features
from ..layers.style_files import save_style
from ..maps.basemap import Basemap
from ..maps.desktop import mark_results
from ..maps.details import describe_fields
from ..parameters.kinds import Values
from .destinations import Destinations

if TYPE_CHECKING:
    from .algorithm import Algorithm

Style = Callable[[QgsVectorLayer], None]


@dataclass(frozen=True)
class Written:
    """A layer in a file, which is `staged` until the run has succeeded, or else in a sink."""

    uri: str
    title: str
    style: Style | None
    place: Place | None = None
    staged: Place | None = None

    def dress(self, layer: QgsVectorLayer) -> QgsVectorLayer:
        describe_fields(layer)
        is_whole = self.place is None or self.place.format.is_styled
        if self.style is not None and is_whole and layer.isSpatial():
            self.style(layer)
        return layer

    def open(self) -> QgsVectorLayer:
        """A styled layer of its own, apart from the one that Processing holds."""
        options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
        uri = self.staged.uri if self.staged else self.uri
        return self.dress(QgsVectorLayer(uri, self.title, "ogr", options))


class Outputs:
    """Used on QGIS's threads only."""

    def __init__(
        self,
        algorithm: "Algorithm",
        destinations: Destinations,
        given: Values,
        context: QgsProcessingContext,
    ) -> None:
        self._algorithm, self._given, self._context = algorithm, given, context
        self.sinks, self._files = destinations.sinks, destinations.files
        self.titles = {each.name: each.label for each in algorithm.PARAMETERS}
        # From the bottom of the map to its top.
        self._stack = [each.name for each in sorted(algorithm.PARAMETERS, key=lambda p: p.level)]
        self.layers: dict[str, Written] = {}
        self._on_map: dict[str, Written] = {}
        self._sink: QgsFeatureSink = None
        self._staging = Staging()
        self.staged: dict[str, Path] = {}

    def stage(self) -> None:
        """Before the work starts, so that a place that cannot be written is refused at once."""
        for name, place in (self.sinks | self._files).items():
            if place and not (is_appending(self._given.get(name)) or _is_added_sheet(place)):
                if name in self.sinks:
                    require_fit(place.path)
                self.staged[name] = self._staging.beside(place.path)

    def begin_file(self, name: str, place: Place, kind: str, style: Style | None) -> Place:
        """Where to write the layer that goes to `place`."""
        if place.format.is_database:
            table = table_name(place.path, place.table)
            shares_file = holds_database(place.path) and set(tables_of(place.path)) - {table}
            # QGIS finds a table without geometry in an SQLite file only by its name.
            is_named = shares_file or (place.format.driver, kind) == ("SQLite", "None")
            place = replace(place, table=table) if is_named else place
            staged = Place(self.staged[name], table)
        else:
            staged, place = Place(self.staged[name], place.table), Place(place.path)
        uri = place.uri
        if place.format.driver == "GPX":  # QGIS would open its waypoints in any case
            place = replace(place, table="waypoints" if kind == "Point" else "tracks")
        self.layers[name] = Written(uri, self.titles[name], style, place, staged)
        return staged

    def begin_map_copy(self, name: str, style: Style | None) -> Place:
        """A temporary file for a layer that the map needs and that has none to be drawn from."""
        place = Place(Path(QgsProcessingUtils.generateTempFilename(f"{name.lower()}.gpkg")))
        self._on_map[name] = Written(place.uri, self.titles[name], style, place)
        return place

    def begin_sink(self, name: str, like: Fitted, style: Style | None) -> None:
        kind = QgsWkbTypes.parseType(like.geometry_type.replace("None", "NoGeometry"))
        crs = QgsCoordinateReferenceSystem(like.crs or "")
        given = self._given | {name: self._given.get(name) or "memory:"}
        self._sink, uri = self._algorithm.parameterAsSink(
            given, name, self._context, fields_of(like.table), kind, crs
        )
        self.layers[name] = Written(uri, self.titles[name], style)

    def add_to_sink(self, part: Fitted) -> None:
        add_features(self._sink, part)

    def close_sink(self) -> None:
        self._sink = None  # QGIS closes it with the last reference

    def map_layers(self) -> dict[str, Written]:
        """From the bottom up."""
        layers = self.layers | self._on_map
        return {
            name: layers[name]
            for name in self._stack
            if name in layers and layers[name].place and self._algorithm.draws(name)
        }

    def save_styles(self, say: Callable[[str], None]) -> None:
        """In the files, for whoever opens them."""
        planned = [place.path for place in self.sinks.values() if place]
        pages = [place.path for place in self._files.values()]
        for name, written in self.layers.items():
            place, staged = written.place, written.staged
            if place and staged and place.format.is_styled and self._algorithm.draws(name):
                save_style(written.open(), staged.path, place.path, planned, pages, say)
                if place.format.is_database:
                    end_logging(staged.path)

    def put_in_place(self, feedback: QgsFeedback) -> None:
        """A database is changed in a transaction, which ends once every file has its place."""
        databases = {
            written.staged.path: written.place.path
            for written in self.layers.values()
            if written.staged and written.place and holds_database(written.place.path)
        }
        with ExitStack() as transactions:
            for staged, path in databases.items():
                transactions.enter_context(merging(staged, path, feedback))
            with self._staging.placing():
                transactions.close()
        for name, written in self.layers.items():
            self._load_if_asked(name, written)

    def _load_if_asked(self, name: str, written: Written) -> None:
        given: Any = self._given.get(name)
        uri = written.place.uri if written.place else written.uri
        is_asked = (
            isinstance(given, QgsProcessingOutputLayerDefinition) and given.destinationProject
        )
        if written.place and is_asked:
            title = given.destinationName or written.title
            details = QgsProcessingContext.LayerDetails(
                title, given.destinationProject, name, QgsProcessingUtils.LayerHint.Vector
            )
            self._context.addLayerToLoadOnCompletion(uri, details)
        if self._context.willLoadLayerOnCompletion(uri):
            self._context.layerToLoadOnCompletionDetails(uri).layerSortKey = self._stack.index(name)

    def discard(self) -> None:
        self._staging.discard()
        # The dialog loads a failed run's layers too.
        ours = {written.uri for written in self.layers.values()}
        to_load = self._context.layersToLoadOnCompletion()
        self._context.setLayersToLoadOnCompletion(
            {uri: to_load[uri] for uri in to_load.keys() - ours}
        )

    def discard_files(self) -> None:
        """From any thread."""
        self._staging.discard()

    def release(self) -> None:
        del self._algorithm, self._given, self._context, self._sink

    def apply_styles(
        self, context: QgsProcessingContext, basemap: Basemap | None
    ) -> list[QgsVectorLayer]:
        """On the main thread, to the layers that Processing will load or the project shows."""
        _reload([place for place in self.sinks.values() if place], context)
        styled = []
        for written in (self.layers[name] for name in self._stack if name in self.layers):
            uri = written.place.uri if written.place else written.uri
            # A file that stayed open for nobody could not be deleted or replaced on Windows.
            is_wanted = context.willLoadLayerOnCompletion(uri)
            if layer := QgsProcessingUtils.mapLayerFromString(uri, context, is_wanted):
                if written.place and written.place.format.is_sheet and not layer.crs().isValid():
                    layer.setCrs(QgsCoordinateReferenceSystem(DEGREES))
                styled.append(written.dress(layer))
        mark_results([layer for layer in styled if layer.isSpatial()], basemap)
        return styled


def _is_added_sheet(place: Place) -> bool:
    """Such as one of a workbook, whose others only QGIS can keep."""
    return place.table is not None and not place.format.is_database and place.path.exists()


def _reload(places: list[Place], context: QgsProcessingContext) -> None:
    """QGIS goes by the fields, the tables and the file that it found on opening a layer."""
    stores = (context.temporaryLayerStore(), context.project())
    for layer in (each for store in stores if store for each in store.mapLayers().values()):
        shown = place_of_layer(layer) if isinstance(layer, QgsVectorLayer) else None
        if shown and any(Place(shown.path).overlaps(place) for place in places):
            layer.reload()
            layer.updateExtents()
            layer.triggerRepaint()
