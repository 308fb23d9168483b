"""Average linkage that refuses to merge what the data shows to be different routes.

Distances here are shares of the trips' own extent, so the rules hold for a room and a country.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...progress import Progress
from .linking import Groups, merge_until_in_doubt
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
ODDS = 12  # against a loose group standing so clear by chance
NEIGHBOURHOOD = 100  # the trips around a trip


def merge_routes(
    square: Floats, blurs: Floats, detail: str, min_size: int, progress: Progress
) -> list[Ints]:
    """The members of each route, from the square of relative distances and `Compared.blurs`."""
    share = 1 if detail == "normal" else 0.5
    regular = np.zeros(len(square), bool)
    groups = _merged(square, blurs, RULES["normal"], min_size, progress.part(0, share))
    if detail != "normal":
        # Another detail divides the regular trips differently, and must not lose them for that.
        for route in _routes(groups, min_size, regular):
            regular[route] = True
        groups = _merged(square, blurs, RULES[detail], min_size, progress.part(share, 1))
    return _routes(groups, min_size, regular)


def stands_clear(spread: float, size: int, outside: Floats) -> bool:
    """Whether a group's trips are nearer to each other than to their nearest trips `outside`."""
    # Each further trip makes it less likely that a given clearance came by chance.
    return bool(np.median(outside) > spread * ODDS ** (1 / (size - 1)))


def _merged(
    square: Floats, blurs: Floats, rules: Rules, min_size: int, progress: Progress
) -> Groups:
    grains = _log_grains(square, min_size - 1, rules.near / rules.grains)
    groups, a, b = Groups.of(square, blurs, grains, rules.apart), -1, -1
    limits = float(rules.same), float(rules.apart), float(rules.grains)
    while True:
        progress(1 - np.count_nonzero(groups.size) / len(square))
        is_done, a, b = merge_until_in_doubt(groups, a, b, *limits, min_size)
        if is_done:
            return groups
        sides = (np.flatnonzero(groups.group == side) for side in (a, b))
        if a >= 0 and valley_depth(square, *sides) > rules.valley:
            groups.open[a, b] = groups.open[b, a] = False
            a = b = -1


def _routes(groups: Groups, min_size: int, regular: Bools) -> list[Ints]:
    """A loose group that does not stand clear formed by chance, but its tight parts did not."""
    routes: list[Ints] = []
    for group in np.flatnonzero(groups.size >= min_size).tolist():
        is_inside = groups.group == group
        inside = np.flatnonzero(is_inside)
        outside = groups.square[inside].min(axis=1, initial=np.inf, where=~is_inside)
        clear = stands_clear(groups.spread[group], len(inside), outside)
        if clear or regular[inside].sum() >= min_size:
            routes.append(inside)
        else:
            parts = groups.tight[inside]
            routes += [inside[parts == part] for part in np.unique(parts[parts >= 0])]
    return [route for route in routes if len(route) >= min_size]


def _log_grains(square: Floats, rank: int, least: float) -> Floats:
    """For each trip, its own grain and that of the more regular trips around it."""
    rank, around = min(rank, len(square) - 1), min(NEIGHBOURHOOD, len(square) - 1)
    closest = np.argpartition(square, around, axis=1)[:, : around + 1]
    own = np.partition(np.take_along_axis(square, closest, axis=1), rank, axis=1)[:, rank]
    own = np.log(np.maximum(own, least))
    ordered, place = np.sort(own[closest], axis=1), around / 4
    lower, upper = ordered[:, math.floor(place)], ordered[:, math.ceil(place)]
    return np.column_stack((own, lower + (upper - lower) * (place % 1)))
