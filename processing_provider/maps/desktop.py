"""Finishes the map as the desktop loads a run's layers: their group, their order and the basemap.

An algorithm marks its results, and the plugin watches the project for marked layers. Processing's
own layer post-processors do not survive a model.
"""

from collections import defaultdict
from dataclasses import dataclass

import qgis.utils
from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsCsException,
    QgsDateTimeRange,
    QgsLayerTreeLayer,
    QgsMapLayer,
    QgsProject,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, QMetaObject, QTimer

from ..running.recipe import Recipe
from .basemap import Basemap
from .fields import field_in, leads
from .view import view_of

# QGIS takes its first layers' CRS and zooms to them, a few events later. The basemap waits for
# that, or the view would be the whole world.
SETTLING_MS = 200
SIZES_IN_SIGHT = (0.3, 100)  # of a result, against the map's


@dataclass(frozen=True, eq=False)
class Run:
    basemap: Basemap | None
    is_first_map: bool


_marked: dict[str, Run] = {}  # by layer id, from the bottom up


def mark_results(layers: list[QgsMapLayer], basemap: Basemap | None) -> None:
    """`layers` are listed from the bottom up."""
    if qgis.utils.iface is not None:
        present = QgsProject.instance().mapLayers()
        run = Run(basemap, not any(each.isSpatial() for each in present.values()))
        _marked.update({layer.id(): run for layer in layers if layer.id() not in present})


def unmarked(layer: QgsMapLayer) -> QgsMapLayer:
    """For a result that is given its place by other means."""
    _marked.pop(layer.id(), None)
    return layer


def is_settling() -> bool:
    """Whether some of the project's layers still wait for their group."""
    return not _marked.keys().isdisjoint(QgsProject.instance().layerTreeRoot().findLayerIds())


def on_layer_added(layer: QgsMapLayer) -> None:
    if layer.id() in _marked:
        QTimer.singleShot(0, _settle)
    if isinstance(layer, QgsVectorLayer) and field_in(layer, "trajectory_id"):
        QTimer.singleShot(0, _drop_stray_time)


def _settle() -> None:
    """On a busy machine QGIS might not even have begun that by the time the wait ends."""
    qgis.utils.iface.layerTreeCanvasBridge().setCanvasLayers()
    QTimer.singleShot(SETTLING_MS, _finish)


def _finish() -> None:
    """The steps of a model count as one run."""
    root = QgsProject.instance().layerTreeRoot()
    groups: dict[object, list[tuple[QgsLayerTreeLayer, Run]]] = defaultdict(list)
    for layer_id in list(_marked):
        if (node := root.findLayer(layer_id)) is not None:
            run = _marked.pop(layer_id)
            groups[Recipe.of(node.layer()).model or run].append((node, run))
    for members in groups.values():
        layers, run = [node.layer() for node, _ in members], members[-1][1]
        _gather([node for node, _ in members])
        project, canvas, view = QgsProject.instance(), qgis.utils.iface.mapCanvas(), view_of(layers)
        if run.is_first_map and run.basemap:
            project.setCrs(view.crs())
        if not view.isEmpty() and (run.is_first_map or not _is_in_sight(view)):
            canvas.setReferencedExtent(view)
            canvas.refresh()
        if run.basemap and not run.basemap.is_in(project):
            run.basemap.add_to(project)
            _show_credit()


def _drop_stray_time() -> None:
    """QGIS can filter the map by a frame of its Temporal Controller although that is off."""
    canvas = qgis.utils.iface.mapCanvas()
    is_off = canvas.temporalController().navigationMode() == Qgis.TemporalNavigationMode.Disabled
    if is_off and canvas.mapSettings().isTemporal():
        canvas.setTemporalRange(QgsDateTimeRange(QDateTime(), QDateTime()))
        canvas.refresh()


def _is_in_sight(view: QgsReferencedRectangle) -> bool:
    """Whether the map shows some of it, and is neither far wider nor far narrower."""
    canvas = qgis.utils.iface.mapCanvas()
    to_map = QgsCoordinateTransform(
        view.crs(), canvas.mapSettings().destinationCrs(), QgsProject.instance()
    )
    try:
        box, shown = to_map.transformBoundingBox(view), canvas.extent()
    except QgsCsException:  # the map's CRS cannot show it, so there is nowhere to go
        return True
    ratio = max(box.width() / shown.width(), box.height() / shown.height())
    return box.intersects(shown) and SIZES_IN_SIGHT[0] < ratio < SIZES_IN_SIGHT[1]


def _gather(nodes: list[QgsLayerTreeLayer]) -> None:
    """In a new group above everything, wherever Processing has put them."""
    root, layers = QgsProject.instance().layerTreeRoot(), [node.layer() for node in nodes]
    recipe, taken = Recipe.of(layers[0]), {group.name() for group in root.findGroups()}
    title = recipe.model or recipe.title or layers[0].name()
    names = (title, *(f"{title} ({number})" for number in range(2, len(taken) + 2)))
    group = root.insertGroup(0, next(name for name in names if name not in taken))
    for node, layer in zip(nodes, layers, strict=True):
        group.insertChildNode(0, node.clone())
        node.parent().removeChildNode(node)
        group.children()[0].setExpanded(leads(layer) or len(nodes) == 1)
    qgis.utils.iface.setActiveLayer(next(filter(leads, layers), layers[-1]))


def _show_credit() -> None:
    """The decoration has no Python interface; this slot makes it read the project's entries."""
    for child in qgis.utils.iface.mainWindow().children():
        if child.inherits("QgsDecorationCopyright"):
            QMetaObject.invokeMethod(child, "projectRead")
