"""Columns as text, in bulk."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Ints

TEXT = pa.large_string()
FORMULA_STARTS = ("=", "+", "-", "@")


def joined(*parts: str | pa.Array) -> pa.Array:
    """Row by row. NULL where any part is."""
    typed = (pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, ""))
    return pc.binary_join_element_wise(*typed)


def joined_runs(texts: pa.Array, offsets: Ints, separator: str) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, texts), pa.scalar(separator, TEXT))


def decimals(values: Floats, places: int) -> pa.Array:
    """NULL for NaN, and without the exponent that Arrow gives to anything under a millionth."""
    rounded = np.where(np.abs(values) < 1e-6, 0, values.round(places))
    return pa.array(rounded, from_pandas=True).cast(TEXT)


def written(column: pa.Array) -> pa.Array:
    """Any storable column. Date-times are ISO 8601."""
    if pa.types.is_binary(column.type):
        return pa.array([value and value.hex() for value in column.to_pylist()], TEXT)
    if not pa.types.is_timestamp(column.type):
        return column.cast(TEXT)
    # Not by `strftime`, which needs a database of zones that Arrow lacks on Windows.
    text = column.cast(pa.timestamp("ms")).cast(TEXT)
    text = pc.replace_substring(pc.replace_substring(text, " ", "T"), ".000", "")
    return joined(text, "Z") if column.type.tz else text


def inert(text: pa.Array) -> pa.Array:
    """With an apostrophe before what a spreadsheet would run. A signed number needs none."""
    start = pc.utf8_slice_codeunits(pc.ascii_ltrim_whitespace(text), 0, 1)
    is_formula = pc.or_(pc.is_in(start, pa.array(FORMULA_STARTS)), pc.starts_with(text, "of:="))
    if not pc.any(is_formula).as_py():
        return text
    digits = pc.replace_substring(pc.utf8_slice_codeunits(text, 1), ",", ".")
    is_number = pc.and_(
        pc.is_in(start, pa.array(["+", "-"])),
        pc.ascii_is_decimal(pc.replace_substring(digits, ".", "", max_replacements=1)),
    )
    quoted = joined("'", text.cast(TEXT)).cast(text.type)
    return pc.if_else(pc.and_not(is_formula, is_number), quoted, text)
