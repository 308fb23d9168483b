"""Ways that few trips make from end to end, found from the shorter ones that lie along them."""

from dataclasses import replace

import numpy as np

from ...arrays import Ints
from ...progress import Progress
from ...similarity.parts.fits import Fits
from ...similarity.parts.lines import Lines
from ..labels import members
from .centre import centre_lines
from .following import Follower
from .ways import MOST_VOTERS, Ways, guides_of, votes_of

CLOSELY = 0.9  # of a trip that must follow a single other one, to vouch for it
COVERED = 0.75  # of a way on average, by each of the fewest trips that make a route
REACHING = 2  # trips that must run on every part of the line
FIRST_BATCH = 8


def pieced(trips: Ints, follower: Follower, min_size: int, progress: Progress) -> Ways:
    """The longest trip draws a way if enough others lie along it; then the longest of the rest."""
    leaders, parts = _led(trips, follower, min_size, progress.part(0, 0.7))
    if not parts:
        return Ways.alone(leaders, follower)
    guides, width = guides_of(follower, leaders)
    voters = Fits.joined(*(part.only(slice(MOST_VOTERS)) for part in parts))
    # Fewer trips run on its ends than on its middle.
    depth = np.maximum(np.bincount(voters.line, voters.coverage) // 2, REACHING).astype(np.int64)
    votes = votes_of(follower, voters, depth, np.full(len(guides), REACHING))
    lines = centre_lines(guides, votes, width, follower.directed, progress.part(0.7, 0.9))
    own = Fits.joined(*parts)
    return Ways.tried(lines, own.trip, own.line, follower, progress.part(0.9, 1))


def _led(
    trips: Ints, follower: Follower, min_size: int, progress: Progress
) -> tuple[Ints, list[Fits]]:
    """The leading trips, and for each the fits of its followers, the longest first."""
    lengths = follower.lengths
    trips = trips[~follower.milling[trips]]
    waiting = trips[np.argsort(-lengths[trips], kind="stable")]
    free, batch = np.ones(len(lengths), bool), FIRST_BATCH
    leaders: list[int] = []
    parts: list[Fits] = []
    while len(waiting) >= min_size:
        done = 1 - len(waiting) / len(trips)
        guides, width = guides_of(follower, waiting[:batch])
        lines = Lines.of(guides)
        fits = follower.fits(waiting, lines, width, progress.part(done, done), misses=1)
        fits = follower.following(fits, lines, width, CLOSELY)
        for leader, rows in zip(waiting, members(fits.line, len(guides)), strict=False):
            rows = rows[free[fits.trip[rows]]]
            if free[leader] and fits.coverage[rows].sum() >= COVERED * min_size:
                free[fits.trip[rows]] = False
                rows = rows[np.argsort(-fits.coverage[rows], kind="stable")]
                line = np.full(len(rows), len(leaders), np.int64)
                parts.append(replace(fits.only(rows), line=line))
                leaders.append(leader)
        waiting = waiting[batch:][free[waiting[batch:]]]
        batch *= 2
    return np.array(leaders, np.int64), parts
