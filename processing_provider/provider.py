"""TrajLab's entry in the Processing Toolbox."""

from importlib import import_module
from pkgutil import iter_modules

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import algorithms
from .examples import ExampleModel, example_models
from .layers.destination import offered_suffixes
from .running.algorithm import ICONS, Described
from .setup.install import Install


def _declared() -> list[type[Described]]:
    """Each class with an id in `algorithms/`."""
    names = [found.name for found in iter_modules(algorithms.__path__)]
    modules = [import_module(f".{name}", algorithms.__name__) for name in names]
    classes = [each for module in modules for each in vars(module).values()]
    return [each for each in classes if isinstance(each, type) and hasattr(each, "ID")]


ALGORITHMS: list[type[Described]] = [*_declared(), Install]


class Provider(QgsProcessingProvider):
    def __init__(self) -> None:
        super().__init__()
        QgsApplication.processingRegistry().providerAdded.connect(self._complete_models)

    def _complete_models(self) -> None:
        """A model learns its outputs from its steps, which it finds only once we are registered."""
        for each in self.algorithms():
            if isinstance(each, ExampleModel):
                each.fromFile(each.sourceFilePath())

    def id(self) -> str:
        return "trajlab"

    def name(self) -> str:
        return "TrajLab"

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / "start.svg")

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return offered_suffixes(for_tables=False)

    def supportedOutputTableExtensions(self) -> list[str]:
        return offered_suffixes(for_tables=True)

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        for model in example_models():
            self.addAlgorithm(model)
