"""Saves the report, a picture of the map, or one route for a GPS device."""

from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsProject, QgsReferencedRectangle
from qgis.PyQt.QtWidgets import QFileDialog, QMenu, QWidget

from ...core.errors import TrajLabError
from ...core.progress import Progress
from ...processing_provider.running.recipe import Recipe
from .results import answer_of, is_shown
from .session import Session
from .snapshot import snapshot_of
from .start import file_stem


class SaveMenu(QMenu):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.report = self.addAction("Report…", self._save_report)
        self.picture = self.addAction("Picture of this view…", self._save_picture)
        self.gpx = self.addAction("This route as GPX…", self._save_gpx)
        self.aboutToShow.connect(self._offer)

    def _offer(self) -> None:
        result = self._session.result
        self.report.setEnabled(result is not None and result.trips is not None)
        self.gpx.setEnabled(self._session.card is not None)

    def _save_report(self) -> None:
        path = self._ask("routes", "HTML (*.html)")
        result, contents = self._session.result, self._session.contents
        if path is None or result is None or contents is None:
            return
        trips, detours = snapshot_of(result.trips), snapshot_of(result.detours)
        zone = Recipe.of(result.main).inputs.get("LOCAL_ZONE")

        def save(progress: Progress) -> None:
            from ...processing_provider.report.clusters import routes_page
            from .contents import tracks_in, trip_ids

            tracks, detoured = tracks_in(trips, progress.part(0, 0.5), zone), trip_ids(detours)
            rest = progress.part(0.5, 1)
            page = routes_page(tracks, contents.routes, contents.legend, detoured, [], rest)
            _replace(path, lambda staged: staged.write_text(page, encoding="utf-8"))

        self._session.activity.work("Making the report", save, f"Saved {path.name}")

    def _save_picture(self) -> None:
        from ...processing_provider.maps.legend import Key
        from ...processing_provider.maps.picture import LayerKey, write_picture

        path = self._ask("routes", "PNG (*.png);;JPEG (*.jpg);;PDF (*.pdf)")
        contents, card, canvas = self._session.contents, self._session.card, self._session.canvas
        if path is None or contents is None or (result := self._session.result) is None:
            return
        key: Key = contents.legend if card is None else contents.legend.only(card.entry)
        if (flows := answer_of(result, "flows")) is not None and is_shown(flows):
            key = LayerKey(flows)
        view = QgsReferencedRectangle(canvas.extent(), canvas.mapSettings().destinationCrs())
        layers, activity = canvas.layers()[::-1], self._session.activity
        credit = " ".join(filter(None, (each.serverProperties().attribution() for each in layers)))
        feedback = activity.begin("Drawing the picture")
        try:
            _replace(
                path, lambda staged: write_picture(layers, view, key, credit, feedback, staged)
            )
        except (TrajLabError, OSError) as error:
            feedback.reportError(str(error))
        if activity.end(not feedback.errors):
            activity.say(f"Saved {path.name}")

    def _save_gpx(self) -> None:
        contents, card = self._session.contents, self._session.card
        if contents is None or card is None:
            return
        if (path := self._ask(card.entry.name, "GPX (*.gpx)")) is None:
            return

        def save(progress: Progress) -> None:
            from ...core.io.writers.saving import save

            save(contents.course(card), path)

        self._session.activity.work("Saving the route", save, f"Saved {path.name}")

    def _ask(self, name: str, kinds: str) -> Path | None:
        """Qt adds the suffix before it asks about replacing a file."""
        dialog = QFileDialog(self.parentWidget(), "Save", QgsProject.instance().homePath(), kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

        def follow(kind: str) -> None:
            dialog.setDefaultSuffix(kind.partition("*.")[2].partition(")")[0])

        follow(kinds)
        dialog.filterSelected.connect(follow)
        dialog.selectFile(file_stem(name))
        return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def _replace(path: Path, write: Callable[[Path], object]) -> None:
    """An earlier file stays unless this succeeds."""
    from ...core.io.writers.staging import Staging

    staging = Staging()
    try:
        write(staging.beside(path))
        with staging.placing():
            pass
    finally:
        staging.discard()
