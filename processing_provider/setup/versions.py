"""The versions that TrajLab needs, and the way out where one is not met.

It is read before anything else, so it must also run on a Python that is too old for the rest.
"""

from __future__ import annotations

import platform
import re
from functools import cache
from importlib import metadata

PYTHON, GDAL = "3.10", "3.8"
# Module: requirement. A test keeps this in step with the imports and with pyproject.toml.
NEEDED = {
    "geopandas": "geopandas>=1",
    "llvmlite": "llvmlite",
    "lxml": "lxml",
    "matplotlib": "matplotlib",
    "numba": "numba>=0.60,<0.69",  # the kernels lean on its private parts
    "numpy": "numpy",
    "pandas": "pandas>=2",
    "psutil": "psutil",
    "pyarrow": "pyarrow>=14",
    "pyogrio": "pyogrio>=0.8",
    "pyproj": "pyproj",
    "sklearn": "scikit-learn>=1.3",
    "scipy": "scipy",
    "shapely": "shapely>=2",
    "tzfpy": "tzfpy",
}
if platform.system() == "Windows":  # which has no database of time zones
    NEEDED["tzdata"] = "tzdata"
# numba's last release for Intel Macs, 0.62.1, stops short of these.
INTEL_MAC_LIMITS = {"numpy": "2.4", "Python": "3.14"}
NEWER_QGIS = "Install a current QGIS from qgis.org or conda-forge."


def unfit_qgis(python: str, gdal: str) -> str | None:
    """Why TrajLab cannot run at all with these versions."""
    for name, found, least in (("Python", python, PYTHON), ("GDAL", gdal, GDAL)):
        if _is_below(found, least):
            return (
                f"TrajLab needs {name} {least} or later, and this QGIS has {found}. {NEWER_QGIS} "
                "On macOS, the installer of QGIS 3.40 is too old."
            )
    return None


def is_too_old(requirement: str) -> bool:
    least, found = re.search(r">=([\d.]+)", requirement), _installed(name_of(requirement))
    return bool(least and found and _is_below(found, least[1]))


def beyond_installing(requirements: list[str], folder: str) -> str | None:
    """Why pip cannot put these into `folder`, where nothing may hide a package of QGIS's own."""
    for requirement in filter(is_too_old, requirements):
        name = name_of(requirement)
        return (
            f"TrajLab needs {requirement}, and this QGIS has {name} {_installed(name)}. "
            f"{NEWER_QGIS} If {name} is in {folder}, delete that folder instead and restart QGIS."
        )
    if "numba" in map(name_of, requirements):
        found = {"numpy": _installed("numpy") or "0", "Python": platform.python_version()}
        return unfit_for_numba(platform.system(), platform.machine(), found)
    return None


def unfit_for_numba(system: str, machine: str, found: dict[str, str]) -> str | None:
    for name, limit in INTEL_MAC_LIMITS.items():
        if (system, machine) == ("Darwin", "x86_64") and not _is_below(found[name], limit):
            return (
                f"TrajLab needs numba, and Intel Macs have none for {name} {found[name]}. "
                'On Apple silicon, turn off "Open using Rosetta" for QGIS. On an Intel Mac, use a '
                f"QGIS with {name} below {limit}, such as one from conda-forge."
            )
    return None


def name_of(requirement: str) -> str:
    return re.split("[<>]", requirement)[0]


@cache
def _installed(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _is_below(version: str, other: str) -> bool:
    first, second = ([int(part) for part in re.findall(r"\d+", each)] for each in (version, other))
    return first < second
