"""The values of single points, such as heart rate, kept in one text field of their line.

The text is JSON with a value a vertex: `{"hr":[91,null,93]}`.
"""

import json
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints
from ..blocks import blocks
from ..progress import Progress


def write_values(
    attributes: pd.DataFrame, rows: Ints, offsets: Ints, progress: Progress
) -> pd.Series:
    """For the lines whose vertices are these `rows` of `attributes`. NULL if one has no value."""
    columns = {json.dumps(str(name)): column for name, column in attributes.items()}
    texts = []
    for first, end in blocks(offsets, progress):
        own, bounds = rows[offsets[first] : offsets[end]], offsets[first : end + 1] - offsets[first]
        members = pa.array([""] * (end - first))
        places = pa.array(np.cumsum(own >= 0, dtype=np.int64) - 1, mask=own < 0)
        for name, column in columns.items():
            cells = _encodable(column.iloc[own[own >= 0]]).take(places).cast(pa.string())
            known = np.logical_or.reduceat(np.array(cells.is_valid()), bounds[:-1])
            lists = pa.LargeListArray.from_arrays(bounds, cells.fill_null("null"))
            member = pc.binary_join_element_wise(f",{name}:[", pc.binary_join(lists, ","), "]", "")
            members = pc.binary_join_element_wise(members, pc.if_else(known, member, ""), "")
        whole = pc.binary_join_element_wise("{", pc.utf8_ltrim(members, ","), "}", "")
        texts.append(pc.if_else(pc.equal(members, ""), None, whole).cast(pa.large_string()))
    return pa.chunked_array(texts, pa.large_string()).to_pandas()


def read_values(texts: pd.Series, offsets: Ints, progress: Progress) -> dict[str, pd.Series]:
    """The inverse of `write_values`. Values that no longer fit their line are left out."""
    counts, unfit = np.diff(offsets).tolist(), 0
    parts: dict[str, list[pd.Series]] = {}
    for first, end in blocks(offsets, progress):
        lines = list(map(_parsed, texts.iloc[first:end], counts[first:end]))
        unfit += lines.count(None)
        for name in dict.fromkeys(chain.from_iterable(filter(None, lines))):
            cells = chain.from_iterable(
                (line or {}).get(name) or [None] * count
                for line, count in zip(lines, counts[first:end], strict=True)
            )
            index = pd.RangeIndex(offsets[first], offsets[end])
            parts.setdefault(name, []).append(pd.Series(pd.array(list(cells)), index))
    if unfit:
        progress.warn(
            f"The values of single points were left out of {unfit:,} lines, because those lines "
            f"were edited or their field {texts.name} was cut short."
        )
    return {name: pd.concat(each).reindex(range(offsets[-1])) for name, each in parts.items()}


def _encodable(column: pd.Series) -> pa.Array:
    """An array that Arrow casts to JSON's own spelling."""
    if pd.api.types.is_float_dtype(column):
        values = column.to_numpy(
            getattr(column.dtype, "numpy_dtype", column.dtype), na_value=np.nan
        )
        return pa.array(values, mask=~np.isfinite(values))
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    codes, distinct = pd.factorize(
        column.astype(str).where(column.notna()) if column.dtype == object else column
    )
    words = pa.array([json.dumps(str(word), ensure_ascii=False) for word in distinct], pa.string())
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), words)


def _parsed(text: Any, count: int) -> dict[str, list[Any]] | None:
    try:
        values = json.loads(text) if isinstance(text, str) and text else {}
        return (
            values
            if all(type(each) is list and len(each) == count for each in values.values())
            else None
        )
    except (ValueError, AttributeError, RecursionError):
        return None
