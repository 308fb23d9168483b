"""A QGIS that TrajLab cannot run on gets a plain message with the way out."""

import ast
import platform

import pytest
from qgis_helpers import parallel_lines, refusal

import trajlab
from trajlab.processing_provider.setup import versions
from trajlab.tools.package import ROOT


@pytest.mark.parametrize(
    ("python", "gdal", "named"),
    [
        ("3.9.5", "3.3.2", "Python 3.10"),
        ("3.11.2", "3.6.2", "GDAL 3.8"),
        ("3.10.0", "3.10.1", None),
    ],
)
def test_an_old_python_or_gdal_is_named(python, gdal, named):
    reason = versions.unfit_qgis(python, gdal)
    assert reason is None if named is None else named in reason and "qgis.org" in reason


def test_the_plugin_says_so_instead_of_failing_to_load(monkeypatch, capsys):
    monkeypatch.setattr(platform, "python_version", lambda: "3.9.5")
    trajlab.classFactory(None).initProcessing()
    assert "this QGIS has 3.9.5" in capsys.readouterr().err


def test_what_says_so_can_be_read_by_that_python():
    setup = ROOT / "processing_provider" / "setup"
    for path in (ROOT / "__init__.py", setup / "versions.py", setup / "unfit.py"):
        ast.parse(path.read_text("utf-8"), feature_version=(3, 9))


@pytest.mark.parametrize(
    ("machine", "numpy", "is_unfit"),
    [("x86_64", "2.4.1", True), ("x86_64", "2.3.5", False), ("arm64", "2.4.1", False)],
)
def test_an_intel_mac_needs_a_numpy_that_its_numba_knows(machine, numpy, is_unfit):
    reason = versions.unfit_for_numba("Darwin", machine, {"numpy": numpy, "Python": "3.12.1"})
    assert ("numpy below 2.4" in (reason or "")) == is_unfit


@pytest.mark.parametrize("name", ["import", "install"])
def test_a_package_that_is_too_old_is_named_with_both_versions(name, monkeypatch):
    monkeypatch.setitem(versions.NEEDED, "pandas", "pandas>=99")
    assert "needs pandas>=99, and this QGIS has pandas" in refusal(name, INPUT=parallel_lines(1, 1))
