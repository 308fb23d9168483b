"""Exact DBSCAN without the matrix, in memory linear in the number of tracks.

Few distances are needed. A track is core once `min_size` neighbours are found, and two core tracks
that are already connected need no comparing.
"""

import numpy as np

from ...arrays import Bools, Ints
from ...progress import UNWATCHED, Progress
from ...similarity.comparer import Comparer
from ...similarity.index.neighbours import Walk
from ...similarity.index.rtree import Tree
from ...union_find import join, roots


def density_labels(
    comparer: Comparer, eps: float, min_size: int, progress: Progress = UNWATCHED
) -> tuple[Ints, Bools]:
    """Each track's cluster from 0, or -1 for noise, and which tracks are core.

    As scikit-learn gives them: a track counts itself, a distance of `eps` is inside, clusters are
    numbered by their first core track, and a border track joins the lowest cluster in reach.
    """
    neighbours = _count_neighbours(comparer, eps, min_size - 1, progress.part(0, 0.6))
    is_core = neighbours >= min_size - 1
    labels = np.full(len(comparer), -1)
    if is_core.any():
        cores = comparer.tree(
            None if is_core.all() else np.flatnonzero(is_core), progress.part(0.6, 0.65)
        )
        first_core = _connect(comparer, cores, eps, progress.part(0.65, 0.9))
        labels[is_core] = np.unique(first_core[is_core], return_inverse=True)[1]
        border = np.flatnonzero(~is_core & (neighbours > 0))
        labels[border] = _lowest_in_reach(
            comparer, cores, border, labels, eps, progress.part(0.9, 1)
        )
    return labels, is_core


def _count_neighbours(comparer: Comparer, eps: float, enough: int, progress: Progress) -> Ints:
    """Other tracks within `eps` of each; counting stops at about `enough`."""
    counts = np.zeros(len(comparer), np.int64)
    if 0 < enough < len(comparer):
        tree = comparer.tree(progress=progress.part(0, 0.1))
        walk = _among(comparer, tree, eps, progress.part(0.1, 1), onward=False)
        for blocks in walk.rounds(enough):
            for place, _, _ in blocks:
                np.add.at(counts, tree.tracks[place], 1)
            walk.radii[counts[tree.tracks] >= enough] = -1
    return counts


def _connect(comparer: Comparer, cores: Tree, eps: float, progress: Progress) -> Ints:
    """For each core track, the lowest track that it is connected to."""
    parents = np.arange(len(comparer), dtype=np.int64)
    walk = _among(comparer, cores, eps, progress, onward=True)
    walk.only = lambda a, b: roots(parents, a) != roots(parents, b)
    for blocks in walk.rounds(1):
        for place, other, _ in blocks:
            join(parents, cores.tracks[place], other)
        parents[:] = roots(parents, parents)
        walk.groups = cores.shared(parents[cores.tracks])
    return parents


def _lowest_in_reach(
    comparer: Comparer, cores: Tree, border: Ints, labels: Ints, eps: float, progress: Progress
) -> Ints:
    lowest = np.full(len(comparer), len(comparer))
    walk = Walk(comparer.workers, cores, comparer.shapes, border, eps, progress)
    walk.only = lambda a, b: labels[b] < lowest[a]
    for blocks in walk.rounds(16):
        for place, core, _ in blocks:
            np.minimum.at(lowest, border[place], labels[core])
    return np.where(lowest < len(comparer), lowest, -1)[border]


def _among(comparer: Comparer, tree: Tree, eps: float, progress: Progress, onward: bool) -> Walk:
    homes = np.arange(len(tree.tracks))
    return Walk(
        comparer.workers,
        tree,
        comparer.shapes,
        tree.tracks,
        eps,
        progress,
        homes=homes,
        onward=onward,
    )
