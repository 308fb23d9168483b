"""Average linkage that refuses to merge what the data shows to be different routes.

Distances here are shares of the trips' own extent, so the rules hold for a room and a country.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...progress import Progress
from .valley import valley_depth


@dataclass(frozen=True)
class Rules:
    """What one level of detail means."""

    same: float  # groups this close are always one route
    near: float  # a trip this close to a route is never a stray
    apart: float  # groups this far apart are never one route
    grains: float  # a route is at most this many neighbour distances wide
    valley: float  # standard errors of a dip in density that parts two routes
    street: float  # metres from a route's line within which a trip lies along it,
    corridor: float  # or this share of the line's extent if that is more
    same_way: float  # of its length, that a busy route must share with another to be one with it


RULES = {
    "coarser": Rules(
        0.08, near=0.12, apart=0.45, grains=50, valley=4, street=100, corridor=0.3, same_way=0.8
    ),
    "normal": Rules(
        0.01, near=0.04, apart=0.3, grains=20, valley=3, street=100, corridor=0.02, same_way=0.9
    ),
    "finer": Rules(
        0.003, near=0.015, apart=0.12, grains=8, valley=2, street=50, corridor=0.005, same_way=0.99
    ),
}
GAP = 2  # spreads of empty space that part two groups
TIGHT = 2 * RULES["normal"].near  # a spread that trips do not reach by chance
ODDS = 12  # against a loose group standing so clear by chance
OWN_GRAINS = 2  # the width that a route may have however regular the trips around it are
NEIGHBOURHOOD = 100  # the trips around a trip
SPARSER = 1.5  # times the step between fixes, which makes another kind of recording
OVERLAP = 1.5  # groups within this many spreads are too mingled to be parted
VALLEY_SIZE = 5  # trips on either side


def merge_routes(
    square: Floats, blurs: Floats, detail: str, min_size: int, progress: Progress
) -> list[Ints]:
    """The members of each route, from the square of relative distances and `Compared.blurs`."""
    share = 1 if detail == "normal" else 0.5
    regular = np.zeros(len(square), bool)
    groups = _merged(square, blurs, RULES["normal"], min_size, progress.part(0, share))
    if detail != "normal":
        # Another detail divides the regular trips differently, and must not lose them for that.
        for route in groups.routes(regular):
            regular[route] = True
        groups = _merged(square, blurs, RULES[detail], min_size, progress.part(share, 1))
    return groups.routes(regular)


def stands_clear(spread: float, size: int, outside: Floats) -> bool:
    """Whether a group's trips are nearer to each other than to their nearest trips `outside`."""
    # Each further trip makes it less likely that a given clearance came by chance.
    return bool(np.median(outside) > spread * ODDS ** (1 / (size - 1)))


def _merged(
    square: Floats, blurs: Floats, rules: Rules, min_size: int, progress: Progress
) -> "_Groups":
    groups = _Groups(square, blurs, rules, min_size)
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

    def __init__(self, square: Floats, blurs: Floats, rules: Rules, min_size: int) -> None:
        count = len(square)
        self.square, self.rules, self.min_size = square, rules, min_size
        self.members = list(np.arange(count)[:, None])
        self.tight: list[list[Ints]] = [[] for _ in range(count)]  # its largest tight parts
        self.size = np.ones(count, np.int64)
        self.spread = np.zeros(count)  # mean distance within
        self.blur = np.minimum(blurs, TIGHT)
        self.between = square.copy()  # mean distance between
        np.fill_diagonal(self.between, np.inf)
        self.open = self.between <= rules.apart  # pairs still to be judged
        self.log_grains = _log_grains(square, min_size - 1, rules.near / rules.grains)
        # Each group's nearest open partner. Merges elsewhere can only move that further away.
        self.partner, self.distance = np.zeros(count, np.int64), np.zeros(count)

    def closest(self) -> tuple[int, int] | None:
        """The nearest pair still to be judged, the larger first."""
        while self.distance[a := int(self.distance.argmin())] < np.inf:
            b = int(self.partner[a])
            if self.open[a, b] and self.between[a, b] == self.distance[a]:
                return (a, b) if self.size[a] >= self.size[b] else (b, a)
            self._find_partner(a)
        return None

    def differ(self, a: int, b: int) -> bool:
        """Whether `b` is a stray or another route, beside the larger `a`."""
        distance, rules = self.between[a, b], self.rules
        if distance <= rules.same:
            return False
        sharper, coarser = sorted((self.blur[a], self.blur[b]))
        # Sparse fixes cut the corners of a route that dense ones follow.
        if distance <= coarser and coarser > SPARSER * sharper:
            return False
        # Where trips repeat to the metre, a small detour already makes another way.
        own, around = np.exp(self.log_grains[a])
        if distance > max(rules.grains * min(own, around), OWN_GRAINS * own):
            return True
        if self.size[b] < self.min_size:
            return False
        if distance > rules.grains * np.exp(self.log_grains[b, 0]):
            return True
        if distance <= OVERLAP * min(self.spread[a], self.spread[b]):
            return False
        return self._gap_parts(a, b) or (
            self.size[b] >= VALLEY_SIZE
            and distance > 2 * rules.same
            and valley_depth(self.square, self.members[a], self.members[b]) > rules.valley
        )

    def _gap_parts(self, a: int, b: int) -> bool:
        """No trip of one group comes near the other, and neither is a mere fringe of the other."""
        spreads, evidence = self.spread[[a, b]], self.size[[a, b]] - 1
        wide = GAP * np.average(spreads, weights=evidence) * _doubt(int(evidence.sum()))
        if self.between[a, b] <= max(wide, OVERLAP * spreads.max()):
            return False
        gap = self.square[np.ix_(self.members[a], self.members[b])].min()
        return bool(gap > max(wide, self.rules.same))

    def routes(self, regular: Bools) -> list[Ints]:
        """A loose group that does not stand clear formed by chance, but its tight parts did not."""
        routes: list[Ints] = []
        for group in np.flatnonzero(self.size >= self.min_size).tolist():
            inside = self.members[group]
            outside = np.delete(self.square[inside], inside, axis=1).min(axis=1, initial=np.inf)
            clear = stands_clear(self.spread[group], len(inside), outside)
            routes += (
                [inside] if clear or regular[inside].sum() >= self.min_size else self.tight[group]
            )
        return [np.sort(route) for route in routes if len(route) >= self.min_size]

    def refuse(self, a: int, b: int) -> None:
        self.open[a, b] = self.open[b, a] = False

    def merge(self, a: int, b: int) -> None:
        na, nb = int(self.size[a]), int(self.size[b])
        total = self.spread[a] * na * (na - 1) + self.spread[b] * nb * (nb - 1)
        self.spread[a] = (total + 2 * self.between[a, b] * na * nb) / ((na + nb) * (na + nb - 1))
        self.log_grains[a] = (self.log_grains[a] * na + self.log_grains[b] * nb) / (na + nb)
        self.blur[a] = (self.blur[a] * na + self.blur[b] * nb) / (na + nb)
        self.members[a] = np.concatenate((self.members[a], self.members[b]))
        self.size[a], self.size[b] = na + nb, 0
        is_tight = self.spread[a] <= TIGHT and np.exp(self.log_grains[a, 0]) <= TIGHT / 2
        self.tight[a] = [self.members[a]] if is_tight else self.tight[a] + self.tight[b]

        between = (self.between[a] * na + self.between[b] * nb) / (na + nb)
        still_open = between <= self.rules.apart
        if 4 * nb < na:  # a group that has hardly changed is not judged again
            still_open &= self.open[a] | (self.between[a] > self.rules.apart)
        self.between[a] = self.between[:, a] = between
        self.open[a] = self.open[:, a] = still_open
        self.between[b] = self.between[:, b] = np.inf
        self.open[b] = self.open[:, b] = False
        self.distance[b] = np.inf
        self._find_partner(a)

    def _find_partner(self, group: int) -> None:
        distances = np.where(self.open[group], self.between[group], np.inf)
        self.partner[group] = distances.argmin()
        self.distance[group] = distances[self.partner[group]]


def _log_grains(square: Floats, rank: int, least: float) -> Floats:
    """For each trip, its own grain and that of the more regular trips around it."""
    rank, around = min(rank, len(square) - 1), min(NEIGHBOURHOOD, len(square) - 1)
    closest = np.argpartition(square, around, axis=1)[:, : around + 1]
    own = np.partition(np.take_along_axis(square, closest, axis=1), rank, axis=1)[:, rank]
    own = np.log(np.maximum(own, least))
    return np.column_stack((own, np.quantile(own[closest], 0.25, axis=1)))


def _doubt(evidence: int) -> float:
    """A spread measured on few trips may be small by chance, and is enlarged by this."""
    return 1 + 2 / evidence
