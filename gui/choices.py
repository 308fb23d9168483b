"""Shows a choice in words, while scripts, models and the history keep its name."""

from functools import partial
from typing import Any

from qgis.core import QgsProcessingParameterDefinition
from qgis.gui import QgsGui, QgsProcessingGui
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QComboBox, QWidget

from ..processing_provider.parameters.topics import in_words


class Choice:
    """Processing is given this class by name, and calls it for a widget.

    It gets QGIS's own, reworded once it is built. One made in Python crashes as its dialog closes.
    """

    def __new__(cls, parameter: QgsProcessingParameterDefinition, dialog: Any, *cell: int) -> Any:
        registry = QgsGui.processingGuiRegistry()
        if hasattr(dialog, "childId"):  # a model's step
            step = dialog.model, dialog.childId, parameter, dialog.context
            widget = registry.createModelerParameterWidget(*step)
        else:
            kinds = QgsProcessingGui.WidgetType
            kind = (
                kinds.Batch
                if dialog.inherits("QgsProcessingBatchAlgorithmDialogBase")
                else kinds.Standard
            )
            widget = registry.createParameterWidgetWrapper(parameter, kind)
        widget.setDialog(dialog)
        built = QTimer(dialog, singleShot=True)
        built.timeout.connect(partial(_reword, dialog, parameter.options()))
        built.start()
        return widget


def _reword(dialog: QWidget, names: list[str]) -> None:
    for box in dialog.findChildren(QComboBox):
        if box.count() == len(names) and list(map(box.itemData, range(len(names)))) == names:
            for index, name in enumerate(names):
                box.setItemText(index, in_words(name))
