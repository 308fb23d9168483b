"""Files are written beside their destinations, and put in place together or not at all."""

import os
import platform
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from ...errors import InputError
from .formats import files_of

# Hidden, so that a folder of recordings is read without it. The process's id follows.
PREFIX = f".trajlab-{zlib.crc32(platform.node().encode()):08x}-"
NEW, EARLIER = "new", "earlier"


class Staging:
    def __init__(self) -> None:
        self._folders: dict[Path, Path] = {}

    def beside(self, destination: Path) -> Path:
        """Where to write it, and any file that goes with it. Refuses one that cannot be written."""
        destination = destination.resolve()  # through a link, and not over it
        if destination not in self._folders:
            _require_writable(destination)
            _remove_leftovers(destination.parent)
            folder = destination.with_name(f"{PREFIX}{os.getpid()}-{secrets.token_hex(3)}")
            try:
                (folder / NEW).mkdir(parents=True)
            except OSError as error:
                raise InputError(f"Cannot write in {folder.parent}: {error.strerror}.") from None
            self._folders[destination] = folder
        return self._folders[destination] / NEW / destination.name

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Puts everything in place, and takes it all back if that or the body fails."""
        moves, outdated = [], []
        for destination, folder in self._folders.items():
            made = {path.name: path for path in (folder / NEW).iterdir()}
            for name, path in made.items():
                _flush(path)
                moves.append((path, destination.with_name(name), folder / EARLIER / name))
            if destination.name in made:
                others = (path for path in files_of(destination) if path.name not in made)
                outdated += [(path, folder / EARLIER / path.name) for path in others]
        with ExitStack() as undo:
            for path, kept in outdated:
                if path.exists():
                    kept.parent.mkdir(exist_ok=True)
                    undo.callback(path.replace(kept).replace, path)
            for new, path, kept in moves:
                _replace(new, path, kept, undo)
            yield
            undo.pop_all()
        for folder in self._folders.values():
            shutil.rmtree(folder, ignore_errors=True)

    def discard(self) -> None:
        for folder in self._folders.values():
            _remove(folder)


def _require_writable(destination: Path) -> None:
    if not destination.parent.is_dir():
        raise InputError(f"The folder {destination.parent} does not exist.")
    for path in files_of(destination):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
        if path.exists() and not _is_writable(path):
            raise InputError(f"{path} is read-only, or another program has it open.")


def _is_writable(path: Path) -> bool:
    # Only opening shows Windows' locks. Elsewhere, closing it would drop SQLite's.
    if os.name != "nt":
        return os.access(path, os.W_OK)
    with suppress(PermissionError), path.open("r+b"):
        return True
    return False


def _flush(path: Path) -> None:
    """A network drive may not say that it is full until now."""
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _replace(new: Path, path: Path, kept: Path, undo: ExitStack) -> None:
    if not path.exists():
        undo.callback(new.replace(path).replace, new)
        return
    kept.parent.mkdir(exist_ok=True)
    with suppress(OSError):  # not every disk has modes
        shutil.copymode(path, new)
    if _is_linked(path, kept):
        undo.callback(_move_over, kept, path)
        new.replace(path)
    else:
        undo.callback(_move_over, shutil.copyfile(path, new.with_name(EARLIER)).replace(kept), path)
        _move_over(new, path)


def _is_linked(path: Path, kept: Path) -> bool:
    """Some disks have no links, and Windows could not delete one to an open file."""
    if os.name != "nt":
        with suppress(OSError):
            os.link(path, kept)
            return True
    return False


def _move_over(source: Path, path: Path) -> None:
    try:
        source.replace(path)
    except PermissionError:  # Windows renames over no open file
        # Without emptying it first, so that a full disk cannot take the room that it had.
        with source.open("rb") as content, path.open("r+b") as file:
            shutil.copyfileobj(content, file)
            file.truncate()
    source.unlink(missing_ok=True)


def _remove_leftovers(parent: Path) -> None:
    """Those of a process on this computer that was killed."""
    for folder in parent.glob(f"{PREFIX}[0-9]*-*"):
        process = folder.name.removeprefix(PREFIX).partition("-")[0]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            _remove(folder)


def _remove(folder: Path) -> None:
    """But never an earlier file that could not be put back."""
    shutil.rmtree(folder / NEW, ignore_errors=True)
    for emptied in (folder / EARLIER, folder):
        with suppress(OSError):
            emptied.rmdir()
