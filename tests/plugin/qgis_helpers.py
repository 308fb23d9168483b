"""The three ways that users run an algorithm, and small layers to run it on."""

import json
import subprocess

import pytest
from qgis.core import (
    NULL,
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop


def algorithm(name):
    return QgsApplication.processingRegistry().algorithmById(f"trajlab:{name}")


def run(name, feedback=None, **parameters):
    import processing

    return processing.run(f"trajlab:{name}", {"OUTPUT": "memory:", **parameters}, feedback=feedback)


def refusal(name, **parameters):
    with pytest.raises(QgsProcessingException) as raised:
        run(name, **parameters)
    assert "Traceback" not in str(raised.value)
    return str(raised.value)


def loaded_by(name, outputs, **parameters):
    """The layers that the dialog would load, by the name of their output."""
    project = QgsProject()
    given = {key: QgsProcessingOutputLayerDefinition(to, project) for key, to in outputs.items()}
    task = Task(name, **parameters, **given).wait()
    assert task.succeeded, task.feedback.textLog()
    return {
        details.outputName: task.context.takeResultLayer(
            QgsProcessingUtils.mapLayerFromString(uri, task.context).id()
        )
        for uri, details in task.context.layersToLoadOnCompletion().items()
    }


def table(path, name):
    return f"ogr:dbname='{path}' table=\"{name}\" (geom)"


def headless_command(name, **parameters):
    arguments = [f"{key}={value}" for key, value in parameters.items()]
    return ["qgis_process", "--json", "run", f"trajlab:{name}", "--", *arguments]


def run_headless(name, env=None, **parameters):
    command = headless_command(name, **parameters)
    return subprocess.run(command, capture_output=True, text=True, env=env, check=False)


def headless_results(name, **parameters):
    done = run_headless(name, **parameters)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["results"]


class Task:
    """As the Toolbox runs it: in Qt's thread pool."""

    def __init__(self, name, **parameters):
        self.context, self.feedback = QgsProcessingContext(), QgsProcessingFeedback()
        self.context.setProject(QgsProject.instance())
        self.succeeded = self.results = None
        self._ended = QEventLoop()
        self._task = QgsProcessingAlgRunnerTask(
            algorithm(name), parameters, self.context, self.feedback
        )
        self._task.executed.connect(self._end)
        QgsApplication.taskManager().addTask(self._task)

    def _end(self, succeeded, results):
        self.succeeded, self.results = succeeded, results
        self._ended.quit()

    def wait(self):
        if self.succeeded is None:
            self._ended.exec()
        return self


def opened(layer):
    layer = layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer))
    assert layer.isValid()
    return layer


def column(layer, name):
    values = [feature[name] for feature in opened(layer).getFeatures()]
    return [None if value == NULL else value for value in values]


def is_styled_by(layer, name):
    layer = opened(layer)
    return name in layer.renderer().usedAttributes(QgsRenderContext())


def shapes(layer):
    return [feature.geometry().asWkt(7) for feature in opened(layer).getFeatures()]


def contents(layer):
    """Everything in a layer but the key that a GeoPackage adds."""
    names = [name for name in opened(layer).fields().names() if name != "fid"]
    return {name: column(layer, name) for name in names} | {"": shapes(layer)}


def memory_layer(definition, rows):
    """Each row is WKT (or None) and then the attributes."""
    layer = QgsVectorLayer(definition, "made", "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature(layer.fields())
        feature.setAttributes(attributes)
        if wkt:
            feature.setGeometry(QgsGeometry.fromWkt(wkt))
        assert layer.dataProvider().addFeature(feature)
    return layer


def saved(layer, path):
    import processing

    return processing.run("native:savefeatures", {"INPUT": layer, "OUTPUT": str(path)})["OUTPUT"]


def parallel_lines(count, apart, names=None):
    names = names or [f"line {index}" for index in range(count)]
    rows = [
        (f"LineString ({x} 4636000, {x} 4636500, {x} 4637000)", name)
        for name, x in zip(names, (500_000 + index * apart for index in range(count)), strict=True)
    ]
    return memory_layer("LineString?crs=EPSG:32616&field=trajectory_id:string", rows)
