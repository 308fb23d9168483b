"""Puts the basemap beneath results as the desktop loads them.

An algorithm marks its result, and the plugin watches the project for marked layers. Processing's
own layer post-processors do not survive a model.
"""

from functools import partial

import qgis.utils
from qgis.core import QgsMapLayer, QgsProject
from qgis.PyQt.QtCore import QMetaObject, QTimer

from .basemap import Basemap, view_of

MARK = "trajlab/basemap"
# QGIS takes its first layers' CRS and zooms to them, a few events later. The basemap waits for
# that, or the view would be the whole world.
SETTLING_MS = 200


def ask_for_basemap(layer: QgsMapLayer, basemap: Basemap) -> None:
    if qgis.utils.iface is not None:
        present = QgsProject.instance().mapLayers().values()
        is_first_map = not any(each.isSpatial() for each in present)
        layer.setCustomProperty(MARK, [basemap.url, basemap.credit, is_first_map])


def on_layer_added(layer: QgsMapLayer) -> None:
    if asked := layer.customProperty(MARK):
        layer.removeCustomProperty(MARK)
        url, credit, is_first_map = asked
        QTimer.singleShot(
            SETTLING_MS, partial(_show, layer.id(), Basemap(url, credit), is_first_map)
        )


def _show(layer_id: str, basemap: Basemap, is_first_map: bool) -> None:
    project, iface = QgsProject.instance(), qgis.utils.iface
    layer = project.mapLayer(layer_id)
    if layer is None:
        return
    if topmost := iface.layerTreeView().currentNode():
        topmost.setExpanded(True)  # Processing folds a long legend away
    if basemap.is_in(project):
        return
    if is_first_map:
        view = view_of([layer])
        project.setCrs(view.crs())
        iface.mapCanvas().setReferencedExtent(view)
    basemap.add_to(project)
    # The decoration has no Python interface; this slot makes it read the project's entries.
    for child in iface.mainWindow().children():
        if child.inherits("QgsDecorationCopyright"):
            QMetaObject.invokeMethod(child, "projectRead")
