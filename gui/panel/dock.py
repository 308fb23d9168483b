"""The Routes panel: its parts in a column, and the buttons that act on a whole result."""

from collections.abc import Callable
from functools import partial

from qgis.core import QgsExpression, QgsFeatureRequest, QgsReferencedRectangle, QgsVectorLayer
from qgis.gui import QgsDockWidget, QgsMapCanvas, QgsScrollArea
from qgis.PyQt.QtCore import QModelIndex, Qt
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent
from qgis.PyQt.QtWidgets import QComboBox, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from .activity import Activity
from .card_list import ORDERS, CardList
from .charts import Charts
from .chosen import Chosen
from .jobs import Jobs
from .pointing import Pointing
from .results import answer_of, is_shown, set_shown
from .saving import SaveMenu
from .session import Session
from .start import Start


class RoutesPanel(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__("Routes")
        self.setObjectName("TrajLabRoutes")
        self.setAcceptDrops(True)
        self.start, self.activity, self.charts = Start(), Activity(), Charts()
        self.session = session = Session(canvas, self.activity)
        self._jobs = Jobs(session, self.start)
        self.pointing = Pointing(session, self._jobs, self.charts)
        self.chosen, self.cards = Chosen(session, self.charts), CardList()
        self.results, self.order = QComboBox(), QComboBox()
        self.results.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.order.addItems(ORDERS)
        self.coarser = self._button(
            "Coarser", "Join the variants of a route.", partial(self._step, -1)
        )
        self.finer = self._button("Finer", "Keep the variants apart.", partial(self._step, 1))
        self.flows = self._button("Flows", "Show the trips on each street.", self._switch_flows)
        self.flows.setCheckable(True)
        self.show_all = self._button("Show all", "Show every route again.", self._show_all)
        self.save = QToolButton(text="Save", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.save.setMenu(SaveMenu(session, self))
        self._lay_out()

        self.start.find_button.clicked.connect(lambda: self._try(self._jobs.find_routes))
        self.start.settings_button.clicked.connect(lambda: self._try(self._jobs.open_dialog))
        self.results.activated.connect(self._open)
        self.order.currentIndexChanged.connect(self._list_cards)
        self.cards.picked.connect(self._isolate)
        session.resultsChanged.connect(self._list_results)
        session.contentsChanged.connect(self._list_cards)
        session.cardChanged.connect(self._follow_card)
        self.closed.connect(lambda: session.choose(None))
        for signal in (
            self.start.changed,
            self.activity.busyChanged,
            session.cardChanged,
            session.contentsChanged,
            session.resultsChanged,
        ):
            signal.connect(self._offer)
        self._list_results()
        self._offer()

    def shut(self) -> None:
        self.session.open(None)
        self.pointing.shut()
        self.activity.shut()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, Explorer deletes the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.start.take([url.toLocalFile() for url in event.mimeData().urls()])
        self.dragEnterEvent(event)

    def _lay_out(self) -> None:
        self._explorer, whole = QWidget(), QWidget()
        column = QVBoxLayout(self._explorer)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.results)
        column.addLayout(_row(self.coarser, self.finer, self.flows, None, self.save))
        column.addWidget(self.pointing)
        column.addLayout(_row(QLabel("Sort by"), self.order, None, self.show_all))
        column.addWidget(self.cards, 1)
        column.addWidget(self.chosen)
        column.addWidget(self.charts)
        column = QVBoxLayout(whole)
        column.addWidget(self.start)
        column.addWidget(self.activity)
        column.addWidget(self._explorer, 1)
        column.addStretch()
        scrolled = QgsScrollArea(widgetResizable=True)  # or a small screen could not hold it
        scrolled.setWidget(whole)
        self.setWidget(scrolled)

    def _button(self, text: str, hint: str, act: Callable[[], None]) -> QToolButton:
        button = QToolButton(text=text, toolTip=hint)
        button.clicked.connect(lambda: self._try(act))
        return button

    def _try(self, act: Callable[[], None]) -> None:
        try:
            act()
        except OSError as error:
            self.activity.say("That did not work.", f"{error.filename}: {error.strerror}")

    def _offer(self) -> None:
        result, is_free = self.session.result, not self.activity.is_busy
        self.start.find_button.setEnabled(is_free and bool(self.start.inputs()))
        self._explorer.setVisible(result is not None)
        if result is None:
            return
        is_ready = is_free and self.session.contents is not None
        for button, step in ((self.coarser, -1), (self.finer, 1)):
            button.setEnabled(is_ready and self._jobs.level_beside(result, step) is not None)
        flows = answer_of(result, "flows")
        self.flows.setEnabled(is_ready and result.trips is not None)
        self.flows.setChecked(flows is not None and is_shown(flows))
        self.save.setEnabled(is_ready)
        self.show_all.setEnabled(self.session.card is not None)

    def _list_results(self) -> None:
        results, result = self.session.results, self.session.result
        self.results.clear()
        self.results.addItems([each.title for each in results])
        self.results.setCurrentIndex(results.index(result) if result in results else -1)
        self.results.setVisible(len(results) > 1)

    def _list_cards(self) -> None:
        self.cards.cards.show(self.session.contents, self.order.currentText())
        self.cards.mark(self.session.card)

    def _follow_card(self) -> None:
        self.cards.mark(self.session.card)
        if self.session.card is not None and self.flows.isChecked():
            self._show_flows(None)

    def _open(self, index: int) -> None:
        self.activity.say("")
        self.session.open(self.session.results[index])
        self.session.bring_forward()

    def _isolate(self, index: QModelIndex) -> None:
        card, result = self.cards.cards.cards[index.row()], self.session.result
        if result is None:
            return
        self.session.choose(card)
        is_on_it = QgsExpression.createFieldEqualityExpression("cluster_id", card.entry.cluster_id)
        request = QgsFeatureRequest().setFilterExpression(is_on_it).setLimit(1)
        for line in result.main.getFeatures(request):
            box = line.geometry().boundingBox()
            box.scale(1.25)
            self.session.zoom(QgsReferencedRectangle(box, result.main.crs()))

    def _show_all(self) -> None:
        self.session.choose(None)
        self.session.bring_forward()

    def _step(self, step: int) -> None:
        if (result := self.session.result) and (level := self._jobs.level_beside(result, step)):
            self._show_flows(None)
            self._jobs.change_level(result, level)

    def _switch_flows(self) -> None:
        if (result := self.session.result) is None:
            return
        flows = answer_of(result, "flows")
        if not self.flows.isChecked():
            self._show_flows(None)
        elif flows is None or not flows.isValid():
            self._jobs.flows(result, self._show_flows)
        else:
            self._show_flows(flows)

    def _show_flows(self, flows: QgsVectorLayer | None) -> None:
        """In place of the routes, or with None the routes again."""
        result, contents = self.session.result, self.session.contents
        if result is None or contents is None or (layer := answer_of(result, "flows")) is None:
            return
        if flows is not None:
            self.session.choose(None)
        set_shown(layer, flows is not None)
        for each in (result.trips, result.routes):
            set_shown(each, flows is None)
        self.activity.conclude(contents.legend.heading if flows is None else "Trips on each street")
        self._offer()


def _row(*widgets: QWidget | None) -> QHBoxLayout:
    """None stands for the space that is left."""
    row = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            row.addStretch()
        else:
            row.addWidget(widget)
    return row
