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
from panel_user import click_card, open_panel, press, said, settled
from qgis.core import Qgis, QgsApplication, QgsRenderContext
from qgis.gui import QgsCollapsibleGroupBox
from qgis.PyQt.QtCore import QPoint, Qt, QUrl
from qgis.PyQt.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QDockWidget,
    QPushButton,
)
from qgis.utils import iface


def group_names():
    return [group.name() for group in project.layerTreeRoot().findGroups()]


def shown(class_name):
    (found,) = (
        w for w in QApplication.topLevelWidgets() if w.isVisible() and w.inherits(class_name)
    )
    return found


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
    assert group_names() == ["Find routes: Simulated recordings", "Sample"]
    assert "Result: 10 routes in 200 trips." in log_of(dialog)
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
    dialog = yield from first_map("stock")
    dialog.close()
    yield from sample_in_the_panel()


def sample_in_the_panel():
    panel = open_panel()
    assert panel.start.layers.currentLayer().name() == "Simulated recordings"
    press(panel.start.find_button)
    yield from settled(panel)
    assert said(panel) == "10 routes in 200 trips"
    assert panel.session.result.group.name() == group_names()[0]
    click_card(panel, 1)
    yield pause(1)
    shoot("sample-route")
    press(panel.show_all)
    yield pause(1)
    assert project.layerTreeRoot().findLayer(panel.session.result.routes).isExpanded()
    shoot("sample-panel")


def words_and_help():
    dialog = processing.createAlgorithmDialog("trajlab:findroutes", {"MATCH": "EITHER_WAY"})
    dialog.show()
    for box in dialog.findChildren(QgsCollapsibleGroupBox):
        box.setCollapsed(False)
    yield pause(0.3)
    match, detail = (dialog.mainWidget().wrappers[x].wrappedWidget() for x in ("MATCH", "DETAIL"))
    assert match.currentText().startswith("Either way")
    detail.setCurrentIndex(detail.findText("Coarser", Qt.MatchFlag.MatchStartsWith))
    given = dialog.createProcessingParameters()
    assert (given["MATCH"], given["DETAIL"]) == ("EITHER_WAY", "COARSER")
    yield pause(0.3)
    shoot("dialog-advanced", match.parentWidget())
    dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Help).click()
    yield pause(0.5)
    manual = shown("QTextBrowser")
    shoot("manual", manual)
    assert "trajlab:findroutes" in manual.cursorForPosition(QPoint(60, 12)).block().text()
    manual.anchorClicked.emit(QUrl("tutorial.md"))
    yield pause(0.5)
    shoot("manual-tutorial", manual)
    assert manual.source().fileName() == "tutorial.md"
    manual.close()
    dialog.close()


def models_in_the_designer():
    from processing.modeler.ModelerParametersDialog import ModelerParametersDialog

    for name in ("cleanclusterevaluate", "matchnewtrips"):
        title = registry.algorithmById(f"trajlab:{name}").displayName()
        actions(f"Open Model: {title}")[0].trigger()
        yield pause(1)
        designer = shown("QgsModelDesignerDialog")
        designer.resize(1400, 900)
        yield pause(0.5)
        shoot(f"designer-{name}", designer)
        assert designer.model().validate()[0] and designer.model().childAlgorithms()
        for step in designer.model().childAlgorithms().values():
            settings = ModelerParametersDialog(step.algorithm(), designer.model(), step.childId())
            assert settings.createAlgorithm().parameterSources()
        designer.close()


def next_project_is_not_filtered(recordings):
    """Closing a project far into its animation leaves QGIS's map on a frame of the last day."""
    canvas = iface.mapCanvas()
    canvas.temporalController().setNavigationMode(Qgis.TemporalNavigationMode.Animated)
    canvas.temporalController().setCurrentFrameNumber(100)
    project.clear()
    assert canvas.mapSettings().isTemporal()
    processing.runAndLoadResults("trajlab:import", {"INPUT": recordings, "OUTPUT": "memory:"})
    yield pause(1)
    assert not canvas.mapSettings().isTemporal()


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
    assert group_names()[0] == "Find routes: Simulated recordings (2)"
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
    assert group_names() == [registry.algorithmById("trajlab:cleanclusterevaluate").displayName()]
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
    yield from sample_in_the_panel()
    yield from every_dialog()
    yield from words_and_help()
    yield from models_in_the_designer()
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
    yield from next_project_is_not_filtered(recordings)
