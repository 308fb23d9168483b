"""Finding routes among any number of trips, with a few thousand in memory at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import squareform

from ..arrays import Floats, Ints
from ..progress import Progress
from .compared import MOST_STORED, Distances
from .groups import members, sample
from .merging import RULES, merge_routes

SURVEY = 1_500  # trips sampled to spot the busier routes
WORTHWHILE = 0.1  # the share of the remaining trips that a survey must place to earn another
CLOSE_LOOK = 200  # trips sampled from around one route to see whether it is several
BLOCK = 300  # neighbouring trips that are clustered together
NEIGHBOURS = 4  # that tie a trip to its block
DELEGATES = 5  # trips that stand for a known route among those left over
MARGIN = 1.25  # how much further out a route's trips may lie than any that was sampled


@dataclass(frozen=True, eq=False)
class Finder:
    """Trips are indices of `distances`; `sizes` is what each one's distances are set against."""

    distances: Distances
    sizes: Floats
    detail: str
    min_size: int

    def find(self, progress: Progress) -> list[Ints]:
        """The members of each route."""
        trips = np.arange(len(self.sizes))
        if len(trips) <= MOST_STORED:
            return self._merge(trips, self.min_size, progress)[0]
        progress.info(
            f"Busy routes are found in seeded samples of {SURVEY:,} trips. All other trips are "
            "then compared with their nearest neighbours, so rare routes are found too."
        )
        routes, left = self._busy_routes(trips, progress.part(0, 0.7))
        routes = self._add_rare_routes(routes, left, progress.part(0.7, 1))
        return [route for route in routes if len(route) >= self.min_size]

    def _busy_routes(self, trips: Ints, progress: Progress) -> tuple[list[Ints], Ints]:
        """Routes that show in a sample, and the trips on none of them."""
        routes, strays = [], []
        unplaced = trips
        while len(unplaced) > SURVEY:
            start, before = 1 - len(unplaced) / len(trips), len(unplaced)
            crowds, unplaced = self._extend(
                unplaced, SURVEY, RULES[self.detail].near, progress.part(start, start)
            )
            steps = start + np.cumsum([0, *map(len, crowds)]) / len(trips)
            for index, crowd in enumerate(crowds):
                part = progress.part(*steps[index : index + 2])
                found, rest = self._extend(crowd, CLOSE_LOOK, RULES[self.detail].same, part)
                routes += found
                strays.append(rest)
            if len(unplaced) > (1 - WORTHWHILE) * before:
                break
        return routes, np.concatenate([unplaced, *strays])

    def _extend(
        self, trips: Ints, most: int, least_reach: float, progress: Progress
    ) -> tuple[list[Ints], Ints]:
        """The routes of a sample, with every trip within their reach; and the other trips."""
        chosen = sample(trips, most)
        routes, square = self._merge(chosen, min(self.min_size, 3), progress.part(0, 0.8))
        if not routes or len(chosen) == len(trips):
            return routes, np.setdiff1d(trips, np.concatenate([trips[:0], *routes]))
        medoids, reach = np.empty(len(routes), np.int64), np.empty(len(routes))
        for index, route in enumerate(routes):
            rows = np.searchsorted(chosen, route)
            within = square[np.ix_(rows, rows)]
            central = within.sum(axis=1).argmin()
            medoids[index], reach[index] = route[central], MARGIN * within[central].max()
        closest, distances = self.distances.nearest(
            trips, medoids, 1, progress=progress.part(0.8, 1)
        )
        route_of = np.zeros(len(self.sizes), np.int64)
        route_of[medoids] = np.arange(len(routes))
        nearest = route_of[closest[:, 0]]
        relative = distances[:, 0] / np.sqrt(self.sizes[trips] * self.sizes[closest[:, 0]])
        rest, *routes = members(
            np.where(relative <= np.maximum(reach, least_reach)[nearest], nearest + 1, 0)
        )
        return [trips[route] for route in routes if len(route)], trips[rest]

    def _add_rare_routes(self, routes: list[Ints], left: Ints, progress: Progress) -> list[Ints]:
        """Cluster the leftovers beside a few trips of each known route, which they may join."""
        route_of = np.full(len(self.sizes), -1)
        for index, route in enumerate(routes):
            route_of[route] = index
        trips = np.sort(np.concatenate([left, *(sample(route, DELEGATES) for route in routes)]))
        count, done = len(routes), 0
        for block in self._blocks(trips, progress.part(0, 0.5)) if len(left) else ():
            part = progress.part(*(0.5 + 0.5 * np.array([done, done + len(block)]) / len(trips)))
            done += len(block)
            for group in self._merge(block, min(self.min_size, 3), part)[0]:
                known, new = group[route_of[group] >= 0], group[route_of[group] < 0]
                if not len(known):
                    route_of[new], count = count, count + 1
                elif len(new):
                    route_of[new] = route_of[self.distances.nearest(new, known, 1)[0][:, 0]]
        return members(route_of + 1)[1:]

    def _blocks(self, trips: Ints, progress: Progress) -> list[Ints]:
        """Join trips to their neighbours, the closest first, for as long as they fit in a block."""
        if len(trips) <= SURVEY:
            return [trips]
        closest, distances = self.distances.nearest(trips, trips, NEIGHBOURS + 1, progress=progress)
        order = np.argsort((distances / self.sizes[trips, None]).ravel(), kind="stable")
        a, b = order // (NEIGHBOURS + 1), np.searchsorted(trips, closest.ravel()[order])
        blocks = DisjointSet(range(len(trips)))
        for done, (first, second) in enumerate(zip(a.tolist(), b.tolist(), strict=True)):
            if done % 10_000 == 0:
                progress(1.0)
            if blocks.subset_size(first) + blocks.subset_size(second) <= BLOCK:
                blocks.merge(first, second)
        return [trips[sorted(block)] for block in blocks.subsets()]

    def _merge(self, trips: Ints, min_size: int, progress: Progress) -> tuple[list[Ints], Floats]:
        square = squareform(self.distances.matrix(trips, progress=progress.part(0, 0.7)))
        roots = np.sqrt(self.sizes[trips])
        square /= np.outer(roots, roots)
        routes = merge_routes(square, self.detail, min_size, progress.part(0.7, 1))
        return [trips[route] for route in routes], square
