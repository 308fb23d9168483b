"""QGIS with Processing and TrajLab, without a window."""

import atexit
import gc
from functools import cache

from qgis.core import QgsApplication

from ..plugin import TrajLabPlugin


@cache
def start_qgis() -> tuple[QgsApplication, TrajLabPlugin]:
    """Once for a process. The cache also keeps both alive."""
    application = QgsApplication([], False)
    application.initQgis()
    atexit.register(application.exitQgis)
    atexit.register(gc.collect)  # runs first: a layer that outlives QGIS crashes it
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = TrajLabPlugin(None)
    plugin.initProcessing()
    return application, plugin
