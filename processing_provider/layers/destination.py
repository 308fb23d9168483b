"""Where an output goes, and guarding the inputs and the other outputs against it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
)

from ...core.errors import InputError, LimitError
from ...core.io.writers.formats import FORMATS, Format, files_of, format_of, table_name

# What a row of two ids and two numbers takes.
ROW_BYTES_IN_FILE, ROW_BYTES_IN_MEMORY = 60, 450


@dataclass(frozen=True)
class Place:
    """A whole file, or one table in it."""

    path: Path
    table: str | None = None

    def overlaps(self, other: "Place") -> bool:
        if self._identities.isdisjoint(other._identities):
            return False
        if self.table is None or other.table is None or not self.format.is_database:
            return True
        return self.table.lower() == other.table.lower()

    @property
    def uri(self) -> str:
        return str(self.path) if self.table is None else f"{self.path}|layername={self.table}"

    @property
    def format(self) -> Format:
        return format_of(self.path)

    @property
    def is_temporary(self) -> bool:
        return self.path.is_relative_to(QgsProcessingUtils.tempFolder())

    @cached_property
    def _identities(self) -> set[object]:
        """Of its files. Letter case aside, as on Windows and as GDAL finds a Shapefile's parts."""
        found: set[object] = set()
        for path in files_of(self.path):
            found.add(os.path.realpath(path).casefold())
            with suppress(OSError):
                status = path.stat()
                if status.st_ino:  # some network drives give none
                    found.add((status.st_dev, status.st_ino))
        return found


def place_of(address: str, default_suffix: str) -> Place | None:
    """The file that a destination names. None for a temporary layer or a database server."""
    provider, colon, rest = address.partition(":")
    if provider == "ogr" and (uri := QgsDataSourceUri(rest)).database():
        path, table = uri.database(), uri.table()
    elif is_temporary_layer(address) or (
        colon and len(provider) > 1 and provider.isalnum() and provider != "ogr"
    ):
        return None
    else:
        path, _, table = address.removeprefix("ogr:").partition("|layername=")
    suffix = Path(path).suffix.lower()
    if suffix == ".shp":
        path = path[: -len(suffix)] + suffix  # as GDAL does
    elif not (format_of(Path(path)).driver or QgsVectorFileWriter.driverForExtension(suffix)):
        path += default_suffix  # as QGIS does
    is_named = table and format_of(Path(path)).is_database
    return Place(Path(path), table_name(Path(path), table) if is_named else table or None)


def is_temporary_layer(address: str) -> bool:
    return address in ("", "TEMPORARY_OUTPUT") or address.startswith("memory:")


def is_appending(given: Any) -> bool:
    return isinstance(given, QgsProcessingOutputLayerDefinition) and given.useRemapping()


def place_of_layer(layer: QgsMapLayer) -> Place | None:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Place(Path(parts["path"]), parts.get("layerName") or None) if parts.get("path") else None


def offered_suffixes(*, for_tables: bool) -> list[str]:
    fitting = (suffix for suffix, form in FORMATS.items() if form.holds_tables or not for_tables)
    return [suffix[1:] for suffix in fitting if QgsVectorFileWriter.driverForExtension(suffix)]


def check_places(in_use: Iterable[tuple[str, Place]], outputs: dict[str, Place]) -> None:
    """No output overwrites another, or a place that is in use as something."""
    taken = list(in_use)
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
    from ...core.io.writers.saving import require_fit
    from ...core.memory import require_memory

    job = f"A table of {rows:,} rows"
    if place is None or place.format.is_buffered:
        # Twice over for one that is still growing, so that it stops well before memory ends.
        needed = max(rows - written, written) * ROW_BYTES_IN_MEMORY
        require_memory(needed, job, f"Save it as a GeoPackage or CSV. {alternative}")
    if place is not None:
        require_fit(place.path, rows=rows)
        if (rows - written) * ROW_BYTES_IN_FILE > shutil.disk_usage(place.path.parent).free:
            raise LimitError(f"{job} does not fit on the disk of {place.path}. {alternative}")
