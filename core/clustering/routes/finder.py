"""Finding routes among any number of trips, with a few thousand in memory at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from ...arrays import Floats, Ints
from ...blocks import each
from ...jit import kernel
from ...progress import Progress
from ...union_find import components, root_of, roots
from ..compared import MOST_STORED, Compared
from ..labels import members, sample
from .linking import TIGHT
from .merging import RULES, merge_routes, stands_clear

ENOUGH = 3  # trips to tell a route by; a larger MIN_SIZE only drops the small ones at the end
SURVEY = 1_200  # trips sampled to spot the busier routes
WORTHWHILE = 0.1  # the share of the remaining trips that a survey must place to earn another
CLOSE_LOOK = 160  # trips sampled around a route to see whether it is one or several
OUTLINE = 40  # trips sampled for a route's centre and width
BLOCK = 200  # neighbouring trips that are clustered together
NEIGHBOURS = 3  # that tie a trip to its block, or a route to those it may be a part of
PROBES = 3  # trips of a loose group whose surroundings are searched
MARGIN = 1.5  # how much further out a route's trips may lie than any that was sampled
CORE = 3  # median distances from a route's centre, within which no other route hides


@dataclass(frozen=True, eq=False)
class Route:
    """Relative distances: `spread` among its trips, `core` and `reach` from the trip `centre`."""

    trips: Ints
    centre: int
    spread: float
    core: float
    reach: float


@dataclass(frozen=True, eq=False)
class Finder:
    """Trips are indices of the distances in `compared`."""

    compared: Compared
    detail: str
    min_size: int  # `ENOUGH` or fewer

    def find(self, trips: Ints, progress: Progress) -> list[Ints]:
        """The members of each group of these trips that are alike as wholes."""
        if len(trips) <= MOST_STORED:
            return [found for found in self._merge(trips, progress) if len(found) >= self.min_size]
        progress.info(
            f"Busy routes are found in seeded samples of {SURVEY:,} trips. All other trips are "
            "then compared with their nearest neighbours, so rare routes are found too."
        )
        groups = self._busy_routes(trips, progress.part(0, 0.55))
        routes = self._confirmed(groups, progress.part(0.55, 0.6))
        routes += self._rare_routes(_left_by(routes, trips), progress.part(0.6, 0.85))
        routes = self._joined(routes, set(), progress.part(0.85, 0.93))
        left = _left_by(routes, trips)
        late = self._claim(left, routes, [route.reach for route in routes], progress.part(0.93, 1))
        groups = [np.append(route.trips, more) for route, more in zip(routes, late, strict=True)]
        return [group for group in groups if len(group) >= self.min_size]

    def densest(self, trips: Ints, progress: Progress) -> int:
        """The medoid of trips that go one way; of a mixture, the middle of its busiest way."""
        chosen = sample(trips, OUTLINE)
        square = self._square(chosen, progress)
        return int(chosen[(square / (square + RULES["normal"].near)).sum(axis=1).argmin()])

    def _busy_routes(self, trips: Ints, progress: Progress) -> list[Ints]:
        """The cores of the routes that show in a sample."""
        groups = []
        unplaced = trips
        while len(unplaced) > SURVEY:
            start, before = 1 - len(unplaced) / len(trips), len(unplaced)
            waiting = progress.part(start, start)
            routes = self._outlines(self._survey(sample(unplaced, SURVEY), waiting), waiting)
            crowds = self._claim(unplaced, routes, [route.reach for route in routes], waiting)
            unplaced = _without(unplaced, crowds)
            part = progress.part(start, 1 - len(unplaced) / len(trips))
            groups += _gathered(self._close_look, list(filter(len, crowds)), part)
            if len(unplaced) > (1 - WORTHWHILE) * before:
                break
        return groups

    def _close_look(self, crowd: Ints, progress: Progress) -> list[Ints]:
        found = self._merge(sample(crowd, CLOSE_LOOK), progress.part(0, 0.8))
        if len(crowd) <= CLOSE_LOOK:
            return found
        routes = self._outlines(found, progress.part(0.8, 0.9))
        return self._claim(crowd, routes, [route.core for route in routes], progress.part(0.9, 1))

    def _rare_routes(self, trips: Ints, progress: Progress) -> list[Route]:
        blocks = self._blocks(trips, progress.part(0, 0.4))
        groups = _gathered(self._survey, blocks, progress.part(0.4, 0.8))
        return self._confirmed(groups, progress.part(0.8, 1))

    def _confirmed(self, groups: list[Ints], progress: Progress) -> list[Route]:
        """A small loose group may seem to stand clear only because it was seen on its own."""
        routes = self._outlines(groups, progress.part(0, 0.5))
        loose = [route for route in routes if route.spread > TIGHT and len(route.trips) <= BLOCK]
        if loose:
            self.compared.comparer.tree(progress=progress.part(0.5, 0.5))  # once, for all threads
        clear = each(self._stands_clear, loose, progress.part(0.5, 1))
        dropped = {route for route, is_clear in zip(loose, clear, strict=True) if not is_clear}
        return [route for route in routes if route not in dropped]

    def _stands_clear(self, route: Route, progress: Progress) -> bool:
        probes = sample(route.trips, PROBES)
        closest, distances = self.compared.distances.nearest(
            probes, None, len(route.trips), progress
        )
        relative = self.compared.relative(distances, probes, closest)
        outside = np.where(np.isin(closest, route.trips), np.inf, relative).min(axis=1)
        return stands_clear(route.spread, len(route.trips), outside)

    def _blocks(self, trips: Ints, progress: Progress) -> list[Ints]:
        """Runs of trips that the index keeps together. Close neighbours are never parted."""
        if len(trips) <= SURVEY:
            return [trips]
        comparer = self.compared.comparer
        trips = comparer.tree(trips, progress.part(0, 0.1)).tracks
        radii = TIGHT * self.compared.sizes[trips]
        closest, relative = self._nearest(
            trips, trips, NEIGHBOURS + 1, progress.part(0.1, 1), radii
        )
        order = np.argsort(relative.ravel(), kind="stable")[: np.isfinite(relative).sum()]
        links = np.column_stack((order // (NEIGHBOURS + 1), closest.ravel()[order]))
        every = np.arange(len(trips), dtype=np.int64)
        parents = every.copy()
        _join_up_to(BLOCK, links.astype(np.int64), parents, np.ones_like(every))
        knots = roots(parents, every)
        blocks = (np.cumsum(np.bincount(knots)) - 1)[knots] // BLOCK
        return [np.sort(trips[block]) for block in members(blocks) if len(block)]

    def _joined(
        self, routes: list[Route], distinct: set[tuple[Route, Route]], progress: Progress
    ) -> list[Route]:
        """Routes that different samples or blocks found parts of, made whole.

        `distinct` gathers the pairs that are known not to be one.
        """
        if len(routes) < 2:
            return routes
        routes = sorted(routes, key=lambda route: len(route.trips))
        centres, reach = np.array([r.centre for r in routes]), np.array([r.reach for r in routes])
        closest, relative = self._nearest(centres, centres, NEIGHBOURS + 1, progress.part(0, 0.1))
        # Each joins one larger route at most, so that no fragment can bridge two.
        # No true fragment reaches further than its route.
        every = np.arange(len(routes))
        near = relative <= np.minimum(reach[:, None], reach[closest]) + reach[closest]
        near &= closest > every[:, None]

        def joined_to(piece: int, progress: Progress) -> int:
            for other in closest[piece, near[piece]].tolist():
                if (pair := (routes[piece], routes[other])) not in distinct:
                    if self._are_one(*pair, progress.part(0, 0)):
                        return other
                    distinct.add(pair)
            return piece

        joins, pieces = every.copy(), np.flatnonzero(near.any(axis=1)).tolist()
        joins[pieces] = list(each(joined_to, pieces, progress.part(0.1, 0.6)))
        if np.array_equal(joins, every):
            return routes
        wholes = members(components(len(routes), every, joins))
        kept = [routes[parts[0]] for parts in wholes if len(parts) == 1]
        joined = [
            np.sort(np.concatenate([routes[part].trips for part in parts]))
            for parts in wholes
            if len(parts) > 1
        ]
        routes = kept + self._outlines(joined, progress.part(0.6, 0.7))
        return self._joined(routes, distinct, progress.part(0.7, 1))

    def _are_one(self, first: Route, second: Route, progress: Progress) -> bool:
        sides = [sample(route.trips, CLOSE_LOOK // 2) for route in (first, second)]
        return any(
            all(np.isin(side, group).mean() > 0.5 for side in sides)
            for group in self._merge(np.sort(np.concatenate(sides)), progress)
        )

    def _outlines(self, groups: list[Ints], progress: Progress) -> list[Route]:
        return list(each(self._outline, list(filter(len, groups)), progress))

    def _outline(self, trips: Ints, progress: Progress) -> Route:
        rules, chosen = RULES[self.detail], sample(trips, OUTLINE)
        square = self._square(chosen, progress)
        central = square.sum(axis=1).argmin()
        farthest, usual = MARGIN * square[central].max(), np.median(square[central])
        core = max(min(CORE * usual, farthest), rules.same)
        spread = square.sum() / max(len(chosen) * (len(chosen) - 1), 1)
        return Route(trips, chosen[central], spread, core, max(farthest, rules.near))

    def _claim(
        self, trips: Ints, routes: list[Route], limits: list[float], progress: Progress
    ) -> list[Ints]:
        """For each route, the trips that are nearest to it and within its limit."""
        if not routes or not len(trips):
            return [trips[:0] for _ in routes]
        centres, sizes = np.array([route.centre for route in routes]), self.compared.sizes
        radii = np.sqrt(sizes[trips]) * (limits * np.sqrt(sizes[centres])).max()
        closest, relative = self._nearest(trips, centres, 1, progress, radii)
        inside = (relative <= np.array(limits)[closest])[:, 0]
        claimed = trips[inside]
        return [claimed[group] for group in members(closest[inside, 0], len(routes))]

    def _nearest(
        self, trips: Ints, others: Ints, k: int, progress: Progress, radii: Floats | None = None
    ) -> tuple[Ints, Floats]:
        """Places in `others`, and relative distances. Those beyond `radii` may be infinite."""
        comparer = self.compared.comparer
        if len(others) == 1:
            closest = np.full((len(trips), 1), others[0])
            distances = comparer.pairs(trips, closest[:, 0], progress)[:, None]
        else:
            closest, distances = comparer.nearest(trips, others, k, progress, radii)
        order = np.argsort(others)
        places = order[np.searchsorted(others, closest, sorter=order)]
        return places, self.compared.relative(distances, trips, closest)

    def _survey(self, trips: Ints, progress: Progress) -> list[Ints]:
        return self._merge(trips, progress, sketched=True)

    def _merge(self, trips: Ints, progress: Progress, sketched: bool = False) -> list[Ints]:
        if len(trips) < 2:
            return []
        square = self._square(trips, progress.part(0, 0.7), sketched)
        blurs = self.compared.blurs[trips]
        routes = merge_routes(square, blurs, self.detail, self.min_size, progress.part(0.7, 1))
        return [trips[route] for route in routes]

    def _square(self, trips: Ints, progress: Progress, sketched: bool = False) -> Floats:
        matrix = self.compared.sketched_matrix if sketched else self.compared.distances.matrix
        return self.compared.relative(squareform(matrix(trips, progress)), trips, trips)


@kernel
def _join_up_to(most: int, links: Ints, parents: Ints, sizes: Ints) -> None:
    for link in range(len(links)):
        a, b = root_of(parents, links[link, 0]), root_of(parents, links[link, 1])
        if a != b and sizes[a] + sizes[b] <= most:
            parents[b] = a
            sizes[a] += sizes[b]


def _without(trips: Ints, groups: list[Ints]) -> Ints:
    return trips[~np.isin(trips, np.concatenate([trips[:0], *groups]))]


def _left_by(routes: list[Route], trips: Ints) -> Ints:
    return _without(trips, [route.trips for route in routes])


def _gathered(
    find: Callable[[Ints, Progress], list[Ints]], crowds: list[Ints], progress: Progress
) -> list[Ints]:
    return [group for groups in each(find, crowds, progress) for group in groups]
