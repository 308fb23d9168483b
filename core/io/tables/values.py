"""Cells as numbers, as text, or as the type that they spell."""

from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats, Ints
from .numbers import parse_numbers
from .shapes import Shapes

Rows = TypeVar("Rows", pd.Series, pd.DataFrame)

# At most 15 digits: a longer one is a code, which a number would spoil.
PLAIN_NUMBER = r"-?0{1,15}([.,]0+)?([eE][-+]00?)?"
SPACES = " \t\r\n\0\N{NO-BREAK SPACE}"
BLANKS = pa.array(["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", r"\n"])


def as_text(column: pd.Series) -> pa.Array:
    """Any column as Arrow text. Whole numbers have no decimals, however they were stored."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        if len(codes) < len(column.cat.categories):
            return as_text(pd.Series(column.cat.categories.array.take(codes, allow_fill=True)))
        return as_text(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    if pd.api.types.is_bool_dtype(column):  # pandas would call a function that Windows' Arrow lacks
        column = column.map({True: "True", False: "False"})
    if pd.api.types.is_float_dtype(column) and (column.dropna().abs() < 2**63).all():
        whole = (column.dropna() % 1 == 0).all()
        column = column.astype("Int64") if whole else column
    text = pa.array(column.astype("string[pyarrow]")).cast(pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def join_text(parts: list[pa.Array], separator: str) -> pa.Array:
    between = pa.scalar(separator, pa.large_string())
    return pc.binary_join_element_wise(*parts, between, null_handling="replace")


def spread_sample(rows: Rows, size: int = 251) -> Rows:
    """About so many rows from all over a column or a table."""
    return rows.iloc[:: max(len(rows) // size, 1)]


def mostly(column: pd.Series, pattern: str) -> bool:
    """Whether most of the filled cells have this shape, in which every digit is 0."""
    fits = Shapes(filled(as_text(spread_sample(column)))).match(pattern)
    return int(fits.sum()) > len(fits) / 2


def codes_of(column: pd.Series) -> Ints:
    """Equal values get equal numbers, from 0 in order of appearance. NULL is a value."""
    if column.dtype == object:  # may hold lists
        column = column.astype("string[pyarrow]")
    return pd.factorize(column, use_na_sentinel=False)[0]


def trimmed(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, SPACES)


def spells(column: pd.Series, *words: str) -> Bools:
    """The cells that hold one of these words, which are in lower case."""
    codes, values = pd.factorize(column)
    found = pc.is_in(pc.ascii_lower(as_text(pd.Series(values))), pa.array(words, pa.large_string()))
    return np.append(found, False)[codes].astype(bool)


def is_blank(text: pa.Array) -> Bools:
    plain = pc.ascii_lower(trimmed(text)).fill_null("")
    return pc.is_in(plain, BLANKS.cast(text.type)).to_numpy(zero_copy_only=False)


def filled(text: pa.Array, among: Bools | None = None) -> pa.Array:
    """The cells that are not blank, of all or of those under a mask."""
    text = text if among is None else text.filter(pa.array(among))
    return text.filter(pa.array(~is_blank(text)))


def as_numbers(column: pd.Series) -> Floats:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan, copy=True)
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column) > len(column.cat.categories):
        return np.append(as_numbers(pd.Series(column.cat.categories)), np.nan)[column.cat.codes]
    return parse_numbers(as_text(column))


def typed(column: pd.Series) -> pd.Series:
    """A categorical column of text as booleans, integers or decimals, if all its cells are."""
    words = as_text(pd.Series(column.cat.categories))
    if not Shapes(filled(words[:8])).match(f"(?i)true|false|{PLAIN_NUMBER}").all():
        return column
    cells = filled(words)
    if not len(cells):
        return column
    shapes = Shapes(cells)
    if shapes.match("(?i)true|false").all():
        values = pd.array(pc.equal(pc.ascii_lower(words), "true").to_pandas(), "boolean")
        values[is_blank(words)] = pd.NA
    elif shapes.match(PLAIN_NUMBER).all() and not _would_be_spoilt(cells, shapes):
        values = parse_numbers(words)
        if shapes.match("-?0+").all():
            values = pd.array(values, "Int64")
    else:
        return column
    return pd.Series(pd.api.extensions.take(values, column.cat.codes.to_numpy(), allow_fill=True))


def _would_be_spoilt(numbers: pa.Array, shapes: Shapes) -> bool:
    """Whether one is a code such as 007, or every comma may be like the one in 1,234."""
    from_zero = np.array(pc.starts_with(pc.ascii_ltrim(numbers, "-"), "0"))
    commas = shapes.match(".*,.*")
    thousands = shapes.match("-?0{1,3},000") & ~from_zero
    return bool((from_zero & shapes.match("-?00.*")).any() or 0 < commas.sum() == thousands.sum())
