"""Every format that the dialog offers is written, and read back."""

import csv
import zipfile
from pathlib import Path

import pytest
from lxml import etree
from qgis.core import Qgis, QgsProcessingFeedback, QgsProject
from qgis.PyQt.QtGui import QImageReader
from qgis_helpers import (
    algorithm,
    column,
    is_styled_by,
    loaded_by,
    memory_layer,
    opened,
    parallel_lines,
    refusal,
    run,
)

from trajlab.core.io.writers.formats import FORMATS
from trajlab.processing_provider.running import job

SUFFIXES = [suffix[1:] for suffix in FORMATS]
TABLES = [suffix[1:] for suffix, form in FORMATS.items() if form.holds_tables]


def offered(name):
    return algorithm(name).parameterDefinition("OUTPUT").supportedOutputVectorLayerExtensions()


def fixes(source):
    """Longitude, latitude and time of every point, as TrajLab reads them."""
    import processing

    given = {"INPUT": run("topoints", INPUT=source)["OUTPUT"], "TARGET_CRS": "EPSG:4326"}
    points = processing.run("native:reprojectlayer", given | {"OUTPUT": "memory:"})["OUTPUT"]
    vertices = [each.geometry().vertexAt(0) for each in points.getFeatures()]
    return [value for each in vertices for value in (each.x(), each.y(), each.m())]


@pytest.fixture(scope="module")
def few(data):
    """Some trips in a projected CRS."""
    import processing

    given = {"INPUT": f"{data['trips']}|subset=fid <= 6", "TARGET_CRS": "EPSG:32616"}
    return processing.run("native:reprojectlayer", given | {"OUTPUT": "memory:"})["OUTPUT"]


def test_these_are_the_formats_that_the_dialog_offers():
    assert (offered("import"), offered("distances")) == (SUFFIXES, TABLES)


@pytest.mark.parametrize("name", ["import", "topoints"])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_trips_read_back_with_their_places_times_and_ids(name, suffix, few, tmp_path):
    written = run(name, INPUT=few, OUTPUT=str(tmp_path / f"out.{suffix}"))["OUTPUT"]
    assert fixes(written) == pytest.approx(fixes(few), abs=1e-7, rel=1e-13)
    again = run("import", INPUT=written)["OUTPUT"]
    assert column(again, "trajectory_id") == column(few, "trajectory_id")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_clustering_loads_has_its_project_and_serves_assign(suffix, data, tmp_path):
    files = {name: str(tmp_path / f"{name}.{suffix}") for name in ("OUTPUT", "ROUTES", "STOPS")}
    path = str(tmp_path / "map.qgz")
    layers = loaded_by("findroutes", files, INPUT=data["raw"], PROJECT=path, BASEMAP=False)
    counts = [opened(data[stage]).featureCount() for stage in ("trips", "routes", "stops")]
    assert [len(list(layers[name].getFeatures())) for name in files] == counts
    if FORMATS[f".{suffix}"].is_styled:
        assert is_styled_by(layers["ROUTES"], "cluster_id")
        assert layers["ROUTES"].crs().authid() == "EPSG:4326"
    project = QgsProject()
    assert project.read(path)
    assert sorted(each.featureCount() for each in project.mapLayers().values()) == sorted(counts)
    assigned, expected = (
        run("assign", INPUT=data["trips"], KNOWN_ROUTES=routes)["OUTPUT"]
        for routes in (files["ROUTES"], data["routes"])
    )
    assert column(assigned, "cluster_id") == column(expected, "cluster_id")


@pytest.mark.parametrize("suffix", TABLES)
def test_a_table_reads_back(suffix, tmp_path):
    path = run("distances", INPUT=parallel_lines(3, 30), OUTPUT=str(tmp_path / f"a.{suffix}"))
    assert sorted(column(path["OUTPUT"], "distance")) == pytest.approx([30, 30, 60], rel=0.002)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_empty_result_is_a_file_too(suffix, tmp_path):
    stops = tmp_path / f"stops.{suffix}"
    run("stops", INPUT=parallel_lines(3, 30), STOPS=str(stops))
    assert stops.stat().st_size


def test_a_table_is_refused_by_a_format_of_shapes(tmp_path):
    given = {"INPUT": parallel_lines(3, 30), "OUTPUT": str(tmp_path / "a.gpx")}
    assert "is a table" in refusal("distances", **given)


@pytest.mark.parametrize("suffix", ["gml", "tab", "geojsonl", "sqlite", "json"])
def test_other_formats_of_gdal_can_be_named(suffix, few, tmp_path):
    assert (
        len(
            column(
                run("import", INPUT=few, OUTPUT=str(tmp_path / f"a.{suffix}"))["OUTPUT"], "length_m"
            )
        )
        == 6
    )


@pytest.mark.parametrize(
    "name",
    ["gpkg_out.gpkg", "(a).gpkg", "Zoë's & co!.gpkg", "b!.shp", "[a] b.xlsx", "a&b.kml", "A.GPKG"],
)
def test_any_name_of_a_file_will_do(name, tmp_path):
    for count in (2, 3):
        path = run("import", INPUT=parallel_lines(count, 10), OUTPUT=str(tmp_path / name))["OUTPUT"]
        assert path == str(tmp_path / name) and opened(path).featureCount() == count


def awkward():
    names = ["trajectory_id", "R&D", "=cmd"]
    rows = [("LineString (5 50, 6 50)", text, "<b>&", "x") for text in ("=1+1", "@A", "-7", "a")]
    layer = memory_layer("LineString?crs=EPSG:4326&field=a&field=b&field=c", rows)
    layer.dataProvider().renameAttributes(dict(enumerate(names)))
    layer.updateFields()
    return layer


def test_names_and_headers_stay_text_in_a_spreadsheet(tmp_path):
    for suffix in ("csv", "ods", "xlsx"):
        run("import", INPUT=awkward(), OUTPUT=str(tmp_path / f"out.{suffix}"))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["trajectory_id"] for row in rows] == ["'=1+1", "'@A", "-7", "a"]
    assert rows[0]["'=cmd"] == "x"
    assert b"table:formula" not in zipfile.ZipFile(tmp_path / "out.ods").read("content.xml")
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("suffix", ["kml", "gpx"])
def test_names_and_values_stay_text_in_xml(suffix, tmp_path):
    path = run("import", INPUT=awkward(), OUTPUT=str(tmp_path / f"out.{suffix}"))["OUTPUT"]
    assert [each.text for each in etree.parse(path).iter()].count("<b>&") == 4


def test_a_line_too_long_for_one_cell_of_a_workbook_reads_back(tmp_path):
    vertices = ", ".join(f"{5 + step / 30_000} {50 + step / 70_000}" for step in range(4000))
    line = memory_layer("LineString?crs=EPSG:4326", [(f"LineString ({vertices})",)])
    path = run("import", INPUT=line, OUTPUT=str(tmp_path / "out.xlsx"))["OUTPUT"]
    assert len(column(path, "WKT")[0]) == 32_767
    assert column(run("import", INPUT=path)["OUTPUT"], "n_points") == [4000]


def test_text_that_a_shapefile_cuts_is_named(tmp_path):
    definition = "LineString?crs=EPSG:4326&field=story:string(0)"
    line, feedback = (
        memory_layer(definition, [("LineString (5 50, 6 50)", "é" * 300)]),
        QgsProcessingFeedback(),
    )
    run("import", feedback, INPUT=line, OUTPUT=str(tmp_path / "out.shp"))
    assert "values of story are cut" in feedback.textLog()


@pytest.mark.parametrize(("suffix", "kind"), [("png", b"png"), ("JPG", b"jpeg"), ("pdf", None)])
def test_a_picture_is_in_the_format_of_its_suffix(suffix, kind, tmp_path):
    path = str(tmp_path / f"map.{suffix}")
    run("dbscan", INPUT=parallel_lines(6, 10), PICTURE=path)
    assert (
        QImageReader.imageFormat(path) == kind if kind else Path(path).read_bytes()[:4] == b"%PDF"
    )


def test_a_suffix_that_would_lie_is_refused(tmp_path):
    given = {"INPUT": parallel_lines(6, 10), "REPORT": str(tmp_path / "report.pdf")}
    assert "REPORT must end in .html" in refusal("dbscan", **given)


@pytest.mark.parametrize("suffix", ["csv", "kml", "gpx"])
def test_a_loaded_result_serves_as_its_file_does(suffix, few, tmp_path):
    (layer,) = loaded_by("import", {"OUTPUT": str(tmp_path / f"a.{suffix}")}, INPUT=few).values()
    assert fixes(layer) == pytest.approx(fixes(few), abs=1e-7, rel=1e-13)
    assert "WKT" not in run("import", INPUT=layer)["OUTPUT"].fields().names()


@pytest.mark.parametrize("suffix", ["csv", "kml", "gpx", "shp"])
def test_saved_stops_give_the_same_hotspots(suffix, data, tmp_path):
    def visits(stops):
        stops = run("stops", INPUT=data["raw"], STOPS=stops)["STOPS"]
        return column(run("hotspots", INPUT=stops, EPS=500)["OUTPUT"], "visits")

    assert visits(str(tmp_path / f"a.{suffix}")) == visits("memory:")


def test_a_long_layer_is_indexed_after_it_is_written(data, tmp_path, monkeypatch):
    indexed, add = [], job.add_spatial_index
    monkeypatch.setattr(job, "MANY_ROWS", 10)
    monkeypatch.setattr(job, "add_spatial_index", lambda *given: indexed.append(add(*given)))
    layer = opened(run("topoints", INPUT=data["gpx"], OUTPUT=str(tmp_path / "it's.gpkg"))["OUTPUT"])
    assert indexed and layer.hasSpatialIndex() == Qgis.SpatialIndexPresence.Present
    assert len(list(layer.getFeatures(layer.extent().buffered(1)))) == layer.featureCount() > 10
