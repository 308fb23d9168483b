"""TrajLab's entry in the Processing Toolbox."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithm import ICONS
from .algorithms.align import Align
from .algorithms.assign import Assign
from .algorithms.cleaning import Clean, FillGaps, RemoveOutliers, Split, Stops
from .algorithms.clustering import Ahc, Bisect, Dbscan
from .algorithms.distances import Distances
from .algorithms.evaluate import Evaluate
from .algorithms.find_routes import FindRoutes
from .algorithms.hotspots import Hotspots
from .algorithms.import_tracks import Import
from .algorithms.install import Install
from .algorithms.resample import Resample
from .algorithms.sample import Sample
from .algorithms.search import Search
from .algorithms.sweep import Sweep
from .algorithms.to_points import ToPoints
from .examples import example_models

ALGORITHMS = (
    *(FindRoutes, Sample, Install),
    *(Import, ToPoints, Resample),
    *(Clean, Split, RemoveOutliers, Stops, FillGaps),
    *(Distances, Search, Align),
    *(Dbscan, Ahc, Bisect, Assign, Hotspots),
    *(Evaluate, Sweep),
)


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
