"""One reader a format. Light enough to import while QGIS starts.

A reader is a module here with `read(entry, request, progress) -> Recorded`. It may also have
`read_together(documents, entries, request, progress)`, for a run of small files in one pass.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

PACKINGS = (".gz", ".zst")
HEAD = 1 << 16


@dataclass(frozen=True)
class Format:
    """A file has one of the `suffixes`, and the pattern `mark` among its first bytes.

    A format that `is_general` holds other things more often than tracks, and QGIS opens it.
    """

    module: str
    suffixes: tuple[str, ...]
    mark: bytes = b""
    is_general: bool = False
    in_folders: bool = True

    @property
    def reader(self) -> ModuleType:
        return import_module(f".{self.module}", __name__)


TIMELINE = rb'"(latitudeE7|timelineObjects|semanticSegments|rawSignals|timelinePath|topCandidate)"'
LAYERS = (".gpkg", ".shp", ".geojson", ".json", ".fgb")
# A file has the first format that fits it.
FORMATS = (
    Format("gpx", (".gpx",)),
    Format("fit", (".fit",)),
    Format("tcx", (".tcx",)),
    Format("kml", (".kml", ".kmz")),
    Format("nmea", (".nmea", ".nma")),
    Format("nmea", (".txt", ".log"), rb"\$[A-Z]{2}(RMC|GGA|GLL),"),
    Format("geolife", (".plt",)),
    Format("delimited", (".csv", ".tsv", ".txt")),
    Format("timeline", (".json",), TIMELINE),
    Format("moving_features", (".json", ".geojson"), rb'"temporalGeometry"'),
    Format("parquet", (".parquet", ".geoparquet"), is_general=True),
    Format("spreadsheets", (".xlsx", ".ods"), is_general=True),
    Format("layer_files", LAYERS, is_general=True, in_folders=False),
)
SUFFIXES = tuple(dict.fromkeys(s for each in FORMATS if each.in_folders for s in each.suffixes))


def suffix_of(name: str) -> str:
    """In lower case, and without ".gz" or ".zst" after it."""
    found = re.search(r"(\.[^./]+)(\.gz|\.zst)?$", name.lower())
    return found[1] if found else ""


def format_of(name: str, head: Callable[[], bytes]) -> Format | None:
    """`head` gives the file's first bytes, and is called only if the suffix leaves a doubt."""
    fitting = (each for each in FORMATS if suffix_of(name) in each.suffixes)
    return next((it for it in fitting if not it.mark or re.search(it.mark, head())), None)


def is_recording(path: Path) -> bool:
    """Whether QGIS would open this file without its times, or not at all."""

    def head() -> bytes:
        with path.open("rb") as stream:
            return stream.read(HEAD)

    found = format_of(path.name, head)
    is_packed = path.name.lower().endswith((*PACKINGS, ".zip"))
    return is_packed or (found is not None and not found.is_general)
