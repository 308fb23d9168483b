"""The packages that this QGIS lacks, and the profile folder for them."""

import sys
from importlib import invalidate_caches, metadata
from importlib.util import find_spec
from pathlib import Path

from qgis.core import QgsApplication

from ...core.errors import TrajLabError
from .versions import NEEDED, beyond_installing, is_too_old, name_of


def folder() -> Path:
    """Compiled packages suit one Python and one numpy, so an upgraded QGIS starts afresh."""
    build = (
        f"python{sys.version_info.major}.{sys.version_info.minor}-numpy{metadata.version('numpy')}"
    )
    return Path(QgsApplication.qgisSettingsDirPath()) / "trajlab" / build


def missing() -> list[str]:
    """The requirements that are absent, or present in too old a version."""
    if any(find_spec(module) is None for module in NEEDED) and str(folder()) not in sys.path:
        sys.path.append(str(folder()))  # last, so that it never hides a package of QGIS's own
    invalidate_caches()
    return [requirement for module, requirement in NEEDED.items() if not _is_met(module)]


def _is_met(module: str) -> bool:
    return find_spec(module) is not None and not is_too_old(NEEDED[module])


def names(requirements: list[str]) -> str:
    return ", ".join(map(name_of, requirements))


def refusal(lacking: list[str]) -> TrajLabError:
    return TrajLabError(
        beyond_installing(lacking, str(folder()))
        or f"TrajLab needs Python packages that this QGIS lacks: {names(lacking)}. To put them in "
        'your profile, run "Install missing packages" under TrajLab in the Toolbox, or '
        '"qgis_process run trajlab:install".'
    )
