"""The lines that the steps work on: a few recordings, or the pieces left of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, run_of
from ..model.polylines import Polylines
from ..model.tracks import Tracks
from .sampling import intervals, waits

MOST_MOVERS = 4  # under one id


@dataclass(frozen=True, eq=False, repr=False)
class Block(Polylines):
    """`mover` numbers the mover of each line: `MOST_MOVERS` numbers to each track of `raw`.

    `still` marks each point that was reached without leaving a stop, once stops are marked.
    """

    still: Bools
    mover: Ints
    raw: Tracks

    @classmethod
    def of(cls, raw: Tracks, first: int, end: int) -> "Block":
        part = raw.part(first, end)
        # Read-only arrays would make every kernel compile a second time.
        columns: list[np.ndarray] = [
            np.require(column, requirements=("C", "W")) for column in part.columns(slice(None))
        ]
        x, y, t, z, row = columns
        mover = MOST_MOVERS * np.arange(first, end, dtype=np.int64)
        return cls(x, y, t, z, row, part.offsets, np.zeros(len(x), bool), mover, raw)

    @property
    def origin(self) -> Ints:
        """The track of `raw` that each line came from."""
        return self.mover // MOST_MOVERS

    @cached_property
    def interval(self) -> Floats:
        """Each line's usual seconds between fixes."""
        return intervals(self)

    @cached_property
    def wait(self) -> Floats:
        """Seconds to each point from the one before it."""
        return waits(self)

    def regroup(self, points: Ints | slice, offsets: Ints, mover: Ints) -> "Block":
        return Block(*self.columns(points), offsets, self.still[points], mover, self.raw)

    def cut(self, starts: Bools) -> "Block":
        """With a new line beginning at each of these points."""
        if not starts.any():
            return self
        starts = starts.copy()
        starts[self.offsets[:-1]] = True
        firsts = np.flatnonzero(starts)
        mover = self.mover[run_of(self.offsets, firsts)]
        return self.regroup(slice(None), np.append(firsts, len(starts)), mover)

    def at_points(self, values: np.ndarray) -> np.ndarray:
        """A value a line, as a value a point."""
        return np.repeat(values, self.counts)


def extents(lines: Polylines) -> Floats:
    """The diagonal of each line's bounding box."""
    starts = lines.offsets[:-1]
    width, height = (
        np.maximum.reduceat(column, starts) - np.minimum.reduceat(column, starts)
        for column in (lines.x, lines.y)
    )
    return np.hypot(width, height)
