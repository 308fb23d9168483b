"""Find Routes on real files, given through the widgets: the chooser, dragging, the batch table."""

import os
from pathlib import Path

from desktop_play import (
    actions,
    install_the_zip,
    layer_names,
    log_of,
    open_dialog,
    pause,
    project,
    shoot,
    window,
)
from qgis.core import QgsMapLayerModel, QgsVectorLayer
from qgis.PyQt.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QToolButton,
)
from qgis.utils import iface

DATA, FOLDER = Path(os.environ["DATA"]), Path(os.environ["OUTCOME"]).parent
BUSES = DATA / "tables" / "liverpool-bus.csv"
RUNS = [DATA / "gpx" / "strava_py" / f"activity_{n}.gpx" for n in (7397878357, 7448910422)]


def find_routes_dialog():
    actions("Find Routes…")[0].trigger()
    return open_dialog()


def widget(dialog, name):
    return dialog.mainWidget().wrappers[name].wrappedWidget()


def chosen_layer(dialog):
    drop_down = widget(dialog, "INPUT").findChild(QComboBox)
    return project.mapLayer(drop_down.currentData(QgsMapLayerModel.CustomRole.LayerId) or "")


def press(parent, text):
    """Later, because a button that opens a modal dialog does not return until that closes."""
    buttons = parent.findChildren(QAbstractButton)
    (button,) = (b for b in buttons if b.isVisible() and b.text().replace("&", "").startswith(text))
    QTimer.singleShot(0, button.click)


def choose_files(files_widget, paths):
    files_widget.findChild(QToolButton).click()
    yield pause(0.5)
    (panel,) = (
        each
        for each in QApplication.allWidgets()
        if each.inherits("QgsProcessingMultipleSelectionPanelWidget") and each.isVisible()
    )
    press(panel, "Add File")
    yield lambda: isinstance(QApplication.activeModalWidget(), QFileDialog)
    chooser = QApplication.activeModalWidget()
    chooser.setDirectory(str(paths[0].parent))
    yield pause(0.5)
    names = chooser.findChild(QLineEdit, "fileNameEdit")
    names.setText(" ".join(f'"{path.name}"' for path in paths))
    shoot("inputs-file-dialog", chooser)
    QTest.keyClick(names, Qt.Key.Key_Return)
    yield lambda: QApplication.activeModalWidget() is None
    yield pause(0.3)
    shoot("inputs-chooser", panel.window())
    panel.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok).click()
    yield pause(0.3)


def drag_in(path):
    held = QMimeData()
    held.setUrls([QUrl.fromLocalFile(str(path))])
    how = Qt.DropAction.CopyAction, held, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPoint(800, 500), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(800, 500), *how))
    yield lambda: project.count() or QApplication.activeModalWidget()
    if sublayers := QApplication.activeModalWidget():
        press(sublayers, "Add Layers")
    yield project.count
    yield pause(1)


def run(dialog, name):
    """The trips that it loaded."""
    dialog.runButton().click()
    yield lambda: "Trips by route" in layer_names() or "failed" in log_of(dialog)
    yield pause(2)
    shoot(f"inputs-{name}-log", dialog)
    assert "Trips by route" in layer_names(), log_of(dialog)
    dialog.close()
    shoot(f"inputs-{name}")
    return project.mapLayersByName("Trips by route")[0]


def from_the_chooser():
    dialog = find_routes_dialog()
    yield from choose_files(widget(dialog, "FILES"), RUNS)
    trips = yield from run(dialog, "files")
    assert {Path(trip["source_file"]).name for trip in trips.getFeatures()} == {
        p.name for p in RUNS
    }


def dragged_csv():
    yield from drag_in(BUSES)
    (table,) = project.mapLayers().values()
    dialog = find_routes_dialog()
    assert chosen_layer(dialog) == table
    trips = yield from run(dialog, "csv")
    (routes,) = project.mapLayersByName("Routes")
    assert trips.featureCount() >= 14 and routes.featureCount() == 1  # one line, outbound

    for result in (routes, trips):
        iface.setActiveLayer(result)
        dialog = find_routes_dialog()
        assert chosen_layer(dialog) == table
        dialog.close()


def dragged_gpx():
    yield from drag_in(RUNS[0])
    (empty,) = (each for each in project.mapLayers().values() if each.source().endswith("=routes"))
    iface.setActiveLayer(empty)
    dialog = find_routes_dialog()
    assert chosen_layer(dialog).source().endswith("=tracks")
    trips = yield from run(dialog, "gpx")
    assert all(trip["duration_s"] > 0 for trip in trips.getFeatures())


def batch_table():
    dialog = find_routes_dialog()
    press(dialog, "Run as Batch")
    yield pause(1)
    batch = open_dialog()
    panel, outputs = batch.mainWidget(), [FOLDER / "buses.gpkg", FOLDER / "runs.gpx"]
    panel.btnAdd.click()

    def cell(row, name):
        return panel.tblParameters.cellWidget(row + 1, panel.parameter_to_column[name])

    for row, (name, value) in enumerate({"INPUT": str(BUSES), "FILES": [*map(str, RUNS)]}.items()):
        wrapper = panel.wrappers[row][panel.parameter_to_column[name]]
        wrapper.setParameterValue(value, batch.processingContext())
    for row, path in enumerate(outputs):  # the other outputs stay blank
        QTest.keyClicks(cell(row, "OUTPUT").findChild(QLineEdit), str(path))
    shoot("inputs-batch", batch)
    panel.checkLoadLayersOnCompletion.setChecked(True)
    batch.runButton().click()
    yield lambda: "Batch execution completed" in log_of(batch)
    yield pause(2)  # it still uses its widgets after saying so
    shoot("inputs-batch-log", batch)
    assert "failed" not in log_of(batch), log_of(batch)
    shoot("inputs-batch-map")
    loaded = (each for each in project.mapLayers().values() if isinstance(each, QgsVectorLayer))
    sources = {Path(each.source().partition("|")[0]) for each in loaded if each.featureCount()}
    assert sources == set(outputs), sources


def every_way_in():
    yield from install_the_zip()
    for script in (from_the_chooser, dragged_csv, dragged_gpx, batch_table):
        yield from script()
        project.clear()
