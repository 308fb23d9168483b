"""Finds the columns that hold a table's coordinates: names propose, and the values decide."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...arrays import Floats
from ...errors import InputError
from ...model.ground import parse_crs
from ..recorded import NoTracks
from ..settings import Reading
from . import columns
from .exporters import Exporter
from .movement import median
from .numbers import parse_numbers
from .shapes import Shapes
from .values import as_numbers, as_text, mostly, spells

Pair = tuple[str, str]

# Words beside "lat" and "lon" that mark the fix itself, and those that mark no position at all.
OF_THE_FIX = re.compile("|gps|gnss|fix|raw|current|position|pos|location|loc|geo|vehicle")
NO_POSITION = re.compile(".*(err|acc|std|sigma|delta|diff|speed|vel|dir|hemi|name).*")
# Patterns of shapes, in which every digit is 0.
DEGREES = r"[-+]?0{1,3}[.,]0{3,}"
HALF = r"([-+]?0{1,3}\.0+°?\s?[NSEW]?)"
BOTH = rf"(?:geo:|[(\[])?\s*{HALF}\s*[,; ]\s*{HALF}[)\]]?"
ALIKE = 1e-3  # degrees


def named_pairs(names: Sequence[str], reading: Reading) -> list[Pair]:
    """Columns that are named as x and y are, best first: those that suit the CRS lead."""
    degrees = _degree_pairs(tuple(names))
    axes = (columns.matching(names, axis)[:1] for axis in (columns.EASTING, columns.NORTHING))
    metres = list(zip(*axes, strict=False))
    projected = reading.crs is not None and not parse_crs(reading.crs).is_geographic
    pairs = metres + degrees if projected else degrees + metres
    if not (reading.x_field or reading.y_field):
        return pairs
    xs, ys = ([pair[axis] for pair in pairs] or _named(names, axis) for axis in (0, 1))
    x = columns.lookup(names, reading.x_field) if reading.x_field else next(iter(xs), None)
    y = columns.lookup(names, reading.y_field) if reading.y_field else next(iter(ys), None)
    return [(x, y)] if x and y else []


def name_degrees(fields: Pair) -> bool:
    """Whether these columns say, by name or by form, that they hold longitude and latitude."""
    x, y = fields
    return x == y or bool(_named([x], 0) and _named([y], 1))


def find_fields(frame: pd.DataFrame, reading: Reading) -> Pair:
    """The columns of x and of y. They are the same one where a cell holds both."""
    names = list(frame.columns)
    if pairs := named_pairs(names, reading):
        return _fullest(frame, pairs) if len(pairs) > 1 else pairs[0]
    for parameter, name in (("X_FIELD", reading.x_field), ("Y_FIELD", reading.y_field)):
        if name:
            columns.require(names, name, parameter)
    if both := [(name, name) for name in names if mostly(frame[name], BOTH)]:
        return _fullest(frame, both)
    if all(name.startswith(columns.UNNAMED) for name in names):
        return _unnamed_pair(frame)
    raise NoTracks(
        f"No longitude and latitude, or x and y, among the columns {columns.listed(names)}. "
        "Set X_FIELD and Y_FIELD."
    )


def read_positions(frame: pd.DataFrame, fields: Pair) -> tuple[Floats, Floats]:
    if fields[0] == fields[1]:
        return _halves(frame[fields[0]])
    x, y = (as_numbers(frame[field]) for field in fields)
    for field, values, letter in zip(fields, (x, y), "ws", strict=True):
        if name_degrees(fields):
            values *= Exporter().unit_of(field)
        for side in columns.matching(frame.columns, columns.HEMISPHERE):
            values[spells(frame[side], letter) & (values > 0)] *= -1
    return x, y


def are_minutes(x: Floats, y: Floats) -> bool:
    """Whether they are written as in NMEA, 4718.5 for 47°18.5', which are no possible degrees."""
    known = np.isfinite(x + y) & (y != 0)
    sizes = np.abs([x[known][:1000], y[known][:1000]])
    fits = (sizes % 100 < 60) & (sizes <= [[18_000], [9000]])
    return bool(known.any() and fits.all() and (sizes[1] > 180).all() and (sizes % 1).any())


def from_minutes(values: Floats) -> Floats:
    degrees = np.trunc(values / 100)
    return degrees + (values - 100 * degrees) / 60


@lru_cache(4096)
def _beside(name: str, axis: int) -> str | None:
    """What else a name such as "GPS Latitude" says, if it names longitude (0) or latitude (1)."""
    known, plain = (columns.LONGITUDE, columns.LATITUDE)[axis], columns.plain(name)
    if plain in known:
        return ""
    glued = (word for word in known if plain == f"gps{word}" or (len(word) > 6 and word in plain))
    word = next((word for word in columns.words(name) if word in known), None) or next(glued, None)
    rest = re.sub("^(ns|ew|e[67])$", "", plain.replace(word, "", 1)) if word else None
    return None if rest is None or NO_POSITION.fullmatch(rest) else rest


def _named(names: Sequence[str], axis: int) -> list[str]:
    exact = columns.matching(names, (columns.LONGITUDE, columns.LATITUDE)[axis])
    rest = [name for name in names if _beside(name, axis) is not None and name not in exact]
    return exact + [name for name in rest if columns.plain(name) not in columns.HEMISPHERE]


@lru_cache(256)
def _degree_pairs(names: tuple[str, ...]) -> list[Pair]:
    xs, ys = _named(names, 0), _named(names, 1)
    pairs: dict[str | None, Pair] = {}
    for x, y in ((x, y) for x in xs for y in ys if x != y):
        if _beside(x, 0) == _beside(y, 1) or len(xs) == len(ys) == 1:
            pairs.setdefault(_beside(x, 0), (x, y))
    return sorted(pairs.values(), key=lambda pair: not _is_of_the_fix(pair))


def _is_of_the_fix(pair: Pair) -> bool:
    name = columns.plain(pair[0]) if pair[0] == pair[1] else _beside(pair[0], 0) or ""
    return bool(OF_THE_FIX.fullmatch(name))


def _fullest(frame: pd.DataFrame, pairs: list[Pair]) -> Pair:
    """The best named of the pairs that move, unless another is much fuller or steadier."""
    runs = np.linspace(0, max(len(frame) - 100, 0), 50).astype(np.int64)[:, None] + np.arange(100)
    sample = frame.iloc[np.unique(runs[runs < len(frame)])]
    places = {pair: np.dot([1, 1j], read_positions(sample, pair)) for pair in pairs}
    known = {pair: place[np.isfinite(place) & (place != 0)] for pair, place in places.items()}
    variety = {pair: len(np.unique(place)) for pair, place in known.items()}
    moving = [pair for pair in pairs if variety[pair] > 1] or pairs
    most = max(len(known[pair]) for pair in moving)
    full = [pair for pair in moving if len(known[pair]) >= most / 4]
    if not name_degrees(full[0]):
        return full[0]
    full = list(filter(name_degrees, full))
    best = full[0] if _is_of_the_fix(full[0]) else max(full, key=variety.__getitem__)
    step = {pair: median(np.abs(np.diff(known[pair]))) for pair in full}
    for rival in (pair for pair in full if variety[pair] > variety[best] / 2):
        apart = median(np.abs(places[rival] - places[best]))
        if step[rival] < step[best] / 2 and apart < 3 * step[best]:  # the same way, with less noise
            return rival
        if apart > ALIKE and step[rival] < 2 * step[best] and not _is_of_the_fix(best):
            raise InputError(
                f"Both {columns.listed(best)} and {columns.listed(rival)} could be the "
                "coordinates. Set X_FIELD and Y_FIELD."
            )
    return best


def _halves(column: pd.Series) -> tuple[Floats, Floats]:
    """Cells such as "47.3,15.2". Latitude is first, unless the name or the values say otherwise."""
    shapes = Shapes(as_text(column))
    halves = []
    for half in (1, 2):
        forms = []
        for shape in shapes.distinct:
            start, end = found.span(half) if (found := re.fullmatch(BOTH, shape)) else (0, 0)
            forms.append([new if start <= at < end else "" for at, new in enumerate(shape)])
        text = shapes.rewritten(forms)
        halves.append(parse_numbers(pc.if_else(pc.equal(text, ""), None, text)))
    first, second = halves
    named_so = re.search(r"(lon|lng).*lat|\bx\W?y\b", str(column.name).casefold())
    lettered = shapes.match(".*[EW].*[NS].?").any()
    beyond = (np.abs(first) > 90).sum() > (np.abs(second) > 90).sum()
    return (first, second) if named_so or lettered or beyond else (second, first)


def _unnamed_pair(frame: pd.DataFrame) -> Pair:
    """The only two columns that look like degrees, if just one of them can be latitude."""
    precise = [name for name in frame if mostly(frame[name], DEGREES)]
    values = {name: as_numbers(frame[name][:1000]) for name in precise}
    sizes = {name: median(np.abs(values[name])) for name in precise}
    steps = {name: median(np.abs(np.diff(values[name]))) for name in precise}
    xs = [name for name in precise if 90 < sizes[name] <= 180]
    ys = [name for name in precise if sizes[name] <= 90]
    if len(xs) == 1 and len(ys) > 1:  # a speed or a heading changes far more than degrees do
        ys = [name for name in ys if steps[name] <= 30 * steps[xs[0]]] or ys
    if len(xs) == len(ys) == 1:
        return xs[0], ys[0]
    if len(xs + ys) < 2:
        raise NoTracks("It has no row of column names, and no columns that look like degrees.")
    examples = ", ".join(f"{name} ({frame[name].dropna().iloc[0]})" for name in xs + ys)
    raise InputError(
        "It has no row of column names, and the values do not show which of these is longitude "
        f"and which latitude: {examples}. Set X_FIELD and Y_FIELD to two of those names."
    )
