"""The top of the panel: what to read, and where the result goes."""

import re
from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsApplication, QgsProject, QgsSettings
from qgis.gui import QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QFileDialog, QGridLayout, QLabel, QPushButton, QWidget

from ...core.io.settings import RECORDING_SUFFIXES
from .activity import plain_label

FOLDER_SETTING = "trajlab/results_folder"
INVITATION = "Drop GPS files or a folder here"


class Start(QWidget):
    """Either files or a layer is chosen, never both."""

    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[Path] = []
        self.drop = plain_label(INVITATION)
        self.drop.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.drop.setStyleSheet("border: 1px dashed gray; border-radius: 4px; padding: 6px")
        files, folder = QPushButton("Files…"), QPushButton("Folder…")
        self.layers = QgsMapLayerComboBox()
        kinds = Qgis.LayerFilter
        self.layers.setFilters(kinds.PointLayer | kinds.LineLayer | kinds.NoGeometry)
        self.layers.setAllowEmptyLayer(True, "or pick a layer")
        self.layers.setLayer(None)
        self.folder = QgsFileWidget()
        self.folder.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.folder.setFilePath(QgsSettings().value(FOLDER_SETTING, ""))
        self.folder.setToolTip("Each result is a new GeoPackage in this folder.")
        self.find_button, self.settings_button = (
            QPushButton("Find routes"),
            QPushButton("Settings…"),
        )
        self.find_button.setStyleSheet("font-weight: bold")

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(2, 1)
        for widget, *cell in (
            (self.drop, 0, 0, 1, 3),
            *((files, 1, 0), (folder, 1, 1), (self.layers, 1, 2)),
            *((QLabel("Save in"), 2, 0), (self.folder, 2, 1, 1, 2)),
            *((self.settings_button, 3, 0), (self.find_button, 3, 1, 1, 2)),
        ):
            grid.addWidget(widget, *cell)
        files.clicked.connect(self._ask_for_files)
        folder.clicked.connect(lambda: self.take([QFileDialog.getExistingDirectory(self)]))
        self.layers.layerChanged.connect(self._take_layer)
        self.folder.fileChanged.connect(lambda path: QgsSettings().setValue(FOLDER_SETTING, path))
        QgsProject.instance().homePathChanged.connect(self._show_usual_folder)
        self._show_usual_folder()

    def take(self, paths: list[str]) -> None:
        if chosen := [Path(path) for path in paths if path]:
            self.layers.setLayer(None)
            self._paths = chosen
            more = f" and {len(chosen) - 1:,} more" if len(chosen) > 1 else ""
            self.drop.setText(f"{chosen[0].name}{more}")
            self.changed.emit()

    @property
    def name(self) -> str:
        if (layer := self.layers.currentLayer()) is not None:
            return layer.name()
        return self._paths[0].name.partition(".")[0] if self._paths else ""

    def inputs(self) -> dict[str, Any]:
        """As parameters; none if nothing is chosen."""
        if (layer := self.layers.currentLayer()) is not None:
            return {"INPUT": layer.id()}
        if len(self._paths) == 1 and self._paths[0].is_dir():
            return {"FOLDER": str(self._paths[0])}
        return {"FILES": [str(path) for path in self._paths]} if self._paths else {}

    def new_file(self, name: str) -> Path:
        """A GeoPackage that does not exist yet, in a folder that does."""
        folder = Path(self.folder.filePath() or _usual_folder())
        folder.mkdir(parents=True, exist_ok=True)
        stem = file_stem(name)
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return next(path for each in names if not (path := folder / f"{each}.gpkg").exists())

    def _take_layer(self, layer: object) -> None:
        if layer is not None:
            self._paths = []
            self.drop.setText(INVITATION)
        self.changed.emit()

    def _ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in RECORDING_SUFFIXES)
        kinds = f"GPS recordings ({patterns});;All files (*)"
        self.take(QFileDialog.getOpenFileNames(self, filter=kinds)[0])

    def _show_usual_folder(self) -> None:
        self.folder.lineEdit().setPlaceholderText(str(_usual_folder()))


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:80]


def _usual_folder() -> Path:
    """Never Documents, which Windows may copy to a cloud: tracks are private."""
    profile = Path(QgsApplication.qgisSettingsDirPath())
    return Path(QgsProject.instance().homePath() or profile / "trajlab-results")
