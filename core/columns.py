"""Columns with a value a point, made piece by piece. A long one lies on disk, not in memory.

It is still a plain array, mapped from a temporary file that goes when the array does. So every job
runs the same code, with the same result, however long its columns are.
"""

import mmap
import tempfile
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np
import psutil

from .errors import DiskError

MOST_IN_MEMORY = 1 << 26  # bytes of one column
MOST_MAPPED = 600_000_000  # bytes of files, libraries included, that the process keeps at hand
RELEASE_EVERY = 0.05  # seconds


def uniform(value: Any, count: Any) -> np.ndarray:
    """A column of one value, which takes no room and cannot be changed."""
    return np.broadcast_to(value, count)


def is_uniform(column: np.ndarray) -> bool:
    return column.strides == (0,) and len(column) > 1


class Column:
    """Takes pieces, and then gives them as a whole of the first one's type."""

    def __init__(self, first: np.ndarray) -> None:
        if first.dtype == np.int_:  # 32 bits in numpy 1 on Windows, where later pieces may have 64
            first = first.astype(np.int64, copy=False)
        self._pieces, self._dtype, self._bytes = [first], first.dtype, first.nbytes
        self._file: IO[bytes] | None = None

    def add(self, piece: np.ndarray) -> None:
        self._pieces.append(piece.astype(self._dtype, casting="safe", copy=False))
        self._bytes += self._pieces[-1].nbytes
        if self._bytes > MOST_IN_MEMORY:
            self._write()

    def whole(self) -> np.ndarray:
        """Once only."""
        pieces, self._pieces = self._pieces, []
        if self._file is None:
            return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        with self._file:
            mapped = mmap.mmap(self._file.fileno(), 0)
        if hasattr(mapped, "madvise"):
            threading.Thread(target=_release, args=[weakref.ref(mapped)], daemon=True).start()
        return np.frombuffer(mapped, self._dtype)

    def _write(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="trajlab-")  # noqa: SIM115
                weakref.finalize(self, self._file.raw.close)  # after an error, or Cancel
            while self._pieces:
                self._file.write(np.ascontiguousarray(self._pieces.pop(0)).view(np.uint8).data)
            self._file.flush()
        except OSError as error:
            raise DiskError(
                f"A job of this size keeps its points in {tempfile.gettempdir()}, and could not "
                f"write there: {error.strerror}. Make room, or set the environment variable "
                "TMPDIR to a folder on a larger disk."
            ) from None


def stacked(pieces: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """Whole columns, from one or more rows that each have a piece of every column."""
    rows = iter(pieces)
    columns = list(map(Column, next(rows)))
    for row in rows:
        for column, piece in zip(columns, row, strict=True):
            column.add(piece)
    return [column.whole() for column in columns]


def parked(pieces: Iterable[Sequence[np.ndarray]]) -> list[list[np.ndarray]]:
    """The same rows, as views of `stacked` columns: to keep many pieces for later."""
    sizes: list[list[int]] = []

    def measured() -> Iterator[Sequence[np.ndarray]]:
        for row in pieces:
            sizes.append(list(map(len, row)))
            yield row

    columns = stacked(measured())
    cuts = np.cumsum(sizes, axis=0, dtype=np.int64)[:-1].T
    return list(map(list, zip(*map(np.split, columns, cuts), strict=True)))


def _release(reference: "weakref.ref[mmap.mmap]") -> None:
    """Hands the pages that were used back to the system's cache, which it empties as it needs.

    Only once they are many: work that jumps about a column would fetch them again and again.
    """
    process = psutil.Process()
    while (mapped := reference()) is not None:
        used = process.memory_info()
        if getattr(used, "shared", used.rss) > MOST_MAPPED:
            mapped.madvise(mmap.MADV_DONTNEED)
        del mapped
        time.sleep(RELEASE_EVERY)
