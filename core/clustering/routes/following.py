"""Which line each trip follows, whole or in part."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...blocks import each
from ...model.polylines import Polylines
from ...model.tracks import Tracks
from ...progress import Progress
from ...similarity.parts.fits import Fits, fit
from ...similarity.parts.lines import Lines
from ..scale import CORNER_CUT
from .centre import medians
from .merging import Rules

MOST_FIXES = 32  # of a trip, that say whether it follows a line
FINENESS = 30  # bits of the way from one of those to the next
STATIONS = 50  # along a trip, that settle a close call
AT_FIXES = 0.2  # steps, by which a line through several trips' sparse fixes may miss the path
# Shares of a line's extent. A street's width is too much for a short walk, or in a hall.
WIDEST, WIDEST_FOR_NEWCOMERS = 1 / 3, 0.15
ALONG = 0.8  # of its own length, for a trip to follow a line
CALLS = 2_000  # that a thread settles at a time
DOUBT = 0.1  # either side of that, within which it is a close call
LEAP = 4  # mean steps, beyond which a step is a silence or leads to a wild fix
WHOLE = 0.8  # of the line's length, for a trip to have made the whole of it
SCRAP = 0.5  # of a route's usual trip
SLENDER = 10  # times its distance from a line that a trip must follow it for, to show that it does
WINDING = 3.0  # extents of length; once round a square is 2.8
TIE, CLOSE_CALL = 1.5, 0.02  # another line fits as well within this factor, plus these widths


def recorded(tracks: Tracks) -> Tracks:
    """Without the points that fill gaps. A track that was resampled stays as it is."""
    real = tracks.recorded()
    return tracks if real.all() else tracks.keep(real)


def fixes_of(tracks: Tracks) -> Tracks:
    """Just the places of the `recorded` points."""
    real = tracks.recorded()
    return tracks.bare() if real.all() else tracks.bare().keep(real)


def thinned(tracks: Tracks, most: int) -> Tracks:
    """With the ends, and at most so many points between them, evenly along each track."""
    if tracks.counts.max(initial=0) <= most:
        return tracks

    def kept(part: Polylines) -> Bools:
        steps = part.steps()
        steps *= part.at_points((most << FINENESS) / np.maximum(part.sums(steps), 1e-9))
        # In whole numbers, so that the tracks before one do not change how it is rounded.
        done = np.cumsum(steps.astype(np.int64))
        done -= part.at_points(done[part.offsets[:-1]] - (1 << FINENESS - 1))
        kept = np.diff(done >> FINENESS, prepend=0) > 0
        kept[part.offsets[:-1]] = kept[part.offsets[1:] - 1] = True
        return kept

    return tracks.keep(kept)


def mean_steps(tracks: Polylines) -> Floats:
    return tracks.lengths() / np.maximum(tracks.counts - 1, 1)


@dataclass(frozen=True, eq=False)
class Follower:
    """Trip `i` has the recorded points `fixes[tracks[i]]`, and meets only lines of its `region`."""

    fixes: Tracks
    tracks: Ints
    rules: Rules
    directed: bool

    def __len__(self) -> int:
        return len(self.tracks)

    def take(self, trips: Ints) -> Tracks:
        return self.fixes.take(self.tracks[trips])

    @cached_property
    def _outlines(self) -> Tracks:
        return thinned(self.fixes, MOST_FIXES)

    @cached_property
    def lengths(self) -> Floats:
        """Without most of the jitter."""
        return self._outlines.lengths()[self.tracks]

    @cached_property
    def milling(self) -> Bools:
        """Trips that wind about one spot. They seem to follow whatever is near, and it them."""
        return self.lengths > WINDING * self._outlines.extents()[self.tracks]

    @cached_property
    def steps(self) -> Floats:
        return mean_steps(self.fixes)[self.tracks]

    def corridors(self, lines: Lines, widest: float = WIDEST) -> Floats:
        """How far from each line a trip may be and still lie along it."""
        corridor = np.maximum(self.rules.street, self.rules.corridor * lines.extents)
        return np.maximum(np.minimum(corridor, widest * lines.extents), 1e-9)

    def fit(self, lines: Lines, trip: Ints, line: Ints, width: Floats, progress: Progress) -> Fits:
        """Fixes do not tell where between them a trip left a line, so close calls are measured."""
        tolerance = np.maximum(width[line], AT_FIXES * self.steps[trip])
        own = self._outlines, lines, self.tracks[trip], line
        fits = replace(fit(*own, tolerance, self.directed, progress), trip=trip)
        close = np.flatnonzero(np.abs(fits.share - ALONG) < DOUBT)
        if len(close):
            share, calls = fits.share[close], np.array_split(close, len(close) // CALLS + 1)
            found = each(
                lambda c, _: self._inside(lines, trip[c], line[c]), calls, progress.part(1, 1)
            )
            inside = np.concatenate(list(found))
            fits.share[close] = np.where(
                inside >= ALONG, np.maximum(share, ALONG), np.minimum(share, inside)
            )
        return fits

    def _inside(self, lines: Lines, trip: Ints, line: Ints) -> Floats:
        """The share of each trip, as a map draws it, that is in the line's corridor."""
        trips, corridors = self._outlines.take(self.tracks[trip]), self.corridors(lines)
        steps, first = trips.steps(), trips.offsets[:-1]
        travelled = np.cumsum(steps)
        shares = (np.arange(STATIONS) + 0.5) / STATIONS
        at = (travelled[first, None] + shares * trips.lengths()[:, None]).ravel()
        x, y = (np.interp(at, travelled, axis) for axis in (trips.x, trips.y))
        line = np.repeat(line, STATIONS)
        # The chord across a silence may cut a corner by as much more as it is longer.
        step, usual = steps[np.searchsorted(travelled, at)], np.repeat(self.steps[trip], STATIONS)
        limit = np.maximum(corridors[line], CORNER_CUT * np.where(step > LEAP * usual, step, usual))
        _, gaps = lines.nearest(x, y, line, limit)
        # Less one point, which may have been in by luck.
        return ((gaps <= limit).reshape(-1, STATIONS).sum(axis=1) - 1) / STATIONS

    def fits(
        self, trips: Ints, lines: Lines, width: Floats, progress: Progress, misses: int = 2
    ) -> Fits:
        """Of each of these trips to every line that most of it comes near."""
        outlines = self._outlines.take(self.tracks[trips])
        part, line = lines.beside(outlines, width, misses, progress.part(0, 0.4))
        return self.fit(lines, trips[part], line, width, progress.part(0.4, 1))

    def following(self, fits: Fits, lines: Lines, width: Floats, share: float = ALONG) -> Fits:
        """Those in which this share of the trip follows the line, and gets somewhere along it."""
        covered = fits.coverage * lines.lengths[fits.line]
        least = np.maximum(width[fits.line], SLENDER * fits.gap)
        part = (covered >= least) & ~self.milling[fits.trip]
        return fits.only((fits.share >= share) & (part | (fits.coverage >= WHOLE)))


def best_fits(fits: Fits, width: Floats) -> Fits:
    """Each trip's nearest line or, of several as near, the one that it covers most.

    A scrap that fits several alike gets none.
    """
    trips, of = np.unique(fits.trip, return_inverse=True)

    def least(values: Floats) -> Floats:
        found = np.full(len(trips), np.inf)
        np.minimum.at(found, of, values)
        return found[of]

    narrowest = least(width[fits.line])
    misfit = fits.share * fits.gap + (1 - fits.share) * narrowest
    ties = np.flatnonzero(misfit <= TIE * least(misfit) + CLOSE_CALL * narrowest)
    ties = ties[np.lexsort((misfit[ties], -np.minimum(fits.coverage[ties], WHOLE), of[ties]))]
    _, first, count = np.unique(of[ties], return_index=True, return_counts=True)
    best = fits.only(ties[first])
    usual = medians(best.coverage[count == 1], best.line[count == 1], len(width))
    return best.only((count == 1) | (best.coverage >= SCRAP * np.fmin(usual[best.line], 1)))
