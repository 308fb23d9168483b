"""Cells as numbers, as text, or as the type that they spell."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# No leading zero and at most 15 digits: anything else is a code that a number would spoil.
PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]\d+)?$"
BLANKS = pa.array(["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", r"\n"])


def as_text(column: pd.Series) -> pa.Array:
    """Any column as Arrow text. Whole numbers have no decimals, however they were stored."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return as_text(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if pd.api.types.is_float_dtype(column) and (column.dropna().abs() < 2**63).all():
        whole = (column.dropna() % 1 == 0).all()
        column = column.astype("Int64") if whole else column
    text = pa.array(column.astype("string[pyarrow]")).cast(pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def codes_of(column: pd.Series) -> Ints:
    """Equal values get equal numbers, from 0 in order of appearance. NULL is a value."""
    if column.dtype == object:  # may hold lists
        column = column.astype("string[pyarrow]")
    return pd.factorize(column, use_na_sentinel=False)[0]


def is_blank(text: pa.Array) -> np.ndarray:
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(text)).fill_null("")
    return pc.is_in(plain, BLANKS.cast(text.type)).to_numpy(zero_copy_only=False)


def parse_numbers(text: pa.Array) -> Floats:
    """Numbers as people and spreadsheets write them; NaN for a cell that holds none."""
    try:
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        pass
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    text = pc.replace_substring_regex(text, r"[\s\p{Z}]|^'|°(?P<side>[NSEW]?)$", r"\1")
    if pc.any(pc.match_substring_regex(text, r"^[NSEW]\d|\d[NSEW]$")).as_py():
        text = pc.replace_substring_regex(text, r"^(?:[SW]([\d.,]+)|([\d.,]+)[SW])$", r"-\1\2")
        text = pc.utf8_trim(text, "NE")
    if pc.any(pc.match_substring_regex(text, r"\.\d{3},")).as_py():
        text = pc.replace_substring(text, ".", "")
    grouped = pc.any(pc.match_substring_regex(text, r",\d{3}[.,]")).as_py()
    text = pc.replace_substring(text, ",", "" if grouped else ".")
    text = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None)
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def as_numbers(column: pd.Series) -> Floats:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan, copy=True)
    return parse_numbers(as_text(column))


def typed(column: pd.Series) -> pd.Series:
    """A categorical column of text as booleans, integers or decimals, if all its cells are."""
    words = as_text(column.cat.categories.to_series())
    blank = is_blank(words)
    filled = pc.utf8_lower(words.filter(~blank))
    if not len(filled):
        return column
    if pc.all(pc.match_substring_regex(filled, "^(true|false)$")).as_py():
        values = pd.array(pc.equal(pc.utf8_lower(words), "true").to_pandas(), "boolean")
        values[blank] = pd.NA
    elif pc.all(pc.match_substring_regex(filled, PLAIN_NUMBER)).as_py():
        values = parse_numbers(words)
        if pc.all(pc.match_substring_regex(filled, r"^-?\d+$")).as_py():
            values = pd.array(values, "Int64")
    else:
        return column
    return pd.Series(pd.api.extensions.take(values, column.cat.codes.to_numpy(), allow_fill=True))
