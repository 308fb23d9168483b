"""The kernel of `merging`: judges the nearest two groups of trips, again and again."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import inlined, kernel

TIGHT = 0.08  # a spread that trips do not reach by chance
GAP = 2  # spreads of empty space that part two groups
OWN_GRAINS = 2  # the width that a route may have however regular the trips around it are
SPARSER = 1.5  # times the step between fixes, which makes another kind of recording
OVERLAP = 1.5  # groups within this many spreads are too mingled to be parted
VALLEY_SIZE = 5  # trips on either side
EFFORT = 2_000  # steps between reports
ONE, TWO, IN_DOUBT = range(3)


class Groups(NamedTuple):
    """Every trip starts as a group, and a merged group keeps the index of its larger part.

    A trip's grain is the distance to its nearest neighbours: how closely such trips repeat.
    """

    square: Floats
    group: Ints  # of each trip
    tight: Ints  # the largest tight group that each trip has been in, or -1
    size: Ints
    spread: Floats  # mean distance within
    blur: Floats
    log_grains: Floats  # its own, and that of the trips around it
    between: Floats  # mean distance between
    open: Bools  # pairs still to be judged
    # Each group's nearest open partner. Merges elsewhere can only move that further away.
    partner: Ints
    distance: Floats

    @classmethod
    def of(cls, square: Floats, blurs: Floats, log_grains: Floats, apart: float) -> "Groups":
        every, between = np.arange(len(square), dtype=np.int64), square.copy()
        np.fill_diagonal(between, np.inf)
        return cls(
            square=np.ascontiguousarray(square),
            group=every,
            tight=np.full_like(every, -1),
            size=np.ones_like(every),
            spread=np.zeros(len(every)),
            blur=np.minimum(blurs, TIGHT),
            log_grains=log_grains,
            between=between,
            open=between <= apart,
            partner=np.zeros_like(every),
            distance=np.zeros(len(every)),
        )


@kernel
def merge_until_in_doubt(
    groups: Groups, a: int, b: int, same: float, apart: float, grains: float, min_size: int
) -> tuple[bool, int, int]:
    """Merges `a` and `b`, unless they are -1, and goes on from there.

    Gives whether it is done and, if it stopped at one, the pair that only a valley would part.
    """
    effort = EFFORT
    while a >= 0 or effort > 0:
        effort -= 1
        if a >= 0:
            _merge(groups, a, b, apart)
        else:
            a = 0
            for group in range(len(groups.size)):
                a = group if groups.distance[group] < groups.distance[a] else a
            if groups.distance[a] == np.inf:
                return True, -1, -1
            b = groups.partner[a]
            if groups.open[a, b] and groups.between[a, b] == groups.distance[a]:
                larger, smaller = (a, b) if groups.size[a] >= groups.size[b] else (b, a)
                verdict = _judged(groups, larger, smaller, same, grains, min_size)
                if verdict == IN_DOUBT:
                    return False, larger, smaller
                if verdict == ONE:
                    a, b = larger, smaller
                    continue
                groups.open[a, b] = groups.open[b, a] = False
        partner, least = 0, np.inf
        for other in range(len(groups.size)):
            if groups.open[a, other] and groups.between[a, other] < least:
                partner, least = other, groups.between[a, other]
        groups.partner[a], groups.distance[a] = partner, least
        a = -1
    return False, -1, -1


@inlined
def _judged(groups: Groups, a: int, b: int, same: float, grains: float, min_size: int) -> int:
    """`TWO` if `b` is a stray or another route, beside the larger `a`."""
    distance = groups.between[a, b]
    if distance <= same:
        return ONE
    sharper, coarser = min(groups.blur[a], groups.blur[b]), max(groups.blur[a], groups.blur[b])
    # Sparse fixes cut the corners of a route that dense ones follow.
    if distance <= coarser and coarser > SPARSER * sharper:
        return ONE
    # Where trips repeat to the metre, a small detour already makes another way.
    own, around = math.exp(groups.log_grains[a, 0]), math.exp(groups.log_grains[a, 1])
    if distance > max(grains * min(own, around), OWN_GRAINS * own):
        return TWO
    if groups.size[b] < min_size:
        return ONE
    if distance > grains * math.exp(groups.log_grains[b, 0]):
        return TWO
    if distance <= OVERLAP * min(groups.spread[a], groups.spread[b]):
        return ONE
    if _gap_parts(groups, a, b, same):
        return TWO
    return IN_DOUBT if groups.size[b] >= VALLEY_SIZE and distance > 2 * same else ONE


@inlined
def _gap_parts(groups: Groups, a: int, b: int, same: float) -> bool:
    """No trip of one group comes near the other, and neither is a mere fringe of the other."""
    of_a, of_b = groups.size[a] - 1, groups.size[b] - 1
    spread = (groups.spread[a] * of_a + groups.spread[b] * of_b) / (of_a + of_b)
    wide = (
        GAP * spread * (1 + 2 / (of_a + of_b))
    )  # measured on few trips, it may be small by chance
    if groups.between[a, b] <= max(wide, OVERLAP * max(groups.spread[a], groups.spread[b])):
        return False
    for i in range(len(groups.group)):
        for j in range(len(groups.group) if groups.group[i] == b else 0):
            if groups.group[j] == a and groups.square[i, j] <= max(wide, same):
                return False
    return True


@inlined
def _merge(groups: Groups, a: int, b: int, apart: float) -> None:
    between, is_open, log_grains = groups.between, groups.open, groups.log_grains
    na, nb = groups.size[a], groups.size[b]
    total = groups.spread[a] * na * (na - 1) + groups.spread[b] * nb * (nb - 1)
    groups.spread[a] = (total + 2 * between[a, b] * na * nb) / ((na + nb) * (na + nb - 1))
    for k in range(2):
        log_grains[a, k] = (log_grains[a, k] * na + log_grains[b, k] * nb) / (na + nb)
    groups.blur[a] = (groups.blur[a] * na + groups.blur[b] * nb) / (na + nb)
    groups.size[a], groups.size[b], groups.distance[b] = na + nb, 0, np.inf
    is_tight = groups.spread[a] <= TIGHT and math.exp(log_grains[a, 0]) <= TIGHT / 2
    for k in range(len(groups.size)):
        if groups.group[k] == a or groups.group[k] == b:
            groups.group[k] = a
            groups.tight[k] = a if is_tight else groups.tight[k]
        if groups.size[k] or k == b:
            mean = (between[a, k] * na + between[b, k] * nb) / (na + nb)
            # A group that has hardly changed is not judged again.
            is_due = 4 * nb >= na or is_open[a, k] or between[a, k] > apart
            between[a, k] = between[k, a] = mean
            is_open[a, k] = is_open[k, a] = is_due and mean <= apart
            is_open[b, k] = is_open[k, b] = False
