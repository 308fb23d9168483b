"""Finding routes among any number of trips, with a few thousand in memory at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from ...arrays import Floats, Ints
from ...jit import kernel
from ...progress import Progress
from ...union_find import components, root_of, roots
from ..compared import MOST_STORED, Compared
from ..labels import members, sample
from .merging import RULES, TIGHT, merge_routes, stands_clear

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
        routes = self._joined(routes, progress.part(0.85, 0.93))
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
            routes = self._outlines(self._merge(sample(unplaced, SURVEY), waiting), waiting)
            crowds = self._claim(unplaced, routes, [route.reach for route in routes], waiting)
            unplaced = _without(unplaced, crowds)
            for crowd, part in _each(crowds, progress.part(start, 1 - len(unplaced) / len(trips))):
                found = self._merge(sample(crowd, CLOSE_LOOK), part.part(0, 0.8))
                if len(crowd) > CLOSE_LOOK:
                    routes = self._outlines(found, part.part(0.8, 0.9))
                    found = self._claim(
                        crowd, routes, [route.core for route in routes], part.part(0.9, 1)
                    )
                groups += found
            if len(unplaced) > (1 - WORTHWHILE) * before:
                break
        return groups

    def _rare_routes(self, trips: Ints, progress: Progress) -> list[Route]:
        routes = []
        for block, part in _each(self._blocks(trips, progress.part(0, 0.5)), progress.part(0.5, 1)):
            routes += self._confirmed(self._merge(block, part.part(0, 0.8)), part.part(0.8, 1))
        return routes

    def _confirmed(self, groups: list[Ints], progress: Progress) -> list[Route]:
        """A small loose group may seem to stand clear only because it was seen on its own."""
        return [
            route
            for route in self._outlines(groups, progress)
            if route.spread <= TIGHT
            or len(route.trips) > BLOCK
            or self._stands_clear(route, progress.part(1, 1))
        ]

    def _stands_clear(self, route: Route, progress: Progress) -> bool:
        probes = sample(route.trips, PROBES)
        closest, distances = self.compared.distances.nearest(
            probes, None, len(route.trips), progress
        )
        relative = self.compared.relative(distances, probes, closest)
        outside = np.where(np.isin(closest, route.trips), np.inf, relative).min(axis=1)
        return stands_clear(route.spread, len(route.trips), outside)

    def _blocks(self, trips: Ints, progress: Progress) -> list[Ints]:
        """Join trips to their neighbours, the closest first, for as long as they fit in a block."""
        if len(trips) <= SURVEY:
            return [trips]
        closest, relative = self._nearest(trips, trips, NEIGHBOURS + 1, progress.part(0, 0.9))
        order = np.argsort(relative.ravel(), kind="stable")
        links = np.column_stack((order // (NEIGHBOURS + 1), closest.ravel()[order]))
        every = np.arange(len(trips), dtype=np.int64)
        parents = every.copy()
        _join_up_to(BLOCK, links.astype(np.int64), parents, np.ones_like(every))
        blocks = np.unique(roots(parents, every), return_inverse=True)[1]
        return [trips[block] for block in members(blocks)]

    def _joined(self, routes: list[Route], progress: Progress) -> list[Route]:
        """Routes that different samples or blocks found parts of, made whole."""
        if len(routes) < 2:
            return routes
        routes = sorted(routes, key=lambda route: len(route.trips))
        centres, reach = np.array([r.centre for r in routes]), np.array([r.reach for r in routes])
        closest, relative = self._nearest(centres, centres, NEIGHBOURS + 1, progress.part(0, 0.1))
        # Each joins one larger route at most, so that no fragment can bridge two.
        every = np.arange(len(routes))
        near = (relative <= reach[:, None] + reach[closest]) & (closest > every[:, None])
        joins = every.copy()
        for piece, route in enumerate(routes):
            done = 0.1 + 0.5 * piece / len(routes)
            waiting = progress.part(done, done)
            larger = closest[piece, near[piece]]
            ones = (other for other in larger if self._are_one(route, routes[other], waiting))
            joins[piece] = next(ones, piece)
        if np.array_equal(joins, every):
            return routes
        wholes = members(components(len(routes), every, joins))
        kept = [routes[parts[0]] for parts in wholes if len(parts) == 1]
        joined = [
            np.sort(np.concatenate([routes[part].trips for part in parts]))
            for parts in wholes
            if len(parts) > 1
        ]
        return self._joined(
            kept + self._outlines(joined, progress.part(0.6, 0.7)), progress.part(0.7, 1)
        )

    def _are_one(self, first: Route, second: Route, progress: Progress) -> bool:
        sides = [sample(route.trips, CLOSE_LOOK // 2) for route in (first, second)]
        return any(
            all(np.isin(side, group).mean() > 0.5 for side in sides)
            for group in self._merge(np.sort(np.concatenate(sides)), progress)
        )

    def _outlines(self, groups: list[Ints], progress: Progress) -> list[Route]:
        rules, routes = RULES[self.detail], []
        for trips, part in _each(groups, progress):
            chosen = sample(trips, OUTLINE)
            square = self._square(chosen, part)
            central = square.sum(axis=1).argmin()
            farthest, usual = MARGIN * square[central].max(), np.median(square[central])
            core = max(min(CORE * usual, farthest), rules.same)
            spread = square.sum() / max(len(chosen) * (len(chosen) - 1), 1)
            routes.append(Route(trips, chosen[central], spread, core, max(farthest, rules.near)))
        return routes

    def _claim(
        self, trips: Ints, routes: list[Route], limits: list[float], progress: Progress
    ) -> list[Ints]:
        """For each route, the trips that are nearest to it and within its limit."""
        if not routes or not len(trips):
            return [trips[:0] for _ in routes]
        centres = np.array([route.centre for route in routes])
        closest, relative = self._nearest(trips, centres, 1, progress)
        inside = (relative <= np.array(limits)[closest])[:, 0]
        claimed = trips[inside]
        return [claimed[group] for group in members(closest[inside, 0], len(routes))]

    def _nearest(
        self, trips: Ints, others: Ints, k: int, progress: Progress
    ) -> tuple[Ints, Floats]:
        """Places in `others`, and relative distances."""
        closest, distances = self.compared.distances.nearest(trips, others, k, progress=progress)
        order = np.argsort(others)
        places = order[np.searchsorted(others, closest, sorter=order)]
        return places, self.compared.relative(distances, trips, closest)

    def _merge(self, trips: Ints, progress: Progress) -> list[Ints]:
        if len(trips) < 2:
            return []
        square = self._square(trips, progress.part(0, 0.7))
        blurs = self.compared.blurs[trips]
        routes = merge_routes(square, blurs, self.detail, self.min_size, progress.part(0.7, 1))
        return [trips[route] for route in routes]

    def _square(self, trips: Ints, progress: Progress) -> Floats:
        square = squareform(self.compared.distances.matrix(trips, progress))
        return self.compared.relative(square, trips, trips)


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


def _each(groups: Sequence[Ints], progress: Progress) -> Iterator[tuple[Ints, Progress]]:
    """The groups that are not empty, each with its share of the progress."""
    total, done = sum(map(len, groups)), 0
    for group in filter(len, groups):
        yield group, progress.part(done / total, (done + len(group)) / total)
        done += len(group)
