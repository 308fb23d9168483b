"""The desktop's toolbar button and menu, and what the plugin adds to Processing's dialogs."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import processing
from processing.gui.ProviderActions import ProviderContextMenuActions
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from ..processing_provider.examples import example_models
from ..processing_provider.maps.desktop import on_layer_added
from ..processing_provider.running.algorithm import ICONS
from ..processing_provider.running.recipe import Recipe
from ..processing_provider.setup import packages
from ..processing_provider.setup.install_offer import offer_to_install
from .designer import OpenInDesigner, open_in_designer
from .manual import DOCS, Manual
from .preselection import recordings_layer

if TYPE_CHECKING:
    from .panel.dock import RoutesPanel

TITLE = "&TrajLab"


class Menu:
    def __init__(self, iface: Any) -> None:
        self._iface, self._manual = iface, Manual(iface.mainWindow())
        self._actions: list[QAction] = []
        self._panel: RoutesPanel | None = None
        self._button = self._add("Routes Panel", "start", _needing_packages(self._open_panel))
        self._add("Find Routes…", "cluster", _needing_packages(self._find_routes))
        self._sample = self._add("Load the Sample", "prepare", _needing_packages(self._load_sample))
        for model in example_models():
            self._add(f"Open Model: {model.displayName()}", "", partial(open_in_designer, model))
        self._add("Manual", "", partial(self._manual.show, DOCS.parent / "README.md"))
        iface.addToolBarIcon(self._button)
        self._in_toolbox = [OpenInDesigner()]
        ProviderContextMenuActions.registerProviderContextMenuActions(self._in_toolbox)
        QgsProject.instance().layerWasAdded.connect(on_layer_added)

    def remove(self) -> None:
        QgsProject.instance().layerWasAdded.disconnect(on_layer_added)
        ProviderContextMenuActions.deregisterProviderContextMenuActions(self._in_toolbox)
        self._manual.remove()
        self._iface.removeToolBarIcon(self._button)
        for action in self._actions:
            self._iface.removePluginMenu(TITLE, action)
            action.deleteLater()
        if self._panel is not None:
            self._panel.shut()
            self._iface.removeDockWidget(self._panel)
            self._panel.deleteLater()

    def _add(self, text: str, icon: str, act: Callable[[], None]) -> QAction:
        picture = QIcon(str(ICONS / f"{icon}.svg")) if icon else QIcon()
        action = QAction(picture, text, self._iface.mainWindow())
        action.triggered.connect(lambda: act())
        self._iface.addPluginToMenu(TITLE, action)
        self._actions.append(action)
        return action

    def _open_panel(self) -> None:
        from .panel.dock import RoutesPanel

        if self._panel is None:
            self._panel = RoutesPanel(self._iface.mapCanvas())
            area = Qt.DockWidgetArea.RightDockWidgetArea
            self._iface.addTabifiedDockWidget(area, self._panel, raiseTab=True)
        self._panel.setUserVisible(True)
        if (layer := recordings_layer(self._iface.activeLayer())) is not None:
            self._panel.start.layers.setLayer(layer)

    def _find_routes(self) -> None:
        layer = recordings_layer(self._iface.activeLayer())
        given = {} if layer is None else {"INPUT": layer}
        processing.createAlgorithmDialog("trajlab:findroutes", given).show()

    def _load_sample(self) -> None:
        context, feedback = QgsProcessingContext(), QgsProcessingFeedback()

        def load(succeeded: bool, results: dict[str, Any]) -> None:
            self._sample.setEnabled(True)
            if not succeeded:
                self._iface.messageBar().pushWarning("TrajLab", feedback.textLog())
                return
            layer = context.takeResultLayer(results["OUTPUT"])
            layer.setName("Simulated recordings")
            Recipe(title="Sample").attach_to(layer)
            QgsProject.instance().addMapLayer(layer)
            self._iface.setActiveLayer(layer)
            self._open_panel()

        sample = QgsApplication.processingRegistry().algorithmById("trajlab:sample")
        self._task = QgsProcessingAlgRunnerTask(sample, {"OUTPUT": "memory:"}, context, feedback)
        self._task.executed.connect(load)
        self._sample.setEnabled(False)
        QgsApplication.taskManager().addTask(self._task)


def _needing_packages(act: Callable[[], None]) -> Callable[[], None]:
    return lambda: offer_to_install(missing) if (missing := packages.missing()) else act()
