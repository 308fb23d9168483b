"""What users install: the zip, the wheel and the git URL."""

import ast
import configparser
import os
import re
import shutil
import subprocess
import sys
import zipfile

import tomllib

from trajlab.core.simulation.city import simulate_city
from trajlab.processing_provider.setup.versions import NEEDED
from trajlab.tools.package import PUBLISHING, ROOT, build

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
WITHOUT_QGIS = """
import sys, trajlab.core as tl
routes = tl.to_geodataframe(tl.find_routes(tl.read("trips")).routes)
print(type(routes).__name__, len(routes), "qgis" in sys.modules, tl.__file__)
"""
WHILE_QGIS_STARTS = """
import sys
from qgis.core import QgsApplication
application = QgsApplication([], False)
before = set(sys.modules)
import trajlab
plugin = trajlab.classFactory(None)
plugin.initProcessing()
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_zip_meets_the_rules_of_the_plugin_repository(tmp_path):
    path = build(tmp_path, {key: f"given {key}" for key in PUBLISHING})
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    metadata = configparser.ConfigParser()
    metadata.read(tmp_path / "trajlab" / "metadata.txt", encoding="utf-8")
    general = metadata["general"]
    assert path.stat().st_size < 5e6
    assert {"trajlab/LICENSE", "trajlab/__init__.py", f"trajlab/{general['icon']}"} <= set(names)
    assert not [
        name for name in names if re.search(r"/\.|__pycache__|/tests/|\.(pyc|so|nb.)$", name)
    ]
    assert all(general[key] == f"given {key}" for key in PUBLISHING)
    assert general["version"] == PROJECT["version"]
    assert all(re.split(">", each)[0] in general["about"].lower() for each in NEEDED.values())
    python("-m", "bandit", "--quiet", "--recursive", tmp_path / "trajlab")


def test_the_installer_fetches_what_the_wheel_requires():
    everywhere = [each for each in PROJECT["dependencies"] if "win32" not in each]
    assert sorted(NEEDED.values()) == sorted(everywhere)


def test_what_is_required_is_what_is_imported():
    imported = {
        name.partition(".")[0]
        for folder in ("core", "processing_provider", "gui")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        for name in ([node.module] if hasattr(node, "module") else [a.name for a in node.names])
    }
    of_qgis = {"qgis", "osgeo", "processing"}
    optional = {"distributed", "typing_extensions"}
    assert imported - sys.stdlib_module_names - of_qgis - optional == set(NEEDED)


def test_loading_the_plugin_imports_nothing_heavy():
    assert not set(python("-c", WHILE_QGIS_STARTS).split()) & set(NEEDED)


def test_the_core_never_imports_qgis():
    for path in (ROOT / "core").rglob("*.py"):
        assert not re.search(
            r"^\s*(from|import) (qgis|PyQt|osgeo)", path.read_text("utf-8"), re.M
        ), path


def test_qt_enums_are_scoped_as_qt_6_needs():
    import qgis.core
    from qgis.PyQt import QtCore, QtGui, QtWidgets

    classes = {
        name: value
        for module in (qgis.core, QtCore, QtGui, QtWidgets)
        for name, value in vars(module).items()
    }
    for path in [*ROOT.glob("*.py"), *ROOT.glob("gui/**/*.py"), *ROOT.glob("processing*/**/*.py")]:
        source = path.read_text("utf-8")
        assert not re.search(r"PyQt5|exec_\(|QVariant\.", source), path
        for owner, member in re.findall(r"\b(Q\w+)\.([A-Z]\w+)", source):
            if owner in classes:
                assert not isinstance(getattr(classes[owner], member), int), (
                    f"{path}: {owner}.{member}"
                )


def test_the_core_installs_from_a_wheel_and_a_git_url_and_finds_routes(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(
        ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "demo-output")
    )
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message", "Everything"]):
        subprocess.run(["git", *command], cwd=clone, check=True, capture_output=True)
    pip = ["-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    python(*pip, "wheel", *offline, "--wheel-dir", tmp_path, clone)
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+{clone.as_uri()}"}
    for name, source in sources.items():
        python(*pip, "install", *offline, "--target", tmp_path / name, source)
    modules = [
        sorted(p.relative_to(tmp_path / name) for p in (tmp_path / name).rglob("*.py"))
        for name in sources
    ]
    assert modules[0] == modules[1]

    simulate_city(30, 3, seed=5, intervals=(10,)).write_gpx(tmp_path / "trips")
    libraries = [
        path for path in sys.path if "share/qgis" not in path and not path.endswith("plugins")
    ]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "wheel"), *libraries])}
    kind, count, has_qgis, file = python("-c", WITHOUT_QGIS, cwd=tmp_path, env=env).split(
        maxsplit=3
    )
    assert (kind, count, has_qgis) == ("GeoDataFrame", "3", "False")
    assert file.startswith(str(tmp_path / "wheel"))
