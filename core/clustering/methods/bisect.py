"""Repeated bisection with global refinement: CLUTO's rbr, as the SDTW paper uses it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from ...arrays import Floats, Ints
from ...blocks import slices
from ...io.given import TracksLike, as_tracks
from ...jit import kernel
from ...keywords import Unpack, takes
from ...progress import UNWATCHED, Progress
from ...similarity.gaussian import similarity
from ...similarity.settings import Comparison, Computing, SimilarityOptions
from ..compared import compare
from ..labels import members
from ..result import Clustering, summarise
from ..settings import Grouping
from . import dendrogram
from .ahc import require_pairs, settle_count

BYTES_A_PAIR = 24  # the distances, the square of similarities and a cluster's part of it
TRIALS = 10
MOST_PASSES = 50

Square = NDArray[np.float32]


@takes(Grouping, Comparison, Computing)
def bisect(
    tracks: TracksLike,
    *,
    clusters: int | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[SimilarityOptions],
) -> Clustering:
    """Raises the sum over clusters of the root of their summed similarity. There is no noise.

    With no `clusters`, the count is that of the Ward cut with the best silhouette. Memory grows
    with the square of the tracks.
    """
    tracks = as_tracks(tracks, progress)
    require_pairs(len(tracks), BYTES_A_PAIR, "Bisection")
    compared = compare(tracks, progress.part(0, 0.05), **options)
    compared, condensed = compared.with_matrix(progress.part(0.05, 0.6))
    sigma = compared.comparer.sigma(progress=progress.part(0.6, 0.62))
    tree = dendrogram.build(condensed, "ward")
    clusters = settle_count(clusters, tree, compared.distances, progress.part(0.62, 0.65))
    labels = bisect_matrix(condensed, sigma, clusters, progress.part(0.65, 0.95))
    result = summarise(compared, labels, {"sigma": sigma}, progress.part(0.95, 1))
    return replace(result, comparison=replace(result.comparison, sigma=sigma))


def bisect_matrix(
    condensed: Floats, sigma: float, clusters: int, progress: Progress = UNWATCHED
) -> Ints:
    """Labels from 1. The cluster that is split next is the one whose split gains most."""
    similarities = np.empty(len(condensed), np.float32)
    for block in slices(len(condensed), progress.part(0, 0.1)):
        similarities[block] = similarity(condensed[block], sigma)
    square = squareform(similarities)
    np.fill_diagonal(square, 1)
    del similarities

    rng = np.random.default_rng(0)
    labels = np.zeros(len(square), np.int64)
    splits: dict[int, tuple[float, Ints]] = {}
    for label in range(1, clusters):
        part = progress.part(0.1 + 0.8 * (label - 1) / clusters, 0.1 + 0.8 * label / clusters)
        for known, group in enumerate(members(labels)):
            if known not in splits:
                splits[known] = _halve(square, group, rng, part)
        _, leaving = splits.pop(max(splits, key=lambda known: splits[known][0]))
        labels[leaving] = label
    _refine(square, labels, rng, progress.part(0.9, 1))
    return labels + 1


def _halve(
    square: Square, group: Ints, rng: np.random.Generator, progress: Progress
) -> tuple[float, Ints]:
    """What the best of several splits adds to the criterion, and the tracks on one side of it."""
    if len(group) < 2:
        return -np.inf, group
    own = square if len(group) == len(square) else square[np.ix_(group, group)]
    best, leaving = -np.inf, group
    for _ in range(TRIALS):
        seeds = rng.choice(len(group), 2, replace=False)
        halves = (own[seeds[1]] > own[seeds[0]]).astype(np.int64)
        halves[seeds] = 0, 1
        criterion = _refine(own, halves, rng, progress.part(0, 0))
        if criterion > best:
            best, leaving = criterion, group[halves == 1]
    return best - np.sqrt(own.sum(dtype=np.float64)), leaving


def _refine(square: Square, labels: Ints, rng: np.random.Generator, progress: Progress) -> float:
    """Move tracks, in place, while that raises the criterion. Returns the criterion."""
    sizes = np.bincount(labels)
    pull = np.zeros((len(sizes), len(labels)))
    _add_rows(square, labels, pull)
    totals = np.bincount(labels, pull[labels, np.arange(len(labels))])
    for done in range(MOST_PASSES):
        progress(done / MOST_PASSES)
        if not _move(square, rng.permutation(len(labels)), labels, sizes, pull, totals):
            break
    return float(np.sqrt(totals).sum())


@kernel
def _add_rows(square: Square, labels: Ints, pull: Floats) -> None:
    for track in range(len(labels)):
        for other in range(len(labels)):
            pull[labels[track], other] += square[track, other]


@kernel
def _move(
    square: Square, visits: Ints, labels: Ints, sizes: Ints, pull: Floats, totals: Floats
) -> int:
    """`pull[c, i]` is track i's summed similarity to cluster c, `totals[c]` that within c."""
    moved = 0
    for track in visits:
        home = labels[track]
        if sizes[home] == 1:
            continue
        without = totals[home] - 2 * pull[home, track] + 1
        best, gain = home, np.sqrt(totals[home]) - np.sqrt(without) + 1e-9
        for label in range(len(sizes)):
            added = np.sqrt(totals[label] + 2 * pull[label, track] + 1) - np.sqrt(totals[label])
            if label != home and added > gain:
                best, gain = label, added
        if best != home:
            totals[home] = without
            totals[best] += 2 * pull[best, track] + 1
            sizes[home] -= 1
            sizes[best] += 1
            labels[track] = best
            for other in range(len(labels)):
                pull[home, other] -= square[track, other]
                pull[best, other] += square[track, other]
            moved += 1
    return moved
