"""Agglomerative hierarchical clustering."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, takes
from ...memory import require_memory
from ...progress import UNWATCHED, Progress
from ...similarity.comparer import WITHOUT_MATRIX
from ...similarity.settings import Comparison, Computing, DistanceOptions
from ..compared import Distances, compare
from ..result import Clustering, summarise
from ..settings import Grouping
from . import dendrogram

BYTES_A_PAIR = 18  # the matrix, SciPy's working copy and its checks


@takes(Grouping, Comparison, Computing)
def ahc(
    tracks: TracksLike,
    *,
    linkage: str = Grouping.linkage,
    clusters: int | None = None,
    threshold: float | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[DistanceOptions],
) -> Clustering:
    """Merge until `clusters` are left, or up to `threshold`. Every track gets a cluster.

    With neither, the cut has the best silhouette. Memory grows with the square of the tracks.
    """
    tracks = as_tracks(tracks, progress)
    require_pairs(len(tracks), BYTES_A_PAIR, "Hierarchical clustering")
    compared = compare(tracks, progress.part(0, 0.05), **options)
    compared, condensed = compared.with_matrix(progress.part(0.05, 0.8))
    tree = dendrogram.build(condensed, linkage)
    if threshold is None:
        clusters = settle_count(clusters, tree, compared.distances, progress.part(0.8, 0.9))
        heights = np.concatenate(([0], tree[:, 2], tree[-1:, 2]))
        threshold = float(heights[len(tracks) - clusters :][:2].mean())
    else:
        clusters = int(np.count_nonzero(tree[:, 2] > threshold)) + 1
    labels = dendrogram.cut(tree, clusters)
    result = summarise(compared, labels, {"threshold": threshold}, progress.part(0.9, 1))
    leaves = tree[:, :2] < len(tracks)
    tree[:, :2][leaves] = compared.order[tree[:, :2][leaves].astype(np.int64)]
    return replace(result, linkage=tree, cut=threshold)


def require_pairs(count: int, bytes_a_pair: int, method: str) -> None:
    job = f"{method} of {count:,} trajectories"
    require_memory(count * (count - 1) // 2 * bytes_a_pair, job, WITHOUT_MATRIX)


def settle_count(
    clusters: int | None, tree: Floats, distances: Distances, progress: Progress
) -> int:
    if clusters is None:
        clusters = dendrogram.best_count(tree, distances, progress)
        progress.info(f"CLUSTERS is {clusters:,}, the count with the best silhouette.")
    distinct = dendrogram.distinct(tree)
    if clusters > distinct:
        progress.warn(f"CLUSTERS was lowered to {distinct:,}, the number of different trips.")
    return min(int(clusters), distinct)
