"""The foot of the panel: the chosen route's name, colour and charts."""

from qgis.gui import QgsColorButton
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QGridLayout, QLineEdit, QWidget

from ...core.errors import TrajLabError
from ...processing_provider.maps.fields import OWN_COLOUR, OWN_NAME
from .activity import plain_label
from .charts import Charts
from .session import Session


class Chosen(QWidget):
    def __init__(self, session: Session, charts: Charts) -> None:
        super().__init__()
        self._session, self._charts = session, charts
        self.name, self.colour, self.notes = QLineEdit(), QgsColorButton(), plain_label()
        self.name.setToolTip("Type a name for this route.")
        self.colour.setMinimumWidth(48)
        self.colour.setMaximumWidth(64)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.name, 0, 0)
        grid.addWidget(self.colour, 0, 1)
        grid.addWidget(self.notes, 1, 0, 1, 2)
        self.name.editingFinished.connect(self._rename)
        self.colour.colorChanged.connect(lambda colour: self._store(OWN_COLOUR, colour.name()))
        session.cardChanged.connect(self._show)
        self.hide()

    def _show(self) -> None:
        result, card = self._session.result, self._session.card
        self.setVisible(card is not None)
        if result is None or card is None:
            self._charts.clear()
            return
        self.name.setPlaceholderText(f"Name route {card.entry.cluster_id}")
        self.name.setText(card.entry.own_name)
        self.colour.blockSignals(True)
        self.colour.setColor(QColor(card.entry.colour))
        self.colour.blockSignals(False)
        for widget in (self.name, self.colour):
            widget.setEnabled(result.routes is not None)
        self.notes.setText(". ".join(filter(None, (card.times.trend, ", ".join(card.notes)))))
        self.notes.setVisible(bool(self.notes.text()))
        self._charts.plot(result.trips, card.times, card.entry.colour)

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._store(OWN_NAME, self.name.text().strip())

    def _store(self, field: str, text: str) -> None:
        from . import looks

        session, result, card = self._session, self._session.result, self._session.card
        if result is None or result.routes is None or card is None:
            return
        try:
            looks.store(result.routes, card.entry.cluster_id, field, text)
        except TrajLabError as error:
            session.activity.say("That did not work.", str(error))
            return
        session.follow_edit()
