"""Which columns hold a table's times: names and looks propose, and the movement decides."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats
from ...errors import InputError
from ...model.datetimes import as_datetimes
from ...progress import UNWATCHED, Progress
from ..settings import Request
from . import columns
from .movement import Paths, median
from .shapes import Shapes
from .stamps import DAY, Times, form_of, midnights
from .times import are_spreadsheet_days, read_times, unix_unit
from .values import as_numbers, as_text, filled, join_text, mostly, spread_sample
from .zones import offset_in_name

ABOUT_TIME = re.compile(
    "(?i)time|date|epoch|zeit|heure|hora|millis|hhmm|ddmm|mmdd|(^|_)(utc|gmt|tst|ts|dt)($|_)|_at$"
)
OF_THE_FIX = re.compile("(?i)gps|gnss|fix|track|position|acqui|record|measur")
LOCAL = re.compile("(?i)local|lcl|lmt")
OF_SOMETHING_ELSE = re.compile(
    "(?i)serv|recei|recv|arriv|upload|insert|import|export|ingest|creat|updat|modif|sent|sync|"
    "transmi|scts|sched|start|depart|durat|(?<![a-z])(end|eta|lap|elaps)"
)
FROZEN = -100  # the merit of a clock that never changes
ABOUT_A_DATE = re.compile("(?i)date|ddmm|mmdd|^(day|datum|fecha)$")
PARTS = ("year", "month", "day", "hour", "minute", "second")
DAY_OF_YEAR = ("julianday", "dayofyear", "doy", "yday")


@dataclass(frozen=True)
class Clock:
    """One way to read the rows' times: a column, a date and a time of day, or `PARTS`.

    Small numbers and bare dates are `doubtful`: they count only if the movement bears them out.
    """

    fields: tuple[str, ...]
    merit: float = 0
    doubtful: bool = False

    def __str__(self) -> str:
        return " and ".join(map(repr, self.fields))

    def read(self, frame: pd.DataFrame, request: Request, progress: Progress = UNWATCHED) -> Times:
        parts = [frame[name] for name in self.fields]
        column = parts[0]
        if len(parts) > 1:
            text = _date_and_time(*parts) if len(parts) == 2 else _from_parts(parts)
            column = text.to_pandas().rename(" and ".join(self.fields))
        # A name such as "Date (dd/mm/yyyy)" tells the order.
        told = "".join(letter for letter, _ in re.findall(r"([dmy])(\1+)", self.fields[0].lower()))
        order = told[:3] if set(told) == set("dmy") else request.date_order
        return read_times(column, request.time_format, progress, order)


def propose(frame: pd.DataFrame, request: Request) -> list[Clock]:
    """The ways to read the times, the best named first."""
    if request.time_field:
        name = columns.require(list(frame.columns), request.time_field, "TIME_FIELD")
        if _kind(frame[name]) not in ("time of day", "digits"):
            return [Clock((name,))]
    kinds = {name: _kind(frame[name]) for name in frame.columns}
    if request.time_field:
        return [Clock(_with_date(name, kinds))]

    clocks = []
    named = columns.matching(frame.columns, columns.TIME)
    for name, kind in kinds.items():
        fields = _with_date(name, kinds) if kind in ("time of day", "digits") else (name,)
        is_sure = len(fields) > 1 or kind in ("instant", "reading")
        if is_sure or (kind and name in named) or (kind == "date" and ABOUT_TIME.search(name)):
            clocks.append(Clock(fields, _merit(frame[name], kind, named), doubtful=not is_sure))
    for date in (PARTS[:3], ("year", *DAY_OF_YEAR)):
        day, time = (columns.matching(frame.columns, names) for names in (date, PARTS[3:]))
        if len(day) == (3 if "month" in date else 2) and columns.matching(time, ["hour"]):
            clocks.append(Clock((*day, *time)))
    dates = {clock.fields[0] for clock in clocks if len(clock.fields) == 2}
    clocks = [clock for clock in clocks if len(clock.fields) > 1 or clock.fields[0] not in dates]
    clocks = [clock for clock in clocks if clock.merit > FROZEN / 2] or clocks
    sure = [clock for clock in clocks if not clock.doubtful]
    return sorted(sure or clocks, key=lambda clock: -clock.merit)


def read_first(
    clocks: list[Clock], frame: pd.DataFrame, request: Request, progress: Progress
) -> tuple[list[Clock], Times]:
    """The clocks from the first that can be read on, and its times."""
    try:
        return clocks, clocks[0].read(frame, request, progress)
    except InputError as error:
        if len(clocks) == 1 or clocks[1].merit < 0 or clocks[1].doubtful:
            raise
        try:
            return read_first(clocks[1:], frame, request, progress)
        except InputError:
            raise error from None


def most_plausible(
    clocks: list[Clock], times: Times, frame: pd.DataFrame, paths: Paths, request: Request
) -> Clock | None:
    """The first clock, whose `times` these are, unless the movement speaks against it."""
    first, timed = clocks[0], {clocks[0]: replace(paths, t=times.seconds[paths.rows])}
    if first.doubtful:
        lengths, seconds = timed[first].steps()
        is_vague = not re.search("(?i)time|epoch", str(first))
        stands_still = is_vague and (seconds == 0).sum() > len(seconds) / 2
        return None if stands_still or lengths.sum() > 1.05 * paths.length() else first
    for clock in clocks[1:]:
        try:
            some = frame[list(clock.fields)].iloc[paths.rows]
            timed[clock] = replace(paths, t=clock.read(some, request, UNWATCHED.muted()).seconds)
        except InputError:
            continue
    if len(timed) == 1:
        return first
    steps = {clock: each.steps() for clock, each in timed.items()}
    instant = min(median(seconds[seconds > 0]) or np.inf for _, seconds in steps.values()) / 10
    most = max(len(lengths) for lengths, _ in steps.values())

    def effort(clock: Clock) -> float:
        """Squared speed over time: least where the mover neither dashes nor doubles back."""
        lengths, seconds = steps[clock]
        handicap = 1 if clock is first else 5 if clock.merit < 0 <= first.merit else 2
        return handicap * (lengths**2 / np.maximum(seconds, instant)).sum()

    return min((clock for clock in steps if len(steps[clock][0]) >= 0.9 * most), key=effort)


def _kind(column: pd.Series) -> str | None:
    """What the cells look like. An instant has a zone, and a clock's reading has none."""
    name, some = str(column.name), spread_sample(column)
    is_date = bool(ABOUT_A_DATE.search(name))
    is_about_time = is_date or ABOUT_TIME.search(name) or columns.plain(name) in columns.TIME
    is_unnamed = name.startswith(columns.UNNAMED)
    if "°" in name or (pd.api.types.is_numeric_dtype(column) and not (is_about_time or is_unnamed)):
        return None
    if not len(text := filled(as_text(some if some.notna().any() else column.dropna()[:100]))):
        return None
    shapes = Shapes(pc.utf8_slice_codeunits(text, 0, 80))
    shape = shapes.distinct[shapes.counts().argmax()]
    if shapes.match(r"\s*00?:00.*").mean() > 0.5:
        return "time of day"
    if not re.fullmatch(r"[-+]?[0.,]*0(e\+?00)?", shape, re.IGNORECASE) or shape.count(".") > 1:
        if form := form_of(shape):
            at_midnight = np.all(pc.match_substring(text, "00:00:00"))
            is_day = not form.has_clock or (at_midnight and len(text.unique()) < len(text))
            return "date" if is_day else "instant" if form.is_zoned else "reading"
        return "words"
    if not (is_about_time or is_unnamed):
        return None
    numbers = as_numbers(text.to_pandas())
    if not len(numbers := numbers[np.isfinite(numbers)]):
        return "words"
    if is_unnamed:  # where a ship's number could pass for Unix time, but for its repeating
        return "instant" if unix_unit(numbers) and len(text.unique()) > len(text) / 4 else None
    if unix_unit(numbers):
        return "instant"
    if (len(shape) in (12, 14) and shape.isdigit()) or are_spreadsheet_days(numbers, name):
        return "reading"
    if is_date and shapes.match(r"(0{5,6}|0{8})(\.0)?").mean() > 0.9:
        return "date"
    return "digits" if _are_digits_of_a_clock(numbers) else "numbers"


def _are_digits_of_a_clock(numbers: Floats) -> bool:
    """HHMMSS, or HHMM."""
    return bool(((numbers % 100 < 60) & (numbers % 1e4 < 6000) & (numbers < 24e4)).mean() > 0.95)


def _with_date(time: str, kinds: dict[str, str | None]) -> tuple[str, ...]:
    """The date that goes with a time of day: the one named like it, or else the nearest."""
    names = list(kinds)

    def distance(date: str) -> tuple[bool, int]:
        stems = (re.sub(r"date|time|[\W_]", "", name.casefold()) for name in (date, time))
        return len(set(stems)) > 1, abs(names.index(date) - names.index(time))

    dates = sorted((name for name in names if kinds[name] == "date"), key=distance)
    is_named = re.fullmatch("(gps|fix)?time(stamp)?|utc|gmt|.*hhmm.*", columns.plain(time))
    if dates and (kinds[time] == "time of day" or is_named or not distance(dates[0])[0]):
        return dates[0], time
    return (time,)


def _merit(column: pd.Series, kind: str | None, named: list[str]) -> float:
    """Below 0 for what is named as another event's time, or never changes."""
    name, some = str(column.name), spread_sample(column)
    variety = len(as_text(some).unique())
    merit = 1 + 2 * bool(OF_THE_FIX.search(name)) - bool(LOCAL.search(name))
    merit += 2 * (kind == "instant" or offset_in_name(name) is not None) + 2 * (name in named)
    merit += FROZEN * (variety == 1) - 10 * bool(OF_SOMETHING_ELSE.search(name))
    return merit + variety / (len(some) + 1)


def _date_and_time(date: pd.Series, time: pd.Series) -> pa.Array:
    """Digits get back the leading zeros that a spreadsheet took."""
    if mostly(date, r"0{5,8}(\.0)?"):
        days = _padded(as_numbers(date), 6)
    else:
        days = pc.ascii_rtrim(pc.list_element(pc.split_pattern(as_text(date), "00:00:00"), 0), "T ")
    clock = as_text(time)
    if _kind(time) == "digits":
        digits = as_numbers(time)
        is_hhmm = np.nanmax(digits) < 2400 and pc.max(pc.binary_length(clock)).as_py() <= 4
        clock = _padded(np.floor(digits) * (100 if is_hhmm else 1), 6)
        if (digits % 1 > 0).any():
            clock = join_text([clock, _padded(digits % 1 * 1000 + 0.01, 3)], ".")
    return pc.if_else(
        pc.and_(days.is_valid(), clock.is_valid()), join_text([days, clock], " "), None
    )


def _from_parts(parts: list[pd.Series]) -> pa.Array:
    part = {columns.plain(str(column.name)): as_numbers(column) for column in parts}
    year = part["year"] + 2000 * (part["year"] < 100)
    day = next(part[name] for name in ("day", *DAY_OF_YEAR) if name in part)
    first = midnights(*np.nan_to_num([year, part.get("month", year**0), year**0]))
    clock = 3600 * part["hour"] + 60 * part.get("minute", 0) + part.get("second", 0)
    return pa.array(as_datetimes(first + DAY * (day - 1) + clock).tz_localize(None))


def _padded(whole: Floats, width: int) -> pa.Array:
    known = np.where(np.abs(whole) < 10.0**15, np.floor(whole), np.nan)
    return pc.utf8_lpad(as_text(pd.Series(known)), width, "0")
