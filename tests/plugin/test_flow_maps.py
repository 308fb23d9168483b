"""Flows, passes, trips between places and hiding, as QGIS shows them."""

import numpy as np
import pytest
from made_streets import fixes, roads, trips
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingException,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QSize
from qgis_helpers import column, opened, run

WEST, EAST, NORTH = (0, 0), (3000, 0), (0, 3000)
PLANE = "+proj=aeqd +lon_0=11 +lat_0=48 +datum=WGS84"
MARKUP = "<b>car</b> 'x\""


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """Many trips eastwards and few back; a few slow ones northwards."""
    folder = tmp_path_factory.mktemp("flows")
    arrays = trips(30, WEST, EAST) + trips(3, EAST, WEST) + trips(2, WEST, NORTH, speed=4)
    fixes(arrays, mode=[MARKUP] * 30 + [None] * 5).to_file(folder / "fixes.gpkg")
    streets = roads({MARKUP: [WEST, EAST], "north": [WEST, NORTH], "unused": [EAST, NORTH]})
    streets.set_crs(PLANE).to_crs(3857).to_file(folder / "roads.gpkg")
    return {"INPUT": str(folder / "fixes.gpkg"), "ROADS": str(folder / "roads.gpkg")}


def strokes(layer, centre, metres, across=0):
    """The width in pixels and the colour of each stroke on the map's middle column or row."""
    settings, (x, y) = QgsMapSettings(), centre
    settings.setLayers([layer])
    settings.setDestinationCrs(QgsCoordinateReferenceSystem.fromProj(PLANE))
    settings.setOutputSize(QSize(400, 400))
    settings.setOutputDpi(192)
    settings.setExtent(QgsRectangle(x - metres, y - metres, x + metres, y + metres))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()
    colours = [image.pixelColor(*(200, at)[:: 1 - 2 * across]) for at in range(400)]
    inked = np.array([colour.lightness() < 230 for colour in colours])
    edges = np.flatnonzero(np.diff(inked)).reshape(-1, 2)
    return [(end - start, colours[(start + end + 1) // 2].name()) for start, end in edges]


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_width_shows_trips_and_the_directions_part_when_zoomed_in(given, tmp_path, suffix):
    layer = opened(run("flows", **given, OUTPUT=str(tmp_path / f"flows.{suffix}"))["OUTPUT"])
    ((busy, _),), ((quiet, _),) = strokes(layer, (1500, 0), 900), strokes(layer, (0, 1500), 900, 1)
    assert busy > 3 * quiet
    (back, _), (there, _) = strokes(layer, (1500, 0), 40)
    assert there > 2 * back


def test_a_second_style_shows_speed(given):
    layer = run("flows", **given)["OUTPUT"]
    assert layer.styleManager().setCurrentStyle("Speed")
    assert strokes(layer, (1500, 0), 900)[0][1] == "#313695"
    assert strokes(layer, (0, 1500), 900, 1)[0][1] == "#a50026"


def test_groups_have_colours_of_their_own_and_their_names_stay_text(given, tmp_path):
    report = tmp_path / "report.html"
    layer = run("flows", **given, GROUP_FIELD="mode", MIN_TRIPS=0, REPORT=str(report))["OUTPUT"]
    assert column(layer, "trips") == [30, 3, 2, 0]
    assert strokes(layer, (1500, 0), 900)[0][1] == "#0072b2"
    assert strokes(layer, (0, 1500), 900, 1)[0][1] == "#d55e00"
    page = report.read_text("utf-8")
    assert "&lt;b&gt;car" in page and "<b>" not in page and "Hide private places" in page


def test_polygons_as_roads_get_a_message(given, tmp_path):
    roads({"park": [WEST, EAST]}).set_crs(PLANE).buffer(9).to_file(tmp_path / "park.gpkg")
    with pytest.raises(QgsProcessingException, match="ROADS holds polygons"):
        run("flows", INPUT=given["INPUT"], ROADS=str(tmp_path / "park.gpkg"))


def test_the_report_of_passes_has_the_times_and_the_plots(given, tmp_path):
    report = tmp_path / "report.html"
    settings = {"SEGMENTS": given["ROADS"], "SEGMENT_FIELD": "name", "REPORT": str(report)}
    assert run("passes", INPUT=given["INPUT"], **settings)["PASSES"] == 32
    page = report.read_text("utf-8")
    assert "<td>05:00</td>" in page and page.count("by date and by hour") == 2 and "<b>" not in page


def test_arrows_are_drawn_by_volume(given):
    layer = run("odflows", INPUT=given["INPUT"])["OUTPUT"]
    (back, _), (there, _) = strokes(layer, (2000, 0), 2100)
    assert there > 2 * back
