"""The desktop's toolbar button and menu."""

from collections.abc import Callable
from typing import Any

import processing
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from ..processing_provider.maps.desktop import on_layer_added
from ..processing_provider.running.algorithm import ICONS
from ..processing_provider.setup import packages
from ..processing_provider.setup.install_offer import offer_to_install
from .preselection import recordings_layer

TITLE = "&TrajLab"


class Menu:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._find = self._add("Find Routes…", "start", self._find_routes)
        self._sample = self._add("Load the Sample", "prepare", self._load_sample)
        iface.addToolBarIcon(self._find)
        QgsProject.instance().layerWasAdded.connect(on_layer_added)

    def remove(self) -> None:
        QgsProject.instance().layerWasAdded.disconnect(on_layer_added)
        self._iface.removeToolBarIcon(self._find)
        for action in (self._find, self._sample):
            self._iface.removePluginMenu(TITLE, action)
            action.deleteLater()

    def _add(self, text: str, icon: str, act: Callable[[], None]) -> QAction:
        action = QAction(QIcon(str(ICONS / f"{icon}.svg")), text, self._iface.mainWindow())
        action.triggered.connect(
            lambda: offer_to_install(missing) if (missing := packages.missing()) else act()
        )
        self._iface.addPluginToMenu(TITLE, action)
        return action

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
            QgsProject.instance().addMapLayer(layer)
            self._iface.setActiveLayer(layer)
            hint = "The sample is loaded. Now press Find Routes in the toolbar."
            self._iface.messageBar().pushMessage("TrajLab", hint, Qgis.MessageLevel.Success)

        sample = QgsApplication.processingRegistry().algorithmById("trajlab:sample")
        self._task = QgsProcessingAlgRunnerTask(sample, {"OUTPUT": "memory:"}, context, feedback)
        self._task.executed.connect(load)
        self._sample.setEnabled(False)
        QgsApplication.taskManager().addTask(self._task)
