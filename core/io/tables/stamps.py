"""Dates and times in words and digits, read the same way whatever the desktop's language."""

import re
import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from ...arrays import Bools, Floats
from ...blocks import slices
from ...errors import InputError
from ...progress import Progress
from .shapes import Shapes

DAY = 86400
# How each month's name starts in English and the other languages of western Europe.
MONTHS = str.split(
    "jan|jän|ene|gen feb|fév|fev mar|mär|mrz|mrt|maa apr|avr|abr may|mai|mei|mag|maj "
    "jun|juin|giu jul|juil|lug aug|aoû|ago sep|set oct|okt|ott|out nov dec|dez|déc|dic"
)
# Hours ahead of UTC. CST, IST and others that stand for several zones are not here.
ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "UT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1}
ZONES |= {"CEST": 2, "MESZ": 2, "EET": 2, "SAST": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8}
ZONES |= {"AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
ZONES |= {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}

# Patterns of shapes, in which every digit is 0.
MONTH = rf"(?:{'|'.join(MONTHS)})[^\W\d_]*"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
CLOCK = (
    r"(?P<hour>00?)(?:[:.](?=00[:.]00)|:|(?=0000))(?P<minute>00)"
    r"(?:[:.]?(?P<second>00)(?:[.,:](?P<fraction>0+))?)?\s*(?P<half>[ap]\.?m\b\.?)?\s*"
    r"(?P<zone>[a-z]{1,4})?\s*(?:(?P<sign>[-+])(?P<hours>00?)(?::?(?P<minutes>00))?)?"
)
_TIME = rf"(?:(?:[T\s,_:-]+|\sat\s){CLOCK})?(?:\s*UTC|\s*[\[(].*[\])])?"
FORMS = [
    re.compile(rf"\s*'?(?:{WEEKDAY},?\s+)?{form}\s*", re.IGNORECASE)
    for form in (
        rf"(?P<a>0{{1,4}}|{MONTH})(?P<mark>[-/. ])\s?(?P<b>00?|{MONTH})(?:st|nd|rd|th)?"
        rf"[-/., ]+(?P<c>0{{1,4}})\.?{_TIME}",
        rf"(?P<a>00|0000)(?P<mark>)(?P<b>00|{MONTH})(?P<c>00|(?<!0)0000){_TIME}",
        rf"(?P<a>00)(?P<mark>)(?P<b>00)(?P<c>00)(?=0{{6}}$){CLOCK}",
        rf"(?P<a>{MONTH})(?P<mark> )\s*(?P<b>00?)\s+{CLOCK}\s*(?P<c>0000)",  # Java's and C's
    )
]
A, B, C, HOUR, MINUTE, SECOND, OFFSET = range(7)


class UnclearDates(InputError):
    """The dates fit both with the day first and with the month first."""


@dataclass(frozen=True, eq=False)
class Times:
    """`seconds` is NaN where a cell holds no time. Where `zoneless`, it is a clock's reading.

    `order`, such as "dmy", is what the dates themselves showed. `zone_name` is an abbreviation
    that was not understood.
    """

    seconds: Floats
    zoneless: Bools
    unreadable: int = 0
    order: str | None = None
    zone_name: str | None = None


@dataclass(frozen=True, eq=False)
class Form:
    """A shape's fields are its digits times `weights`, plus `constants`.

    `orders` are those that its date can have. Where it has but one, the fields are in "ymd".
    """

    weights: Floats
    constants: Floats
    orders: tuple[str, ...]
    mark: str
    half: str
    is_zoned: bool
    zone_name: str | None
    has_clock: bool


def month_number(name: str) -> int:
    return next(n for n, starts in enumerate(MONTHS, 1) if re.match(starts, name, re.IGNORECASE))


@lru_cache(4096)
def form_of(shape: str) -> Form | None:
    found = next(filter(None, (form.fullmatch(shape) for form in FORMS)), None)
    if found is None:
        return None
    named = [part for part in "abc" if not found[part].isdigit()]
    orders: tuple[str, ...] = ("dmy", "mdy")
    if found["a"] == "0000":
        orders = ("ymd",)
    elif named:
        orders = ("mdy",) if named[0] == "a" else ("dmy",)
    elif len(found["c"]) == 2 and found["mark"] in ("-", ""):
        orders = ("dmy", "mdy", "ymd") if found["mark"] else ("ymd", "dmy")
    slots = ["ymd".index(letter) for letter in orders[0]] if len(orders) == 1 else [A, B, C]
    weights, constants = np.zeros((len(shape.encode()), 7)), np.zeros(7)
    sign = -1 if found["sign"] == "-" else 1
    parts = [(part, slot, 1.0) for part, slot in zip("abc", slots, strict=True)]
    parts += [("hour", HOUR, 1), ("minute", MINUTE, 1)]
    parts += [("second", SECOND, 1), ("fraction", SECOND, 0.1 ** len(found["fraction"] or ""))]
    parts += [("hours", OFFSET, 3600 * sign), ("minutes", OFFSET, 60 * sign)]
    for part, slot, scale in parts:
        if part in named:
            constants[slot] = month_number(found[part])
        elif found[part]:
            start, size = len(shape[: found.start(part)].encode()), len(found[part])
            weights[start : start + size, slot] = scale * 10.0 ** np.arange(size)[::-1]
    zone = (found["zone"] or "").upper()
    constants[OFFSET] = 0 if found["sign"] else 3600 * ZONES.get(zone, 0)
    is_zoned = bool(found["sign"]) or zone in ZONES
    half, unknown = (found["half"] or "")[:1].lower(), None if is_zoned else zone or None
    has_clock = bool(found["hour"])
    return Form(weights, constants, orders, found["mark"], half, is_zoned, unknown, has_clock)


def parse_stamps(text: pa.Array, order: str | None, progress: Progress) -> Times:
    """`order` settles dates that fit several. `unreadable` is left for the caller to count."""
    clock, zoneless = np.full(len(text), np.nan), np.ones(len(text), bool)
    dates, is_open = np.zeros((3, len(text)), np.int16), np.zeros(len(text), bool)
    commonest: tuple[int, Form | None] = (0, None)
    zone_name = None
    for block in slices(len(text), progress):
        shapes = Shapes(text[block])
        forms = [form_of(shape) for shape in shapes.distinct]
        for shape, cells, digits in shapes.digits([form is not None for form in forms]):
            if form := forms[shape]:
                fields, cells = (digits @ form.weights + form.constants).T, cells + block.start
                dates[:, cells], clock[cells] = fields[:3], _seconds_of_day(fields, form.half)
                zoneless[cells], is_open[cells] = not form.is_zoned, len(form.orders) > 1
                zone_name = zone_name or form.zone_name
                if len(form.orders) > 1 and len(cells) > commonest[0]:
                    commonest = len(cells), form
    seconds, shown = clock + midnights(*dates), None
    if form := commonest[1]:
        readings = {
            each: clock[is_open] + midnights(*(dates[each.index(part), is_open] for part in "ymd"))
            for each in form.orders
        }
        example = text[int(is_open.argmax())].as_py()
        chosen, shown = _choose_order(readings, form.mark, order, example, progress)
        seconds[is_open] = readings[chosen]
    return Times(seconds, zoneless, 0, shown, zone_name)


def _seconds_of_day(fields: Floats, half: str) -> Floats:
    hour, minute, second, offset = fields[HOUR:]
    possible = (hour <= 24) & (minute < 60) & (second < 61)
    if half:
        hour = hour % 12 + 12 * (half == "p")
    return np.where(possible, hour * 3600 + minute * 60 + second - offset, np.nan)


def midnights(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> Floats:
    """NaN for a date that no calendar has. Worked out once for each run of one date."""
    changes = (year[1:] != year[:-1]) | (month[1:] != month[:-1]) | (day[1:] != day[:-1])
    starts, count = np.flatnonzero(np.r_[len(day) > 0, changes]), len(day)
    year, month, day = (part[starts].astype(np.int64) for part in (year, month, day))
    year += np.where(year < 69, 2000, 1900) * (year < 100)
    months = (year - 1970) * 12 + month - np.array([[1], [0]])
    begins, ends = months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    possible = (month >= 1) & (month <= 12) & (day >= 1) & (day <= ends - begins)
    seconds = np.where(possible, (begins + day - 1) * float(DAY), np.nan)
    return np.repeat(seconds, np.diff(starts, append=count))


def _choose_order(
    readings: dict[str, Floats], mark: str, given: str | None, example: str, progress: Progress
) -> tuple[str, str | None]:
    """The order to read the dates in, and the same again if they themselves show it."""
    fits = {order: np.isfinite(seconds).sum() for order, seconds in readings.items()}
    best, *rivals = (order for order in readings if fits[order] == max(fits.values()))
    if not rivals:
        return best, best if mark in ("/", "-") else None
    tied = [best, *rivals]
    if given in tied:
        return str(given), None
    rivals = [order for order in rivals if (np.abs(readings[order] - readings[best]) > 0).any()]
    if not rivals or mark == ".":  # with dots, custom puts the day first
        return best, None
    if len(seamless := [order for order in tied if _runs_past_midnight(readings[order])]) == 1:
        return seamless[0], seamless[0]
    patterns = [mark.join(f"%{letter}" for letter in order) for order in (best, rivals[0])]
    if not mark:  # six digits, which custom starts with the year
        if np.nanmax(readings[best]) > time.time():
            return rivals[0], None
        progress.warn(
            f"Dates such as {example!r} were read as year, month, day. If the day comes first, "
            f"set TIME_FORMAT to {patterns[1]} %H%M%S."
        )
        return best, None
    if re.search(r"\d{4}", example[:10]):
        patterns = [pattern.replace("y", "Y") for pattern in patterns]
    raise UnclearDates(
        f"Day and month cannot be told apart in dates such as {example!r}. Set TIME_FORMAT to "
        f"{' or '.join(patterns)}, followed by the time's pattern: for example "
        f"{patterns[0]} %H:%M:%S."
    )


def _runs_past_midnight(seconds: Floats) -> bool:
    """Whether some date follows another after no longer a pause than there is within one."""
    moments = np.unique(seconds[np.isfinite(seconds)])
    pauses, is_new_date = np.diff(moments), np.diff(moments // DAY) > 0
    return bool(pauses[is_new_date].min(initial=np.inf) <= pauses[~is_new_date].max(initial=0))


def without_words(text: pa.Array, pattern: str) -> tuple[pa.Array, str, Floats]:
    """Text and a `strptime` pattern with no names in them, and the seconds that PM adds.

    `strptime` knows only the names of the desktop's language.
    """
    shapes, forms = Shapes(text), []
    kinds = {"%[aA]": WEEKDAY, "%[bB]": MONTH, "%p": "[ap]m"}
    words = [f"({word})" if re.search(code, pattern) else "((?!))" for code, word in kinds.items()]
    finder = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(words)})", re.IGNORECASE)
    for shape in shapes.distinct:
        form = list(shape)
        for found in finder.finditer(shape):
            new = f"{month_number(found[2]):02}" if found[2] else "_"
            form[found.start() : found.end()] = [*new, *[""] * (len(found[0]) - len(new))]
        forms.append(form)
    afternoon = shapes.match(r"(?i).*pm\b.*") & ("%p" in pattern and "%I" in pattern)
    pattern = re.sub("%[aAp]", "_", re.sub("%[bB]", "%m", pattern))
    return shapes.rewritten(forms), pattern, np.where(afternoon, DAY / 2, 0.0)
