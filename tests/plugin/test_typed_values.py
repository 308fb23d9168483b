"""A setting takes effect, a wrong value is refused, and one that does not apply is named."""

import json
import shutil
import subprocess

import pytest
from qgis.core import (
    NULL,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsVectorLayer,
)
from qgis_helpers import algorithm, headless_command, opened, parallel_lines, refusal, run

from trajlab.core.similarity.settings import Computing

WRONG = [
    ("EPS", "50m"),
    ("EPS", "1,5"),
    ("EPS", "nan"),
    ("EPS", -1),
    ("MIN_SIZE", "2.5"),
    ("MIN_SIZE", 0),
    ("RAW", "maybe"),
    ("MEASURE", "FRECHETT"),
    ("CRS", "EPSG:999999"),
]


@pytest.mark.parametrize(("name", "value"), WRONG)
def test_a_wrong_value_is_refused_by_name(name, value):
    given = {"INPUT": parallel_lines(3, 10), "OUTPUT": "memory:", name: value}
    assert str(value) in refusal("dbscan", **given)
    # A model runs its steps without QGIS's check.
    feedback = QgsProcessingFeedback()
    assert not algorithm("dbscan").run(given, QgsProcessingContext(), feedback)[1]
    assert str(value) in feedback.textLog()


def test_values_as_people_and_models_give_them():
    def distance(**given):
        table = run("distances", INPUT=parallel_lines(2, 10), **given)["OUTPUT"]
        return next(table.getFeatures())["distance"]

    assert distance(MEASURE="dtw", RAW="yes") == distance(MEASURE="DTW", RAW=True) != distance()
    assert distance(RAW="no", SPACING=NULL, CRS=QgsCoordinateReferenceSystem()) == distance()
    given = QgsProperty.fromExpression("10 * 5")
    assert run("dbscan", INPUT=parallel_lines(3, 10), EPS=given, MIN_SIZE=" 2 ")["EPS"] == 50


def test_a_blank_cell_of_the_batch_table_is_no_output():
    blank = QgsProcessingOutputLayerDefinition("")
    results = run("findroutes", INPUT=parallel_lines(6, 10), ROUTES=blank, STOPS=blank, REPORT="")
    assert "OUTPUT" in results and not {"ROUTES", "STOPS", "REPORT"} & results.keys()


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("findroutes", {"SIGMA": 5}),  # as in a script from when it had one
        ("dbscan", {"EPSILON": 5}),
        ("dbscan", {"TILE_URL": "http://127.0.0.1/{z}/{x}/{y}.png"}),
        ("dbscan", {"OMEGA": 2, "MEASURE": "DTW"}),
        ("dbscan", {"TOLERANCE": 20}),
        ("dbscan", {"TIME_ORIGIN": "DAY"}),
        ("dbscan", {"TIME_FIELD": "trajectory_id"}),
        ("dbscan", {"CRS": "EPSG:4326"}),
    ],
)
def test_a_setting_that_does_not_apply_is_named(name, given):
    feedback = QgsProcessingFeedback()
    run(name, feedback, INPUT=parallel_lines(6, 10), **given)
    assert f"{next(iter(given))} has no effect" in feedback.textLog()


def test_the_defaults_get_no_such_warning(data):
    feedback = QgsProcessingFeedback()
    run("findroutes", feedback, INPUT=data["gpx"])
    assert "no effect" not in feedback.textLog()


def test_files_are_read_alone_and_beside_a_folder(data, tmp_path):
    files = [shutil.copy(data["gpx"], tmp_path / name) for name in ("a, 1.gpx", "b.gpx")]
    for given in (list(map(str, files)), ";".join(map(str, files))):
        assert run("import", FILES=given)["OUTPUT"].featureCount() == 2
    command = headless_command("import", FOLDER=data["folder"], OUTPUT=tmp_path / "a.gpkg")
    done = subprocess.run([*command, *(f"FILES={each}" for each in files)], capture_output=True)
    assert opened(json.loads(done.stdout)["results"]["OUTPUT"]).featureCount() == 48 + 2
    assert "gone.gpx, which does not exist" in refusal("import", FILES=[str(tmp_path / "gone.gpx")])


def test_an_empty_layer_of_a_gpx_file_stands_for_the_file(data):
    routes = QgsVectorLayer(f"{data['gpx']}|layername=routes")
    assert run("import", INPUT=routes)["OUTPUT"].featureCount() == 1


@pytest.mark.parametrize("name", ["findroutes", "distances", "dbscan", "assign"])
def test_the_thread_limit_of_processing_reaches_the_core(name, data, monkeypatch):
    limits, check = set(), Computing.__post_init__
    monkeypatch.setattr(
        Computing, "__post_init__", lambda self: limits.add(self.threads) or check(self)
    )
    context = QgsProcessingContext()
    context.setMaximumThreads(7)
    given = {"INPUT": data["trips"], "KNOWN_ROUTES": data["routes"], "OUTPUT": "memory:"}
    assert algorithm(name).run(given, context, QgsProcessingFeedback())[1]
    assert 7 in limits
