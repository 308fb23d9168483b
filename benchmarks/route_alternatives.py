"""Other ways to find routes with no settings. Each takes a square of distances and gives labels."""

from itertools import pairwise

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import silhouette_score

from ..core.clustering.compared import Stored
from ..core.clustering.knee import knee
from ..core.clustering.labels import members
from ..core.clustering.methods import dendrogram
from ..core.clustering.scores.agreement import agreement
from ..core.progress import UNWATCHED

MIN_SIZE = 4
CLEAR_SILHOUETTE = 0.4


def knee_dbscan(square):
    return _dbscan(square, knee(_k_distances(square)))


def stable_dbscan(square):
    """The eps at which the clusters change least, between those that place 50% and 99% of trips."""
    low, high = np.quantile(_k_distances(square), [0.5, 0.99])
    runs = [_dbscan(square, eps) for eps in np.geomspace(low, high, 15)]
    likeness = [agreement(first, second)["ari"] for first, second in pairwise(runs)]
    return runs[1 + np.argmax(np.convolve(likeness, [1, 1], "valid"))]


def ward_by_silhouette(square):
    merges = dendrogram.build(squareform(square), "ward")
    return dendrogram.cut(merges, dendrogram.best_count(merges, Stored(square), UNWATCHED))


def hdbscan(square):
    return HDBSCAN(MIN_SIZE, metric="precomputed", copy=True).fit_predict(square) + 1


def hdbscan_then_ward(square):
    """Each cluster is split again where Ward finds a clear division of it."""
    labels = hdbscan(square)
    for group in members(labels)[1:]:
        within = square[np.ix_(group, group)]
        parts = ward_by_silhouette(within)
        divided = parts.max() > 1 and np.bincount(parts)[1:].min() >= MIN_SIZE
        if divided and silhouette_score(within, parts, metric="precomputed") > CLEAR_SILHOUETTE:
            labels[group] = labels.max() + parts
    return labels


def _k_distances(square):
    return np.sort(np.sort(square, axis=1)[:, MIN_SIZE - 1])


def _dbscan(square, eps):
    return DBSCAN(eps, min_samples=MIN_SIZE, metric="precomputed").fit_predict(square) + 1


ALTERNATIVES = {
    "DBSCAN at the knee": knee_dbscan,
    "DBSCAN at its most stable eps": stable_dbscan,
    "Ward, count by silhouette": ward_by_silhouette,
    "HDBSCAN": hdbscan,
    "HDBSCAN refined by Ward": hdbscan_then_ward,
}
