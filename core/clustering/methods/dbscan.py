"""Density clusters and noise."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints
from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, takes
from ...progress import UNWATCHED, Progress
from ...similarity.settings import Comparison, Computing, DistanceOptions
from ..compared import MOST_STORED, Compared, compare
from ..knee import CURVE_SAMPLE, knee, usual_min_size
from ..labels import sample
from ..result import Clustering, summarise
from ..routes.merging import RULES
from ..scale import worded
from ..settings import Grouping
from .density import density_labels


@takes(Grouping, Comparison, Computing)
def dbscan(
    tracks: TracksLike,
    *,
    eps: float | None = None,
    min_size: int | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[DistanceOptions],
) -> Clustering:
    """Exact DBSCAN, in memory linear in the tracks.

    A track with `min_size` tracks within `eps`, itself included, is the core of a cluster.
    """
    tracks = as_tracks(tracks, progress)
    compared = compare(tracks, progress.part(0, 0.1), **options)
    if min_size is None:
        min_size = usual_min_size(len(tracks))
        progress.info(f"MIN_SIZE is {min_size}, to suit {len(tracks):,} trips.")
    curve = k_distances(compared, int(min_size), progress.part(0.1, 0.3))
    if eps is None:
        eps = knee(curve)
        progress.info(
            f"EPS is {worded(eps, compared.comparison)}, at the knee of the k-distance curve"
            + (f" of a seeded sample of {len(curve):,} trips." if len(curve) < len(tracks) else ".")
        )
    labels, _ = density_labels(compared.comparer, eps, int(min_size), progress.part(0.3, 0.8))
    chosen = {"eps": eps, "min_size": min_size}
    result = summarise(compared, labels + 1, chosen, progress.part(0.8, 1))
    return replace(result, k_distances=curve, cut=eps)


def k_distances(
    compared: Compared, min_size: int, progress: Progress, peers: Sequence[Ints] = ()
) -> Floats:
    """The least eps at which each of a sample of the tracks is core, in rising order.

    Among thousands on one route, the very nearest take long to find and tell nothing more, so a
    track that has close neighbours in a sample, or among `peers`, is not searched for further.
    """
    everyone, k = np.arange(len(compared)), max(min_size, 2)
    rows, crowd = sample(everyone, CURVE_SAMPLE), sample(everyone, MOST_STORED)
    crowd = np.unique(np.concatenate((crowd, *peers)))
    curve = compared.distances.nearest(rows, crowd, k, progress.part(0, 0.5))[1][:, -1]
    lonely = curve > RULES["normal"].near * compared.sizes[rows]
    if len(crowd) < len(everyone) and lonely.any():
        _, exact = compared.distances.nearest(rows[lonely], everyone, k, progress.part(0.5, 1))
        curve[lonely] = exact[:, -1]
    return np.sort(curve)
