"""Logs as points at even steps, in proportion to their own size: a ferry's or a train's alike."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, offsets_from, ranges
from ...blocks import by_blocks
from ...jit import inlined, kernel
from ...model.polylines import Polylines
from ...progress import Progress

ACROSS = 64  # points that span a course
NEAR = 8  # points within which two visits are to the same place
FEWEST_FIXES = 2  # to a crossing, or the log only leaps about
FAR_OUT, TRIMMINGS = 2.2, 6  # standard deviations; the ends of a straight line are at 1.7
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


@inlined
def apart(x: Floats, y: Floats, a: int, b: int) -> float:
    return math.sqrt((x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2)


@kernel
def _widths(x: Floats, y: Floats, steps: Floats, offsets: Ints, widths: Floats) -> None:
    """Of the ground where each log does most of its travel: a line of the same variance.

    What lies far out is left aside, again and again, so that the way from a depot adds nothing.
    """
    for log in range(len(widths)):
        east, north, limit, counted = x[offsets[log]], y[offsets[log]], np.inf, np.inf
        for _ in range(TRIMMINGS):
            length = sum_x = sum_y = squares = 0.0
            for i in range(offsets[log] + 1, offsets[log + 1]):
                dx, dy = (x[i] + x[i - 1]) / 2 - east, (y[i] + y[i - 1]) / 2 - north
                step = steps[i] if dx * dx + dy * dy <= limit else 0.0
                length, sum_x, sum_y = length + step, sum_x + step * dx, sum_y + step * dy
                squares += step * (dx * dx + dy * dy + step * step / 12)
            if length in (0.0, counted):
                break
            variance = max(squares - (sum_x**2 + sum_y**2) / length, 0.0) / length
            east, north = east + sum_x / length, north + sum_y / length
            widths[log], limit, counted = math.sqrt(12 * variance), FAR_OUT**2 * variance, length


def courses_of(logs: Polylines, region: Ints, crossings: float, progress: Progress) -> Courses:
    """Of the logs that are long enough to cross their own ground so many times."""

    def of_block(first: int, end: int) -> list[np.ndarray]:
        x, y, wait, fix, counts, spacing, chosen = _courses(logs.part(first, end), crossings)
        return [x, y, wait, logs.offsets[first] + fix, counts, spacing, region[first + chosen]]

    x, y, wait, fix, counts, spacing, regions = by_blocks(logs.offsets, of_block, progress)
    return Courses(x, y, wait, fix, offsets_from(counts), spacing, regions)


def _courses(logs: Polylines, crossings: float) -> list[np.ndarray]:
    steps = logs.steps()
    lengths, widths = np.add.reduceat(steps, logs.offsets[:-1]), np.zeros(len(logs))
    _widths(logs.x, logs.y, steps, logs.offsets, widths)
    shown = FEWEST_FIXES * lengths < logs.counts * widths
    chosen = np.flatnonzero((lengths >= crossings * widths) & shown)
    lengths = lengths[chosen]
    counts = np.ceil(ACROSS * lengths / widths[chosen]).astype(np.int64)
    spacing = lengths / counts
    travelled = np.cumsum(steps)
    first, last = (np.repeat(ends[chosen], counts) for ends in (logs.offsets, logs.offsets[1:] - 1))
    station = travelled[first] + (ranges(0 * counts, counts) + 0.5) * np.repeat(spacing, counts)
    fix = np.clip(np.searchsorted(travelled, station), first + 1, last)
    back = (travelled[fix] - station) / np.maximum(steps[fix], 1e-9)
    x, y, t = (axis[fix] - back * (axis[fix] - axis[fix - 1]) for axis in (logs.x, logs.y, logs.t))
    return [x, y, _waits(t, offsets_from(counts)), fix, counts, spacing, chosen]


def _waits(t: Floats, offsets: Ints) -> Floats:
    """Seconds from the point before to the point after, beyond the course's mean."""
    seconds = np.nan_to_num(np.roll(t, -1) - np.roll(t, 1))
    seconds[offsets[:-1]] = seconds[offsets[1:] - 1] = 0
    counts = np.diff(offsets)
    usual = np.add.reduceat(seconds, offsets[:-1]) / counts
    return np.maximum(seconds - np.repeat(usual, counts), 0)
