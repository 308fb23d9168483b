"""The methods of TrajLab: arrays in, arrays out, no QGIS.

Each name is imported when it is first used, so that importing this package costs nothing.
"""

from importlib import import_module
from typing import Any

_NAMES = {
    "tracks": "Tracks",
    "errors": "TrajLabError InputError LimitError Cancelled",
    "progress": "Progress",
    "simulation.city": "simulate_city simulate_short_trips",
    "resampling": "resample",
    "formats.files": "read",
    "formats.frames": "from_geodataframe to_geodataframe to_points",
    "cleaning.pipeline": "clean split remove_outliers find_stops fill_gaps",
    "similarity.comparer": "Comparer",
    "similarity.matrix": "distance_matrix",
    "similarity.distances": "distances",
    "similarity.search": "search SearchIndex",
    "similarity.align": "align",
    "clustering.automatic": "cluster_routes",
    "clustering.dbscan": "dbscan",
    "clustering.ahc": "ahc",
    "clustering.bisect": "bisect",
    "clustering.assign": "assign",
    "clustering.hotspots": "hotspots",
    "clustering.evaluate": "evaluate",
    "clustering.sweep": "sweep",
    "routes": "find_routes",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
