"""What a new user does, played inside the desktop."""

import os
from pathlib import Path

import processing
import qgis.utils
from desktop_play import (
    actions,
    install_the_zip,
    layer_names,
    log_of,
    open_dialog,
    pause,
    project,
    registry,
    shoot,
    window,
)
from qgis.core import QgsApplication, QgsRenderContext
from qgis.gui import QgsCollapsibleGroupBox
from qgis.PyQt.QtWidgets import QDockWidget, QPushButton
from qgis.utils import iface


def first_map(name):
    actions("Load the Sample")[0].trigger()
    yield lambda: layer_names() == ["Simulated recordings", "Basemap"]
    yield pause(1)
    shoot(f"{name}-sample")
    actions("Find Routes…")[0].trigger()
    dialog = open_dialog()
    yield pause(0.5)
    shoot(f"{name}-dialog", dialog)
    dialog.runButton().click()
    yield lambda: "Routes" in layer_names()
    yield pause(2)
    assert layer_names() == ["Routes", "Trips by route", "Simulated recordings", "Basemap"]
    assert iface.mapCanvas().extent().width() < 60_000
    shoot(f"{name}-log", dialog)
    shoot(f"{name}-map")
    return dialog


def stock():
    yield from install_the_zip()
    actions("Load the Sample")[0].trigger()
    yield pause(1)
    shoot("stock-offer")
    iface.messageBar().currentItem().findChild(QPushButton).click()
    dialog = open_dialog()
    yield lambda: "has all the packages" in log_of(dialog) or "failed" in log_of(dialog)
    shoot("stock-installed", dialog)
    assert "has all the packages" in log_of(dialog), log_of(dialog)
    dialog.close()
    yield from first_map("stock")


def cancel_and_run_again(dialog):
    dialog.showParameters()
    dialog.runButton().click()
    yield lambda: QgsApplication.taskManager().countActiveTasks()
    dialog.cancelButton().click()
    yield dialog.runButton().isEnabled
    shoot("cancelled", dialog)
    assert len(layer_names()) == 4
    dialog.showParameters()
    dialog.runButton().click()
    yield lambda: layer_names().count("Routes") == 2
    yield pause(1)
    assert layer_names().count("Basemap") == 1
    dialog.close()


def every_dialog():
    for algorithm in registry.providerById("trajlab").algorithms():
        dialog = processing.createAlgorithmDialog(algorithm.id())
        dialog.resize(950, 820)
        dialog.show()
        for box in dialog.findChildren(QgsCollapsibleGroupBox):
            box.setCollapsed(True)
        yield pause(0.2)
        shoot(f"dialog-{algorithm.name()}", dialog)
        dialog.close()


def batch(sample):
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    dialog = BatchAlgorithmDialog(registry.createAlgorithmById("trajlab:findroutes"), window)
    dialog.show()
    outputs = [Path(os.environ["OUTCOME"]).with_name(f"batch-{row}.gpkg") for row in range(2)]
    dialog.execute([{"INPUT": sample.id(), "OUTPUT": str(path)} for path in outputs])
    yield lambda: "Batch execution completed" in log_of(dialog)
    yield pause(2)  # it still uses its widgets after saying so
    shoot("batch", dialog)
    assert all(path.exists() for path in outputs)
    dialog.close()


def model_in_an_empty_project(recordings):
    project.clear()
    dialog = processing.createAlgorithmDialog("trajlab:cleanclusterevaluate", {"INPUT": recordings})
    dialog.show()
    dialog.runButton().click()
    yield lambda: "Basemap" in layer_names()
    yield pause(2)
    dialog.close()
    shoot("model")
    assert project.crs().authid() == "EPSG:3857"
    assert layer_names()[-1] == "Basemap" and iface.mapCanvas().extent().width() < 60_000
    assert "cluster_id" in project.mapLayersByName("Routes")[0].renderer().usedAttributes(
        QgsRenderContext()
    )


def written_project(recordings):
    path = str(Path(os.environ["OUTCOME"]).with_name("written.qgz"))
    processing.run(
        "trajlab:findroutes", {"INPUT": recordings, "OUTPUT": "memory:", "PROJECT": path}
    )
    project.read(path)
    yield pause(3)
    shoot("project")
    assert layer_names() == ["Routes", "Trips by route", "Basemap"]
    assert 3_000 < iface.mapCanvas().extent().width() < 60_000


def tour():
    yield from install_the_zip()
    window.findChild(QDockWidget, "ProcessingToolbox").show()
    dialog = yield from first_map("first")
    yield from cancel_and_run_again(dialog)
    yield from every_dialog()
    yield from batch(project.mapLayersByName("Simulated recordings")[0])
    recordings = str(Path(os.environ["OUTCOME"]).with_name("recordings.gpkg"))
    processing.run("trajlab:sample", {"OUTPUT": recordings})
    yield from model_in_an_empty_project(recordings)

    assert qgis.utils.unloadPlugin("trajlab")
    yield lambda: not actions("Find Routes…")
    assert registry.providerById("trajlab") is None
    assert qgis.utils.loadPlugin("trajlab") and qgis.utils.startPlugin("trajlab")
    assert len(actions("Find Routes…")) == 1
    yield from written_project(recordings)
