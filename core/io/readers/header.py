"""Finds the separator of a text table and its row of column names, if it has one."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace

import pandas as pd

from ...model.names import free_names
from ..recorded import NoTracks
from ..settings import Reading
from ..tables.columns import UNNAMED, matching
from ..tables.positions import find_fields, named_pairs
from ..tables.wkt import LINES, NAMES, wkt_column

SEPARATORS = ",;\t| "
HEAD = 1 << 16  # the header is looked for in this many characters
MOST_LINES = 100
NO_ROWS = "It has a header but no rows."


@dataclass(frozen=True)
class Layout:
    """In a table that `is_aligned`, any number of spaces make one separator."""

    separator: str
    names: list[str]
    lines_before_data: int
    is_aligned: bool = False
    has_decimal_points: bool = False


def find_layout(text: str, reading: Reading) -> Layout:
    if not text[:HEAD].strip():
        raise NoTracks("It is empty.")
    lines = text[:HEAD].replace("\0", "").split("\n", 2 * MOST_LINES)[: 2 * MOST_LINES]
    by_names = _by_names(lines, reading)
    layout = by_names or _by_values(lines)
    body = lines[layout.lines_before_data :][:50]
    if layout.separator == " ":
        header = lines[layout.lines_before_data - 1] if layout.lines_before_data else body[0]
        names = split([aligned(header)], " ")[0]
        widths = [len(row) for row in split(list(map(aligned, body)), " ") if row]
        if widths.count(len(names)) >= len(widths) - 1:
            names = names if layout.lines_before_data else [""] * len(names)
            layout, body = replace(layout, names=names, is_aligned=True), list(map(aligned, body))
    rows = [row for row in split(body, layout.separator) if row]
    # A separator at the end of every row is common, and costs nothing as a column.
    extra = min((0 if row[-1] else len(row) - len(layout.names) for row in rows), default=0)
    names = [name or f"{UNNAMED}{i + 1}" for i, name in enumerate(layout.names + [""] * extra)]
    has_points = bool(re.search(r"(?<![.\d])\d+\.\d{4}", "\n".join(body)))
    layout = replace(layout, names=free_names(names), has_decimal_points=has_points)
    if not by_names:  # so that a file with no positions is refused before it is read
        cells = [[cell.strip() for cell in row] for row in rows if len(row) == len(names)]
        some = pd.DataFrame(cells, columns=layout.names, dtype="string")
        if not wkt_column(some, "POINT", *LINES):
            find_fields(some, reading)
    if not rows:
        raise NoTracks(NO_ROWS)
    return layout


def split(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=separator not in " \t"))


def aligned(text: str) -> str:
    return re.sub(r"(?m)^ +| +$|(?<= ) +", "", text)


def _by_names(lines: list[str], reading: Reading) -> Layout | None:
    """The line that names the coordinates; of several near each other, the widest."""
    headers: list[Layout] = []
    for number, line in enumerate(lines[:MOST_LINES]):
        if headers and number > headers[0].lines_before_data + 10:
            break
        for separator in (separator for separator in SEPARATORS if separator in line + ","):
            names = [name.strip() for name in split([line], separator)[0]]
            if named_pairs(names, reading) or (separator != " " and matching(names, NAMES)):
                headers.append(Layout(separator, names, number + 1))
    best = max(headers, key=lambda it: (it.separator != " ", len(it.names)), default=None)
    if best and best.separator == " " and set(lines[best.lines_before_data - 1]) & set(",;|\t"):
        return None  # it is a sentence, or a name such as "lat lon" among others
    return best


def _by_values(lines: list[str]) -> Layout:
    """The first of the lines that have the usual width. It is a header unless it holds numbers."""
    best, most = Layout(",", [lines[0].strip(' "')], 1), 0
    for separator in ";\t|, ":  # a comma may be a decimal one
        tidy = list(map(aligned, lines)) if separator == " " else lines
        rows = [split([line], separator)[0] if line else [] for line in tidy]
        widths = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
        if widths and widths[0][1] > most * (1.5 if separator == " " else 1):
            width, most = widths[0]
            filled = [sum(map(bool, row)) if len(row) == width else 0 for row in rows]
            number = next(i for i, count in enumerate(filled) if count >= max(filled) / 2)
            names = [name.strip() for name in rows[number]]
            if any(re.fullmatch(r"[-+]?\d+[.,]\d+|.*\d\.\d{4}.*", name) for name in names):
                best = Layout(separator, [""] * width, number)
            else:
                best = Layout(separator, names, number + 1)
    return best
