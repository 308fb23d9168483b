"""Finds the column, or the two columns, that hold a table's times."""

import re

import pandas as pd
import pyarrow.compute as pc

from ...arrays import Floats
from ...errors import InputError
from ...progress import Progress
from ..settings import Reading
from . import columns
from .shapes import Shapes
from .stamps import Times
from .times import read_times, unix_unit
from .values import as_numbers, as_text, filled, join_text, spread_sample

CLOCK = r"\s*00?:00.*"
DATE_AND_CLOCK = r"\s*0{1,4}[-/. ]\w+[-/. ]0{1,4}[T\s,]+00?:00.*"


def find_times(
    frame: pd.DataFrame, m: Floats | None, reading: Reading, progress: Progress
) -> tuple[Times | None, list[str]]:
    """The rows' times, and the columns that they came from. M counts if no column does."""
    names = list(frame.columns)
    if reading.time_field:
        found = [columns.require(names, reading.time_field, "TIME_FIELD")]
    else:
        found = _guess_fields(frame)
    if not found and m is not None and (unit := unix_unit(m)):
        progress.info(f"Read the points' M values as Unix time in {unit}.")
        return read_times(pd.Series(m, name="M")), []
    if not found:
        order = repr(reading.order_field) if reading.order_field else "the order of the rows"
        progress.info(f"No column holds times (TIME_FIELD), so the points follow {order}.")
        return None, []

    column, used = frame[found[0]], found[:1]
    dates = [name for name in columns.matching(names, columns.DATE) if name != found[0]]
    if dates and _mostly_matches(column, CLOCK):
        used = [dates[0], found[0]]
        day = pc.list_element(pc.split_pattern(as_text(frame[dates[0]]), "00:00:00"), 0)
        column = join_text([day, as_text(column)], " ").to_pandas().rename(" and ".join(used))
    if not reading.time_field or len(used) > 1:
        rest = [name for name in found if name not in used]
        progress.info(
            f"Took the times from {' and '.join(map(repr, used))}."
            + (f" {columns.listed(rest)} could also be TIME_FIELD." if rest else "")
        )
    try:
        return read_times(column, reading.time_format, progress), used
    except InputError as error:
        if reading.time_field or not reading.order_field:
            raise
        progress.warn(f"{error} Until then the points follow ORDER_FIELD, without times.")
        return None, []


def _guess_fields(frame: pd.DataFrame) -> list[str]:
    """Columns that are named as times are and look like them, then those that do either."""
    names = [name for name in frame.columns if frame[name].notna().any()]
    named = columns.matching(names, columns.TIME)
    if sure := [name for name in named if _holds_times(frame[name])]:
        return sure
    variety = {n: spread_sample(frame[n]).nunique() for n in names if _holds_times(frame[n])}
    # A trip's start or the moment of export varies less than the time of its points.
    variety |= {name: spread_sample(frame[name]).nunique() - 0.5 for name in named}
    return sorted(variety, key=lambda name: -variety[name])


def _holds_times(column: pd.Series) -> bool:
    if _mostly_matches(column, DATE_AND_CLOCK):
        return True
    name = str(column.name)
    if columns.plain(name) not in columns.TIME and not re.search("(?i)time|date|epoch|zeit", name):
        return False
    return _mostly_matches(column, CLOCK) or bool(unix_unit(as_numbers(spread_sample(column))))


def _mostly_matches(column: pd.Series, pattern: str) -> bool:
    matches = Shapes(filled(as_text(spread_sample(column)))).match(pattern)
    return matches.sum() > len(matches) / 2
