"""Layers, models and scripts from 0.1.0 work as they are."""

import shutil
from pathlib import Path

import pytest
from manual import run_commands, run_python
from qgis.core import QgsProcessingModelAlgorithm
from qgis_helpers import column, contents, opened, run

import trajlab.core as tl

STORED = Path(__file__).parents[1] / "released" / "version1"
TRIPS, ROUTES, STOPS, POINTS = (
    f"results.gpkg|layername={name}" for name in ("trips", "routes", "stops", "points")
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def model(name, **parameters):
    import processing

    stored = QgsProcessingModelAlgorithm()
    assert stored.fromFile(f"{name}.model3")
    return processing.run(stored, parameters)


@pytest.mark.parametrize(
    ("layer", "algorithm"), [(TRIPS, "import"), (ROUTES, "import"), (POINTS, "topoints")]
)
def test_a_stored_layer_reads_whole(layer, algorithm):
    stored, again = contents(layer), contents(run(algorithm, INPUT=layer)["OUTPUT"])
    again["weekday"] = again.get("input_weekday", again["weekday"])
    for name, values in stored.items():
        is_measured = name in ("length_m", "speed", "heading")
        assert again[name] == (pytest.approx(values, rel=1e-5) if is_measured else values), name


def test_a_stored_shapefile_keeps_its_times_and_its_filled_points():
    names = ("trajectory_id", "start_time", "end_time", "interpolated_ranges", "cluster_id")
    again = run("import", INPUT="trips.shp")["OUTPUT"]
    assert [column(again, name) for name in names] == [column(TRIPS, name) for name in names]
    assert tl.read("trips.shp").t.tolist() == tl.read("results.gpkg").t.tolist()


@pytest.mark.parametrize("routes", [ROUTES, "routes.geojson"])
def test_stored_routes_take_their_own_trips(routes):
    assigned = run("assign", INPUT=TRIPS, KNOWN_ROUTES=routes)["OUTPUT"]
    assert column(assigned, "cluster_id") == column(TRIPS, "cluster_id")


def test_stored_stops_gather_into_hotspots():
    places = run("hotspots", INPUT=STOPS, EPS=1e5, MIN_SIZE=1)["OUTPUT"]
    assert column(places, "visits") == [opened(STOPS).featureCount()]


def test_the_stored_models_run(data):
    files = {name: f"{name}.gpkg" for name in ("trips", "routes", "stops")}
    found = model("cleanclusterevaluate", INPUT=data["raw"], report="report.html", **files)
    assert column(found["routes"], "cluster_id") == [1, 2, 3, 4]
    assert "Silhouette" in Path("report.html").read_text("utf-8")
    matched = model("matchnewtrips", INPUT=TRIPS, KNOWN_ROUTES=ROUTES, trips="memory:")["trips"]
    assert column(matched, "cluster_id") == column(TRIPS, "cluster_id")


def test_the_released_examples_run(city, folder):
    city.write_gpx(folder / "trips")
    examples = (folder / "examples.md").read_text("utf-8")
    names = run_python(examples)
    assert names["routes"]["cluster_id"].tolist() == [1, 2, 3, 4]
    assert names["same"].t.tolist() == names["tracks"].t.tolist()
    run_commands(examples)
    assert column("matches.gpkg", "rank") == [1, 2, 3] * 4
