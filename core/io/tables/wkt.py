"""Points and lines in a column of WKT. Shapely would drop M before version 2.1."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, offsets_from
from ..wkb import Vertices
from .numbers import parse_numbers
from .values import as_text, filled, spread_sample

NAMES = ("wkt", "geometry", "geom", "thegeom", "wktgeom")
LINES = ("LINESTRING", "MULTILINESTRING")


def wkt_column(frame: pd.DataFrame, *kinds: str) -> str | None:
    """The first column whose cells are of these kinds, such as "POINT"."""
    for name in frame.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        starts = pc.utf8_slice_codeunits(filled(as_text(spread_sample(frame[name], 10))), 0, 24)
        if any(text.partition(" ")[0].partition("(")[0] in kinds for text in starts.to_pylist()):
            return name
    return None


def decode(text: pa.Array, are_lines: bool) -> Vertices:
    """Parts are joined. A cell that is empty or holds another kind of shape has no vertices."""
    kind = pc.list_element(pc.split_pattern(text, "(", max_splits=1), 0)
    fits = pc.match_substring(kind, "LINESTRING" if are_lines else "POINT")
    text = pc.if_else(pc.and_(fits, pc.match_substring(text, "(")), text, None)
    vertices = pc.split_pattern(pc.list_element(pc.split_pattern(text, "(", max_splits=1), 1), ",")
    counts = np.array(pc.list_value_length(vertices).fill_null(0), np.int64)
    x, y, third, fourth = numbers_in(pc.ascii_trim(vertices.flatten(), " ()"), " ", 4)
    only_m = np.repeat(np.array(pc.match_substring(kind, " M")), counts)
    z, m = np.where(only_m, np.nan, third), np.where(only_m, third, fourth)
    return Vertices(x, y, if_any(z), if_any(m), offsets_from(counts), are_lines)


def if_any(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values


def parts_of(text: pa.Array, separator: str, count: int) -> list[pa.Array]:
    """The first parts of each cell, NULL where it has no such part."""
    parts = pc.split_pattern(text.fill_null(""), separator)
    offsets = parts.offsets.to_numpy()
    places = (offsets[:-1] + index for index in range(count))
    cells = [parts.values.take(pa.array(at, mask=at >= offsets[1:])) for at in places]
    return [pc.if_else(pc.equal(each, ""), None, each) for each in cells]


def numbers_in(text: pa.Array, separator: str, count: int) -> list[Floats]:
    return [parse_numbers(part) for part in parts_of(text, separator, count)]
