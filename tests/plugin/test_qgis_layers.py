"""Layers in and out."""

import os
import re

import pytest
from parted_jobs import in_parts
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime
from qgis_helpers import (
    algorithm,
    column,
    contents,
    is_styled_by,
    memory_layer,
    opened,
    parallel_lines,
    run,
    run_headless,
    saved,
    shapes,
    table,
)

NOON = 1_616_241_600  # 2021-03-20 12:00 UTC
TWO_TRACKS = """<gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1">
{}</gpx>""".format(
    "".join(
        f"""<trk><name>{name}</name><trkseg>
        <trkpt lat="{lat}" lon="5"><time>2021-03-20T12:00:00Z</time></trkpt>
        <trkpt lat="{lat}" lon="5.001"><time>2021-03-20T12:00:10Z</time></trkpt>
        </trkseg></trk>"""
        for name, lat in (("south", 50), ("north", 51))
    )
)


def first_time(layer):
    return next(opened(layer).getFeatures()).geometry().vertexAt(0).m()


def timed_points(*moments):
    rows = [(f"Point (5.00{index} 50)", "a", moment) for index, moment in enumerate(moments)]
    return memory_layer("Point?crs=EPSG:4326&field=trip_id:string&field=time:datetime", rows)


@pytest.mark.parametrize("stage", ["points", "trips"])
def test_bulk_reading_gives_what_reading_each_feature_gives(data, stage):
    one_by_one = QgsProcessingFeatureSourceDefinition(data[stage], filterExpression="true")
    bulk = contents(run("import", INPUT=data[stage])["OUTPUT"])
    assert bulk == contents(run("import", INPUT=one_by_one)["OUTPUT"])


@pytest.mark.parametrize("output", ["memory:", "out.gpkg"])
@pytest.mark.parametrize("in_file", [False, True])
def test_attributes_keep_their_types_and_nulls(output, in_file, tmp_path):
    kinds = {
        "n": "long",
        "r": "double",
        "s": "string",
        "b": "boolean",
        "d": "date",
        "t": "datetime",
    }
    values = [
        2**60 + 1,
        1.5,
        "Zoë",
        True,
        QDate(2021, 3, 20),
        QDateTime.fromSecsSinceEpoch(NOON, Qt.TimeSpec.UTC),
    ]
    fields = "".join(f"&field={name}:{kind}" for name, kind in kinds.items())
    rows = [("LineString (5 50, 6 50)", *values), ("LineString (5 51, 6 51)", *[None] * 6)]
    layer = memory_layer(f"LineString?crs=EPSG:4326{fields}", rows)
    layer = saved(layer, tmp_path / "in.gpkg") if in_file else layer
    result = run("import", INPUT=layer, OUTPUT=output if ":" in output else str(tmp_path / output))
    for name, value in zip(kinds, values, strict=True):
        assert column(result["OUTPUT"], name) == [value, None]


def test_selection_filter_and_unsaved_edits_are_respected(project, tmp_path):
    layer = project.addMapLayer(opened(saved(parallel_lines(4, 10), tmp_path / "in.gpkg")))

    def read(given):
        return column(run("import", INPUT=given)["OUTPUT"], "trajectory_id")

    layer.selectByIds([2])
    assert read(QgsProcessingFeatureSourceDefinition(layer.id(), True)) == ["line 1"]
    layer.setSubsetString("fid > 2")
    assert read(layer) == ["line 2", "line 3"]
    layer.setSubsetString("")
    layer.startEditing()
    layer.deleteFeatures([1, 4])
    assert read(layer) == ["line 1", "line 2"]
    layer.rollBack()


@pytest.mark.parametrize(
    ("part", "provider"), [("|layername=tracks", "ogr"), ("?type=track", "gpx")]
)
def test_a_gpx_layer_keeps_its_times_also_when_part_is_selected(part, provider, project, tmp_path):
    path = tmp_path / "two.gpx"
    path.write_text(TWO_TRACKS)
    layer = project.addMapLayer(QgsVectorLayer(f"{path}{part}", "", provider))
    whole = run("import", INPUT=layer)["OUTPUT"]
    layer.selectByExpression("name = 'north'")
    chosen = run("import", INPUT=QgsProcessingFeatureSourceDefinition(layer.id(), True))["OUTPUT"]
    assert shapes(chosen) == shapes(whole)[1:]
    assert first_time(chosen) == NOON


def test_a_gpx_file_that_qgis_cannot_open_is_still_an_input(tmp_path):
    path = tmp_path / "two.gpx"
    path.write_text(TWO_TRACKS, encoding="utf-16")
    assert run("import", INPUT=str(path))["OUTPUT"].featureCount() == 2


def test_curves_and_parts_are_lines_and_empties_are_counted():
    rows = [
        ("MultiCurve (CircularString (500000 0, 500100 100, 500200 0))",),
        ("MultiCurve (LineString (500000 0, 500100 0), LineString (500100 0, 500200 0))",),
        (None,),
    ]
    feedback = QgsProcessingFeedback()
    result = run("import", feedback, INPUT=memory_layer("MultiCurve?crs=EPSG:32631", rows))
    assert column(result["OUTPUT"], "length_m") == pytest.approx([314.2, 200], rel=0.005)
    assert "geometry" in feedback.textLog()


@pytest.mark.parametrize(
    "crs",
    ["EPSG:3857", "EPSG:3435", "PROJ:+proj=laea +lat_0=30 +lon_0=-100 +ellps=GRS80 +units=km"],
)
def test_any_crs_gives_the_same_metres_and_clusters(data, crs):
    import processing

    target = QgsCoordinateReferenceSystem(crs)
    given = {"INPUT": data["raw"], "TARGET_CRS": target, "OUTPUT": "memory:"}
    trips = run("findroutes", INPUT=processing.run("native:reprojectlayer", given)["OUTPUT"])[
        "OUTPUT"
    ]
    assert trips.crs() == target
    assert column(trips, "cluster_id") == column(data["trips"], "cluster_id")
    assert column(trips, "length_m") == pytest.approx(column(data["trips"], "length_m"), rel=0.005)


def test_a_layer_without_a_crs_is_refused_with_the_remedy():
    layer = parallel_lines(2, 10)
    layer.setCrs(QgsCoordinateReferenceSystem())
    with pytest.raises(QgsProcessingException, match="CRS"):
        run("import", INPUT=layer)


@pytest.mark.parametrize("is_zoned", [True, False])
@pytest.mark.parametrize("route", ["", "|subset=1=1"], ids=["bulk", "by feature"])
def test_the_zone_of_the_computer_changes_no_time(is_zoned, route, tmp_path):
    zone = (Qt.TimeSpec.OffsetFromUTC, 3600) if is_zoned else ()
    moments = [QDateTime(QDate(2021, 3, 20), QTime(13, minute), *zone) for minute in (0, 1)]
    given, output = saved(timed_points(*moments), tmp_path / "in.fgb"), tmp_path / "out.gpkg"
    in_tokyo = {**os.environ, "TZ": "Asia/Tokyo"}
    done = run_headless(
        "import", in_tokyo, INPUT=given + route, TIME_ZONE="Europe/Paris", OUTPUT=output
    )
    assert done.returncode == 0, done.stderr
    assert first_time(output) == NOON
    assert column(output, "start_time")[0].toSecsSinceEpoch() == NOON


def test_a_delimited_text_layer_is_read_as_the_user_set_it_up(tmp_path):
    path = tmp_path / "fixes.csv"
    path.write_text(
        "who,when,e,n\na,2021-03-20T12:00:00Z,500000,0\na,2021-03-20T12:00:09Z,500090,0\n"
    )
    layer = QgsVectorLayer(f"{path.as_uri()}?xField=e&yField=n&crs=EPSG:32631", "", "delimitedtext")
    result = run("import", INPUT=layer, ID_FIELD="who", TIME_FIELD="when")["OUTPUT"]
    assert (first_time(result), column(result, "duration_s")) == (NOON, [9])
    as_table = run(
        "import",
        INPUT=str(path),
        ID_FIELD="who",
        TIME_FIELD="when",
        X_FIELD="e",
        Y_FIELD="n",
        CRS="EPSG:32631",
    )
    assert shapes(as_table["OUTPUT"]) == shapes(result)


def test_filled_points_are_still_known_a_layer_later(data):
    filled = run("fillgaps", INPUT=data["raw"])
    flags = column(run("topoints", INPUT=filled["OUTPUT"])["OUTPUT"], "interpolated")
    assert sum(flags) == filled["POINTS_ADDED"] > 0


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "fgb"])
def test_timed_and_untimed_tracks_share_a_layer(suffix, tmp_path):
    path = tmp_path / "mixed.gpx"
    path.write_text(re.sub("<time>.*?</time>", "<ele>3</ele>", TWO_TRACKS, count=2))
    written = run("import", INPUT=str(path), OUTPUT=str(tmp_path / f"out.{suffix}"))["OUTPUT"]
    assert set(column(run("import", INPUT=written)["OUTPUT"], "duration_s")) == {None, 10}


@pytest.mark.parametrize("output", ["{}.gpkg", table("{}.gpkg", "out"), "{}.shp", "{}.geojson"])
def test_running_again_updates_the_layer_in_the_project_and_its_file(output, project, tmp_path):
    def cluster(count):
        context = QgsProcessingContext()
        context.setProject(project)
        given = {
            "INPUT": parallel_lines(count, 10),
            "CLUSTERS": 2,
            "OUTPUT": output.format(tmp_path / "out"),
        }
        return algorithm("ahc").run(given, context, QgsProcessingFeedback())[0]["OUTPUT"]

    shown = project.addMapLayer(opened(cluster(4)))
    uri = cluster(6)
    assert len(column(shown, "cluster_id")) == 6
    project.clear()
    again = opened(uri)
    assert is_styled_by(again, "cluster_id")
    assert again.featureCount() == 6


def test_a_geopackage_of_several_tables_gives_the_one_that_qgis_shows(tmp_path):
    path = tmp_path / "several.gpkg"
    for name, count in {"zebra": 2, "antelope": 3}.items():
        output = f"ogr:dbname='{path}' table=\"{name}\" (geom)"
        run("import", INPUT=parallel_lines(count, 10), OUTPUT=output)
    for uri in (str(path), f"{path}|layername=antelope"):
        assert shapes(run("import", INPUT=uri)["OUTPUT"]) == shapes(uri)


@pytest.mark.parametrize("subset", ["", '"seq" > 0'])  # from the file, and feature by feature
def test_a_long_layer_of_points_gives_the_same_in_parts(subset, data):
    layer = opened(data["points"])
    layer.setSubsetString(subset)
    whole = contents(run("import", INPUT=layer)["OUTPUT"])
    with in_parts(layer.featureCount() // 4) as parts:
        assert contents(run("import", INPUT=layer)["OUTPUT"]) == whole
    assert len(parts) > 1
