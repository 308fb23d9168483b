"""After an error, Cancel, a full disk or a kill, every earlier file and table is as it was."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

import pytest
from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRemappingSinkDefinition,
)
from qgis.PyQt.QtCore import Qt
from qgis_helpers import (
    algorithm,
    column,
    contents,
    headless_command,
    is_styled_by,
    opened,
    parallel_lines,
    refusal,
    run,
    saved,
    table,
)

from trajlab.core.io.writers.formats import FORMATS
from trajlab.processing_provider.examples import MODELS

SUFFIXES = [suffix[1:] for suffix in FORMATS]


def snapshot(folder):
    """Each file's bytes, or a database's rows, and the name of anything else."""

    def held(path):
        if path.suffix not in (".gpkg", ".sqlite"):
            return path.is_file() and path.read_bytes()
        with closing(sqlite3.connect(path)) as database:
            return list(database.iterdump())

    databases_first = sorted(folder.iterdir(), key=lambda path: len(path.name))
    return {path.name: held(path) for path in databases_first if path.exists()}


def cancelling_when(is_time):
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(
        lambda: is_time() and feedback.cancel(), Qt.ConnectionType.DirectConnection
    )
    return feedback


def staged(folder):
    return list(folder.glob(".trajlab-*/new/*"))


@contextmanager
def disk_full_at(size):
    """No file can grow past `size`."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_an_output_never_overwrites_an_input_or_another_output(data, tmp_path):
    own = shutil.copy(data["raw"], tmp_path / "raw.gpkg")
    before, other = own.read_bytes(), str(tmp_path / "out.gpkg")
    for output in (str(own), str(own.with_suffix("")), table(own, "raw"), table(own, "RAW")):
        assert "overwrite an input" in refusal("clean", INPUT=str(own), OUTPUT=output)
    assert "overwrite OUTPUT" in refusal("clean", INPUT=str(own), OUTPUT=other, STOPS=other)
    recording = shutil.copy(data["gpx"], tmp_path)
    for given in ({"FOLDER": str(tmp_path)}, {"FILES": [recording]}):
        assert "overwrite an input" in refusal("import", OUTPUT=recording, **given)
    assert own.read_bytes() == before


@pytest.mark.parametrize("name", ["u.SHP", "U.shp", "u.dbf"])
def test_nor_does_it_under_another_spelling(name, tmp_path):
    own = saved(parallel_lines(3, 10), tmp_path / "u.shp")
    before = snapshot(tmp_path)
    assert "overwrite an input" in refusal("import", INPUT=own, OUTPUT=str(tmp_path / name))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("is_users_copy", [False, True])
@pytest.mark.parametrize("name", ["cleanclusterevaluate", "matchnewtrips"])
def test_a_model_never_overwrites_its_input(name, is_users_copy, data, tmp_path):
    import processing

    own = str(shutil.copy(data["raw"], tmp_path / "raw.gpkg"))
    model, before = algorithm(name), snapshot(tmp_path)
    given = {each.name(): "TEMPORARY_OUTPUT" for each in model.destinationParameterDefinitions()}
    given |= {"INPUT": own, "KNOWN_ROUTES": data["routes"], "trips": own}
    if is_users_copy:
        model = QgsProcessingModelAlgorithm()
        model.fromFile(str(MODELS / f"{name}.model3"))
    feedback = QgsProcessingFeedback()
    with pytest.raises(QgsProcessingException, match="overwrite an input"):
        processing.run(model, given, feedback=feedback)
    assert ("Reading" in feedback.textLog()) == is_users_copy
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("suffix", ["gpkg", "sqlite"])
def test_a_database_keeps_its_other_tables(suffix, data, tmp_path):
    own = tmp_path / f"all.{suffix}"
    first = run("import", INPUT=data["raw"], OUTPUT=table(own, "Raw"))["OUTPUT"]
    before = contents(first)
    for count in (2, 3):
        added = run("dbscan", INPUT=parallel_lines(count, 10), OUTPUT=str(own))["OUTPUT"]
        assert opened(added).featureCount() == count
        assert suffix == "sqlite" or is_styled_by(added, "cluster_id")
    cleaned = run("clean", INPUT=first, OUTPUT=table(own, "clean"), STOPS=table(own, "stops"))
    assert contents(cleaned["OUTPUT"]) == contents(run("clean", INPUT=first)["OUTPUT"])
    assert contents(first) == before
    if suffix == "gpkg":
        assert opened(added).hasSpatialIndex() == Qgis.SpatialIndexPresence.Present
    assert [path.name for path in tmp_path.iterdir()] == [own.name]


def test_a_style_goes_beside_its_file_and_over_no_other(tmp_path):
    def write(name):
        run("dbscan", INPUT=parallel_lines(3 + len(name), 10), OUTPUT=str(tmp_path / name))
        return (tmp_path / name).with_suffix(".qml").read_bytes()

    first = write("a.shp")
    assert is_styled_by(tmp_path / "a.shp", "cluster_id")
    assert write("a.geojson") == first
    (tmp_path / "mine.qml").write_text("mine")
    assert write("mine.shp") == b"mine"


def test_a_replaced_shapefile_loses_its_old_index(tmp_path):
    path = tmp_path / "a.shp"
    layer = opened(saved(parallel_lines(3, 10), path))
    layer.dataProvider().createSpatialIndex()
    assert path.with_suffix(".qix").exists()
    run("import", INPUT=parallel_lines(5, 900), OUTPUT=str(path))
    assert not path.with_suffix(".qix").exists()


def test_destinations_are_checked_before_the_work(tmp_path):
    (tmp_path / "folder.gpx").mkdir()
    for routes, cause in {"folder.gpx": "is a folder", "no/such.gpx": "does not exist"}.items():
        feedback = QgsProcessingFeedback()
        with pytest.raises(QgsProcessingException, match=cause):
            run("dbscan", feedback, INPUT=parallel_lines(3, 10), ROUTES=str(tmp_path / routes))
        assert "Reading" not in feedback.textLog()


def test_a_layer_with_unsaved_edits_is_not_replaced(project, tmp_path):
    import processing

    path = saved(parallel_lines(3, 10), tmp_path / "a.gpkg")
    layer, context = project.addMapLayer(opened(path)), QgsProcessingContext()
    context.setProject(project)
    layer.startEditing()
    layer.deleteFeature(1)
    with pytest.raises(QgsProcessingException, match="being edited"):
        given = {"INPUT": parallel_lines(4, 10), "OUTPUT": path}
        processing.run("trajlab:import", given, context=context)
    layer.rollBack()


@pytest.fixture
def earlier(tmp_path):
    """The outputs of an earlier run."""
    names = {"OUTPUT": "a.gpkg", "ROUTES": "b.shp", "REPORT": "c.html", "PROJECT": "d.qgz"}
    files = {name: str(tmp_path / file) for name, file in names.items()}
    run("dbscan", INPUT=parallel_lines(5, 10), **files)
    return files


def test_a_late_failure_keeps_every_earlier_output(earlier, data, tmp_path):
    before = snapshot(tmp_path)
    with closing(sqlite3.connect(earlier["OUTPUT"])) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        assert "a.gpkg" in refusal("dbscan", INPUT=data["trips"], **earlier)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("written", [0, 1, 3])
def test_cancelling_keeps_every_earlier_output(written, earlier, data, tmp_path):
    before = snapshot(tmp_path)
    feedback = cancelling_when(lambda: len({path.stem for path in staged(tmp_path)}) >= written)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("findroutes", feedback, INPUT=data["raw"], **earlier)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_fails_the_run_and_keeps_the_earlier_file(suffix, data, tmp_path, capfd):
    path, whole = tmp_path / "out" / f"a.{suffix}", tmp_path / f"a.{suffix}"
    path.parent.mkdir()
    run("import", INPUT=parallel_lines(3, 10), OUTPUT=str(path))
    run("import", INPUT=data["raw"], OUTPUT=str(whole))
    before = snapshot(path.parent)
    for size in (whole.stat().st_size // 2, whole.stat().st_size - 100):
        with capfd.disabled(), disk_full_at(size):
            message = refusal("import", INPUT=data["raw"], OUTPUT=str(path))
        assert "Could not write" in message and path.name in message
        assert snapshot(path.parent) == before


def test_a_disk_that_fills_inside_a_geopackage_keeps_all_outputs(earlier, data, tmp_path, capfd):
    run("topoints", INPUT=data["raw"], OUTPUT=table(earlier["OUTPUT"], "other"))
    before = snapshot(tmp_path)
    with capfd.disabled(), disk_full_at((tmp_path / "a.gpkg").stat().st_size + 50_000):
        assert f"write {earlier['OUTPUT']}" in refusal("dbscan", INPUT=data["trips"], **earlier)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(("name", "file"), [("REPORT", "a.html"), ("PICTURE", "a.png")])
def test_a_full_disk_keeps_an_earlier_page(name, file, tmp_path, capfd):
    given = {"INPUT": parallel_lines(5, 10), name: str(tmp_path / file)}
    run("dbscan", **given)
    before = snapshot(tmp_path)
    with capfd.disabled(), disk_full_at(len(before[file]) - 100):
        assert "Could not write" in refusal("dbscan", **given)
    assert snapshot(tmp_path) == before


def test_a_full_disk_gives_a_failing_status(data, tmp_path):
    path = tmp_path / "a.qgz"
    given = {"INPUT": data["trips"], "OUTPUT": "memory:", "PROJECT": str(path)}
    run("dbscan", **given)
    before = snapshot(tmp_path)

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size // 2,) * 2)

    command = headless_command("dbscan", **given)
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=fill_the_disk)
    assert done.returncode == 1 and "Could not write" in done.stderr, done.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("sign", [".trajlab-*/new/a.gpkg", "a.gpkg-journal"])
def test_a_kill_while_writing_keeps_the_earlier_table(sign, data, tmp_path):
    """First in the staged file, then in the transaction that replaces the table."""
    path = run("import", INPUT=parallel_lines(3, 10), OUTPUT=str(tmp_path / "a.gpkg"))["OUTPUT"]
    before = snapshot(tmp_path)["a.gpkg"]
    many = run("resample", INPUT=data["raw"], SPACING=3, OUTPUT=str(tmp_path / "many.fgb"))
    command = headless_command("topoints", INPUT=many["OUTPUT"], OUTPUT=path)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(tmp_path.glob(sign)):
            time.sleep(0.005)
        time.sleep(0.1)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert opened(path).featureCount() == 3
    assert snapshot(tmp_path)["a.gpkg"] == before
    run("import", INPUT=parallel_lines(4, 10), OUTPUT=path)
    assert not list(tmp_path.glob(".*"))


def test_a_half_written_temporary_layer_is_not_loaded(data):
    context, project = QgsProcessingContext(), QgsProject()
    feedback = cancelling_when(context.layersToLoadOnCompletion)
    given = {"INPUT": data["raw"], "OUTPUT": QgsProcessingOutputLayerDefinition("memory:", project)}
    assert not algorithm("topoints").run(given, context, feedback)[1]
    assert not context.layersToLoadOnCompletion()


def test_appending_keeps_the_features_that_were_there(tmp_path):
    path = run("import", INPUT=parallel_lines(3, 10), OUTPUT=str(tmp_path / "a.gpkg"))["OUTPUT"]
    remapping, layer = QgsRemappingSinkDefinition(), opened(path)
    remapping.setDestinationFields(layer.fields())
    remapping.setDestinationWkbType(layer.wkbType())
    appended = QgsProcessingOutputLayerDefinition(path)
    appended.setRemappingDefinition(remapping)
    run("import", INPUT=parallel_lines(2, 10), OUTPUT=appended)
    assert column(path, "trajectory_id") == ["line 0", "line 1", "line 2", None, None]
