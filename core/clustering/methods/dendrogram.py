"""Building a dendrogram, and choosing where to cut it."""

import numpy as np
from scipy.cluster import hierarchy

from ...arrays import Floats, Ints
from ...progress import Progress
from ...union_find import components
from ..compared import Distances
from ..labels import members, sample
from ..scores.quality import silhouettes

MOST_CLUSTERS = 1_000
PROBES = 1_000


def build(condensed: Floats, linkage: str) -> Floats:
    """SciPy's linkage matrix, which for a single track has no rows."""
    return hierarchy.linkage(condensed, linkage) if len(condensed) else np.empty((0, 4))


def cut(tree: Floats, clusters: int) -> Ints:
    """Labels from 1, after just enough merges to leave this many clusters."""
    count = len(tree) + 1
    children = tree[: count - clusters, :2].astype(np.int64).ravel()
    parents = count + np.arange(len(children)) // 2
    return components(2 * count - clusters, children, parents)[:count] + 1


def distinct(tree: Floats) -> int:
    """The most clusters that keep identical tracks together."""
    return int(np.count_nonzero(tree[:, 2] > 0)) + 1


def best_count(tree: Floats, distances: Distances, progress: Progress) -> int:
    """The number of clusters whose cut has the highest silhouette."""
    count = len(tree) + 1
    most = min(distinct(tree), count - 1, MOST_CLUSTERS)
    if most < 2:
        return 1
    labels = cut(tree, most) - 1
    probes = sample(np.arange(count), PROBES)
    if len(probes) < count:
        progress.info(f"Cuts are scored on a seeded sample of {len(probes):,} trips.")
    to_probes = distances.cross(np.arange(count), probes, progress=progress.part(0, 0.5))
    totals = np.array([to_probes[group].sum(axis=0) for group in members(labels)])
    sizes = np.bincount(labels)
    means = totals / sizes[:, None]

    cluster_of_node = np.append(labels, np.zeros(count - 1, np.int64))
    own, every = labels[probes], np.arange(len(probes))
    found = {}
    for step, (left, right) in enumerate(tree[:, :2].astype(np.int64)):
        kept, gone = cluster_of_node[left], cluster_of_node[right]
        cluster_of_node[count + step] = kept
        if kept == gone:
            continue
        progress(1 - 0.5 * (count - step) / most)
        means[own, every] = np.inf
        with np.errstate(invalid="ignore"):
            inside = totals[own, every] / (sizes[own] - 1)
        found[count - step] = silhouettes(inside, means.min(axis=0)).mean()
        totals[kept] += totals[gone]
        sizes[kept] += sizes[gone]
        means[kept], means[gone] = totals[kept] / sizes[kept], np.inf
        own[own == gone] = kept
    return max(reversed(found), key=found.__getitem__)
