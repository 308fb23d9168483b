"""Bad input, cancelling, and what is left afterwards."""

import socket
import time
from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsCoordinateReferenceSystem
from qgis_helpers import (
    Task,
    column,
    memory_layer,
    opened,
    parallel_lines,
    refusal,
    run,
    run_headless,
)

from trajlab.benchmarks.process import save
from trajlab.core import simulate_short_trips
from trajlab.core.io.write_features import line_features


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("findroutes", {"INPUT": None}, "nothing to read"),
        ("findroutes", {"FOLDER": "."}, "Both a layer and files"),
        ("dbscan", {"OMEGA": 0}, "OMEGA"),
        ("dbscan", {"TIME_ZONE": "Mars/Olympus"}, "TIME_ZONE"),
        ("distances", {"TIME_WEIGHT": 1}, "time"),
        ("evaluate", {}, "CLUSTER_FIELD"),
        ("sweep", {"EPS": "ten"}, "EPS takes numbers"),
        ("import", {"OUTPUT": "no-such-folder/out.gpkg"}, "does not exist"),
    ],
)
def test_a_bad_setting_names_its_cause(name, given, cause):
    assert cause in refusal(name, **{"INPUT": parallel_lines(3, 10), **given})


def test_qgis_process_fails_with_the_message_alone(tmp_path):
    path = tmp_path / "places.gpx"
    path.write_text('<gpx version="1.1"><wpt lat="50" lon="5"/></gpx>')
    done = run_headless("findroutes", INPUT=path, OUTPUT=tmp_path / "out.gpkg")
    assert done.returncode == 1
    assert "waypoints" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out.gpkg").exists()


@pytest.mark.parametrize("name", ["findroutes", "dbscan", "ahc", "bisect"])
@pytest.mark.parametrize(
    ("count", "apart"), [(1, 0), (12, 0), (3, 40_000)], ids=["one", "identical", "unrelated"]
)
def test_odd_inputs_give_every_output(name, count, apart, tmp_path):
    files = {"REPORT": "a.html", "PROJECT": "a.qgz", "PICTURE": "a.png"}
    files = {key: str(tmp_path / file) for key, file in files.items()}
    result = run(name, INPUT=parallel_lines(count, apart), ROUTES="memory:", **files)
    assert result["OUTPUT"].featureCount() == count
    assert result["ROUTES"].featureCount() == result["CLUSTERS"]
    assert all(Path(path).stat().st_size for path in files.values())


@pytest.mark.parametrize("name", ["findroutes", "clean", "distances", "dbscan", "topoints"])
def test_an_empty_layer_gets_a_plain_message(name):
    assert "no " in refusal(name, INPUT=parallel_lines(0, 0)).lower()


def test_no_pair_within_reach_is_an_empty_table(tmp_path):
    result = run(
        "distances", INPUT=parallel_lines(3, 500), MAX_DISTANCE=1, OUTPUT=str(tmp_path / "a.gpkg")
    )
    assert column(result["OUTPUT"], "distance") == []


def test_a_cancelled_task_fails_and_the_next_one_works(data):
    cancelled = Task("findroutes", INPUT=data["raw"], OUTPUT="memory:")
    cancelled.feedback.cancel()
    assert not cancelled.wait().succeeded
    assert Task("findroutes", INPUT=data["raw"], OUTPUT="memory:").wait().succeeded


def test_a_job_too_large_for_any_machine_is_refused_with_the_alternative(tmp_path):
    trips = simulate_short_trips(400_000, 5, points=4).tracks
    layer = str(save(line_features(trips), tmp_path / "many.gpkg"))
    for name, alternative in {
        "ahc": "dbscan",
        "bisect": "dbscan",
        "distances": "MAX_DISTANCE",
    }.items():
        assert alternative.lower() in refusal(name, INPUT=layer, SPACING=0).lower()


@pytest.mark.parametrize("name", ["findroutes", "distances", "search", "dbscan", "ahc", "assign"])
def test_a_scheduler_that_is_not_there_is_named(name, data):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        others = {"QUERY": data["routes"], "KNOWN_ROUTES": data["routes"]}
        assert address in refusal(name, INPUT=data["trips"], SCHEDULER=address, **others)


def test_a_crs_outlives_the_thread_of_the_task_that_first_used_it(tmp_path):
    QgsApplication.taskManager().threadPool().setExpiryTimeout(400)
    QgsCoordinateReferenceSystem.invalidateCache()
    lines = memory_layer("LineString?crs=EPSG:4326", [("LineString (5 50, 6 50)",)] * 3)
    path = Task("dbscan", INPUT=lines, OUTPUT=str(tmp_path / "a.shp")).wait().results["OUTPUT"]
    layer = opened(path)
    time.sleep(0.8)
    assert run("import", INPUT=layer)["OUTPUT"].crs() == lines.crs()
