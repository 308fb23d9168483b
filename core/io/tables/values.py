"""Cells as numbers, as text, or as the type that they spell."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats, Ints

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?$"
# No leading zero and at most 15 digits: anything else is a code that a number would spoil.
PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]\d\d?)?$"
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


def join_text(parts: list[pa.Array], separator: str) -> pa.Array:
    between = pa.scalar(separator, pa.large_string())
    return pc.binary_join_element_wise(*parts, between, null_handling="replace")


def spread_sample(column: pd.Series) -> pd.Series:
    """A few hundred cells from all over the column."""
    return column.iloc[:: max(len(column) // 251, 1)]


def codes_of(column: pd.Series) -> Ints:
    """Equal values get equal numbers, from 0 in order of appearance. NULL is a value."""
    if column.dtype == object:  # may hold lists
        column = column.astype("string[pyarrow]")
    return pd.factorize(column, use_na_sentinel=False)[0]


def is_blank(text: pa.Array) -> Bools:
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(text)).fill_null("")
    return pc.is_in(plain, BLANKS.cast(text.type)).to_numpy(zero_copy_only=False)


def filled(text: pa.Array, among: Bools | None = None) -> pa.Array:
    """The cells that are not blank, of all or of those under a mask."""
    text = text if among is None else text.filter(pa.array(among))
    return text.filter(pa.array(~is_blank(text)))


def parse_numbers(text: pa.Array) -> Floats:
    """Numbers as people and spreadsheets write them; NaN for a cell that holds none."""
    try:  # a failing cast is slow, so a few cells are tried first
        text[:8].cast(pa.float64())
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    except pa.ArrowInvalid:
        pass
    text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\N{MINUS SIGN}", "-")
    text = pc.replace_substring_regex(text, r"[\s\p{Z}]|^'|°(?P<side>[NSEW]?)$", r"\1")
    if _any_match(text, r"^[NSEW]\d|\d[NSEW]$"):
        text = pc.replace_substring_regex(text, r"^(?:[SW]([\d.,]+)|([\d.,]+)[SW])$", r"-\1\2")
        text = pc.utf8_trim(text, "NE")
    if _any_match(text, r"\.\d{3},"):
        text = pc.replace_substring(text, ".", "")
    grouped = _any_match(text, r",\d{3}[.,]")
    text = pc.replace_substring(text, ",", "" if grouped else ".")
    text = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None)
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def as_numbers(column: pd.Series) -> Floats:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan, copy=True)
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column) > len(column.cat.categories):
        return np.append(as_numbers(column.cat.categories.to_series()), np.nan)[column.cat.codes]
    return parse_numbers(as_text(column))


def typed(column: pd.Series) -> pd.Series:
    """A categorical column of text as booleans, integers or decimals, if all its cells are."""
    words = as_text(column.cat.categories.to_series())
    if not _all_match(filled(words[:8]), f"(?i)^(true|false)$|{PLAIN_NUMBER}"):
        return column
    cells = pc.utf8_lower(filled(words))
    if not len(cells):
        return column
    if _all_match(cells, "^(true|false)$"):
        values = pd.array(pc.equal(pc.utf8_lower(words), "true").to_pandas(), "boolean")
        values[is_blank(words)] = pd.NA
    elif _all_match(cells, PLAIN_NUMBER) and not _may_be_thousands(cells):
        values = parse_numbers(words)
        if _all_match(cells, r"^-?\d+$"):
            values = pd.array(values, "Int64")
    else:
        return column
    return pd.Series(pd.api.extensions.take(values, column.cat.codes.to_numpy(), allow_fill=True))


def _may_be_thousands(numbers: pa.Array) -> bool:
    """Whether every comma is like the one in 1,234."""
    commas = numbers.filter(pc.match_substring(numbers, ","))
    return len(commas) > 0 and _all_match(commas, r"^-?[1-9]\d?\d?,\d{3}$")


def _all_match(text: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(text, pattern), min_count=0).as_py()


def _any_match(text: pa.Array, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(text, pattern), min_count=0).as_py()
