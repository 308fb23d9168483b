"""Every algorithm gives the same result through every way of running it."""

import subprocess
import sys
import threading
from pathlib import Path

import effects
import pytest
from qgis.core import Qgis, QgsApplication
from qgis_helpers import Task, algorithm, contents, headless_results, is_styled_by, opened, run

from trajlab.processing_provider.running.outputs import Written

INPUTS = effects.usual()


def parameters(name, data, output):
    given = effects.resolved(INPUTS[name], data)
    return given if name == "evaluate" else {**given, "OUTPUT": str(output)}


def outcome(name, results):
    if name == "evaluate":
        assert 0 < results["SILHOUETTE"] <= 1
        return results["SILHOUETTE"], results["QMEASURE"]
    assert opened(results["OUTPUT"]).featureCount() > 0
    return contents(results["OUTPUT"])


def toolbox():
    return QgsApplication.processingRegistry().providerById("trajlab").algorithms()


def test_no_algorithm_is_left_out_here():
    others = {"install", "cleanclusterevaluate", "matchnewtrips"}
    assert {each.name() for each in toolbox()} == set(INPUTS) | others


@pytest.mark.parametrize("name", INPUTS)
def test_qgis_process_agrees_with_processing_run(name, data, tmp_path):
    expected = outcome(name, run(name, **parameters(name, data, "memory:")))
    results = headless_results(name, **parameters(name, data, tmp_path / "out.gpkg"))
    assert outcome(name, results) == expected


@pytest.mark.parametrize("name", INPUTS)
def test_background_tasks_three_in_a_row_then_two_at_once(name, data, tmp_path):
    def start(number):
        return Task(name, **parameters(name, data, tmp_path / f"{number}.gpkg"))

    tasks = [start(number).wait() for number in range(3)] + [start(3), start(4)]
    for task in tasks:
        assert task.wait().succeeded, task.feedback.textLog()
    first, *others = (outcome(name, task.results) for task in tasks)
    assert all(other == first for other in others)


@pytest.mark.parametrize("name", INPUTS)
def test_a_dialog_explains_itself_and_starts_short(name):
    described = algorithm(name)
    definitions = described.parameterDefinitions()
    assert described.shortHelpString() and Path(described.svgIconPath()).is_file()
    assert all(each.description() and each.help() for each in definitions)
    first_look = [
        each
        for each in definitions
        if not each.isDestination() and not each.flags() & Qgis.ProcessingParameterFlag.Advanced
    ]
    assert len(first_look) <= 7


def in_process(name, **given):
    import processing

    return processing.run(f"trajlab:{name}", given)


@pytest.mark.parametrize("way", [in_process, headless_results])
def test_the_example_models_give_styled_results(way, data, tmp_path):
    files = {name: str(tmp_path / f"{name}.gpkg") for name in ("trips", "routes", "stops")}
    report, matched = tmp_path / "report.html", str(tmp_path / "matched.gpkg")
    way("cleanclusterevaluate", INPUT=data["points"], report=str(report), **files)
    way("matchnewtrips", INPUT=data["gpx"], KNOWN_ROUTES=files["routes"], trips=matched)
    assert opened(files["routes"]).featureCount() == 4
    assert "Silhouette" in report.read_text(encoding="utf-8")
    for path in (files["trips"], files["routes"], matched):
        assert is_styled_by(path, "cluster_id")


def test_the_demo_writes_a_map_and_says_where(data, tmp_path):
    folder = tmp_path / "Zoë's maps"
    command = [sys.executable, "-m", "trajlab.tools.demo", data["folder"], "--into", folder]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    for name in ("routes.gpkg", "routes.qgz", "routes.png", "report.html"):
        assert (folder / name).is_file() and name in done.stdout
    assert opened(f"{folder / 'routes.gpkg'}|layername=routes").featureCount() == 4


def test_a_background_task_opens_its_layers_on_the_main_thread(data, tmp_path, monkeypatch):
    threads, open_layer = [], Written.open

    def watched(written):
        threads.append(threading.current_thread())
        return open_layer(written)

    monkeypatch.setattr(Written, "open", watched)
    names = {"OUTPUT": "trips.gpkg", "PROJECT": "map.qgz", "PICTURE": "map.png"}
    files = {name: str(tmp_path / file) for name, file in names.items()}
    assert Task("findroutes", INPUT=data["raw"], **files).wait().succeeded
    assert set(threads) == {threading.main_thread()}
