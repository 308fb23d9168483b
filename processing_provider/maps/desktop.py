"""Puts the basemap beneath results as the desktop loads them."""

from collections.abc import Callable
from functools import partial

import qgis.utils
from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
)
from qgis.PyQt.QtCore import QMetaObject, QTimer

from .basemap import Basemap, view_of


def add_basemap_on_loading(basemap: Basemap, uri: str, context: QgsProcessingContext) -> None:
    if qgis.utils.iface is not None and context.willLoadLayerOnCompletion(uri):
        context.layerToLoadOnCompletionDetails(uri).setPostProcessor(_OnLoading(basemap))


def basemap_shower(basemap: Basemap) -> Callable[[QgsMapLayer], None]:
    """Call this before a layer joins the project, and what it returns afterwards."""
    project = QgsProject.instance()
    is_first_map = not any(layer.isSpatial() for layer in project.mapLayers().values())

    def show(layer_id: str) -> None:
        layer, iface = project.mapLayer(layer_id), qgis.utils.iface
        if layer is None or basemap.is_in(project):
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

    # After QGIS has zoomed to its first layers, or it would zoom to the whole world.
    return lambda layer: QTimer.singleShot(0, partial(show, layer.id()))


class _OnLoading(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, basemap: Basemap) -> None:
        super().__init__()
        self._show = basemap_shower(basemap)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._show(layer)
