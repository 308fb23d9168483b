"""Bad input, cancelling, and what is left afterwards."""

import shutil
import socket
from pathlib import Path

import pytest
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
)
from qgis.PyQt.QtCore import Qt
from qgis_helpers import (
    Task,
    algorithm,
    column,
    contents,
    opened,
    parallel_lines,
    run,
    run_headless,
)

from trajlab.benchmarks.process import save
from trajlab.core import simulate_short_trips
from trajlab.core.io.write_features import line_features


def table(path, name):
    return f"ogr:dbname='{path}' table=\"{name}\" (geom)"


def refusal(name, **parameters):
    with pytest.raises(QgsProcessingException) as raised:
        run(name, **parameters)
    assert "Traceback" not in str(raised.value)
    return str(raised.value)


def cancelling_when(is_time):
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(
        lambda: is_time() and feedback.cancel(), Qt.ConnectionType.DirectConnection
    )
    return feedback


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


def test_an_output_never_overwrites_an_input_or_another_output(data, tmp_path):
    own = shutil.copy(data["raw"], tmp_path / "raw.gpkg")
    before, other = own.read_bytes(), str(tmp_path / "out.gpkg")
    for output in (str(own), str(own.with_suffix("")), table(own, "raw")):
        assert "overwrite an input" in refusal("clean", INPUT=str(own), OUTPUT=output)
    assert "overwrite OUTPUT" in refusal("clean", INPUT=str(own), OUTPUT=other, STOPS=other)
    recording = shutil.copy(data["gpx"], tmp_path)
    assert "overwrite an input" in refusal("import", FOLDER=str(tmp_path), OUTPUT=recording)
    assert own.read_bytes() == before


def test_an_output_may_be_another_table_of_the_input_file(data, tmp_path):
    own = shutil.copy(data["raw"], tmp_path / "raw.gpkg")
    run("clean", INPUT=str(own), OUTPUT=table(own, "clean"))
    assert opened(f"{own}|layername=raw").featureCount() == 48
    cleaned = opened(f"{own}|layername=clean")
    assert cleaned.featureCount() == 48 and cleaned.mapTipTemplate()


def test_cancelling_before_any_writing_keeps_an_earlier_result(data, tmp_path):
    earlier = tmp_path / "out.gpkg"
    earlier.write_text("earlier")
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("findroutes", cancelling_when(lambda: True), INPUT=data["raw"], OUTPUT=str(earlier))
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "csv"])
def test_cancelling_while_writing_leaves_nothing(data, suffix, tmp_path):
    feedback = cancelling_when(lambda: any(tmp_path.iterdir()))
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("topoints", feedback, INPUT=data["raw"], OUTPUT=str(tmp_path / f"out.{suffix}"))
    assert list(tmp_path.iterdir()) == []


def test_a_cancelled_task_fails_and_the_next_one_works(data):
    cancelled = Task("findroutes", INPUT=data["raw"], OUTPUT="memory:")
    cancelled.feedback.cancel()
    assert not cancelled.wait().succeeded
    assert Task("findroutes", INPUT=data["raw"], OUTPUT="memory:").wait().succeeded


def test_cancelling_keeps_the_table_that_was_being_replaced(data, tmp_path):
    own = shutil.copy(data["raw"], tmp_path / "own.gpkg")
    feedback = cancelling_when(lambda: any(tmp_path.glob("*-journal")))
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("topoints", feedback, INPUT=data["trips"], OUTPUT=table(own, "raw"))
    assert contents(own) == contents(data["raw"])


def test_a_half_written_temporary_layer_is_not_loaded(data):
    context, project = QgsProcessingContext(), QgsProject()
    feedback = cancelling_when(context.layersToLoadOnCompletion)
    given = {"INPUT": data["raw"], "OUTPUT": QgsProcessingOutputLayerDefinition("memory:", project)}
    assert not algorithm("topoints").run(given, context, feedback)[1]
    assert not context.layersToLoadOnCompletion()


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
