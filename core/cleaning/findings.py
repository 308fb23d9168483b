"""What the steps write down as they go."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints, run_of
from .block import Block


class Points(NamedTuple):
    """Single points, each with its `Block.mover`."""

    mover: Ints
    x: Floats
    y: Floats
    t: Floats
    row: Ints

    @classmethod
    def of(cls, block: Block, points: Ints) -> "Points":
        x, y, t = (column[points] for column in (block.x, block.y, block.t))
        return cls(block.mover[run_of(block.offsets, points)], x, y, t, block.row[points])

    @classmethod
    def joined(cls, parts: Sequence["Points"]) -> "Points":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Stops(NamedTuple):
    """`place` is each stop's most central fix."""

    place: Points
    start: Floats
    end: Floats
    fixes: Ints
    radius: Floats


@dataclass
class Findings:
    """`notes` counts things under the sentence that reports them; `chosen` has a value a line."""

    removed: list[tuple[str, Points]] = field(default_factory=list)
    stops: list[Stops] = field(default_factory=list)
    added: int = 0
    notes: Counter[str] = field(default_factory=Counter)
    chosen: defaultdict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))

    def absorb(self, other: "Findings") -> None:
        """All but the removed points, which are too many to keep in lists."""
        self.stops += other.stops
        self.added += other.added
        self.notes.update(other.notes)
        for name, values in other.chosen.items():
            self.chosen[name] += values

    def remove(self, block: Block, points: Bools, reason: str) -> Block:
        """The block without these points. It is the only way that a step drops any."""
        gone = np.flatnonzero(points)
        if not len(gone):
            return block
        self.removed.append((reason, Points.of(block, gone)))
        offsets = block.offsets - np.searchsorted(gone, block.offsets)
        left = np.flatnonzero(np.diff(offsets))
        offsets = np.append(offsets[left], offsets[-1])
        return block.regroup(np.flatnonzero(~points), offsets, block.mover[left])

    def settle(self, block: Block, name: str, given: float | None, default: ArrayLike) -> Floats:
        """A setting for each line: as given, or else its default, which is written down."""
        values = np.full(len(block), default if given is None else given, np.float64)
        if given is None:
            self.chosen[name].append(values[block.timed])
        return values
