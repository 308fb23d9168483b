"""Patterns over a column of text, matched once for each shape that its cells have.

A cell's shape is its text with every digit as 0, so a million times or numbers have a handful.
That makes Python's `re` faster than Arrow's patterns, which QGIS for Windows lacks.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Bools, Floats, Ints

GAP = "\x7f"
_ZEROED = bytes.maketrans(b"123456789", b"000000000")


class Shapes:
    """`distinct` are the shapes, and `of` is each cell's. NULL has the shape of an empty cell."""

    def __init__(self, text: pa.Array) -> None:
        self._offsets, self._data = _buffers(text.cast(pa.large_string()).fill_null(""))
        zeroed = self._text(self._data.tobytes().translate(_ZEROED)).dictionary_encode()
        self.distinct: list[str] = zeroed.dictionary.to_pylist()
        self.of: Ints = zeroed.indices.to_numpy()

    def match(self, pattern: str) -> Bools:
        """The cells whose whole shape fits the pattern."""
        fits = re.compile(pattern).fullmatch
        return np.array([bool(fits(shape)) for shape in self.distinct], bool)[self.of]

    def counts(self) -> Ints:
        return np.bincount(self.of, minlength=len(self.distinct))

    def digits(self, wanted: Sequence[bool]) -> Iterator[tuple[int, Ints, Floats]]:
        """Each wanted shape, its cells, and their bytes as digits: a row a cell."""
        order = np.argsort(self.of.astype(np.min_scalar_type(len(wanted))), kind="stable")
        counts = self.counts()
        ends = np.cumsum(counts)
        for shape in np.flatnonzero(wanted).tolist():
            cells = order[ends[shape] - counts[shape] : ends[shape]]
            windows = sliding_window_view(self._data, len(self.distinct[shape].encode()))
            yield shape, cells, windows[self._offsets[cells]] - float(ord("0"))

    def rewritten(self, forms: Sequence[Sequence[str]]) -> pa.Array:
        """The cells with their shape's characters replaced, each by one no longer.

        A 0 in the place of a digit keeps that digit.
        """
        padded = [
            b"".join(
                new.encode().ljust(len(old.encode()), GAP.encode())
                for old, new in zip(shape, form, strict=True)
            )
            for shape, form in zip(self.distinct, forms, strict=True)
        ]
        _, replaced = _buffers(pa.array(padded, pa.large_binary()).take(self.of))
        is_kept = (replaced == ord("0")) & (self._data - np.uint8(ord("0")) < 10)
        data = np.where(is_kept, self._data, replaced)
        text = self._text(data)
        return pc.replace_substring(text, GAP, "") if ord(GAP) in replaced else text

    def _text(self, data: bytes | np.ndarray) -> pa.Array:
        buffers = pa.py_buffer(self._offsets), pa.py_buffer(data)
        return pa.LargeStringArray.from_buffers(len(self._offsets) - 1, *buffers)


def _buffers(text: pa.Array) -> tuple[Ints, np.ndarray]:
    """Where each cell starts, from 0, and the cells' bytes."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]
