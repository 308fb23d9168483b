"""The example models that ship with the plugin."""

from pathlib import Path

from qgis.core import QgsProcessingContext, QgsProcessingModelAlgorithm

from ..core.errors import InputError
from .layers.origin import origin_of
from .parameters.typed import Values, plain_value
from .running.algorithm import with_recordings_opened
from .running.destinations import Destinations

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

    def checkParameterValues(
        self, given: Values, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """Each step checks its own destinations, but by then the earlier steps have written."""
        is_sound, reason = super().checkParameterValues(
            with_recordings_opened(self, given), context
        )
        if not is_sound:
            return False, reason
        values = {name: plain_value(given, name, context) for name in given}
        values = {name: value for name, value in values.items() if value != "TEMPORARY_OUTPUT"}
        try:
            for each in self.parameterDefinitions():
                if each.type() == "source":
                    values[each.name()] = origin_of(each, given, context)
            Destinations.of(self, given, values, context)
        except InputError as error:
            return False, str(error)
        return True, ""


def example_models() -> list[ExampleModel]:
    return [ExampleModel(path) for path in sorted(MODELS.glob("*.model3"))]
