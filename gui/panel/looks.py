"""Changes how a result is drawn: one route alone, or with the user's names and colours."""

from qgis.core import (
    QgsAbstractVectorLayerLabeling,
    QgsFeatureRenderer,
    QgsFeatureRequest,
    QgsField,
    QgsMapLayerStyle,
    QgsReadWriteContext,
    QgsRuleBasedRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType
from qgis.PyQt.QtXml import QDomDocument

from ...core.errors import TrajLabError
from ...processing_provider.layers.destination import place_of_layer
from ...processing_provider.layers.style_files import save_style
from ...processing_provider.maps.details import describe_fields
from ...processing_provider.maps.legend import Entry, RouteId
from ...processing_provider.maps.routes import styles
from .contents import Contents
from .results import Result, set_shown

# While one route is shown, a layer keeps its usual style under this name, in a saved project too.
USUAL = "All routes"


def isolate(result: Result, contents: Contents, entry: Entry) -> None:
    for layer in result.outputs.values():
        layer.styleManager().addStyleFromLayer(USUAL)  # unless it has it already
    if result.routes is not None:
        styles.routes(contents.legend.only(entry), {})(result.routes)
    if result.trips is not None:
        styles.trips_of(entry)(result.trips)
    if result.detours is not None:
        renderer = QgsRuleBasedRenderer.convertFromRenderer(result.detours.renderer())
        renderer.rootRule().setFilterExpression(styles.is_route(entry.cluster_id))
        result.detours.setRenderer(renderer)
        set_shown(result.detours, True)
    for layer in result.outputs.values():
        layer.triggerRepaint()


def show_all(result: Result) -> None:
    for layer in result.outputs.values():
        manager, style, context = layer.styleManager(), QDomDocument(), QgsReadWriteContext()
        if USUAL not in manager.styles():
            continue
        # Only these two parts, since switching the whole style takes five times as long.
        style.setContent(manager.style(USUAL).xmlData())
        manager.removeStyle(USUAL)
        part = style.documentElement().firstChildElement
        layer.setRenderer(QgsFeatureRenderer.load(part("renderer-v2"), context))
        layer.setLabeling(QgsAbstractVectorLayerLabeling.create(part("labeling"), context))
        layer.triggerRepaint()
        if layer is result.detours and result.routes is not None:
            set_shown(layer, False)


def store(routes: QgsVectorLayer, cluster_id: RouteId, field: str, text: str) -> None:
    """In a field of the Routes layer, which is added the first time."""
    provider = routes.dataProvider()
    if routes.isEditable():
        raise TrajLabError(f"{routes.name()} is being edited. Save or discard the edits first.")
    if provider.fieldNameIndex(field) < 0:
        provider.addAttributes([QgsField(field, QMetaType.Type.QString)])
        routes.updateFields()
    place = provider.fieldNameIndex(field)
    request = QgsFeatureRequest().setFilterExpression(styles.is_route(cluster_id))
    changes = {route.id(): {place: text or None} for route in routes.getFeatures(request)}
    if place < 0 or not provider.changeAttributeValues(changes):
        raise TrajLabError(f"{routes.name()} cannot be changed. Save it as a GeoPackage first.")


def restyle(result: Result, contents: Contents, *, saves: bool) -> None:
    """Makes the usual style anew, for `show_all`. Saved in a GeoPackage, it opens so next time."""
    for layer, style in (
        (result.routes, styles.routes(contents.legend, contents.layout)),
        (result.trips, styles.trips_by_route(contents.legend)),
    ):
        if layer is None:
            continue
        # A twin has no legend to redraw, and no properties that name the user's files.
        options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
        twin = QgsVectorLayer(layer.source(), "", layer.providerType(), options)
        style(twin)
        describe_fields(twin)
        describe_fields(layer)
        usual = QgsMapLayerStyle()
        usual.readFromLayer(twin)
        layer.styleManager().removeStyle(USUAL)
        layer.styleManager().addStyle(USUAL, usual)
        if saves and (place := place_of_layer(layer)) and place.format.is_database:
            save_style(twin, place.path, place.path, [], [], print)
