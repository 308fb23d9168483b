"""TrajLab's entry in the Processing Toolbox."""

from importlib import import_module
from pkgutil import iter_modules

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import algorithms
from .examples import example_models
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
    def id(self) -> str:
        return "trajlab"

    def name(self) -> str:
        return "TrajLab"

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / "start.svg")

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        for model in example_models():
            self.addAlgorithm(model)
