"""Starts the real QGIS desktop under Xvfb, in a new profile, to play a script."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from tile_server import TileServer

from trajlab.tools.package import ROOT, build

SETTINGS = """[qgis]
checkVersion=false
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
[app]
news-feed\\items\\httpsfeedqgisorg\\disabled=true
[plugins]
automatically-check-for-updates=false
[PythonPlugins]
processing=true
MetaSearch=false
[fonts]
downloadMissingFonts=false
[variables]
trajlab_tile_url={tiles}
"""


def drive_desktop(script, folder, **variables):
    """`script` is "module:function", and gets `variables` in its environment."""
    if not shutil.which("xvfb-run"):
        pytest.fail("This check needs Xvfb: on Debian and Ubuntu, apt-get install xvfb.")
    screenshots = ROOT / "build" / "screenshots"
    screenshots.mkdir(parents=True, exist_ok=True)
    settings = folder / "profiles" / "default" / "QGIS" / "QGIS3.ini"
    settings.parent.mkdir(parents=True)
    private = ("QT_QPA_PLATFORM", "QGIS_PLUGINPATH", "QGIS_CUSTOM_CONFIG_PATH", "PYTHONPATH")
    env = {name: value for name, value in os.environ.items() if name not in private} | {
        "PYTHONPATH": str(Path(__file__).parent),
        **variables,
        "SCRIPT": script,
        "ZIP": str(build(folder, {})),
        "SCREENSHOTS": str(screenshots),
        "OUTCOME": str(folder / "outcome.txt"),
    }
    with TileServer() as tiles:
        settings.write_text(SETTINGS.format(tiles=tiles.url))
        screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24"]
        qgis = ["qgis", "--nologo", "--noversioncheck", "--profiles-path", folder]
        (folder / "start.py").write_text("import desktop_play; desktop_play.start()")
        code = ["--code", folder / "start.py"]
        done = subprocess.run(
            [*screen, *qgis, *code], env=env, capture_output=True, text=True, check=False
        )
    outcome = Path(env["OUTCOME"])
    assert outcome.exists(), done.stdout + done.stderr
    assert outcome.read_text() == "passed", outcome.read_text()
    assert tiles.requests
