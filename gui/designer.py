"""Opens the example models in the model designer, which Processing offers only for its own."""

from processing.gui.ContextAction import ContextAction
from qgis.core import QgsProcessingModelAlgorithm

from ..processing_provider.examples import ExampleModel


def open_in_designer(example: QgsProcessingModelAlgorithm) -> None:
    """A copy with no file, so that saving never changes the plugin."""
    from processing.modeler.ModelerDialog import ModelerDialog

    model = QgsProcessingModelAlgorithm()
    model.fromFile(example.sourceFilePath())
    dialog = ModelerDialog.create(model)
    dialog.show()


class OpenInDesigner(ContextAction):
    """For the Toolbox's menu."""

    def __init__(self) -> None:
        super().__init__()
        self.name = "Open a Copy in the Designer…"

    def isEnabled(self) -> bool:
        return isinstance(self.itemData, ExampleModel)

    def execute(self) -> None:
        open_in_designer(self.itemData)
