"""Lists the files to read in folders and archives, and opens them within limits."""

import gzip
import io
import os
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..errors import InputError, LimitError
from .settings import PLAIN_SUFFIXES

LAYERS = (".gpkg", ".shp", ".geojson", ".json", ".fgb")
# GPS text packs to a tenth or a fiftieth of its size; a bomb packs to a thousandth.
MOST_PACKING = 200
ALWAYS_UNPACKED = 64 << 20


class Allowance:
    """How many more bytes may be unpacked from a file and from everything inside it."""

    def __init__(self, packed_size: int) -> None:
        self._left = max(ALWAYS_UNPACKED, MOST_PACKING * packed_size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise LimitError(
                f"It unpacks to over {MOST_PACKING} times its size, which no GPS data does. "
                "If you trust it, unpack it yourself and read the files."
            )


@dataclass(frozen=True)
class Entry:
    """A file. `name` is its path inside the folder or archive that the user gave."""

    name: str
    size: int
    open_packed: Callable[[], IO[bytes]]
    allowance: Allowance
    path: Path | None = None

    @property
    def is_gzip(self) -> bool:
        return self.name.lower().endswith(".gz")

    @cached_property
    def kind(self) -> str:
        """The suffix, in lower case and without ".gz"."""
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        return self.name[: len(self.name) - len(self.kind) - len(".gz") * self.is_gzip]

    def open(self, stack: ExitStack) -> IO[bytes]:
        stream = stack.enter_context(self.open_packed())
        return io.BufferedReader(_CountedGzip(stream, self.allowance)) if self.is_gzip else stream


class _CountedGzip(gzip.GzipFile):
    """A gzip file does not declare its true size, so it is counted while it is read."""

    def __init__(self, packed: IO[bytes], allowance: Allowance) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._allowance = allowance

    def read(self, size: int | None = -1) -> bytes:
        self._allowance.spend(0)
        data = super().read(size)
        self._allowance.spend(len(data))
        return data


def list_entries(paths: Sequence[Path], stack: ExitStack) -> tuple[list[Entry], Counter[str]]:
    """The files to read, in a fixed order, and a count by type of the other files."""
    entries, others, seen = [], Counter[str](), set()
    for given in paths:
        if not given.exists():
            raise InputError(f"There is no file or folder {str(given)!r}.")
        for path in _walk(given) if given.is_dir() else [given]:
            if path.absolute() in seen:
                continue
            seen.add(path.absolute())
            name = path.name if path == given else path.relative_to(given).as_posix()
            name = os.fsencode(name).decode(errors="replace")
            size = path.stat().st_size
            entry = Entry(name, size, partial(_open, path), Allowance(size), path)
            readable = (*PLAIN_SUFFIXES, ".zip", *(*LAYERS, ".txt") * (path == given))
            inside = "" if len(paths) == 1 and path == given else f"{name[:-4]}/"
            for found in _members(entry, inside, stack) if entry.kind == ".zip" else [entry]:
                if found.kind in (readable if found is entry else PLAIN_SUFFIXES):
                    entries.append(found)
                else:
                    others[found.kind or "no extension"] += 1
    return entries, others


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        paths = (Path(parent, name) for name in sorted(files) if not _is_hidden(name))
        yield from filter(Path.is_file, paths)


def _members(archive: Entry, prefix: str, stack: ExitStack) -> list[Entry]:
    """A damaged or refused archive is listed itself, to be reported as unreadable."""
    try:
        opened = stack.enter_context(zipfile.ZipFile(stack.enter_context(archive.open_packed())))
    except (zipfile.BadZipFile, OSError):
        return [archive]
    members = [
        member
        for member in sorted(opened.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and not any(map(_is_hidden, member.filename.split("/")))
    ]
    try:  # zipfile stops at the size that a member declares, so the sum is a true limit
        archive.allowance.spend(sum(m.file_size for m in members if _is_recording(m.filename)))
    except LimitError:
        return [archive]
    return [
        Entry(prefix + m.filename, m.file_size, partial(opened.open, m), archive.allowance)
        for m in members
    ]


def _is_recording(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(PLAIN_SUFFIXES)


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))
