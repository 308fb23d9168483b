"""What the steps write down as they go."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints, run_of
from ..model.tracks import Tracks


class Points(NamedTuple):
    """Single points, each with the input track that it came from."""

    origin: Ints
    x: Floats
    y: Floats
    t: Floats
    row: Ints

    @classmethod
    def of(cls, tracks: Tracks, points: Ints) -> "Points":
        track = run_of(tracks.offsets, points)
        x, y, t = (column[points] for column in (tracks.x, tracks.y, tracks.t))
        return cls(origins(tracks)[track], x, y, t, tracks.row[points])


class Stops(NamedTuple):
    """`place` is each stop's most central fix."""

    place: Points
    start: Floats
    end: Floats
    fixes: Ints


def origins(tracks: Tracks) -> Ints:
    """The input track of each track. Between steps, the table holds nothing but this index."""
    return tracks.table.index.to_numpy()


def regroup(tracks: Tracks, points: Ints | slice, offsets: Ints, parents: Ints) -> Tracks:
    """Like `Tracks.regroup`, but the tracks remember their origins."""
    columns = {name: getattr(tracks, name)[points] for name in ("x", "y", "t", "z", "row")}
    table = tracks.table if len(parents) == len(tracks) else tracks.table.take(parents)
    return replace(tracks, **columns, offsets=offsets, table=table, region=tracks.region[parents])


@dataclass
class Findings:
    """`notes` counts things under the sentence that reports them; `chosen` has a value a track.

    `still` marks each point that was reached without leaving a stop. It holds from `mark_stops`
    until points are next removed.
    """

    removed: list[tuple[str, Points]] = field(default_factory=list)
    stops: list[Stops] = field(default_factory=list)
    added: int = 0
    notes: Counter[str] = field(default_factory=Counter)
    chosen: defaultdict[str, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    still: Bools = field(default_factory=lambda: np.zeros(0, bool))

    def remove(self, tracks: Tracks, points: Bools, reason: str) -> Tracks:
        """The tracks without these points. It is the only way that a step drops any."""
        gone = np.flatnonzero(points)
        if not len(gone):
            return tracks
        self.removed.append((reason, Points.of(tracks, gone)))
        offsets = tracks.offsets - np.searchsorted(gone, tracks.offsets)
        left = np.flatnonzero(np.diff(offsets))
        return regroup(tracks, np.flatnonzero(~points), np.append(offsets[left], offsets[-1]), left)

    def settle(self, tracks: Tracks, name: str, given: float | None, default: ArrayLike) -> Floats:
        """A setting for each track: as given, or else its default, which is written down."""
        values = np.full(len(tracks), default if given is None else given, np.float64)
        if given is None:
            self.chosen[name].append(values[tracks.timed])
        return values
