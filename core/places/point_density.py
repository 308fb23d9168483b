"""Exact DBSCAN of points in memory linear in their number, however densely they crowd."""

from itertools import product

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..blocks import slices
from ..clustering.labels import NOISE
from ..progress import Progress
from ..union_find import components

# Cells are eps across their diagonal, so a neighbour is at most two cells away. Half the steps do.
STEPS = sorted(
    (step for step in product(range(3), range(-2, 3)) if step > (0, 0)),
    key=lambda step: np.hypot(*step),
)


def point_labels(points: Floats, eps: float, min_size: int, progress: Progress) -> Ints:
    """Labels from 1, and `NOISE`. A border point goes with its nearest core point."""
    _, cell, crowds = np.unique(_cells(points, eps), return_inverse=True, return_counts=True)
    core = crowds[cell] >= min_size
    everyone = KDTree(points, balanced_tree=False)
    unsure = np.flatnonzero(~core)
    for block in slices(len(unsure), progress.part(0, 0.3)):
        neighbours = everyone.query_ball_point(points[unsure[block]], eps, return_length=True)
        core[unsure[block]] = neighbours >= min_size

    labels = np.full(len(points), NOISE)
    if core.any():
        # Many copies of one point would make a leaf that every query has to scan.
        spots, spot = np.unique(points[core] @ [1, 1j], return_inverse=True)
        cores = np.column_stack((spots.real, spots.imag))
        groups = _connect(cores, eps, progress.part(0.3, 0.9)) + 1
        labels[core] = groups[spot]
        nearest = _nearest(cores, points[~core], eps, progress.part(0.9, 1))
        labels[~core] = np.append(groups, NOISE)[nearest]
    return labels


def _cells(points: Floats, eps: float) -> np.ndarray:
    """Column and row as one complex number, which sorts and is searched like a pair."""
    return np.floor(points / (eps / np.sqrt(2))) @ [1, 1j]


def _connect(points: Floats, eps: float, progress: Progress) -> Ints:
    """The groups, from 0, of points that are chained by steps of at most `eps`."""
    cells, firsts, cell = np.unique(_cells(points, eps), return_index=True, return_inverse=True)
    # Lifting each cell to a level of its own lets one tree search any single cell.
    level = 2 * eps * np.arange(len(cells))
    group = np.arange(len(cells))
    # One point of each cell joins most crowded cells, and spares a search among all the rest.
    rounds = list(product((firsts, np.arange(len(points))), STEPS))
    for done, (among, step) in enumerate(rounds):
        wanted = cells + complex(*step)
        beside = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
        apart = (cells[beside] == wanted) & (group[beside] != group)
        asking, asked = among[apart[cell[among]]], among[np.isin(cell[among], beside[apart])]
        part = progress.part(done / len(rounds), (done + 1) / len(rounds))
        nearest = _nearest(
            np.column_stack((points[asked], level[cell[asked]])),
            np.column_stack((points[asking], level[beside[cell[asking]]])),
            eps,
            part,
        )
        touching = cell[asking[nearest < len(asked)]]
        group = components(len(cells), group[touching], group[beside[touching]])[group]
    return group[cell]


def _nearest(targets: Floats, points: Floats, eps: float, progress: Progress) -> Ints:
    """Each point's nearest target, or the number of targets where none is within `eps`."""
    nearest = np.empty(len(points), np.int64)
    tree = KDTree(targets, balanced_tree=False)
    for block in slices(len(points), progress):
        nearest[block] = tree.query(points[block], distance_upper_bound=np.nextafter(eps, np.inf))[
            1
        ]
    return nearest
