"""Plays a script inside the desktop. A script is a generator that yields what it waits for."""

import faulthandler
import os
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QAction, QApplication, QDialog, QTextEdit
from qgis.utils import iface

PATIENCE_SECONDS = 150
project, registry, window = (
    QgsProject.instance(),
    QgsApplication.processingRegistry(),
    iface.mainWindow(),
)


def pause(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end and not iface.mapCanvas().isDrawing()


def shoot(name, widget=window):
    widget.grab().save(str(Path(os.environ["SCREENSHOTS"]) / f"{name}.png"))


def actions(text):
    return [action for action in window.findChildren(QAction) if action.text() == text]


def layer_names():
    return [layer.name() for layer in project.layerTreeRoot().layerOrder()]


def open_dialog():
    (dialog,) = (
        w for w in QApplication.topLevelWidgets() if isinstance(w, QDialog) and w.isVisible()
    )
    return dialog


def log_of(dialog):
    return dialog.findChild(QTextEdit, "txtLog").toPlainText()


def install_the_zip():
    import pyplugin_installer

    window.setGeometry(0, 0, 1600, 1000)
    pyplugin_installer.instance().installFromZipFile(os.environ["ZIP"])
    yield lambda: registry.algorithmById("trajlab:findroutes")
    assert not {"numba", "pandas", "sklearn"} & set(sys.modules)
    iface.messageBar().clearWidgets()


def play(script, is_ready=lambda: True, deadline=float("inf")):
    try:
        if is_ready():
            is_ready, deadline = next(script), time.monotonic() + PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            script.throw(TimeoutError(f"Layers: {layer_names()}"))
    except StopIteration:
        finish("passed")
    except Exception:
        shoot("failure")
        finish(traceback.format_exc())
    QTimer.singleShot(10, lambda: play(script, is_ready, deadline))


def finish(outcome):
    Path(os.environ["OUTCOME"]).write_text(outcome)
    os._exit(0)  # quitting would ask about saving the project


def start():
    """`SCRIPT` is "module:function"."""
    faulthandler.enable(sys.__stderr__)
    sys.excepthook = lambda *error: finish("".join(traceback.format_exception(*error)))
    module, function = os.environ["SCRIPT"].split(":")
    QTimer.singleShot(1000, lambda: play(getattr(import_module(module), function)()))
