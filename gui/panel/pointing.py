"""The buttons that ask questions of the map: which route, which trips alike, which passes."""

from typing import TYPE_CHECKING

from qgis.core import QgsFeature, QgsGeometry, QgsPointXY, QgsProject, QgsVectorLayer
from qgis.gui import QgsMapToolEmitPoint
from qgis.PyQt.QtWidgets import QHBoxLayout, QLabel, QToolButton, QWidget

from ...processing_provider.maps import units
from ...processing_provider.maps.fields import field_in
from .charts import Charts
from .jobs import Jobs
from .map_tools import StretchTool, line_at
from .session import Session
from .snapshot import Snapshot

if TYPE_CHECKING:
    from ...processing_provider.maps.routes.cards import Times

PASSES_COLOUR = "#8f0da4"


class Pointing(QWidget):
    def __init__(self, session: Session, jobs: Jobs, charts: Charts) -> None:
        super().__init__()
        self._session, self._jobs, self._charts = session, jobs, charts
        canvas = session.canvas
        pick, alike, stretch = (
            QgsMapToolEmitPoint(canvas),
            QgsMapToolEmitPoint(canvas),
            StretchTool(canvas),
        )
        pick.canvasClicked.connect(self._pick)
        alike.canvasClicked.connect(self._find_alike)
        stretch.drawn.connect(self._find_passes)
        self._tools, self._band = (pick, alike, stretch), stretch.band
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(QLabel("On the map:"))
        self.buttons = [
            self._button(*each)
            for each in (
                ("Route", "Click a line to see its route.", pick),
                ("Similar trips", "Click a trip to find those most like it.", alike),
                ("Passes", "Click along a stretch in its direction, then right-click.", stretch),
            )
        ]
        row.addStretch()
        session.contentsChanged.connect(self._offer)

    def shut(self) -> None:
        for tool in self._tools:
            self._session.canvas.unsetMapTool(tool)
            tool.deleteLater()
        self._session.canvas.scene().removeItem(self._band)

    def _button(self, text: str, hint: str, tool: QgsMapToolEmitPoint) -> QToolButton:
        button, canvas = QToolButton(text=text, toolTip=hint, checkable=True), self._session.canvas
        tool.setButton(button)
        button.clicked.connect(
            lambda on: canvas.setMapTool(tool) if on else canvas.unsetMapTool(tool)
        )
        button.clicked.connect(lambda on: self._hint(hint if on else ""))
        self.layout().addWidget(button)
        return button

    def _hint(self, text: str) -> None:
        self._session.activity.say(self._session.activity.status.text(), text)

    def _offer(self) -> None:
        result = self._session.result
        for button in self.buttons[1:]:
            button.setEnabled(result is not None and result.trips is not None)

    def _pick(self, click: QgsPointXY) -> None:
        """With one route showing, a click selects one of its trips. One on nothing shows all."""
        session, result, contents = self._session, self._session.result, self._session.contents
        if result is None or contents is None:
            return
        if session.card is None and (route := self._route_at(click)) is not None:
            session.choose(contents.card(route["cluster_id"]))
        elif (trip := self._trip_at(click)) is not None:
            session.choose(card := contents.card(trip["cluster_id"]))
            result.outputs["OUTPUT"].selectByIds([trip.id()])
            self._hint(f"{self._name(trip)} is on {card.entry.name if card else 'no route'}.")
        elif session.card is None or self._route_at(click) is None:
            session.choose(None)

    def _route_at(self, click: QgsPointXY) -> QgsFeature | None:
        """Strong routes lie over the quiet ones, so they are looked for first."""
        session, result, contents = self._session, self._session.result, self._session.contents
        if result is None or contents is None:
            return None
        layers = (
            [{session.card.entry.cluster_id: 0.0}]
            if session.card
            else contents.shifts(session.canvas.scale())
        )
        found = (line_at(session.canvas, result.routes, click, shifts) for shifts in layers)
        return next((route for route in found if route is not None), None)

    def _trip_at(self, click: QgsPointXY) -> QgsFeature | None:
        session, card = self._session, self._session.card
        shown = None if card is None else {card.entry.cluster_id: 0.0}
        return line_at(session.canvas, session.result and session.result.trips, click, shown)

    def _name(self, trip: QgsFeature) -> str:
        layer = self._session.result and self._session.result.trips
        return str(trip[name] if (name := field_in(layer, "trajectory_id")) else trip.id())

    def _find_alike(self, click: QgsPointXY) -> None:
        result, trip = self._session.result, self._trip_at(click)
        if result is not None and trip is not None and not self._session.activity.is_busy:
            result.outputs["OUTPUT"].selectByIds([trip.id()])
            self._jobs.similar(result, trip, self._name(trip))

    def _find_passes(self, line: QgsGeometry) -> None:
        result = self._session.result
        if result is not None and result.trips is not None and not self._session.activity.is_busy:
            self._jobs.passes(result, line, self._show_passes)

    def _show_passes(self, passes: QgsVectorLayer) -> None:
        from .contents import read_times

        activity, count, snapshot = self._session.activity, passes.featureCount(), Snapshot(passes)
        if not count:
            activity.say("No trip runs along that stretch", "Draw it in the direction of travel.")
            return
        self._session.choose(None)
        layer_id = passes.id()

        def show(times: "Times") -> None:
            typical = times.typical_duration
            usual = f", typically {units.duration(typical)}" if typical > 0 else ""
            activity.say(f"{count:,} pass{'' if count == 1 else 'es'}{usual}", times.trend)
            self._charts.plot(QgsProject.instance().mapLayer(layer_id), times, PASSES_COLOUR)

        activity.read(lambda: read_times(snapshot), show)
