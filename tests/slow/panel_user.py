"""A user's hands on the Routes panel and on the map, and a watch for a frozen window."""

import time

from desktop_play import actions, open_dialog, pause, project, window
from qgis.core import QgsCoordinateTransform, QgsRenderContext
from qgis.PyQt.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QDockWidget, QLineEdit
from qgis.utils import iface

canvas = iface.mapCanvas()
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Pulse(QTimer):
    """The longest time for which the window answered nothing, and what was being done."""

    def __init__(self):
        super().__init__(window, interval=20, timeout=self._beat)
        self.doing, self.longest, self._last = "starting", {}, time.monotonic()
        self.start()

    def _beat(self):
        now = time.monotonic()
        self.longest[self.doing] = max(self.longest.get(self.doing, 0), round(now - self._last, 2))
        self._last = now


def open_panel():
    actions("Routes Panel")[0].trigger()
    panel = window.findChild(QDockWidget, "TrajLabRoutes")
    window.resizeDocks([panel], [380], Qt.Orientation.Horizontal)
    return panel


def press(button):
    assert button.isEnabled() and button.isVisible(), button.text()
    QTest.mouseClick(button, LEFT)


def drop(panel, *paths):
    dragged, place = QMimeData(), QPoint(20, 40)
    dragged.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, dragged, LEFT, PLAIN
    QApplication.sendEvent(panel, QDragEnterEvent(place, *how))
    QApplication.sendEvent(panel, QDropEvent(QPointF(place), *how))


def said(panel):
    return panel.activity.status.text()


def settled(panel):
    yield lambda: not panel.activity.is_busy
    assert said(panel) != "That did not work.", panel.activity.remark.text()
    yield pause(0.8)
    yield lambda: panel.session.contents is not None
    yield pause(0.5)


def find_routes(panel, *paths):
    drop(panel, *paths)
    press(panel.start.find_button)
    assert panel.activity.bar.isVisible()
    yield from settled(panel)


def click_card(panel, row):
    index = panel.cards.model().index(row)
    panel.cards.scrollTo(index)
    QTest.mouseClick(panel.cards.viewport(), LEFT, PLAIN, panel.cards.visualRect(index).center())


def pixel_on(layer, feature, share):
    line = feature.geometry()
    to_map = QgsCoordinateTransform(layer.crs(), canvas.mapSettings().destinationCrs(), project)
    point = to_map.transform(line.interpolate(share * line.length()).asPoint())
    return canvas.getCoordinateTransform().transform(point).toQPointF().toPoint()


def click_map(pixel, button=LEFT):
    QTest.mouseClick(canvas.viewport(), button, PLAIN, pixel)


def drawn(layer):
    """The features that the layer's style draws."""
    context, renderer = (
        QgsRenderContext.fromMapSettings(canvas.mapSettings()),
        layer.renderer().clone(),
    )
    context.setExpressionContext(layer.createExpressionContext())
    renderer.startRender(context, layer.fields())
    shown = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        if renderer.willRenderFeature(feature, context):
            shown.append(feature)
    renderer.stopRender(context)
    return shown


def save(panel, entry, path):
    """Through the Save menu and its file dialog."""

    def answer():
        dialog = open_dialog()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    path.unlink(missing_ok=True)
    QTimer.singleShot(300, answer)
    panel.save.menu().aboutToShow.emit()
    getattr(panel.save.menu(), entry).trigger()
    yield lambda: not panel.activity.is_busy
    assert said(panel) == f"Saved {path.name}", panel.activity.remark.text()
