"""Finishes the map as the desktop loads a result: its order, its legend and the basemap.

An algorithm marks its result, and the plugin watches the project for marked layers. Processing's
own layer post-processors do not survive a model.
"""

import json
from dataclasses import astuple

import qgis.utils
from qgis.core import QgsLayerTreeLayer, QgsMapLayer, QgsProject
from qgis.PyQt.QtCore import QMetaObject, QTimer

from .basemap import Basemap
from .view import view_of

MARK = "trajlab/on_loading"
# QGIS takes its first layers' CRS and zooms to them, a few events later. The basemap waits for
# that, or the view would be the whole world.
SETTLING_MS = 200


def mark_results(layers: list[QgsMapLayer], basemap: Basemap | None) -> None:
    """`layers` are listed from the bottom up."""
    if qgis.utils.iface is not None and layers:
        present = QgsProject.instance().mapLayers().values()
        is_first_map = not any(each.isSpatial() for each in present)
        asked = [layer.id() for layer in layers], basemap and astuple(basemap), is_first_map
        layers[0].setCustomProperty(MARK, json.dumps(asked))


def on_layer_added(layer: QgsMapLayer) -> None:
    if asked := layer.customProperty(MARK):
        layer.removeCustomProperty(MARK)
        QTimer.singleShot(SETTLING_MS, lambda: _finish(*json.loads(asked)))


def _finish(layer_ids: list[str], basemap: list[str] | None, is_first_map: bool) -> None:
    project = QgsProject.instance()
    nodes = [project.layerTreeRoot().findLayer(layer_id) for layer_id in layer_ids]
    if not (nodes := [node for node in nodes if node is not None]):
        return
    layers = [node.layer() for node in nodes]
    nodes[-1].setExpanded(True)  # Processing folds a long legend away
    _put_beneath(nodes[0], nodes[-1])
    if basemap and not Basemap(*basemap).is_in(project):
        if is_first_map:
            view = view_of(layers)
            project.setCrs(view.crs())
            qgis.utils.iface.mapCanvas().setReferencedExtent(view)
        Basemap(*basemap).add_to(project)
        _show_credit()


def _put_beneath(node: QgsLayerTreeLayer, other: QgsLayerTreeLayer) -> None:
    """QGIS 3.40 loads results upside down while a layer is selected."""
    group = node.parent()
    order = group.children()
    if other in order and order.index(node) < order.index(other):
        group.insertChildNode(order.index(other) + 1, node.clone())
        group.removeChildNode(node)


def _show_credit() -> None:
    """The decoration has no Python interface; this slot makes it read the project's entries."""
    for child in qgis.utils.iface.mainWindow().children():
        if child.inherits("QgsDecorationCopyright"):
            QMetaObject.invokeMethod(child, "projectRead")
