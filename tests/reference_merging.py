"""The rules of `merge_routes` at normal detail, with no kernel and no shortcuts in the search."""

import numpy as np

from trajlab.core.clustering.routes.linking import (
    GAP,
    OVERLAP,
    OWN_GRAINS,
    SPARSER,
    TIGHT,
    VALLEY_SIZE,
)
from trajlab.core.clustering.routes.merging import NEIGHBOURHOOD, RULES, stands_clear
from trajlab.core.clustering.routes.valley import valley_depth

NORMAL = RULES["normal"]


def merge_routes(square, blurs, min_size):
    own = np.log(np.maximum(np.sort(square)[:, min_size - 1], NORMAL.near / NORMAL.grains))
    around = np.quantile(own[np.argsort(square)[:, : NEIGHBOURHOOD + 1]], 0.25, axis=1)
    blurs = np.minimum(blurs, TIGHT)

    def grain(logs, group):
        return np.exp(logs[group].mean())

    def spread(group):
        return square[np.ix_(group, group)].sum() / max(len(group) * (len(group) - 1), 1)

    def between(a, b):
        return square[np.ix_(a, b)].mean()

    def differ(a, b):
        distance, (sharper, coarser) = between(a, b), sorted((blurs[a].mean(), blurs[b].mean()))
        if distance <= NORMAL.same or (distance <= coarser and coarser > SPARSER * sharper):
            return False
        finest = min(grain(own, a), grain(around, a))
        if distance > max(NORMAL.grains * finest, OWN_GRAINS * grain(own, a)):
            return True
        if len(b) < min_size:
            return False
        if distance > NORMAL.grains * grain(own, b):
            return True
        spreads, evidence = [spread(a), spread(b)], [len(a) - 1, len(b) - 1]
        if distance <= OVERLAP * min(spreads):
            return False
        wide = GAP * np.average(spreads, weights=evidence) * (1 + 2 / sum(evidence))
        is_apart = distance > max(wide, OVERLAP * max(spreads))
        if is_apart and square[np.ix_(a, b)].min() > max(wide, NORMAL.same):
            return True
        may_dip = len(b) >= VALLEY_SIZE and distance > 2 * NORMAL.same
        return may_dip and valley_depth(square, np.array(a), np.array(b)) > NORMAL.valley

    groups = {trip: [trip] for trip in range(len(square))}
    tight, refused = {trip: [] for trip in groups}, set()
    while pairs := [
        (distance, a, b)
        for a in groups
        for b in groups
        if a < b
        and frozenset((a, b)) not in refused
        and (distance := between(groups[a], groups[b])) <= NORMAL.apart
    ]:
        a, b = sorted(min(pairs)[1:], key=lambda name: -len(groups[name]))
        if differ(groups[a], groups[b]):
            refused.add(frozenset((a, b)))
            continue
        if 4 * len(groups[b]) >= len(groups[a]):
            refused = {pair for pair in refused if a not in pair}
        both = groups[a] = groups[a] + groups.pop(b)
        is_tight = spread(both) <= TIGHT and grain(own, both) <= TIGHT / 2
        tight[a] = [both] if is_tight else tight[a] + tight[b]

    routes = []
    for name, group in groups.items():
        if len(group) >= min_size:
            outside = np.delete(square[group], group, axis=1).min(axis=1, initial=np.inf)
            routes += [group] if stands_clear(spread(group), len(group), outside) else tight[name]
    return sorted(sorted(route) for route in routes if len(route) >= min_size)
