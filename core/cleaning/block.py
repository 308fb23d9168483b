"""The lines that the steps work on: a few recordings, or the pieces left of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, run_of
from ..model.polylines import Polylines
from .raw import Raw
from .sampling import intervals, waits

MOST_MOVERS = 4  # under one id


@dataclass(frozen=True, eq=False, repr=False)
class Block(Polylines):
    """`mover` numbers the mover of each line: `MOST_MOVERS` numbers to each track of the input.

    `still` marks each point that was reached without leaving a stop, once stops are marked.
    Once `stop[0]` is set nobody waits for the result, and a long kernel may give up.
    """

    still: Bools
    mover: Ints
    raw: Raw
    stop: Bools

    @classmethod
    def of(cls, raw: Raw, stop: Bools) -> "Block":
        x, y, t, z, row = raw.lines.plain_columns()
        mover = MOST_MOVERS * (raw.first + np.arange(len(raw.lines), dtype=np.int64))
        return cls(x, y, t, z, row, raw.lines.offsets, np.zeros(len(x), bool), mover, raw, stop)

    @property
    def origin(self) -> Ints:
        """Which of `raw.lines` each line came from."""
        return self.mover // MOST_MOVERS - self.raw.first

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
