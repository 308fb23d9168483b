"""The zip on a QGIS that lacks the packages. `./run test-stock` gives it an empty profile."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from desktop_session import drive_desktop

from trajlab.tools.package import build


def test_the_desktop_offers_to_install_what_is_missing(tmp_path):
    assert find_spec("numba") is None
    drive_desktop("desktop_scripts:stock", tmp_path)


def test_headless_from_the_zip_to_routes(tmp_path):
    shutil.unpack_archive(build(tmp_path, {}), tmp_path / "plugins")
    without_checkout = [
        path
        for path in os.environ["PYTHONPATH"].split(os.pathsep)
        if path != os.environ["QGIS_PLUGINPATH"]
    ]
    env = {
        **os.environ,
        "QGIS_PLUGINPATH": str(tmp_path / "plugins"),
        "PYTHONPATH": os.pathsep.join(without_checkout),
    }

    def process(*arguments):
        return subprocess.run(
            ["qgis_process", *arguments], capture_output=True, text=True, env=env, check=False
        )

    def own_packages():
        return sorted(Path(sys.prefix).glob("lib/python*/site-packages/*"))

    before, profile = own_packages(), Path(env["QGIS_CUSTOM_CONFIG_PATH"])
    sample, trips = tmp_path / "sample.gpkg", tmp_path / "trips.gpkg"
    assert "trajlab:findroutes" in process("list").stdout

    refused = process("run", "trajlab:sample", "--", f"OUTPUT={sample}")
    assert refused.returncode == 1
    assert "numba" in refused.stderr and "trajlab:install" in refused.stderr
    assert not list(profile.rglob("numba"))

    installed = process("run", "trajlab:install")
    assert installed.returncode == 0, installed.stdout + installed.stderr
    assert own_packages() == before
    assert list(profile.glob("*/*/trajlab/*/numba")) and not list(
        profile.glob("*/*/trajlab/*/numpy")
    )

    assert process("run", "trajlab:sample", "--", f"OUTPUT={sample}").returncode == 0
    found = process("run", "trajlab:findroutes", "--", f"INPUT={sample}", f"OUTPUT={trips}")
    assert "CLUSTERS:\t10" in found.stdout, found.stdout + found.stderr
