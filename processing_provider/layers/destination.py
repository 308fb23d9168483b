"""Where an output goes: guarding the inputs against it, and taking it back after a failure."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorFileWriter,
)

from ...core.errors import InputError, LimitError
from ...core.memory import require_memory

WITH_MEASURES = (".gpkg", ".shp", ".fgb", ".sqlite", ".gdb")
# What a row of two ids and two numbers takes.
ROW_BYTES_IN_FILE, ROW_BYTES_IN_MEMORY = 60, 450


@dataclass(frozen=True)
class Place:
    """A whole file, or one table in it."""

    path: Path
    table: str | None = None

    def overlaps(self, other: "Place") -> bool:
        if self.path.exists() and other.path.exists():
            is_same_file = self.path.samefile(other.path)
        else:
            is_same_file = self.path.resolve() == other.path.resolve()
        if self.table is None or other.table is None:
            return is_same_file
        return is_same_file and self.table.lower() == other.table.lower()

    @property
    def uri(self) -> str:
        return str(self.path) if self.table is None else f"{self.path}|layername={self.table}"

    @property
    def is_geopackage(self) -> bool:
        return self.path.suffix.lower() == ".gpkg"

    @property
    def holds_times(self) -> bool:
        return self.path.suffix.lower() in WITH_MEASURES

    @property
    def is_temporary(self) -> bool:
        return self.path.is_relative_to(QgsProcessingUtils.tempFolder())

    def remove(self) -> None:
        if self.table is not None:
            with gdal.ExceptionMgr(), gdal.OpenEx(str(self.path), gdal.OF_UPDATE) as dataset:
                dataset.DeleteLayer(self.table)
        elif self.path.suffix.lower() == ".shp":
            QgsVectorFileWriter.deleteShapeFile(str(self.path))
        else:
            # A journal left beside a database would be applied to the next one of its name.
            for ending in ("", "-wal", "-shm"):
                Path(f"{self.path}{ending}").unlink(missing_ok=True)


def place_of(value: Any, context: QgsProcessingContext, default_suffix: str) -> Place | None:
    """The file that a destination names. None for a temporary layer or a database server."""
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(context.expressionContext())[0]
    provider, colon, rest = value.partition(":")
    if provider == "ogr" and (uri := QgsDataSourceUri(rest)).database():
        return Place(Path(uri.database()), uri.table() or None)
    if provider == "ogr":
        value = rest
    elif value == "TEMPORARY_OUTPUT" or (colon and len(provider) > 1 and provider.isalnum()):
        return None
    path, _, table = value.partition("|layername=")
    if not QgsVectorFileWriter.driverForExtension(Path(path).suffix) and default_suffix:
        path += default_suffix  # as QGIS does
    return Place(Path(path), table or None)


def check_places(inputs: Iterable[Place], outputs: dict[str, Place]) -> None:
    """Before any work is done: each output has somewhere to go, and overwrites nothing in use."""
    taken = [("an input", place) for place in inputs]
    for name, place in outputs.items():
        if not place.path.parent.is_dir():
            raise InputError(f"The folder for {name}, {place.path.parent}, does not exist.")
        for user, other in taken:
            if place.overlaps(other):
                raise InputError(
                    f"{name} would overwrite {user}, {other.path}. Give {name} a file of its own."
                )
        taken.append((name, place))


def check_room(place: Place | None, alternative: str, rows: int, written: int) -> None:
    """Refuse a table of `rows`, some already `written`, that the disk or memory cannot take."""
    job = f"A table of {rows:,} rows"
    if place is None:
        # Twice over for one that is still growing, so that it stops well before memory ends.
        needed = max(rows - written, written) * ROW_BYTES_IN_MEMORY
        require_memory(needed, job, f"Save it to a file. {alternative}")
    elif (rows - written) * ROW_BYTES_IN_FILE > shutil.disk_usage(place.path.parent).free:
        raise LimitError(f"{job} does not fit on the disk of {place.path}. {alternative}")
