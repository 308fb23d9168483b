"""What every reader yields: points grouped into recordings, before any checking."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets_from
from ..columns import stacked
from ..errors import InputError
from ..model.ground import WGS84, degrees_transform
from . import joining
from .joining import Columns as Columns
from .joining import Shelf, join_columns
from .settings import Judged

IMPOSSIBLE = "points with missing or impossible coordinates"
NO_POSITIONS = "It holds no positions. It is an indoor activity, or no activity at all."


class NoTracks(InputError):
    """The file is sound, but holds something other than tracks."""


@dataclass(eq=False)
class Recorded:
    """Points in the input's CRS. `rows` lists them by recording, `counts` to each; None is all.

    `table` has a value a recording, and always `trajectory_id`. `attributes` has a value a point.
    `left_out` counts what the reader skipped, by a phrase such as "rows marked not visible".
    `files` numbers each recording's file, where several were read together. `applied` names the
    settings that bore on the reading, and `date_order` is what the dates showed, such as "dmy".
    """

    x: Floats
    y: Floats
    t: Floats | None
    z: Floats | None
    counts: Ints
    table: Columns
    crs: str
    attributes: Columns = field(default_factory=dict)
    rows: Ints | None = None
    interpolated: Bools | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    files: Ints | None = None
    applied: set[str] = field(default_factory=set)
    date_order: str | None = None
    judged: Judged | None = None  # of a table of points

    def file_numbers(self) -> Ints:
        return np.zeros(len(self.counts), np.int64) if self.files is None else self.files

    def files_with(self, points: Bools) -> Ints:
        """The files that have any of these points."""
        held = offsets_from(points if self.rows is None else points[self.rows])
        return np.unique(self.file_numbers()[np.diff(held[offsets_from(self.counts)]) > 0])


def numbered(names: Sequence[str], files: Ints) -> list[str]:
    """Ids for recordings in these files: a file's name, then /1 and /2 if it holds several."""
    counts, places = np.bincount(files), np.arange(len(files)) - np.searchsorted(files, files)
    return [
        names[file] if counts[file] == 1 else f"{names[file]}/{place + 1}"
        for file, place in zip(files, places, strict=True)
    ]


def during(t: Floats, starts: Floats, ends: Floats) -> Ints:
    """For each time, the latest span to start by then, unless it has ended; else -1."""
    order = np.argsort(starts, kind="stable")
    span = np.append(order, -1)[np.searchsorted(starts[order], t, side="right") - 1]
    return np.where(t <= np.append(ends, np.nan)[span], span, -1)


def join(batches: Iterable[tuple[int, Recorded]]) -> Recorded:
    """Several inputs as one, with their recordings in the order of their numbers.

    Each one's points are let go as it comes. Different CRSs meet in longitude and latitude.
    """
    coming = iter(batches)
    ahead = list(islice(coming, 2))
    if len(ahead) == 1:
        return ahead[0][1]
    parts: list[Recorded] = []
    shelf, shelved = Shelf(), dict[int, Columns]()
    numbers, as_read, bounds, listed = [], [], [0], [0]

    def points() -> Iterator[list[np.ndarray]]:
        for number, part in chain((ahead.pop(0) for _ in range(2)), coming):
            size, unknown = len(part.x), np.full(len(part.x), np.nan)
            rows = np.empty(0, np.int64) if part.rows is None else part.rows
            given = (unknown if each is None else each for each in (part.x, part.y, part.t, part.z))
            yield [
                *(np.asarray(each, np.float64) for each in given),
                rows.astype(np.int64, copy=False) + bounds[-1],
                np.zeros(size, bool) if part.interpolated is None else part.interpolated,
            ]
            none = np.empty(0)
            if bounds[-1] + size > joining.LONG:
                shelved[len(parts)] = {name: shelf.put(c) for name, c in part.attributes.items()}
                part = replace(part, attributes={})
            parts.append(
                replace(part, x=none, y=none, t=None, z=None, rows=None, interpolated=None)
            )
            numbers.append(number)
            as_read.append(part.rows is None)
            bounds.append(bounds[-1] + size)
            listed.append(listed[-1] + len(rows))

    x, y, t, z, rows, interpolated = stacked(points())
    for index, fetchers in shelved.items():
        parts[index].attributes = {name: fetch() for name, fetch in fetchers.items()}
    attributes = join_columns([part.attributes for part in parts], np.diff(bounds).tolist())
    crs = parts[0].crs
    if any(part.crs != crs for part in parts):
        crs = WGS84
        for part, start, end in zip(parts, bounds, bounds[1:], strict=False):
            x[start:end], y[start:end] = degrees_transform(part.crs)(x[start:end], y[start:end])
    order, chosen = np.argsort(numbers, kind="stable").tolist(), None

    def rows_of(index: int) -> Ints:
        if as_read[index]:
            return np.arange(bounds[index], bounds[index + 1], dtype=np.int64)
        return rows[listed[index] : listed[index + 1]]

    if not all(as_read) or numbers != sorted(numbers):
        (chosen,) = stacked([rows_of(index)] for index in order)
        parts = [parts[index] for index in order]
    return Recorded(
        *(x, y, t, z),
        np.concatenate([part.counts for part in parts]),
        join_columns([part.table for part in parts], [len(part.counts) for part in parts]),
        crs,
        attributes,
        chosen,
        interpolated if interpolated.any() else None,
        sum((part.left_out for part in parts), Counter()),
        applied=set().union(*(part.applied for part in parts)),
    )
