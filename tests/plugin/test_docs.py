"""The manual's examples run, its links lead somewhere, and its reference is current."""

import re
import subprocess

import pytest

from trajlab.tools.package import ROOT
from trajlab.tools.reference import PAGE, reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pytest.fixture
def folder(city, tmp_path, monkeypatch):
    city.write_gpx(tmp_path / "trips")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pages_with("python")
def test_python_examples_run(page, folder):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 1


@pages_with("bash")
def test_command_examples_run(page, folder):
    """Blocks marked `sh` install or serve, and are not run."""
    script = "".join(blocks(page, "bash")).replace("./run process", "qgis_process")
    script = script.replace("./run ", f"'{ROOT}/run' ")
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert len(list(folder.iterdir())) > 1


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run: ./run python -m trajlab.tools.reference"
