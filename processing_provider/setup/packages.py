"""The Python packages that the core needs, and the profile folder for those that QGIS lacks."""

import sys
from importlib import invalidate_caches, metadata
from importlib.util import find_spec
from pathlib import Path

from qgis.core import QgsApplication

from ...core.errors import TrajLabError

# Module: requirement. A test keeps this in step with pyproject.toml.
NEEDED = {
    "geopandas": "geopandas>=1",
    "lxml": "lxml",
    "matplotlib": "matplotlib",
    "numba": "numba>=0.60",
    "numpy": "numpy",
    "pandas": "pandas>=2",
    "psutil": "psutil",
    "pyarrow": "pyarrow>=14",
    "pyproj": "pyproj",
    "sklearn": "scikit-learn>=1.3",
    "scipy": "scipy",
    "shapely": "shapely>=2",
}


def folder() -> Path:
    """Compiled packages suit one Python and one numpy, so an upgraded QGIS starts afresh."""
    build = (
        f"python{sys.version_info.major}.{sys.version_info.minor}-numpy{metadata.version('numpy')}"
    )
    return Path(QgsApplication.qgisSettingsDirPath()) / "trajlab" / build


def missing() -> list[str]:
    if any(find_spec(module) is None for module in NEEDED) and str(folder()) not in sys.path:
        sys.path.append(str(folder()))  # last, so that it never hides a package of QGIS's own
    invalidate_caches()
    return [requirement for module, requirement in NEEDED.items() if find_spec(module) is None]


def names(requirements: list[str]) -> str:
    return ", ".join(requirement.partition(">")[0] for requirement in requirements)


def refusal(lacking: list[str]) -> TrajLabError:
    return TrajLabError(
        f"TrajLab needs Python packages that this QGIS lacks: {names(lacking)}. To put them in "
        'your profile, run "Install missing packages" under TrajLab in the Toolbox, or '
        '"qgis_process run trajlab:install".'
    )
