"""Mends a street where its trips scatter over several edges, of which none has enough."""

import numpy as np

from ...arrays import Bools
from ..lines import Lines, places


def bridged(edges: Lines, kept: Bools, used: Bools, longest: float) -> Bools:
    """The `kept` edges, and each dead end's shortest way on over others that are `used`."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import dijkstra

    (a, b), metres = places(edges).reshape(-1, 2).T, edges.lengths()
    size, quiet = int(max(a.max(), b.max())) + 1, np.flatnonzero(~kept & used)
    arms = np.bincount(np.append(a[kept], b[kept]), minlength=size)
    if not len(quiet) or not kept.any():
        return kept
    # Each node goes to its nearest street. An edge between two such territories is a way on.
    rows, columns = a[quiet].astype(np.int32), b[quiet].astype(np.int32)
    graph = coo_matrix((metres[quiet], (rows, columns)), (size, size))
    away, before, street = dijkstra(
        graph, False, np.flatnonzero(arms), return_predecessors=True, limit=longest, min_only=True
    )
    whole = away[a[quiet]] + metres[quiet] + away[b[quiet]]
    ways = np.flatnonzero((whole <= longest) & (street[a[quiet]] != street[b[quiet]]))
    ways = quiet[ways[np.argsort(whole[ways], kind="stable")]]
    ends, first = np.unique(np.column_stack((street[a[ways]], street[b[ways]])), return_index=True)
    ways = ways[first[arms[ends] == 1] // 2]

    on_way, nodes = np.zeros(size, bool), np.append(a[ways], b[ways])
    while len(nodes := nodes[before[nodes] >= 0]):
        on_way[nodes], nodes = True, before[nodes]
    mended = kept | (on_way[a] & (before[a] == b)) | (on_way[b] & (before[b] == a))
    mended[ways] = True
    return mended
