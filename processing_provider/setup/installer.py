"""Installs packages into the user's profile with pip, and leaves QGIS's own as they are."""

import json
import os
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from qgis.core import QgsProcessingFeedback
from qgis.PyQt.QtCore import QProcess, QProcessEnvironment

from ...core.errors import Cancelled, TrajLabError
from . import packages
from .versions import beyond_installing


def install(requirements: list[str], feedback: QgsProcessingFeedback) -> None:
    target = packages.folder()
    if reason := beyond_installing(requirements, str(target)):
        raise TrajLabError(reason)
    target.parent.mkdir(parents=True, exist_ok=True)
    feedback.pushInfo(f"Installing {packages.names(requirements)} into {target}.")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # `--target` would fetch a numpy of its own, so first ask pip what is really lacking.
        pins, plan, fetched = (
            Path(scratch) / name for name in ("pins.txt", "plan.json", "packages")
        )
        pins.write_text("\n".join(_present_versions()), encoding="utf-8")
        _pip(
            ["--dry-run", "--report", str(plan), "--constraint", str(pins), *requirements], feedback
        )
        planned = [item["metadata"] for item in json.loads(plan.read_bytes())["install"]]
        feedback.setProgress(40)
        exact = [f"{package['name']}=={package['version']}" for package in planned]
        _pip(["--no-deps", "--target", str(fetched), *exact], feedback)
        # Only now, so that a failed or cancelled download leaves nothing half installed.
        shutil.copytree(fetched, target, dirs_exist_ok=True)
    if "pandas" in sys.modules:
        feedback.pushWarning("Restart QGIS, so that the packages already loaded see the new ones.")


def _present_versions() -> list[str]:
    """Of each package, the version that Python would import."""
    found = [(each.metadata["Name"], each.version) for each in metadata.distributions()]
    first = {name.lower().replace("_", "-"): version for name, version in reversed(found) if name}
    return [f"{name}==={version}" for name, version in first.items()]


def _python() -> Path:
    """QGIS's own interpreter. In the desktop `sys.executable` may be QGIS itself."""
    versioned = f"python{sys.version_info.major}.{sys.version_info.minor}"
    prefix, beside = Path(sys.prefix), Path(sys.executable).parent
    for candidate in (
        prefix / "python.exe",
        prefix / "bin" / versioned,
        beside / "python",
        beside / "bin" / "python3",
    ):
        if candidate.is_file():
            return candidate
    raise TrajLabError("QGIS's Python was not found. The manual shows how to install by hand.")


def _pip(arguments: list[str], feedback: QgsProcessingFeedback) -> None:
    environment = QProcessEnvironment.systemEnvironment()
    environment.insert("PYTHONPATH", os.pathsep.join(sys.path))
    # A system Python refuses even a dry run without it; nothing is written outside the profile.
    environment.insert("PIP_BREAK_SYSTEM_PACKAGES", "1")
    environment.insert("PIP_USER", "0")
    pip = QProcess()
    pip.setProcessEnvironment(environment)
    pip.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
    options = ["--only-binary", ":all:", "--no-input", "--disable-pip-version-check"]
    pip.start(str(_python()), ["-m", "pip", "install", *options, *arguments])
    while pip.state() != QProcess.ProcessState.NotRunning:
        pip.waitForFinished(200)
        if said := pip.readAll().data().decode(errors="replace").strip():
            feedback.pushConsoleInfo(said)
        if feedback.isCanceled():
            pip.kill()
            pip.waitForFinished()
            raise Cancelled
    if pip.exitCode() or pip.error() == QProcess.ProcessError.FailedToStart:
        raise TrajLabError(
            "pip could not install the packages; its reason is in the log above. It needs a "
            "connection to its package index, and pip 22.2 or later in QGIS's Python."
        )
