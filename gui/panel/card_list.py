"""The list of route cards. Only those in view are drawn, so a thousand cost no more than ten."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qgis.PyQt.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QModelIndex,
    QPointF,
    QRectF,
    QSize,
    Qt,
    pyqtSignal,
)
from qgis.PyQt.QtGui import QColor, QFont, QPainter, QPalette, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

if TYPE_CHECKING:
    from ...processing_provider.maps.routes.cards import Card
    from .contents import Contents

PAD = 5  # pixels
THUMBNAIL_POINTS = 300


def _by_name(card: "Card") -> list[Any]:
    """Route 2 comes before Route 10."""
    parts = re.split(r"(\d+)", card.entry.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


ORDERS: dict[str, Callable[["Card"], Any]] = {
    "Most trips": lambda card: -card.entry.size,
    "Name": _by_name,
    "Longest": lambda card: -card.length_m,
    "Shortest": lambda card: card.length_m,
    "Most time": lambda card: -card.duration_s if card.duration_s > 0 else 0,
    "Busiest hour": lambda card: card.times.departures.argmax(),
}


class CardModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.contents: Contents | None = None
        self.cards: list[Card] = []

    def show(self, contents: "Contents | None", order: str) -> None:
        self.beginResetModel()
        self.contents = contents
        self.cards = sorted(contents.cards if contents else [], key=ORDERS[order])
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.cards)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        """For typing a name, and for screen readers."""
        return self.cards[index.row()].entry.label if role == Qt.ItemDataRole.DisplayRole else None


class CardList(QListView):
    picked = pyqtSignal(QModelIndex)  # by the mouse or the keys

    def __init__(self) -> None:
        super().__init__()
        self.cards = CardModel()
        self.setModel(self.cards)
        self.setItemDelegate(CardPainter(self))
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def mark(self, card: "Card | None") -> None:
        row = next((row for row, each in enumerate(self.cards.cards) if each is card), -1)
        self.blockSignals(True)
        self.setCurrentIndex(self.cards.index(row))
        self.blockSignals(False)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        for index in selected.indexes():
            self.picked.emit(index)


class CardPainter(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        return QSize(1, round(3.2 * option.fontMetrics.height()) + 2 * PAD)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        model = index.model()
        card, line = model.cards[index.row()], option.fontMetrics.height()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            tint = option.palette.color(QPalette.ColorRole.Highlight)
            tint.setAlpha(60)
            painter.fillRect(option.rect, tint)
        box = QRectF(option.rect).adjusted(PAD, PAD, -PAD, -PAD)
        square, colour = QRectF(box.x(), box.y(), box.height(), box.height()), card.entry.colour
        _draw_thumbnail(painter, square, model.contents.routes.points(card.row), QColor(colour))

        box.setLeft(square.right() + 2 * PAD)
        bold = QFont(option.font)
        bold.setBold(True)
        painter.setPen(option.palette.color(QPalette.ColorRole.Text))
        for row, (font, text) in enumerate(((bold, card.entry.label), (option.font, card.typical))):
            painter.setFont(font)
            cut = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideMiddle, int(box.width())
            )
            painter.drawText(box.translated(0, row * line), Qt.TextFlag.TextSingleLine, cut)
        box.setTop(box.top() + 2.25 * line)
        _draw_hours(painter, box, card.times.departures.tolist(), QColor(colour))
        painter.restore()


def _draw_thumbnail(painter: QPainter, square: QRectF, points: Any, colour: QColor) -> None:
    """North up, with a ring at the start."""
    points = points[:: len(points) // THUMBNAIL_POINTS + 1, :2] * (1, -1)
    low, high, centre = points.min(axis=0), points.max(axis=0), square.center()
    points = (points - (low + high) / 2) * (square.width() - 2 * PAD) / ((high - low).max() or 1)
    line = [centre + QPointF(x, y) for x, y in points.tolist()]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor("#f4f4f1"))
    painter.drawRoundedRect(square, 4, 4)
    painter.setPen(QPen(colour, 1.8, join=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline(QPolygonF(line))
    painter.drawEllipse(line[0], 2.5, 2.5)


def _draw_hours(painter: QPainter, box: QRectF, counts: list[int], colour: QColor) -> None:
    """Departures from midnight to midnight, with a tick every six hours."""
    if not any(counts):
        return
    step, grey = min(box.width() / 24, 9), QColor(128, 128, 128, 130)
    painter.fillRect(QRectF(box.x(), box.bottom(), 24 * step, 1), grey)
    for hour in range(0, 25, 6):
        painter.fillRect(QRectF(box.x() + hour * step - 0.5, box.bottom(), 1, 4), grey)
    for hour, count in enumerate(counts):
        height = box.height() * count / max(counts)
        bar = QRectF(box.x() + hour * step + 0.5, box.bottom() - height, step - 1, height)
        painter.fillRect(bar, colour)
