"""From trips to their network.

A draft joins nodes on the ridges of the fixes' density. The trips are matched to it, and what they
do not bear out is dropped.
"""

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...progress import Progress
from ..areas import Area
from ..counts import distinct
from ..graph import Network, build_network
from ..lines import Lines
from ..matching import match
from ..noise import thinned
from . import tidying
from .ridges import ridge_nodes
from .spanner import span

# In multiples of the noise. Streets are told apart from about two bandwidths.
BANDWIDTH = 3.0
SPACING = 4.0
CELL = 16.0
NEIGHBOURS = 6
# The default MIN_TRIPS is at most this, and hides no more than this share of the travel.
MOST_MIN_TRIPS = 3
HIDDEN = 0.01


def infer_network(
    area: Area,
    noise: float,
    min_trips: int | None,
    progress: Progress,
) -> tuple[Network | None, int]:
    """The network, if any street is left, and `min_trips`."""
    edges = _draft(area.unbroken(tidying.STUB * noise), noise, progress.part(0, 0.45))
    if not len(edges.x):
        return None, min_trips or 1
    counts = _trips_on(edges, area.fixes, noise, progress.part(0.45, 0.95))
    if min_trips is None:
        min_trips = _least_worth_drawing(counts, edges.lengths())
    min_trips = max(min_trips, 1)
    streets = tidying.tidy(edges, counts, min_trips, noise)
    progress(1.0)
    if not len(streets.x):
        return None, min_trips
    return build_network(streets, exact=True, cell=CELL * noise), min_trips


def _draft(trips: Lines, noise: float, progress: Progress) -> Lines:
    """Single edges."""
    fixes, spacing = thinned(trips, BANDWIDTH * noise), SPACING * noise
    if not len(fixes.segments):
        return fixes.take(fixes.segments)
    progress(0)
    x, y, density, node = ridge_nodes(fixes, BANDWIDTH * noise, spacing, progress.part(0, 0.5))
    progress(0.5)
    a, b = node[fixes.segments], node[fixes.segments + 1]
    a, b = np.hstack(([a, b], _neighbours(x, y, a, b)))
    a, b = np.divmod(pd.unique((np.minimum(a, b) * len(x) + np.maximum(a, b))[a != b]), len(x))
    # Short steps first, but busy ones sooner, or a street would swerve through a stray node.
    wait = np.hypot(x[a] - x[b], y[a] - y[b]) / np.minimum(density[a], density[b]) ** 0.25
    steps = np.column_stack((a, b))[np.argsort(wait, kind="stable")]
    ends = span(x, y, steps, spacing, progress.part(0.5, 1)).ravel()
    return Lines(x[ends], y[ends], np.arange(0, len(ends) + 1, 2, dtype=np.int64))


def _neighbours(x: Floats, y: Floats, a: Ints, b: Ints) -> Ints:
    """Pairs of nodes much nearer than the steps `a` to `b` that reach them, as two rows.

    Between the fixes of a sparse trip, those of other trips show the way.
    """
    from scipy.spatial import KDTree

    ends, metres = np.append(a, b), np.tile(np.hypot(x[a] - x[b], y[a] - y[b]), 2)
    reach = np.bincount(ends, metres, len(x)) / np.maximum(np.bincount(ends, None, len(x)), 1) / 2
    points = np.column_stack((x, y))
    apart, other = KDTree(points).query(points, NEIGHBOURS + 1)
    own, rank = np.nonzero(apart < np.minimum(reach[:, None], reach[other % len(x)]))
    return np.array([own, other[own, rank]], np.int64)


def _trips_on(edges: Lines, trips: Lines, noise: float, progress: Progress) -> Ints:
    network = build_network(edges, exact=True, cell=CELL * noise)
    counts = np.zeros(len(network.line), np.int64)
    for block in match(network, trips, np.zeros(len(trips.x)), noise, progress=progress):
        visits = block.visits()
        counts += distinct(network.line[visits.stretch], visits.trip, len(counts))
    return counts


def _least_worth_drawing(counts: Ints, metres: Floats) -> int:
    """Where the usual street is busy, a line of one or two trips is likely to be their error."""
    below = np.cumsum(np.bincount(counts, counts * metres, MOST_MIN_TRIPS))
    usual, few = np.searchsorted(below, below[-1] / 2), np.arange(1, MOST_MIN_TRIPS)
    return 1 + int(np.sum((below[few] <= HIDDEN * below[-1]) & (few * tidying.BUSIER <= usual)))
