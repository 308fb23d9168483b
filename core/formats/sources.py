"""Lists the files to read in folders and archives, and opens them within limits."""

import gzip
import io
import os
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputError, LimitError
from .settings import PLAIN_SUFFIXES

LAYERS = (".gpkg", ".shp", ".geojson", ".json", ".fgb")
# GPS text packs to a tenth or a fiftieth of its size; a bomb packs to a thousandth.
MOST_PACKING = 200
ALWAYS_UNPACKED = 64 << 20


@dataclass(frozen=True)
class Entry:
    """A file. `name` is its path inside the folder or archive that the user gave."""

    name: str
    size: int
    open_packed: Callable[[], IO[bytes]]
    path: Path | None = None

    @property
    def unpacked_name(self) -> PurePosixPath:
        return PurePosixPath(self.name[:-3] if self.is_gzip else self.name)

    @property
    def is_gzip(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def kind(self) -> str:
        return self.unpacked_name.suffix.lower()

    def open(self, stack: ExitStack) -> IO[bytes]:
        stream = stack.enter_context(self.open_packed())
        if not self.is_gzip:
            return stream
        return io.BufferedReader(_LimitedGzip(stream, _allowance(self.size)), 1 << 20)


class _LimitedGzip(gzip.GzipFile):
    """A gzip file does not declare its true size, so it is counted while it is read."""

    def __init__(self, packed: IO[bytes], allowance: int) -> None:
        super().__init__(fileobj=packed)
        self._allowance = allowance

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(self._allowance + 1 if size is None or size < 0 else size)
        if self.tell() > self._allowance:
            raise _bomb("It")
        return data


def list_entries(paths: Sequence[Path], stack: ExitStack) -> tuple[list[Entry], Counter[str]]:
    """The files to read, in a fixed order, and a count by type of the other files."""
    entries, others, seen = [], Counter[str](), set()
    for given in paths:
        if not given.exists():
            raise InputError(f"There is no file or folder {str(given)!r}.")
        for path in _walk(given) if given.is_dir() else [given]:
            if path.resolve() in seen:
                continue
            seen.add(path.resolve())
            name = path.name if path == given else path.relative_to(given).as_posix()
            entry = Entry(name, path.stat().st_size, partial(path.open, "rb"), path)
            named = path == given and entry.kind in (*LAYERS, ".txt")
            inside = "" if len(paths) == 1 and path == given else f"{name[:-4]}/"
            for found in _members(entry, inside, stack) if entry.kind == ".zip" else [entry]:
                if (
                    named
                    or found.kind in PLAIN_SUFFIXES
                    or (found is entry and found.kind == ".zip")
                ):
                    entries.append(found)
                else:
                    others[found.kind or "no extension"] += 1
    return entries, others


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        paths = (Path(parent, name) for name in sorted(files) if not _is_hidden(name))
        yield from filter(Path.is_file, paths)


def _members(archive: Entry, prefix: str, stack: ExitStack) -> list[Entry]:
    """A damaged archive is listed itself, to be reported with the other unreadable files."""
    try:
        opened = stack.enter_context(zipfile.ZipFile(stack.enter_context(archive.open_packed())))
    except (zipfile.BadZipFile, OSError):
        return [archive]
    members = [
        member
        for member in sorted(opened.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not any(map(_is_hidden, member.filename.split("/")))
    ]
    # zipfile stops at the size that a member declares, so this sum is a true limit.
    if sum(member.file_size for member in members) > _allowance(archive.size):
        raise _bomb(repr(archive.name))
    return [Entry(prefix + m.filename, m.file_size, partial(opened.open, m)) for m in members]


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def _allowance(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED, MOST_PACKING * packed_size)


def _bomb(subject: str) -> LimitError:
    return LimitError(
        f"{subject} unpacks to over {MOST_PACKING} times its size, which no GPS data does. "
        "If you trust it, unpack it yourself and read the files."
    )
