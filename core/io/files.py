"""Files, folders and archives to `Tracks`."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ..cores import cores
from ..keywords import Unpack, require_count, takes
from ..model.ground import WGS84, degrees_transform, parse_crs
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from .assemble import assemble
from .folders.batches import read_batches
from .recorded import Recorded, join
from .settings import Reading, ReadingOptions, Request

PathLike = str | os.PathLike[str]


@takes(Reading)
def read(
    paths: PathLike | Iterable[PathLike],
    *,
    threads: int | None = None,
    progress: Progress = UNWATCHED,
    **reading: Unpack[ReadingOptions],
) -> Tracks:
    """The trajectories in files, and in folders and archives of them.

    Reads GPX, FIT, TCX, KML, NMEA, CSV, Parquet, spreadsheets, GeoLife, MF-JSON, and the exports
    of Strava, Garmin and Google's Timeline. A GeoPackage, Shapefile, GeoJSON or FlatGeobuf file
    is read when it is named itself. A file that cannot be read is skipped with a warning.
    Files are read on as many `threads` as there are cores, unless a number is given.
    """
    require_count("threads", threads)
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    return _read(given, Request(**reading), threads, progress)


def read_gpx_tracks(
    path: PathLike, numbers: Collection[int], *, progress: Progress = UNWATCHED, **reading: Any
) -> Tracks:
    """Some of a GPX file's `trk` elements, counted from 0 with the empty ones, as GDAL does."""
    return _read([path], Request(**reading, gpx_tracks=numbers), 1, progress)


def _read(
    paths: list[PathLike], request: Request, threads: int | None, progress: Progress
) -> Tracks:
    parse_crs(request.crs or WGS84)
    files = [Path(path).expanduser() for path in paths]
    batches = dict(read_batches(files, request, int(threads or cores()), progress.part(0, 0.7)))
    parts = _in_one_crs([batches.pop(number) for number in sorted(batches)])
    recorded = join(parts, progress.part(0.7, 0.7))
    del parts
    return assemble(recorded, request, progress.part(0.7, 1))


def _in_one_crs(parts: list[Recorded]) -> list[Recorded]:
    """Files in different CRSs meet in longitude and latitude."""
    if len({part.crs for part in parts}) > 1:
        for part in parts:
            (part.x, part.y), part.crs = degrees_transform(part.crs)(part.x, part.y), WGS84
    return parts
