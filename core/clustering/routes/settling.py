"""Which candidate ways are routes, and which route each trip belongs to."""

from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, others_than
from ...progress import Progress
from ...similarity.parts.fits import Fits, fit
from ..labels import members
from .finder import ENOUGH
from .following import ALONG, MOST_FIXES, WHOLE, Follower, best_fits, thinned
from .piecing import CLOSELY, pieced
from .ways import SAME_END, Ways

MANY = 5  # trips between the same two ends, which truncation does not bring about
OF_PARTIAL = 0.2  # of the partial trips on a route, that a short working must also make up
MOST_PIECES = 3_000  # among more stray trips than this, one lying along another shows nothing
OVERLAP = 0.4  # of a one-off trip on a way, for it to be a near miss
RIVAL = 0.5  # of both its length and the way's, for it to be a close one
CROWD = 10  # near misses, beyond one for each trip that joins a way
# Trips that a way needs for each near miss: if they are alike as wholes, and if pieced together.
ALIKE_ODDS, PIECED_ODDS = 0.25, 2.0


def settled(ways: Ways, follower: Follower, min_size: int, progress: Progress) -> Ways:
    """The routes among `ways` and those pieced together from the other trips, with all their trips.

    A whole trip stays with the way that it drew. Any other goes to the route that it fits best.
    """
    count, alike = len(follower), len(ways)
    loose = others_than(ways.own.trip, count)
    near = follower.fits(loose, ways.index, ways.widths, progress.part(0, 0.4))

    known = Fits.joined(ways.own, follower.following(near, ways.index, ways.widths, CLOSELY))
    strays = others_than(known.trip[ways.end_to_end(follower)[known.line] >= MANY], count)
    if len(strays) <= MOST_PIECES:
        more = pieced(strays, follower, min(min_size, ENOUGH), progress.part(0.4, 0.6))
        also = follower.fits(loose, more.index, more.widths, progress.part(0.6, 0.7))
        ways, near = ways + more, Fits.joined(near, replace(also, line=also.line + alike))

    joining = follower.following(near, ways.index, ways.widths)
    one_offs = near.only(~np.isin(near.trip, np.append(joining.trip, ways.own.trip)))
    real, crowded = _against_chance(ways, alike, one_offs, joining)
    kept = _distinct(ways, real, joining, follower, progress.part(0.7, 0.8))

    own = ways.own
    stays = own.only(kept[own.line] & (own.line < alike) & (own.coverage >= WHOLE))
    offers = Fits.joined(own, joining)
    offers = offers.only(~np.isin(offers.trip, stays.trip))
    routes = replace(ways, own=Fits.joined(stays, offers)).only(kept)
    freed = others_than(np.append(loose, stays.trip), count)
    near = follower.fits(freed, routes.index, routes.widths, progress.part(0.8, 1))
    fits = Fits.joined(routes.own, follower.following(near, routes.index, routes.widths))
    fits = fits.only(~crowded[kept][fits.line] | (_mutual(fits) >= CLOSELY))
    once = np.unique(fits.trip * len(routes) + fits.line, return_index=True)[1]
    return _shared_out(replace(routes, own=fits.only(once)), min_size)


def _against_chance(ways: Ways, alike: int, one_offs: Fits, joining: Fits) -> tuple[Bools, Bools]:
    """Where many one-off trips nearly follow a way, some will do so entirely by chance.

    Gives the ways that have more trips than that explains, and those so crowded that lying along a
    part of them means nothing. Those from `alike` on were pieced together.
    """
    misses, rivals, joiners = (
        np.bincount(line, minlength=len(ways))
        for line in (
            one_offs.line[one_offs.share >= OVERLAP],
            one_offs.line[_mutual(one_offs) >= RIVAL],
            joining.line,
        )
    )
    real = ways.count(_mutual(ways.own) >= CLOSELY) >= np.minimum(ALIKE_ODDS * misses, rivals)
    real[alike:] = (ways.count() >= PIECED_ODDS * misses)[alike:]
    return real, misses > CROWD + joiners


def _mutual(fits: Fits) -> Floats:
    return np.minimum(fits.share, fits.coverage)


def _shared_out(ways: Ways, min_size: int) -> Ways:
    """From every fit to each trip's best. A way left with too few gives them up to the others."""
    chosen = replace(ways, own=best_fits(ways.own, ways.widths))
    enough = chosen.count() >= min_size
    return chosen if enough.all() else _shared_out(ways.only(enough), min_size)


def _distinct(
    ways: Ways, real: Bools, joining: Fits, follower: Follower, progress: Progress
) -> Bools:
    """The `real` ways that are not just another over again, or a truncated part of one."""
    on = _lying_along(ways, real, follower, progress)
    part, host = on.trip, on.line
    size, regular = ways.count(ways.own.coverage >= WHOLE), ways.end_to_end(follower)
    shorter, variant = on.coverage < 1 - 2 * SAME_END, on.share < follower.rules.same_way
    strays = np.bincount(joining.line[joining.coverage < WHOLE], minlength=len(ways))
    partial = strays + np.bincount(host[shorter], size[part[shorter]], len(ways))
    short_working = shorter & (regular[part] >= OF_PARTIAL * partial[host])
    stands = (short_working | variant) & (regular[part] >= np.clip(regular[host], ENOUGH, MANY))
    yields = ~stands & (shorter | (size[host] >= size[part]))

    kept, hosts = real.copy(), members(part[yields], len(ways))
    host = host[yields]
    for way in np.lexsort((ways.index.lengths, size)):
        kept[way] &= not kept[host[hosts[way]]].any()
    return kept


def _lying_along(ways: Ways, real: Bools, follower: Follower, progress: Progress) -> Fits:
    """Of one way's line on another's. Lanes are further apart than their trips are scattered."""
    part, host = ways.index.beside(ways.lines, ways.widths, 2, progress.part(0, 0.5))
    pairs = (part != host) & real[part] & real[host]
    part, host = part[pairs], host[pairs]
    width = np.maximum(ways.widths[part], ways.widths[host])
    outlines = thinned(ways.lines, MOST_FIXES)
    on = fit(outlines, ways.index, part, host, width, follower.directed, progress.part(0.5, 1))
    scatter = ways.usual(ways.own.gap)
    same = np.maximum(follower.rules.same * ways.index.extents, scatter)
    return on.only((on.share >= ALONG) & (on.gap <= np.maximum(same[part], scatter[host])))
