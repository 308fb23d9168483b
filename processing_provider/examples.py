"""The example models that ship with the plugin."""

from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm

MODELS = Path(__file__).parents[1] / "models"


class ExampleModel(QgsProcessingModelAlgorithm):
    """A model's id is its title; this one's is its file's name, which is easier to type."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.fromFile(str(path))
        self.setSourceFilePath(str(path))

    def name(self) -> str:
        return self._path.stem

    def createInstance(self) -> "ExampleModel":
        return ExampleModel(self._path)


def example_models() -> list[ExampleModel]:
    return [ExampleModel(path) for path in sorted(MODELS.glob("*.model3"))]
