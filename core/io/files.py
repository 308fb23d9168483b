"""Files, folders and archives to `Tracks`."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ..keywords import Unpack, takes
from ..model.ground import WGS84, parse_crs
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..similarity.settings import Computing
from .assemble import assemble
from .folders.batches import read_batches
from .recorded import join
from .settings import Reading, ReadingOptions, Request

PathLike = str | os.PathLike[str]


@takes(Reading, Computing)
def read(
    paths: PathLike | Iterable[PathLike],
    *,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = UNWATCHED,
    **reading: Unpack[ReadingOptions],
) -> Tracks:
    """The trajectories in files, and in folders and archives of them.

    Reads GPX, FIT, TCX, KML, NMEA, CSV, Parquet, spreadsheets, GeoLife, MF-JSON, and the exports
    of Strava, Garmin and Google's Timeline. A GeoPackage, Shapefile, GeoJSON or FlatGeobuf file
    is read when it is named itself. A file that cannot be read is skipped with a warning.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    return _read(given, Request(**reading), progress)


def read_gpx_tracks(
    path: PathLike, numbers: Collection[int], *, progress: Progress = UNWATCHED, **reading: Any
) -> Tracks:
    """Some of a GPX file's `trk` elements, counted from 0 with the empty ones, as GDAL does."""
    return _read([path], Request(**reading, gpx_tracks=numbers), progress)


def _read(paths: list[PathLike], request: Request, progress: Progress) -> Tracks:
    parse_crs(request.crs or WGS84)
    files = [Path(path).expanduser() for path in paths]
    recorded = join(read_batches(files, request, progress.part(0, 0.7)))
    return assemble(recorded, request, progress.part(0.7, 1))
