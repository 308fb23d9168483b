"""TrajLab turns raw GPS recordings into the routes people take."""


def classFactory(iface: object) -> object:
    """QGIS's entry point. The import is late so that `trajlab.core` works without QGIS."""
    from .plugin import TrajLabPlugin

    return TrajLabPlugin(iface)
