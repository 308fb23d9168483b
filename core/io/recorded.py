"""What every reader yields: points grouped into recordings, before any checking."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype

from ..arrays import Bools, Floats, Ints, ranges
from .tables.values import as_text

# Columns by name: arrays, lists or Series. A DataFrame would cost more than a small GPX file.
Columns = dict[str, Any]


@dataclass(eq=False)
class Recorded:
    """Points in the input's CRS. `rows` lists them by recording, `counts` to each; None is all.

    `table` has a value a recording, and always `trajectory_id`. `attributes` has a value a point.
    `left_out` counts what the reader skipped, by a phrase such as "rows marked not visible".
    """

    x: Floats
    y: Floats
    t: Floats | None
    z: Floats | None
    counts: Ints
    table: Columns
    crs: str
    attributes: Columns = field(default_factory=dict)
    rows: Ints | None = None
    interpolated: Bools | None = None
    left_out: Counter[str] = field(default_factory=Counter)


def join(parts: Sequence[Recorded]) -> Recorded:
    """Several inputs in the same CRS as one."""
    if len(parts) == 1:
        return parts[0]
    sizes = [len(part.x) for part in parts]

    def stack(name: str, missing: Any) -> Any:
        columns = [getattr(part, name) for part in parts]
        if all(column is None for column in columns):
            return None
        return np.concatenate(
            [np.full(n, missing) if c is None else c for c, n in zip(columns, sizes, strict=True)]
        )

    rows = None
    if any(part.rows is not None for part in parts):
        own = [np.arange(len(part.x)) if part.rows is None else part.rows for part in parts]
        rows = np.concatenate(own) + np.repeat(np.cumsum(sizes) - sizes, list(map(len, own)))
    return Recorded(
        stack("x", np.nan),
        stack("y", np.nan),
        stack("t", np.nan),
        stack("z", np.nan),
        np.concatenate([part.counts for part in parts]),
        _join_columns([part.table for part in parts], [len(part.counts) for part in parts]),
        parts[0].crs,
        _join_columns([part.attributes for part in parts], sizes),
        rows,
        stack("interpolated", False),
        sum((part.left_out for part in parts), Counter()),
    )


def _join_columns(parts: list[Columns], sizes: list[int]) -> Columns:
    """Every column of any part, NULL in the parts that lack it."""
    starts, joined = np.cumsum(sizes) - sizes, {}
    for name in dict.fromkeys(name for part in parts for name in part):
        holders = [index for index, part in enumerate(parts) if name in part]
        pieces = [parts[index][name] for index in holders]
        if all(isinstance(piece, np.ndarray) for piece in pieces):
            column = pd.Series(np.concatenate(pieces))
        elif all(isinstance(piece, list) for piece in pieces):
            column = pd.Series([value for piece in pieces for value in piece])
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
