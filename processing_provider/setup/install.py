from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..parameters.kinds import Values
from ..running.algorithm import Described, explained
from . import packages


class Install(Described):
    """Downloads the Python packages that TrajLab needs and this QGIS lacks.

    They go into your QGIS profile, so no administrator rights are needed, and nothing that came
    with QGIS is changed. It runs pip, with your own pip settings, and needs up to 1 GB of disk.
    """

    ID, TITLE, GROUP = "install", "Install missing packages", "start"
    TAGS = "setup dependencies numba pip"

    def processAlgorithm(
        self, given: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        from .installer import install

        if missing := packages.missing():
            with explained():
                install(missing, feedback)
        feedback.pushInfo("TrajLab has all the packages that it needs.")
        return {}
