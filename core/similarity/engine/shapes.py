"""Tracks as the pair engine reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, offsets_from, ranges

# The rows of `points`. Only SDTW has the last two, and the last only when it weighs time.
X, Y, HEADING, CLOCK = range(4)


class Planes(NamedTuple):
    """Track `i` is drawn on the plane `rows[of[i]]`."""

    rows: Floats
    of: Ints

    @property
    def several(self) -> bool:
        return len(self.rows) > 1

    def take(self, tracks: Ints) -> "Planes":
        return Planes(self.rows, self.of[tracks]) if len(self.rows) else self


OFF_THE_EARTH = Planes(np.empty((0, 0)), np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class Shapes:
    """Track `i` is `counts[i]` columns of `points`, from `offsets[i]`. The last offset is the end.

    `HEADING` is that of the segment that ends at a point, or NaN. `steps` is each track's root
    mean square step in metres.
    """

    points: Floats
    offsets: Ints
    counts: Ints
    steps: Floats
    planes: Planes = OFF_THE_EARTH

    @classmethod
    def of(
        cls, x: Floats, y: Floats, offsets: Ints, headings: bool, clock: Floats | None = None
    ) -> "Shapes":
        points = np.empty((2 + headings + (clock is not None), len(x)))
        points[X], points[Y] = x, y
        moves = np.empty((2, len(x)))
        moves[:, 1:] = points[:2, 1:] - points[:2, :-1]
        moves[:, offsets[:-1]] = 0
        squares = moves[X] ** 2 + moves[Y] ** 2
        if headings:
            points[HEADING] = np.where(squares > 0, np.arctan2(moves[Y], moves[X]), np.nan)
        if clock is not None:
            points[CLOCK] = clock
        counts = offsets[1:] - offsets[:-1]
        steps = np.sqrt(np.add.reduceat(squares, offsets[:-1]) / np.maximum(counts - 1, 1))
        return cls(points, offsets, counts, steps)

    @classmethod
    def joined(cls, parts: Sequence["Shapes"]) -> "Shapes":
        counts = np.concatenate([part.counts for part in parts])
        steps = np.concatenate([part.steps for part in parts])
        return cls(np.hstack([part.points for part in parts]), offsets_from(counts), counts, steps)

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, tracks: Ints) -> tuple["Shapes", Ints]:
        """One copy of each of these tracks, off the Earth, and where each is among the copies."""
        needed, places = np.unique(tracks, return_inverse=True)
        counts = self.counts[needed]
        points = self.points.take(ranges(self.offsets[needed], counts), axis=1)
        return Shapes(points, offsets_from(counts), counts, self.steps[needed]), places

    def reordered(self, order: Ints) -> "Shapes":
        """The same points, with the tracks numbered anew."""
        offsets, planes = np.append(self.offsets[order], self.offsets[-1]), self.planes.take(order)
        return Shapes(self.points, offsets, self.counts[order], self.steps[order], planes)

    def sketches(self, tracks: Ints, most_steps: int) -> "Shapes":
        """These tracks with only so many of their points, evenly spread."""
        lasts = self.counts[tracks] - 1
        steps = np.minimum(lasts, most_steps)
        stride = np.repeat(lasts / np.maximum(steps, 1), steps + 1)
        places = np.rint(ranges(0 * steps, steps + 1) * stride).astype(np.int64)
        points = self.points[:, np.repeat(self.offsets[tracks], steps + 1) + places]
        clock = points[CLOCK] if len(points) > CLOCK else None
        shapes = Shapes.of(
            points[X], points[Y], offsets_from(steps + 1), len(points) > HEADING, clock
        )
        return replace(shapes, planes=self.planes.take(tracks))

    def content_order(self) -> Ints:
        """An order that follows from the tracks themselves, whatever order they came in."""
        rows = [row for row in (X, Y, CLOCK) if row < len(self.points)]
        starts, places = np.unique(self.offsets[:-1], return_inverse=True)
        sums = [np.add.reduceat(self.points[row], starts)[places] for row in rows]
        return np.lexsort([*self.points[:2, self.offsets[:-1]], self.steps, *sums])

    def backwards(self) -> "Shapes":
        """Each track from its end to its start, leaving when it left and at the same speeds."""
        first, last = (
            np.repeat(at, self.counts) for at in (self.offsets[:-1], self.offsets[1:] - 1)
        )
        mirror = first + last - np.arange(len(first))
        clock = None
        if len(self.points) > CLOCK:
            times = self.points[CLOCK]
            clock = times[first] + (times[last] - times[mirror])
        x, y = self.points[X, mirror], self.points[Y, mirror]
        return Shapes.of(x, y, self.offsets, len(self.points) > HEADING, clock)
