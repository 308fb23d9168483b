"""Candidate routes: each a line, with the trips that drew it and really follow it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints, offsets_from
from ...blocks import each
from ...model.polylines import POINT_COLUMNS
from ...model.tracks import Tracks
from ...progress import Progress
from ...similarity.parts.fits import Fits
from ...similarity.parts.lines import Lines
from ..labels import members, sample
from .centre import Votes, centre_lines, medians
from .finder import Finder
from .following import ALONG, WHOLE, WIDEST_FOR_NEWCOMERS, Follower, thinned

MOST_VOTERS, MOST_VOTES = 25, 2_000  # trips that draw a line, and fixes of each
GUIDE_FIXES = 200
VOTING = 2 / 3  # of a trip that must follow a guide, whose own faults may cost it the rest
ROUNDS = 5  # ways that are sought in one group
SAME_END, END_STEPS = 0.05, 1.5  # of a way's length, or steps between a trip's fixes


@dataclass(frozen=True, eq=False)
class Ways:
    """`own` are the fits of each way's trips, and `widths` how near a newcomer must keep."""

    lines: Tracks
    own: Fits
    widths: Floats

    @classmethod
    def tried(
        cls, lines: Tracks, trip: Ints, line: Ints, follower: Follower, progress: Progress
    ) -> "Ways":
        """With each `trip` that follows the `line` at the same place."""
        index = Lines.of(lines)
        fits = follower.fit(index, trip, line, follower.corridors(index), progress)
        widths = follower.corridors(index, WIDEST_FOR_NEWCOMERS)
        return cls(lines, fits.only(fits.share >= ALONG), widths)

    @classmethod
    def alone(cls, trips: Ints, follower: Follower) -> "Ways":
        """Each of these trips as a way of its own."""
        lines, ones = follower.take(trips), np.ones(len(trips))
        own = Fits(trips, np.arange(len(trips)), ones, ones, 0 * ones)
        return cls(lines, own, 0 * ones)

    def __len__(self) -> int:
        return len(self.lines)

    def __add__(self, other: "Ways") -> "Ways":
        a, b = self.lines, other.lines
        columns: dict[str, Any] = {
            name: np.append(getattr(a, name), getattr(b, name))
            for name in (*POINT_COLUMNS, "region")
        }
        lines = replace(
            a,
            **columns,
            offsets=offsets_from(np.append(a.counts, b.counts)),
            table=pd.concat((a.table, b.table), ignore_index=True),
        )
        own = Fits.joined(self.own, replace(other.own, line=other.own.line + len(a)))
        return Ways(lines, own, np.append(self.widths, other.widths))

    def only(self, kept: Bools) -> "Ways":
        own = self.own.only(kept[self.own.line])
        own = replace(own, line=(np.cumsum(kept, dtype=np.int64) - 1)[own.line])
        return Ways(self.lines.take(kept), own, self.widths[kept])

    @cached_property
    def index(self) -> Lines:
        return Lines.of(self.lines)

    def count(self, fits: Bools | slice = slice(None)) -> Ints:
        """How many of these of `own` each way has."""
        return np.bincount(self.own.line[fits], minlength=len(self))

    def usual(self, values: Floats) -> Floats:
        """Each way's median of a value for each of `own`."""
        return np.nan_to_num(medians(values, self.own.line, len(self)))

    def end_to_end(self, follower: Follower) -> Ints:
        """How many of its trips start and stop at its ends, as nearly as their fixes can show.

        None do if most do not: ends that are strewn along a line are where recordings broke off.
        """
        own, length = self.own, self.index.lengths[self.own.line]
        slack = np.maximum(SAME_END * length, END_STEPS * follower.steps[own.trip])
        slack = np.maximum(slack, self.widths[own.line])
        ends, line_ends = (
            _ends(follower.fixes)[follower.tracks[own.trip]],
            _ends(self.lines)[own.line],
        )
        apart = np.minimum(
            *(np.abs(pair - line_ends).max(axis=1) for pair in (ends, ends[:, ::-1]))
        )
        round_it = own.coverage * length >= length - 2 * slack
        count = self.count(np.where(self.index.laps[own.line] > 0, round_it, apart <= slack))
        return np.where(2 * count >= self.count(), count, 0)


def _ends(tracks: Tracks) -> np.ndarray:
    """A row a track of its first and last points, as complex numbers."""
    points = np.column_stack((tracks.offsets[:-1], tracks.offsets[1:] - 1))
    return tracks.x[points] + 1j * tracks.y[points]


def traced(groups: list[Ints], finder: Finder, follower: Follower, progress: Progress) -> Ways:
    """The ways in groups of trips that are alike, which may merely head the same way.

    A group's busiest way is drawn first, and the trips that do not follow it are tried again.
    """
    ways = Ways.alone(np.empty(0, np.int64), follower)
    for done in range(ROUNDS):
        if not groups:
            break
        part = progress.part(1 - 0.3**done, 1 - 0.3 ** (done + 1))
        centres = np.fromiter(each(finder.densest, groups, part.part(0, 0)), np.int64)
        guides, width = guides_of(follower, centres)
        asked = [
            np.union1d(sample(g, MOST_VOTERS), c) for g, c in zip(groups, centres, strict=True)
        ]
        voters = follower.fit(Lines.of(guides), *_pairs(asked), width, part.part(0, 0.1))
        voters = voters.only((voters.share >= VOTING) | (voters.trip == centres[voters.line]))
        depth = np.bincount(voters.line)
        votes = votes_of(follower, voters, depth, depth // 2 + 1)
        lines = centre_lines(guides, votes, width, follower.directed, part.part(0.1, 0.6))
        trip, line = _pairs(groups)
        found = Ways.tried(lines, trip, line, follower, part.part(0.6, 1))
        real = found.count(found.own.coverage >= WHOLE) >= finder.min_size
        ways += found.only(real)
        left = real[line] & ~np.isin(trip, found.own.trip)
        trip = trip[left]
        groups = [trip[rest] for rest in members(line[left]) if len(rest) >= finder.min_size]
    return ways


def guides_of(follower: Follower, trips: Ints) -> tuple[Tracks, Floats]:
    """Trips to stand for ways until their lines are drawn, and how near others must keep."""
    guides = thinned(follower.take(trips), GUIDE_FIXES)
    return guides, np.maximum(follower.corridors(Lines.of(guides)), follower.steps[trips] / 2)


def votes_of(follower: Follower, voters: Fits, depth: Ints, reaching: Ints) -> Votes:
    trips = thinned(follower.take(voters.trip), MOST_VOTES)
    return Votes(trips, voters.line, depth, reaching)


def _pairs(groups: list[Ints]) -> tuple[Ints, Ints]:
    sizes = [len(group) for group in groups]
    return np.concatenate(groups), np.repeat(np.arange(len(groups), dtype=np.int64), sizes)
