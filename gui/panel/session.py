"""What the panel is looking at: one of the project's results, and perhaps one of its routes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from qgis.core import QgsProject, QgsReferencedRectangle, QgsVectorLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QThreadPool, QTimer, pyqtSignal

from ...processing_provider.maps.desktop import is_settling
from ...processing_provider.maps.view import view_of
from .activity import Activity
from .results import QUESTIONS, Result, answer_of, results_in, set_shown
from .snapshot import Snapshot, snapshot_of

if TYPE_CHECKING:
    from ...processing_provider.maps.routes.cards import Card
    from .contents import Contents

STOPPING_MS = 200
DELAY_MS = 150  # lets a burst of changes end


class Session(QObject):
    resultsChanged = pyqtSignal()
    contentsChanged = pyqtSignal()
    cardChanged = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, activity: Activity) -> None:
        super().__init__(activity)
        self.canvas, self.activity = canvas, activity
        self.results: list[Result] = []
        self.result: Result | None = None
        self.contents: Contents | None = None
        self.card: Card | None = None
        self.awaits_result = False  # of the panel's own run, to bring it forward
        self._was_edited = False
        self._finding, self._rereading = (self._delayed(slot) for slot in (self._find, self.read))
        project = QgsProject.instance()
        project.layersWillBeRemoved.connect(self._forget)
        tree = project.layerTreeRoot()
        for signal in (tree.addedChildren, tree.removedChildren, tree.nameChanged):
            signal.connect(self._find_soon)
        self._find()

    def open(self, result: Result | None) -> None:
        self.choose(None)
        for layer in self._layers(self.result):
            layer.dataChanged.disconnect(self._rereading.start)
        for layer in self._layers(result):
            layer.dataChanged.connect(self._rereading.start)
        self.result, self.contents, self._was_edited = result, None, False
        self.resultsChanged.emit()
        self.contentsChanged.emit()
        self.read()

    def read(self) -> None:
        self._rereading.stop()
        if (result := self.result) is not None:
            trips, routes = snapshot_of(result.trips), snapshot_of(result.routes)
            self.activity.read(lambda: _read(trips, routes), self._use)

    def follow_edit(self) -> None:
        """Reads a route's new name or colour, then restyles the layers and their files."""
        self._was_edited = True
        self.read()

    def choose(self, card: "Card | None") -> None:
        """Shows that route alone, or all of them."""
        self.card = card
        if self.result is not None and self.contents is not None:
            from . import looks

            with self._not_drawing(), self.result.legend_kept():
                if card is None:
                    looks.show_all(self.result)
                else:
                    looks.isolate(self.result, self.contents, card.entry)
        self.cardChanged.emit()

    def bring_forward(self) -> None:
        """Shows the result and no other, and zooms there."""
        if self.result is None:
            return
        for result in self.results:
            is_open = result == self.result
            result.group.setExpanded(is_open)
            set_shown(result.trips, is_open)
            set_shown(result.routes, is_open)
            set_shown(result.detours, is_open and result.routes is None)  # else with one route
            for question in QUESTIONS:
                set_shown(answer_of(result, question), False)
        self.zoom(view_of(self._layers(self.result)))

    def zoom(self, view: QgsReferencedRectangle) -> None:
        self.canvas.setReferencedExtent(view)
        self.canvas.refresh()

    @contextmanager
    def _not_drawing(self) -> Iterator[None]:
        """QGIS has crashed in a drawing thread while the style being drawn was replaced."""
        was_drawing = self.canvas.isDrawing()
        self.canvas.stopRendering()
        QThreadPool.globalInstance().waitForDone(STOPPING_MS)
        yield
        if was_drawing:
            self.canvas.refresh()

    def _use(self, contents: "Contents") -> None:
        from . import looks

        if self.result is None:
            return
        if self._was_edited or self.result.main.renderer().type() == "nullSymbol":
            looks.restyle(self.result, contents, saves=self._was_edited)
        self.contents, self._was_edited = contents, False
        self.activity.conclude(contents.legend.heading)
        self.contentsChanged.emit()
        self.choose(self.card and contents.card(self.card.entry.cluster_id))

    def _find_soon(self) -> None:
        self._finding.start()

    def _find(self) -> None:
        """A new result is opened."""
        if is_settling():
            self._find_soon()
            return
        known = [each.main for each in self.results]
        self.results = results_in(QgsProject.instance())
        if new := [result for result in self.results if result.main not in known]:
            self.open(new[0])
            if self.awaits_result:
                self.bring_forward()
        elif self.result not in self.results:
            same = [each for each in self.results if each.main in self._layers(self.result)]
            self.open(next(iter(same or self.results), None))
        self.awaits_result = False
        self.resultsChanged.emit()

    def _forget(self, layer_ids: list[str]) -> None:
        """Before a layer goes. Those that stay must not be left showing one route."""

        def goes(result: Result | None) -> bool:
            return any(layer.id() in layer_ids for layer in self._layers(result))

        self.results = [result for result in self.results if not goes(result)]
        if goes(self.result):
            self.open(None)
            self.activity.conclude("")
        self.resultsChanged.emit()

    def _layers(self, result: Result | None) -> list[QgsVectorLayer]:
        return [] if result is None else list(result.outputs.values())

    def _delayed(self, slot: Callable[[], None]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        timer.timeout.connect(slot)
        return timer


def _read(trips: Snapshot | None, routes: Snapshot | None) -> "Contents":
    from . import looks  # noqa: F401 (so that the main thread need not wait for its imports)
    from .contents import read_contents

    return read_contents(trips, routes)
