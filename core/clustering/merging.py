"""Average linkage that refuses to merge what the data shows to be different routes.

Distances here are shares of the trips' own extent, so the rules hold for a room and a country.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Progress
from .valley import valley_depth


@dataclass(frozen=True)
class Rules:
    """What one level of detail means."""

    same: float  # groups this close are always one route
    near: float  # a trip this close to a route is never a stray
    apart: float  # groups this far apart are never one route
    grains: float  # a route is at most this many neighbour distances wide
    valley: float  # standard errors of a dip in density that parts two routes


RULES = {
    "coarser": Rules(same=0.08, near=0.12, apart=0.45, grains=40, valley=4),
    "normal": Rules(same=0.01, near=0.04, apart=0.3, grains=15, valley=3),
    "finer": Rules(same=0.003, near=0.015, apart=0.12, grains=6, valley=2),
}
GAP = 2  # spreads of empty space that part two groups
ISOLATION = 2  # spreads from a loose group to the next; chance groups lie at about 1.5
OWN_GRAINS = 2
NEIGHBOURHOOD = 100  # trips
OVERLAP = 1.5  # groups within this many spreads are too mingled to be parted
VALLEY_SIZE = 5  # trips on either side


def merge_routes(square: Floats, detail: str, min_size: int, progress: Progress) -> list[Ints]:
    """The members of each route, from the square of relative distances."""
    share = 1 if detail == "normal" else 0.5
    groups = _merged(square, RULES["normal"], min_size, progress.part(0, share))
    routes = [group for group in np.flatnonzero(groups.size >= min_size) if groups.is_route(group)]
    if detail != "normal":
        # The detail decides how regular trips are divided, not whether there are any.
        regular = np.zeros(len(square), bool)
        for route in routes:
            regular[groups.members[route]] = True
        groups = _merged(square, RULES[detail], min_size, progress.part(share, 1))
        large = np.flatnonzero(groups.size >= min_size)
        routes = [group for group in large if regular[groups.members[group]].sum() >= min_size]
    return [np.sort(groups.members[route]) for route in routes]


def _merged(square: Floats, rules: Rules, min_size: int, progress: Progress) -> "_Groups":
    groups = _Groups(square, rules, min(min_size, 3))
    merges = 0
    while pair := groups.closest():
        progress(merges / len(square))
        if groups.differ(*pair):
            groups.refuse(*pair)
        else:
            groups.merge(*pair)
            merges += 1
    return groups


class _Groups:
    """Every trip starts as a group, and a merged group keeps the index of its larger part.

    A trip's grain is the distance to its nearest neighbours: how closely such trips repeat.
    """

    def __init__(self, square: Floats, rules: Rules, least: int) -> None:
        count = len(square)
        self.square, self.rules, self.least = square, rules, least
        self.members = list(np.arange(count)[:, None])
        self.size = np.ones(count, np.int64)
        self.spread = np.zeros(count)  # mean distance within
        self.between = square.copy()  # mean distance between
        np.fill_diagonal(self.between, np.inf)
        self.open = self.between <= rules.apart  # pairs still to be judged
        self.log_grains = _log_grains(square, least - 1, rules.near / rules.grains)
        self.partner, self.distance = np.zeros(count, np.int64), np.zeros(count)
        self._find_partners(np.arange(count))

    def closest(self) -> tuple[int, int] | None:
        """The nearest pair still to be judged, the larger first."""
        a = int(self.distance.argmin())
        b = int(self.partner[a])
        if self.distance[a] == np.inf:
            return None
        return (a, b) if self.size[a] >= self.size[b] else (b, a)

    def differ(self, a: int, b: int) -> bool:
        distance, rules = self.between[a, b], self.rules
        if distance <= rules.same:
            return False
        if distance > self._width_limit(a):
            return True
        if self.size[b] < self.least:
            return False
        if distance > self._width_limit(b):
            return True
        if distance <= OVERLAP * min(self.spread[a], self.spread[b]):
            return False
        return self._gap_parts(a, b) or (
            self.size[b] >= VALLEY_SIZE
            and distance > 2 * rules.same
            and valley_depth(self.square, self.members[a], self.members[b]) > rules.valley
        )

    def _width_limit(self, group: int) -> float:
        own, around = np.exp(self.log_grains[group])
        return max(self.rules.grains * min(own, around), OWN_GRAINS * own)

    def _gap_parts(self, a: int, b: int) -> bool:
        """No trip of one group comes near the other, and neither is a mere fringe of the other."""
        spreads, evidence = self.spread[[a, b]], self.size[[a, b]] - 1
        wide = GAP * np.average(spreads, weights=evidence) * _doubt(evidence.sum())
        if self.between[a, b] <= max(wide, OVERLAP * spreads.max()):
            return False
        return self.square[np.ix_(self.members[a], self.members[b])].min() > max(
            wide, self.rules.same
        )

    def is_route(self, group: int) -> bool:
        """Its trips repeat closely, or it stands clear of all others. Else it formed by chance."""
        grain = np.exp(self.log_grains[group, 0])
        if grain <= self.rules.near:
            return True
        width = min(self.spread[group], OWN_GRAINS * grain)
        return self.between[group].min() > ISOLATION * width * _doubt(self.size[group] - 1)

    def refuse(self, a: int, b: int) -> None:
        self.open[a, b] = self.open[b, a] = False
        self._find_partners(np.array([a, b]))

    def merge(self, a: int, b: int) -> None:
        na, nb = int(self.size[a]), int(self.size[b])
        total = self.spread[a] * na * (na - 1) + self.spread[b] * nb * (nb - 1)
        self.spread[a] = (total + 2 * self.between[a, b] * na * nb) / ((na + nb) * (na + nb - 1))
        self.log_grains[a] = (self.log_grains[a] * na + self.log_grains[b] * nb) / (na + nb)
        self.members[a] = np.concatenate((self.members[a], self.members[b]))
        self.size[a], self.size[b] = na + nb, 0

        between = (self.between[a] * na + self.between[b] * nb) / (na + nb)
        still_open = between <= self.rules.apart
        if 4 * nb < na:  # a group that has hardly changed is not judged again
            still_open &= self.open[a] | (self.between[a] > self.rules.apart)
        self.between[a] = self.between[:, a] = between
        self.open[a] = self.open[:, a] = still_open
        self.between[b] = self.between[:, b] = np.inf
        self.open[b] = self.open[:, b] = False
        stale = ((self.partner == a) | (self.partner == b)) & (self.distance < np.inf)
        stale[[a, b]] = True
        self._find_partners(np.flatnonzero(stale))

    def _find_partners(self, groups: Ints) -> None:
        distances = np.where(self.open[groups], self.between[groups], np.inf)
        self.partner[groups], self.distance[groups] = distances.argmin(1), distances.min(1)


def _log_grains(square: Floats, rank: int, least: float) -> Floats:
    """For each trip, its own grain and that of the more regular trips around it."""
    rank, around = min(rank, len(square) - 1), min(NEIGHBOURHOOD, len(square) - 1)
    closest = np.argpartition(square, around, axis=1)[:, : around + 1]
    own = np.partition(np.take_along_axis(square, closest, axis=1), rank, axis=1)[:, rank]
    own = np.log(np.maximum(own, least))
    return np.column_stack((own, np.quantile(own[closest], 0.25, axis=1)))


def _doubt(evidence: int) -> float:
    """A spread measured on few trips may be small by chance, and is enlarged by this."""
    return 1 + 2 / max(evidence, 1)
