"""Logs as points at even steps, in proportion to their own size: a ferry's or a train's alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, offsets_from, ranges
from ...model.polylines import Polylines

ACROSS = 64  # points that span a course
NEAR = 8  # points within which two visits are to the same place
MOST_CROSSINGS = 2_000  # beyond which a course gets fewer points to a crossing
PAUSE = 30.0  # seconds of waiting that mean nothing


@dataclass(frozen=True, eq=False)
class Courses:
    """Course `i` is points `offsets[i]` to `offsets[i + 1]`, `spacing[i]` metres apart.

    `fix` is the recorded point that each leads up to, and `wait` the seconds lost around it.
    """

    x: Floats
    y: Floats
    wait: Floats
    fix: Ints
    offsets: Ints
    spacing: Floats
    region: Ints

    def __len__(self) -> int:
        return len(self.spacing)

    @cached_property
    def owner(self) -> Ints:
        return np.repeat(np.arange(len(self), dtype=np.int64), np.diff(self.offsets))

    def places(self, points: Ints) -> Floats:
        """Rows of coordinates in which points of different regions are far apart."""
        return np.column_stack(
            (self.x[points], self.y[points], 1e9 * self.region[self.owner[points]])
        )

    def reach(self, points: Ints) -> Floats:
        """Metres within which another visit is to the same place as each of these."""
        return NEAR * self.spacing[self.owner[points]]

    def around(self, points: Ints) -> Ints:
        """A row for each point, of those within `NEAR` of it along its course."""
        course = self.owner[points, None]
        window = points[:, None] + np.arange(-NEAR, NEAR + 1)
        return np.clip(window, self.offsets[course], self.offsets[course + 1] - 1)


def spans(logs: Polylines, steps: Floats) -> tuple[Floats, Floats]:
    """Each log's length, and the width of the ground where it spends most of that.

    The width is that of a straight line with the same variance, so a depot far away adds little.
    """
    firsts = logs.offsets[:-1]
    lengths, variance = np.add.reduceat(steps, firsts), np.zeros(len(logs))
    for axis in (logs.x, logs.y):
        middle = (axis + np.roll(axis, 1)) / 2
        mean, square = (np.add.reduceat(steps * middle**n, firsts) for n in (1, 2))
        variance += (square - mean**2 / np.maximum(lengths, 1e-9)) / np.maximum(lengths, 1e-9)
    variance += np.add.reduceat(steps**3, firsts) / np.maximum(12 * lengths, 1e-9)
    return lengths, np.sqrt(12 * np.maximum(variance, 0))


def courses_of(logs: Polylines, region: Ints, crossings: float) -> Courses:
    """Of the logs that are long enough to cross their own ground so many times."""
    steps = logs.steps()
    lengths, widths = spans(logs, steps)
    chosen = np.flatnonzero((lengths >= crossings * widths) & (widths > 0))
    lengths = lengths[chosen]
    counts = np.ceil(ACROSS * np.minimum(lengths / widths[chosen], MOST_CROSSINGS)).astype(np.int64)
    spacing = lengths / counts
    travelled = np.cumsum(steps)
    first, last = (np.repeat(ends[chosen], counts) for ends in (logs.offsets, logs.offsets[1:] - 1))
    station = travelled[first] + (ranges(0 * counts, counts) + 0.5) * np.repeat(spacing, counts)
    fix = np.clip(np.searchsorted(travelled, station), first + 1, last)
    back = (travelled[fix] - station) / np.maximum(steps[fix], 1e-9)
    x, y, t = (axis[fix] - back * (axis[fix] - axis[fix - 1]) for axis in (logs.x, logs.y, logs.t))
    offsets = offsets_from(counts)
    return Courses(x, y, _waits(t, offsets), fix, offsets, spacing, region[chosen])


def _waits(t: Floats, offsets: Ints) -> Floats:
    """Seconds from the point before to the point after, beyond the course's mean."""
    seconds = np.nan_to_num(np.roll(t, -1) - np.roll(t, 1))
    seconds[offsets[:-1]] = seconds[offsets[1:] - 1] = 0
    counts = np.diff(offsets)
    usual = np.add.reduceat(seconds, offsets[:-1]) / counts
    return np.maximum(seconds - np.repeat(usual, counts), 0)
