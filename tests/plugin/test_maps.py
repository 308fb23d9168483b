"""Styles, the project, the picture and the report."""

import re
import shutil
import zipfile

import pytest
from drawing import colours_in
from public_data import shared
from qgis.core import (
    QgsApplication,
    QgsDateTimeRange,
    QgsExpression,
    QgsProject,
    QgsReferencedRectangle,
    QgsRenderContext,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtGui import QColor, QImage
from qgis_helpers import column, headless_results, memory_layer, opened, parallel_lines, run

from trajlab.processing_provider.maps.palette import cluster_colours
from trajlab.processing_provider.report.scores import figure

MARKUP = '<img src=x onerror="alert(1)">[% 1 + 1 %]'


def read_project(path):
    project = QgsProject()
    assert project.read(str(path))
    return project


@pytest.mark.parametrize("output", ["memory:", "out.gpkg", "out.shp", "out.geojson"])
def test_clusters_open_in_colours_with_sizes_and_grey_noise(data, output, tmp_path):
    output = output if ":" in output else str(tmp_path / output)
    layer = opened(run("dbscan", INPUT=data["trips"], OUTPUT=output)["OUTPUT"])
    renderer, ids = layer.renderer(), column(layer, "cluster_id")
    *routes, noise = renderer.categories()
    assert [each.label() for each in routes] == [
        f"Route {n} ({ids.count(n)} trips)" for n in (1, 2, 3, 4)
    ]
    assert len({each.symbol().color().name() for each in routes}) == 4
    assert noise.symbol().color().saturation() == 0
    assert renderer.orderByEnabled()


def test_routes_are_thicker_by_size_and_show_their_direction(data):
    layer = opened(data["routes"])
    drawn = layer.renderer().rootRule().children()
    symbols = [each.symbol().symbolLayer(0).subSymbol() for each in drawn]
    widths = [symbol.symbolLayer(1).width() for symbol in symbols]
    assert widths == sorted(widths, reverse=True) and widths[0] > widths[-1]
    assert symbols[0].symbolLayer(2).layerType() == "MarkerLine"


def test_three_hundred_clusters_have_three_hundred_colours():
    assert len(set(cluster_colours(300))) == 300
    assert cluster_colours(300)[:20] == cluster_colours(20)


def test_trips_have_aliases_and_follow_the_temporal_controller(data):
    layer = run("dbscan", INPUT=data["trips"])["OUTPUT"]
    assert layer.fields().field("length_m").alias() == "Length (m)"
    assert layer.temporalProperties().isActive()
    first = min(column(layer, "start_time"))
    moment = QgsVectorLayerTemporalContext(), QgsDateTimeRange(first, first.addSecs(1))
    under_way = list(layer.getFeatures(layer.temporalProperties().createFilterString(*moment)))
    assert [trip["start_time"] for trip in under_way] == [first]


def test_a_name_stays_text_in_its_map_tip():
    layer = run("import", INPUT=parallel_lines(1, 0, [MARKUP]))["OUTPUT"]
    context = layer.createExpressionContext()
    context.setFeature(next(layer.getFeatures()))
    tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
    assert MARKUP.replace("<", "&lt;") in tip and "<img" not in tip


def test_the_project_opens_on_the_results_over_one_basemap(data, tiles, tmp_path):
    path, trips = tmp_path / "map.qgz", tmp_path / "trips.gpkg"
    headless_results(
        "findroutes", INPUT=data["raw"], OUTPUT=trips, PROJECT=path, TILE_URL=tiles.url
    )
    project = read_project(path)
    layers = project.layerTreeRoot().layerOrder()
    assert [layer.name() for layer in layers] == ["Routes", "Trips by route", "Basemap"]
    assert [layer.featureCount() for layer in layers[:2]] == [4, 48]
    assert "OpenStreetMap contributors" in project.readEntry("CopyrightLabel", "/Label")[0]
    assert project.crs().authid() == "EPSG:3857"
    assert 3_000 < project.viewSettings().defaultViewExtent().width() < 30_000
    assert tiles.requests == []


@pytest.mark.parametrize("basemap", [True, False])
def test_the_basemap_is_openstreetmap_unless_declined(data, basemap, tmp_path):
    run("dbscan", INPUT=data["trips"], PROJECT=str(tmp_path / "map.qgz"), BASEMAP=basemap)
    with zipfile.ZipFile(tmp_path / "map.qgz") as archive:
        assert (b"tile.openstreetmap.org" in archive.read("map.qgs")) == basemap


def test_a_project_carries_results_that_have_no_file(data, tmp_path):
    run("dbscan", INPUT=data["trips"], PROJECT=str(tmp_path / "map.qgz"), BASEMAP=False)
    (tmp_path / "elsewhere").mkdir()
    project = read_project(shutil.move(tmp_path / "map.qgz", tmp_path / "elsewhere"))
    layers = project.layerTreeRoot().layerOrder()
    assert [layer.featureCount() for layer in layers] == [4, 48]
    assert all("attachment" in project.writePath(layer.source()) for layer in layers)


@pytest.mark.parametrize("with_tiles", [True, False])
def test_the_picture_has_tiles_only_from_an_address_given(data, tiles, with_tiles, tmp_path):
    path = tmp_path / "map.png"
    given = {"TILE_URL": tiles.url} if with_tiles else {}
    headless_results(
        "dbscan", INPUT=data["trips"], OUTPUT=tmp_path / "a.gpkg", PICTURE=path, **given
    )
    image = QImage(str(path))
    seen = [QColor(image.pixel(x, y)).name() for x in range(0, 1400, 3) for y in range(0, 1100, 3)]
    assert set(cluster_colours(4)) <= set(seen)
    assert bool(tiles.requests) == with_tiles == (seen.count("#ffffff") < len(seen) / 2)


@pytest.mark.parametrize(
    ("name", "plot"), [("findroutes", ""), ("dbscan", "k-distance"), ("ahc", "Dendrogram")]
)
def test_the_report_has_a_card_a_route_and_fetches_nothing(data, name, plot, tmp_path):
    result = run(name, INPUT=data["trips"], REPORT=str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('class="card"') == page.count("Departures by hour") == result["CLUSTERS"]
    assert f'alt="{plot}' in page and "Silhouette" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))


def test_a_name_stays_text_in_the_report(tmp_path):
    lines = parallel_lines(5, 1, [f"{MARKUP}{index}" for index in range(5)])
    run("ahc", INPUT=lines, CLUSTERS=1, REPORT=str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;img src=x" in page and "<img src=x" not in page


def test_the_chicago_shuttles_become_routes_and_a_project(tmp_path):
    uri = shared("data/tables/chicago-shuttles.csv").as_uri()
    layer = f"delimitedtext://{uri}?xField=x&yField=y&crs=EPSG:32616"
    files = {
        "OUTPUT": tmp_path / "trips.gpkg",
        "ROUTES": tmp_path / "routes.gpkg",
        "PROJECT": tmp_path / "map.qgz",
    }
    result = headless_results(
        "findroutes", INPUT=layer, ID_FIELD="trip_id", TIME_FIELD="time", **files
    )
    assert result["POINTS_IN"] == 118_360
    assert result["NOISE"] <= 0.3 * opened(files["OUTPUT"]).featureCount()
    routes = opened(files["ROUTES"])
    assert routes.featureCount() == result["CLUSTERS"]
    assert files["PROJECT"].is_file()


def test_one_trip_far_from_home_does_not_shrink_the_map(tmp_path):
    home = [(f"LineString (5.000{index} 50, 5.000{index} 50.05)",) for index in range(4)]
    layer = memory_layer("LineString?crs=EPSG:4326", [*home, ("LineString (-70 40, -70 40.05)",)])
    run("findroutes", INPUT=layer, PROJECT=str(tmp_path / "map.qgz"), BASEMAP=False)
    project = read_project(tmp_path / "map.qgz")
    assert project.viewSettings().defaultViewExtent().width() < 20_000


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
@pytest.mark.parametrize(
    ("name", "output"),
    [
        *(("topoints", "OUTPUT"), ("clean", "STOPS"), ("clean", "REMOVED")),
        *(("findroutes", "OUTPUT"), ("findroutes", "ROUTES"), ("search", "OUTPUT")),
        ("align", "OUTPUT"),
    ],
)
def test_a_saved_style_draws_every_feature(data, name, output, suffix, tmp_path):
    path = str(tmp_path / f"out.{suffix}")
    layer = opened(run(name, INPUT=data["raw"], QUERY=data["gpx"], **{output: path})[output])
    context, renderer = QgsRenderContext(), layer.renderer().clone()
    context.setExpressionContext(layer.createExpressionContext())
    renderer.startRender(context, layer.fields())
    drawn = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        drawn.append(renderer.willRenderFeature(feature, context))
    renderer.stopRender(context)
    assert renderer.type() != "singleSymbol" and drawn and all(drawn)


def test_the_picture_takes_an_extent(data, tmp_path):
    def inked(**given):
        run("dbscan", INPUT=data["trips"], PICTURE=str(tmp_path / "map.png"), **given)
        return len(colours_in(QImage(str(tmp_path / "map.png")).copy(0, 0, 1400, 1100))) > 1

    box = opened(data["trips"]).extent()
    assert inked(EXTENT=QgsReferencedRectangle(box, opened(data["trips"]).crs()))
    assert not inked(EXTENT="10,10.1,50,50.1 [EPSG:4326]")


def test_a_route_is_identified_by_name_with_round_values_and_no_bookkeeping(data):
    layer = opened(data["routes"])
    route, context = next(layer.getFeatures()), layer.createExpressionContext()
    context.setFeature(route)
    assert QgsExpression(layer.displayExpression()).evaluate(context) == "Route 1"
    index = layer.fields().indexOf("typical_length_m")
    setup = layer.editorWidgetSetup(index)
    formatter = QgsApplication.fieldFormatterRegistry().fieldFormatter(setup.type())
    shown = formatter.representValue(layer, index, setup.config(), None, route[index])
    assert shown.replace(",", "") == f"{route[index]:.0f}"
    assert layer.fields().field("comparison").editorWidgetSetup().type() == "Hidden"
    hidden = [each.name for each in layer.attributeTableConfig().columns() if each.hidden]
    assert "comparison" in hidden


def test_the_report_opens_with_the_answer_and_ends_with_round_scores(data, tmp_path):
    run("findroutes", INPUT=data["trips"], REPORT=str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    parts = ("follow a route", 'viewBox="0 0 1080', 'class="card"', "What was read", "QMeasure")
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)
    assert page.count('viewBox="0 0 1080') == 1 and "Travel time by" in page
    assert figure(661_176_270_930_922) == "6.6 \N{MULTIPLICATION SIGN} 10¹⁴"
