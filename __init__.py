"""TrajLab turns raw GPS recordings into the routes people take."""


def classFactory(iface: object) -> object:
    """QGIS's entry point. The imports are late so that `trajlab.core` works without QGIS."""
    import platform

    import osgeo

    from .processing_provider.setup.unfit import UnfitPlugin
    from .processing_provider.setup.versions import unfit_qgis

    if reason := unfit_qgis(platform.python_version(), osgeo.__version__):
        return UnfitPlugin(iface, reason)
    from .plugin import TrajLabPlugin

    return TrajLabPlugin(iface)
