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
    Once `stop[0]` is set nobody waits for the result, and a long kernel may give up.
    """

    still: Bools
    mover: Ints
    raw: Tracks
    stop: Bools

    @classmethod
    def of(cls, raw: Tracks, first: int, end: int, stop: Bools) -> "Block":
        part = raw.part(first, end)
        x, y, t, z, row = part.plain_columns()
        mover = MOST_MOVERS * np.arange(first, end, dtype=np.int64)
        return cls(x, y, t, z, row, part.offsets, np.zeros(len(x), bool), mover, raw, stop)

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
        return Block(*self.columns(points), offsets, self.still[points], mover, self.raw, self.stop)

    def cut(self, starts: Bools) -> "Block":
        """With a new line beginning at each of these points."""
        if not starts.any():
            return self
        starts = starts.copy()
        starts[self.offsets[:-1]] = True
        firsts = np.flatnonzero(starts)
        mover = self.mover[run_of(self.offsets, firsts)]
        return self.regroup(slice(None), np.append(firsts, len(starts)), mover)
