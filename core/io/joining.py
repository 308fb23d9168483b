"""Joins the attributes of several inputs. Long columns of one type stay on disk throughout."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype, union_categoricals

from ..arrays import ranges
from ..columns import Column, stacked
from .tables.values import as_text

# Columns by name: arrays, lists or Series. A DataFrame would cost more than a small GPX file.
Columns = dict[str, Any]

LONG = 1_000_000  # values
MASKED = pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray


class Shelf:
    """Keeps pieces of columns on disk until all have come."""

    def __init__(self) -> None:
        self._column, self._size = Column(np.empty(0, np.uint8)), 0

    def put(self, piece: Any) -> Callable[[], Any]:
        """Gives what fetches it, once nothing more is put."""
        if not (arrays := _arrays(piece)):
            return lambda: piece
        places, model = [], piece[:0].copy()
        for array in arrays:
            places.append((slice(self._size, self._size + array.nbytes), array.dtype))
            self._column.add(np.ascontiguousarray(array).view(np.uint8))
            self._column.add(np.zeros(-array.nbytes % 8, np.uint8))  # to align the next
            self._size += array.nbytes + -array.nbytes % 8
        return lambda: _like(model, [self._whole[run].view(kind) for run, kind in places])

    @cached_property
    def _whole(self) -> np.ndarray:
        return self._column.whole()


def join_columns(parts: list[Columns], sizes: list[int]) -> Columns:
    """Every column of any part, NULL in the parts that lack it."""
    starts, joined = np.cumsum(sizes) - sizes, {}
    for name in dict.fromkeys(name for part in parts for name in part):
        holders = [index for index, part in enumerate(parts) if name in part]
        pieces = [parts[index][name] for index in holders]
        if sum(sizes) > LONG and (alike := _stacked(pieces)) is not None:
            column = pd.Series(alike, copy=False)
        elif all(isinstance(piece, np.ndarray) for piece in pieces):
            column = pd.Series(np.concatenate(pieces), copy=False)
        elif all(isinstance(piece, list) for piece in pieces):
            column = pd.Series([value for piece in pieces for value in piece])
        elif all(isinstance(piece, pd.Categorical) for piece in pieces):
            column = pd.Series(union_categoricals(pieces))
        else:
            column = _concatenate([pd.Series(piece) for piece in pieces])
        if len(holders) < len(parts):
            source = np.full(sum(sizes), -1)
            filled = ranges(starts[holders], np.array(sizes)[holders])
            source[filled] = np.arange(len(column))
            column = column.reindex(source).reset_index(drop=True)
        joined[name] = column
    return joined


def _concatenate(pieces: list[pd.Series]) -> pd.Series:
    """Numbers stay numbers; where files disagree on a column's type, it becomes text."""
    filled = [piece for piece in pieces if piece.notna().any()] or pieces
    if not all(map(is_numeric_dtype, filled)) or len({p.dtype == "boolean" for p in filled}) > 1:
        texts = pa.chunked_array([as_text(piece).dictionary_encode() for piece in pieces])
        return texts.to_pandas()
    empty = filled[0].iloc[:0]
    pieces = [piece if piece.notna().any() else empty.reindex(piece.index) for piece in pieces]
    return pd.concat(pieces, ignore_index=True)


def _stacked(pieces: list[Any]) -> Any:
    """None unless all are of one plain type."""
    kinds = {getattr(piece, "dtype", np.dtype(object)).name for piece in pieces}
    if len(kinds) > 1 or not _arrays(pieces[0]):
        return None
    if kinds != {"category"}:
        return _like(pieces[0], stacked(map(_arrays, pieces)))
    words = [as_text(pd.Series(piece.dtype.categories)) for piece in pieces]
    encoded = pa.concat_arrays(words).dictionary_encode()
    model = pd.Categorical([], pd.Index(encoded.dictionary.to_pandas()))
    numbers = np.asarray(encoded.indices)
    own = np.split(numbers, np.cumsum([len(each) for each in words]))
    codes = (
        [np.append(new, -1).astype(model.codes.dtype)[_arrays(piece)[0]]]
        for piece, new in zip(pieces, own, strict=False)
    )
    return _like(model, stacked(codes))


def _arrays(piece: Any) -> list[np.ndarray]:
    """The numbers that it consists of. None for texts and other objects."""
    values = getattr(piece, "array", piece)
    if isinstance(values, pd.Categorical):
        return [values.codes]
    if isinstance(values, MASKED):
        return [values.to_numpy(values.dtype.numpy_dtype, na_value=0), values.isna()]
    kind = getattr(piece, "dtype", None)
    return [np.asarray(piece)] if isinstance(kind, np.dtype) and kind.kind in "biufM" else []


def _like(model: Any, arrays: list[np.ndarray]) -> Any:
    """The inverse of `_arrays`, without a copy."""
    kind, values = getattr(model, "array", model), arrays[0]
    if isinstance(kind, pd.Categorical):
        values = pd.Categorical.from_codes(values, dtype=kind.dtype)
    elif isinstance(kind, MASKED):
        values = type(kind)(*arrays)
    return pd.Series(values, copy=False) if isinstance(model, pd.Series) else values
