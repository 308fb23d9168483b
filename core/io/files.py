"""Files, folders and archives to `Tracks`."""

import csv
import logging
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from ..errors import InputError, LimitError, TrajLabError
from ..keywords import Unpack, takes
from ..model.ground import WGS84, degrees_transform
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from .assemble import assemble
from .coordinates import possible
from .read_features import read_layer
from .readers.delimited import read_csv, read_plt
from .readers.gpx import read_gpx, read_gpx_together
from .readers.layer_files import open_layer
from .recorded import Recorded, join
from .settings import Reading, ReadingOptions
from .sources import LAYERS, Entry, list_entries

PathLike = str | os.PathLike[str]

LARGEST_GPX = 512 << 20
PIECE = 1 << 22
SMALL_GPX, BATCH = 1 << 17, 20
MOST_WARNINGS = 50
# zipfile raises RuntimeError for a password and for a method that it lacks.
BROKEN = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, csv.Error)


@takes(Reading)
def read(
    paths: PathLike | Iterable[PathLike],
    *,
    progress: Progress = UNWATCHED,
    **reading: Unpack[ReadingOptions],
) -> Tracks:
    """The trajectories in GPX, CSV and GeoLife files, and in folders and archives of them.

    A GeoPackage, Shapefile, GeoJSON or FlatGeobuf file is read when it is named itself.
    A file that cannot be read is skipped with a warning.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    settings = Reading(**reading)
    with ExitStack() as archives:
        entries, others = list_entries([Path(path).expanduser() for path in given], archives)
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in others.most_common())
        if not entries:
            raise InputError(
                "Found no GPX, CSV or .plt file to read"
                + (f", only these: {skipped}. Export or convert them to GPX." if others else ".")
            )
        if others:
            progress.warn(f"Skipped files of types that are not read: {skipped}.")
        recorded = join(_in_one_crs(_read_entries(entries, settings, progress.part(0, 0.7))))
    return assemble(recorded, settings, progress.part(0.7, 1))


def read_gpx_tracks(
    path: PathLike, numbers: Collection[int], *, progress: Progress = UNWATCHED, **reading: Any
) -> Tracks:
    """Some of a GPX file's `trk` elements, counted from 0 with the empty ones, as GDAL does."""
    with ExitStack() as archives:
        entries, _ = list_entries([Path(path)], archives)
        parts = _read_entries(entries, Reading(**reading), progress.part(0, 0.7), numbers)
    return assemble(join(parts), Reading(**reading), progress.part(0.7, 1))


class _Log:
    """Says a thing once however many files say it, and names the file in a warning."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self.file, self.warnings = progress, "", 0
        self._said: set[str] = set()

    def __call__(self, level: int, text: str) -> None:
        if text in self._said:
            return
        if level < logging.WARNING:
            self._said.add(text)
            self.progress.info(text)
            return
        self.warnings += 1
        if self.warnings <= MOST_WARNINGS:
            self.progress.warn(f"{self.file}: {text}")


def _read_entries(
    entries: list[Entry],
    reading: Reading,
    progress: Progress,
    numbers: Collection[int] | None = None,
) -> list[Recorded]:
    parts, failures, log = [], [], _Log(progress)
    done, total = 0, sum(entry.size + 1 for entry in entries)
    for batch in _batches(entries):
        progress(done / total)
        if len(batch) > 1 and (together := _read_together(batch)):
            parts.append(together)
            done += sum(entry.size + 1 for entry in batch)
            continue
        for entry in batch:
            share = replace(progress.part(done / total, (done + entry.size) / total), log=log)
            done += entry.size + 1
            log.file = entry.name
            try:
                parts.append(_read_entry(entry, reading, share, numbers))
            except TrajLabError as error:
                failures.append(type(error)(f"{entry.name}: {error}"))
    if not parts:
        more = f" None of the other {len(failures) - 1:,} files can be read either."
        raise type(failures[0])(str(failures[0]) + more * (len(failures) > 1))
    if log.warnings > MOST_WARNINGS:
        progress.warn(f"There were {log.warnings - MOST_WARNINGS:,} more warnings of this kind.")
    for failure in failures:
        progress.warn(f"Skipped {failure}")
    parts[0].left_out += Counter({"files that could not be read": len(failures)})
    return parts


def _batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Runs of small GPX files, for which the cost of starting on a file outweighs its points."""
    batch: list[Entry] = []
    for entry in entries:
        is_small = entry.kind == ".gpx" and entry.size < SMALL_GPX and not entry.is_gzip
        if batch and (not is_small or len(batch) == BATCH):
            yield batch
            batch = []
        if is_small:
            batch.append(entry)
        else:
            yield [entry]
    if batch:
        yield batch


def _read_together(entries: list[Entry]) -> Recorded | None:
    try:
        with ExitStack() as stack:
            documents = [entry.open(stack).read() for entry in entries]
    except BROKEN:
        return None
    found = read_gpx_together(documents, [entry.stem for entry in entries])
    if found is None:
        return None
    recorded, files = found
    recorded.table["source_file"] = [entries[file].name for file in files]
    return recorded


def _read_entry(
    entry: Entry, reading: Reading, progress: Progress, numbers: Collection[int] | None
) -> Recorded:
    progress(0)
    name = entry.stem
    if entry.kind in LAYERS and entry.path:
        features = open_layer(entry.path, progress.part(0, 0.5))
        return read_layer(features, name, reading, progress.part(0.5, 1))
    try:
        with ExitStack() as stack:
            stream = entry.open(stack)
            if entry.kind == ".zip":
                entry.allowance.spend(0)
                raise zipfile.BadZipFile("not a whole zip archive")
            if entry.kind == ".gpx":
                recorded = read_gpx(_whole(stream, progress), name, progress, numbers)
            elif entry.kind == ".plt":
                recorded = read_plt(stream, entry.size, name, progress)
            else:
                recorded = read_csv(stream, entry.size, name, reading, progress)
                # Checked here, so that one mislabelled table does not spoil the other files.
                possible(recorded.x, recorded.y, recorded.crs)
    except BROKEN as error:
        raise InputError(f"It cannot be opened: {error}.") from None
    if "source_file" not in recorded.attributes:
        recorded.table["source_file"] = [entry.name] * len(recorded.counts)
    return recorded


def _whole(stream: IO[bytes], progress: Progress) -> bytes:
    pieces = []
    while piece := stream.read(PIECE):
        progress(0)
        pieces.append(piece)
        if len(pieces) * PIECE > LARGEST_GPX:
            raise LimitError("It is over 512 MB. Split it into several files, or export a CSV.")
    return b"".join(pieces)


def _in_one_crs(parts: list[Recorded]) -> list[Recorded]:
    """Files in different CRSs meet in longitude and latitude."""
    if len({part.crs for part in parts}) > 1:
        for part in parts:
            (part.x, part.y), part.crs = degrees_transform(part.crs)(part.x, part.y), WGS84
    return parts
