"""Travel time by hour and by date. Each dot is a feature, and shares its selection on the map."""

from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QPointF, QRectF, QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPalette, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QVBoxLayout, QWidget

from ...processing_provider.maps import units

if TYPE_CHECKING:
    from ...processing_provider.maps.routes.cards import Times

REACH = 6  # pixels from a click to its dot
MOST_DOTS = 3_000  # drawn; a drag selects among them all


class Chart(QWidget):
    picked = pyqtSignal(list, bool)  # the keys, and whether they add to the selection

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title, self._dragged = title, QRectF()
        self._times: Times | None = None
        self.selected: list[int] = []
        self.setToolTip("Click or drag to select trips on the map. Shift adds to them.")

    def sizeHint(self) -> QSize:
        return QSize(200, 6 * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def plot(self, times: "Times", across: Any, ticks: dict[float, str], colour: str) -> None:
        """`across` and the keys of `ticks` run from 0 to 1."""
        self._times, self._across, self._ticks, self._colour = times, across, ticks, QColor(colour)
        self._low, self._high = times.durations.min(), times.durations.max()
        self._up = (times.durations - self._low + 0.5) / (self._high - self._low + 1)
        self.update()

    def dots(self) -> tuple[Any, Any]:
        """In pixels."""
        frame = self._frame()
        return frame.x() + self._across * frame.width(), frame.bottom() - self._up * frame.height()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._times is None:
            return
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_axes(painter)
        (x, y), keys, selected = self.dots(), self._times.keys.tolist(), set(self.selected)
        chosen = [row for row, key in enumerate(keys) if key in selected]
        faint = QColor(self._colour)
        faint.setAlpha(170)
        for rows, colour, size in (
            (range(len(keys)), faint, 5),
            (chosen, QColor("#222222"), 9),
            (chosen, QColor("#ffdd33"), 7),
        ):
            shown = rows[:: len(rows) // MOST_DOTS + 1]
            painter.setPen(QPen(colour, size, cap=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(QPolygonF([QPointF(x[row], y[row]) for row in shown]))
        painter.fillRect(self._dragged.normalized(), QColor(255, 221, 51, 80))
        painter.end()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged = QRectF(QPointF(event.pos()), QPointF(event.pos()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._dragged.setBottomRight(QPointF(event.pos()))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        box = QRectF(self._dragged.topLeft(), QPointF(event.pos())).normalized()
        self._dragged = QRectF()
        if self._times is None:
            return
        x, y = self.dots()
        if max(box.width(), box.height()) < REACH:
            away = (x - box.center().x()) ** 2 + (y - box.center().y()) ** 2
            inside = (away == away.min()) & (away <= REACH**2)
        else:
            inside = (box.left() <= x) & (x <= box.right()) & (box.top() <= y) & (y <= box.bottom())
        is_adding = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self.picked.emit(self._times.keys[inside].tolist(), is_adding)
        self.update()

    def _frame(self) -> QRectF:
        line, left = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance("000 min  ")
        return QRectF(self.rect()).adjusted(left + REACH, 1.5 * line, -REACH, -1.4 * line)

    def _draw_axes(self, painter: QPainter) -> None:
        frame, line, flag = self._frame(), self.fontMetrics().height(), Qt.AlignmentFlag
        painter.fillRect(frame.adjusted(-REACH, -REACH, REACH, REACH), self.palette().base())
        painter.setPen(self.palette().color(QPalette.ColorRole.WindowText))
        painter.drawText(QRectF(self.rect()), flag.AlignLeft, self._title)
        for seconds, y in ((self._high, frame.top()), (self._low, frame.bottom())):
            side = QRectF(0, y - line / 2, frame.x() - 1.5 * REACH, line)
            painter.drawText(side, flag.AlignRight, units.duration(seconds))
        for share, text in self._ticks.items():
            x = frame.x() + share * frame.width()
            width = self.fontMetrics().horizontalAdvance(text)
            painter.fillRect(QRectF(x, frame.top(), 1, frame.height()), QColor(128, 128, 128, 60))
            painter.drawText(QPointF(x - share * width, self.height() - 2), text)


class Charts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.by_hour, self.by_date = Chart("Travel time by hour"), Chart("Travel time by date")
        self._layer_id = ""
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for chart in (self.by_hour, self.by_date):
            column.addWidget(chart)
            chart.picked.connect(self._select)
        self.hide()

    def clear(self) -> None:
        if (layer := self._layer()) is not None:
            layer.selectionChanged.disconnect(self._follow)
        self._layer_id = ""
        self.hide()

    def plot(self, layer: QgsVectorLayer | None, times: "Times", colour: str) -> None:
        self.clear()
        times = times.whole
        if layer is None or not len(times.keys):
            return
        hours = {hour / 24: f"{hour}:00" for hour in range(0, 25, 6)}
        self.by_hour.plot(times, times.hours / 24, hours, colour)
        first, last = times.starts.min(), times.starts.max()
        dates = {0.0: units.date(first), 1.0: units.date(last)}
        self.by_date.plot(times, (times.starts - first) / max(last - first, 1), dates, colour)
        self.by_date.setVisible(dates[0] != dates[1])  # or it would repeat the other
        self._layer_id = layer.id()
        layer.selectionChanged.connect(self._follow)
        self._follow()
        self.show()

    def _layer(self) -> QgsVectorLayer | None:
        return QgsProject.instance().mapLayer(self._layer_id)

    def _follow(self) -> None:
        if (layer := self._layer()) is not None:
            for chart in (self.by_hour, self.by_date):
                chart.selected = layer.selectedFeatureIds()
                chart.update()

    def _select(self, keys: list[int], is_adding: bool) -> None:
        if (layer := self._layer()) is not None:
            ways = Qgis.SelectBehavior
            layer.selectByIds(keys, ways.AddToSelection if is_adding else ways.SetSelection)
