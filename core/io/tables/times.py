"""Turns a column of times, however it is written, into Unix seconds."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats
from ...blocks import slices
from ...errors import InputError
from ...model.datetimes import as_seconds
from ...progress import UNWATCHED, Progress
from .columns import words
from .stamps import DAY, Times, parse_stamps, without_words
from .values import as_numbers, as_text, filled, spread_sample, trimmed

# Numbers in this range are taken for Unix seconds: the years 1979 to 2099.
EARLIEST, LATEST = 3e8, 4.1e9
SPREADSHEET_EPOCH = 25569  # days from a spreadsheet's day 0 to 1970
UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
MOST_UNREADABLE = 0.1

QT_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d"}
QT_CODES |= {"d": "%d", "HH": "%H", "hh": "%H", "mm": "%M", "ss": "%S", "zzz": "%f"}
QT_CODES = {"dddd": "%A", "ddd": "%a"} | QT_CODES | {"H": "%H", "h": "%H", "AP": "%p", "ap": "%p"}


def read_times(
    column: pd.Series,
    time_format: str | None = None,
    progress: Progress = UNWATCHED,
    order: str | None = None,
) -> Times:
    """Date-times, numbers or text. `order`, such as "dmy", settles dates that fit several."""
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.chunked_array(pa.array(column)).to_pandas()
    if pd.api.types.is_datetime64_any_dtype(column):
        times = _from_datetimes(column)
        _blank_placeholders(times.seconds)
        return times
    if time_format in (None, "days", *UNITS):
        numbers = as_numbers(spread_sample(column).dropna())
        if pd.api.types.is_numeric_dtype(column) or np.isfinite(numbers).sum() > len(numbers) / 2:
            return _from_numbers(column, time_format, progress, order)
        time_format = None
    text = as_text(column)
    if time_format:
        times = _from_format(text, time_format, progress)
    else:
        times = parse_times(text, progress, order)
    if times.unreadable > MOST_UNREADABLE * len(text):
        example = filled(text, np.isnan(times.seconds))[0].as_py()
        raise InputError(
            f"{example[:60]!r} in the column {column.name!r} cannot be read as a date and time. "
            "Set TIME_FORMAT to the column's pattern, such as %d/%m/%Y %H:%M:%S, or choose "
            "another TIME_FIELD."
        )
    return times


def parse_times(text: pa.Array, progress: Progress = UNWATCHED, order: str | None = None) -> Times:
    """Text that is a date, then perhaps a time of day and an offset."""
    times = _from_iso(text, "UTC", progress) or _from_iso(text, None, progress)
    if times is None:
        times = parse_stamps(text, order, progress)
        times = replace(times, unreadable=len(filled(text, np.isnan(times.seconds))))
    _blank_placeholders(times.seconds)
    return times


def utc_times(text: pa.Array, progress: Progress) -> Floats:
    """The times of a format that defines them as UTC unless they name a zone."""
    times = parse_times(trimmed(text), progress)
    if times.unreadable:
        progress.warn(f"{times.unreadable:,} of its times could not be read.")
    return times.seconds


def _from_iso(text: pa.Array, zone: str | None, progress: Progress) -> Times | None:
    """None unless the text is ISO 8601 throughout, all of it with a zone or all without."""
    seconds, kind = np.empty(len(text)), pa.timestamp("us", zone)
    try:
        text[:1].cast(kind)  # a failing cast is slow
        for block in slices(len(text), progress):
            stamps = text[block].cast(kind).cast(pa.int64())
            seconds[block] = stamps.to_numpy(zero_copy_only=False) / 1e6
    except pa.ArrowInvalid:
        return None
    return Times(seconds, np.full(len(text), zone is None))


def unix_unit(values: Floats) -> str | None:
    """The unit in which these numbers are recent Unix times, if there is one."""
    sample = values[:: max(len(values) // 10_000, 1)]
    sample = sample[sample > 0]
    typical = np.median(sample) if len(sample) else 0
    return next((unit for unit, size in UNITS.items() if EARLIEST < typical / size < LATEST), None)


def are_spreadsheet_days(values: Floats, name: str) -> bool:
    """Numbers such as 43374.29 in a column that is named as a date."""
    is_date = "date" in name.casefold() or "dt" in words(name)
    return is_date and 30_000 < float(np.median(values)) < 70_000 and any(values % 1)


def _from_datetimes(column: pd.Series) -> Times:
    return Times(as_seconds(column), np.full(len(column), column.dt.tz is None))


def _from_numbers(
    column: pd.Series, unit: str | None, progress: Progress, order: str | None
) -> Times:
    values = as_numbers(column)
    values[np.isinf(values)] = np.nan
    known = values[np.isfinite(values)]
    if unit is None and len(known):
        if pattern := _digits_pattern(known):
            return _from_format(as_text(pd.Series(values)), pattern, progress)
        if 1e10 < np.median(known) < 1e3 * EARLIEST:  # 240514080000, too early for milliseconds
            stamps = parse_times(pc.utf8_lpad(as_text(pd.Series(values)), 12, "0"), progress, order)
            if stamps.unreadable <= MOST_UNREADABLE * len(values):
                return stamps
        unit = "days" if are_spreadsheet_days(known, str(column.name)) else unix_unit(known)
        if unit is None:
            _refuse_other_than_seconds(np.unique(known[:10_000]), str(column.name))
            progress.info(f"Read the small numbers in {column.name!r} as seconds since 1970.")
    if unit == "days":
        seconds = np.round((values - SPREADSHEET_EPOCH) * DAY, 3)
    else:
        seconds = values / UNITS[unit or "seconds"]
    _blank_placeholders(seconds)
    impossible = np.abs(seconds) > 2 * LATEST
    if impossible.sum() > MOST_UNREADABLE * len(seconds):
        raise InputError(
            f"The column {column.name!r} holds numbers such as {values[impossible][0]:.0f}, which "
            f"are no times in {unit or 'seconds'}. Set TIME_FORMAT or choose another TIME_FIELD."
        )
    seconds[impossible] = np.nan
    return Times(seconds, np.full(len(values), unit == "days"), int(impossible.sum()))


def _digits_pattern(numbers: Floats) -> str | None:
    """The pattern of numbers such as 20210320002200."""
    example = f"{numbers[len(numbers) // 2]:.0f}"
    if not re.fullmatch(r"(19[7-9]|20\d)\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?", example):
        return None
    pattern = "%Y%m%d%H%M%S"[: len(example) - 2]
    sample = as_text(pd.Series(numbers[:1000]))
    return pattern if _from_format(sample, pattern).unreadable < len(sample) / 10 else None


def _refuse_other_than_seconds(numbers: Floats, name: str) -> None:
    """`numbers` are distinct and rise."""
    other = None
    if 30_000 < numbers[0] < numbers[-1] < 70_000 and np.median(np.diff(numbers)) < 0.1:
        other = "a spreadsheet's dates or seconds. Set TIME_FORMAT to days"
    ends = np.unique(numbers % 100 // 10)
    if ends.tolist() == [0, 1, 2, 3, 4, 5] and numbers[0] + 100 < numbers[-1] < 240_000:
        other = "hours, minutes and seconds, or seconds. Set TIME_FORMAT to %H%M%S"
    if other:
        raise InputError(
            f"The column {name!r} holds numbers such as {numbers[0]:.12g}, which may be {other} "
            "or to seconds."
        )


def _from_format(text: pa.Array, pattern: str, progress: Progress = UNWATCHED) -> Times:
    if "%" not in pattern:  # as QGIS's expressions write it
        pattern = re.sub("|".join(QT_CODES), lambda code: QT_CODES[code[0]], pattern)
        pattern = pattern.replace("'", "").replace("%H", "%I" if "%p" in pattern else "%H")
    zoned, seconds = "%z" in pattern.lower(), np.empty(len(text))
    for block in slices(len(text), progress):
        cells = trimmed(text[block])
        cells = pc.utf8_lpad(cells, 6, "0") if pattern == "%H%M%S" else cells
        cells, digits, afternoon = without_words(cells, pattern)
        try:
            stamps = pd.to_datetime(cells.to_pandas(), format=digits, errors="coerce", utc=zoned)
        except (ValueError, re.error) as error:
            raise InputError(f"TIME_FORMAT is no pattern like %d/%m/%Y %H:%M: {error}") from None
        seconds[block] = as_seconds(stamps) + afternoon
    return Times(seconds, np.full(len(text), not zoned), len(filled(text, np.isnan(seconds))))


def _blank_placeholders(seconds: Floats) -> None:
    """Before its first fix a logger writes 0, 1970 or the year 1."""
    early = seconds < DAY
    if early.any() and early.sum() < (seconds > EARLIEST).sum():
        seconds[early] = np.nan
