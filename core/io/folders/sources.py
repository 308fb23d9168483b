"""Lists the files in folders and archives, and opens them within limits."""

import gzip
import io
import os
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from ...errors import InputError, LimitError
from ...progress import Progress
from ..readers import HEAD, PACKINGS, SUFFIXES, Format, format_of, suffix_of

# GPS text packs to a tenth or a fiftieth of its size; a bomb packs to a thousandth.
MOST_PACKING = 200
ALWAYS_UNPACKED = 64 << 20
LARGEST_DOCUMENT = 512 << 20
PIECE = 1 << 22
DEEPEST_ARCHIVE = 2
# zipfile raises RuntimeError for a password and for a method that it lacks.
BROKEN = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

Stamp = tuple[int, int]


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


@dataclass(frozen=True, eq=False)
class Entry:
    """A file. `name` is its path inside the folder or archive that the user gave.

    `place` is its whole path, through any archives. `is_named` if the user gave the file itself.
    """

    name: str
    place: str
    size: int
    open_packed: Callable[[], IO[bytes]]
    allowance: Allowance
    is_named: bool = False

    @cached_property
    def kind(self) -> str:
        return suffix_of(self.name)

    @cached_property
    def packing(self) -> str:
        return next((suffix for suffix in PACKINGS if self.name.lower().endswith(suffix)), "")

    @property
    def stem(self) -> str:
        return self.name[: len(self.name) - len(self.kind) - len(self.packing)]

    @cached_property
    def format(self) -> Format | None:
        found = format_of(self.name, self._head)
        return found if found and (found.in_folders or self.is_named) else None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.open_packed() as stream:
                yield io.BufferedReader(_Unpacked(stream, self)) if self.packing else stream
        except BROKEN as error:
            raise InputError(f"It cannot be opened: {error}.") from None

    def whole(self, progress: Progress, most: int | None = None) -> bytes:
        pieces, most = [], most or LARGEST_DOCUMENT
        with self.open() as stream:
            unpacked, step = 0, min(PIECE, 8 * self.size + 8)
            while piece := stream.read(step):
                progress(0)
                pieces.append(piece)
                unpacked += len(piece)
                if max(unpacked, self.size) > most:
                    raise LimitError(f"It is over {most >> 20:,} MB. Split it into several files.")
        return b"".join(pieces)

    def _head(self) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(HEAD)
        except (InputError, LimitError):
            return b""


class _Unpacked(io.RawIOBase):
    """Such a file does not declare its true size, so it is counted while it is read."""

    def __init__(self, packed: IO[bytes], entry: Entry) -> None:
        self._allowance = entry.allowance
        if entry.packing == ".gz":
            self._stream = gzip.GzipFile(fileobj=packed, mode="rb")
        else:
            self._stream = pa.CompressedInputStream(packed, "zstd")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._allowance.spend(0)
        size = self._stream.readinto(buffer)
        self._allowance.spend(size)
        return size


@dataclass
class Listing:
    """Every file, in a fixed order. `lost` counts what could not be reached."""

    entries: list[Entry] = field(default_factory=list)
    lost: Counter[str] = field(default_factory=Counter)
    seen: set[str] = field(default_factory=set)

    def is_new(self, place: str) -> bool:
        is_new = place not in self.seen
        self.seen.add(place)
        return is_new


def list_files(paths: Sequence[Path], stack: ExitStack, progress: Progress) -> Listing:
    """The archives among them stay open until `stack` closes."""
    listing = Listing()
    for given in paths:
        if not given.exists():
            raise InputError(f"There is no file or folder {str(given)!r}.")
        is_file = not given.is_dir()
        files = [(given.name, given.stat().st_size, str(given.absolute()))]
        for name, size, path in files if is_file else _walk(given.absolute(), "", listing):
            progress(0)
            if listing.is_new(path):
                name, place = os.fsencode(name).decode(errors="replace"), path.replace(os.sep, "/")
                entry = Entry(name, place, size, partial(_open, path), Allowance(size), is_file)
                prefix = "" if is_file and len(paths) == 1 else f"{entry.stem}/"
                listing.entries += _members(entry, prefix, stack, 1)
    return listing


def file_stamps(entries: Sequence[Entry]) -> list[Stamp] | None:
    """What tells these files from others at the same paths. None if any is not a file here."""
    try:
        found = [Path(entry.place).stat() for entry in entries]
    except OSError:  # also for those in an archive
        return None
    return [(each.st_size, each.st_mtime_ns) for each in found]


def _open(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _walk(folder: Path, prefix: str, listing: Listing) -> Iterator[tuple[str, int, str]]:
    """Each file's name, size and path. Links are followed, but never back to a folder above."""
    real = folder.resolve()
    if not listing.is_new(str(real)):
        return
    try:
        with os.scandir(folder) as scan:
            items = sorted((it for it in scan if not _is_hidden(it.name)), key=lambda it: it.name)
    except OSError:
        listing.lost["folders that could not be opened"] += 1
        return
    folders = []
    for item in items:
        try:
            size = item.stat().st_size
        except OSError:
            listing.lost["broken links"] += 1
            continue
        if item.is_file():
            yield prefix + item.name, size, item.path
        elif item.is_dir() and not real.is_relative_to(Path(item.path).resolve()):
            folders.append(item)
    for item in sorted(folders, key=os.DirEntry.is_symlink):
        yield from _walk(Path(item.path), f"{prefix}{item.name}/", listing)


def _members(entry: Entry, prefix: str, stack: ExitStack, depth: int) -> list[Entry]:
    """The files in a zip archive. Any other file, and a damaged or refused archive, is itself."""
    if entry.kind != ".zip" or depth > DEEPEST_ARCHIVE:
        return [entry]
    try:
        stream = stack.enter_context(entry.open_packed())
        if depth > 1:  # zipfile seeks, which inside an archive means unpacking it again
            packed, stream = stream, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(packed, stream)
        archive = stack.enter_context(zipfile.ZipFile(stream))
        members = [
            member
            for member in sorted(archive.infolist(), key=lambda member: member.filename)
            if not member.is_dir() and not any(map(_is_hidden, member.filename.split("/")))
        ]
        # zipfile stops at the size that a member declares, so the sum is a true limit.
        wanted = (m for m in members if suffix_of(m.filename) in (*SUFFIXES, ".zip"))
        entry.allowance.spend(sum(member.file_size for member in wanted))
    except (*BROKEN, LimitError):
        return [entry]
    entries = []
    for member in members:
        name, place = prefix + member.filename, f"{entry.place}/{member.filename}"
        inner = Entry(
            name, place, member.file_size, partial(unzip, archive, member), entry.allowance
        )
        entries += _members(inner, f"{inner.stem}/", stack, depth + 1)
    return entries


def unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.header_offset < 0:
        raise zipfile.BadZipFile("part of the archive is missing")
    return archive.open(member)


def _is_hidden(name: str) -> bool:
    """Also the lock file that Excel keeps beside an open workbook."""
    return name == "__MACOSX" or (name.startswith((".", "~$")) and name not in (".", ".."))
