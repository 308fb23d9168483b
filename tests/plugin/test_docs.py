"""The manual's examples do what it says, its links lead somewhere, and its reference is current."""

import re
from pathlib import Path

import pytest
from manual import blocks, run_commands, run_python
from qgis_helpers import opened

from trajlab.tools.package import ROOT
from trajlab.tools.reference import PAGE, reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(language):
    found = [page for page in PAGES if blocks(page.read_text("utf-8"), language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pytest.fixture
def folder(city, tmp_path, monkeypatch):
    city.write_gpx(tmp_path / "trips")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_written(examples):
    """Each file that the examples name is there, and a layer has features."""
    for name in re.findall(r"\b[\w-]+\.(?:gpkg|qgz|png|html)\b", "".join(examples)):
        is_layer = name.endswith(".gpkg")
        assert (
            opened(Path(name).resolve()).featureCount() if is_layer else Path(name).stat().st_size
        )


@pages_with("python")
def test_python_examples_print_and_write_what_they_show(page, folder, capsys):
    """`print(...)  # gives TEXT` is held to its text."""
    text = page.read_text("utf-8")
    examples = blocks(text, "python")
    run_python(text)
    printed = capsys.readouterr().out
    for promised in re.findall(r"# gives (.*)", "".join(examples)):
        assert promised in printed
    assert not re.search(r"Empty \w*DataFrame|: 0 (trajectories|routes)", printed)
    assert_written(examples)


@pages_with("bash")
def test_command_examples_write_the_files_that_they_name(page, folder):
    text = page.read_text("utf-8")
    run_commands(text)
    assert_written(blocks(text, "bash"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run: ./run python -m trajlab.tools.reference"
