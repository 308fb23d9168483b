"""Routes with nothing to tune."""

from dataclasses import replace

import numpy as np

from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, takes
from ...progress import UNWATCHED, Progress
from ...similarity.settings import Comparison, Computing, MeasuringOptions
from ..compared import MOST_STORED, compare
from ..labels import NOISE
from ..methods.dbscan import k_distances
from ..result import Clustering, summarise
from ..scale import worded
from ..settings import Grouping
from .finder import Finder

FEW_TRIPS = 10  # among fewer than this, going the same way twice makes a route


@takes(Grouping, Comparison, Computing)
def cluster_routes(
    tracks: TracksLike,
    *,
    detail: str = Grouping.detail,
    min_size: int | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[MeasuringOptions],
) -> Clustering:
    """Routes of at least `min_size` trips, each as wide as its own trips show; the rest is noise.

    `cut` and the chosen `threshold` are the median route's width: its farthest trip's distance.
    Memory is linear in the tracks.
    """
    tracks = as_tracks(tracks, progress)
    compared = compare(tracks, progress.part(0, 0.05), **options)
    if min_size is None:
        min_size = 2 if len(tracks) < FEW_TRIPS else 3
        progress.info(f"MIN_SIZE is {min_size}: a route takes at least that many trips.")
    start = 0.05
    if len(tracks) <= MOST_STORED:
        start = 0.7
        compared, _ = compared.with_matrix(progress.part(0.05, start))

    finder = Finder(compared, detail, max(int(min_size), 2))
    labels = np.full(len(tracks), NOISE) if min_size > 1 else -np.arange(1, len(tracks) + 1)
    for label, route in enumerate(finder.find(progress.part(start, 0.8)), 1):
        labels[route] = label
    curve = k_distances(compared, int(min_size), progress.part(0.8, 0.85))
    result = summarise(compared, labels, {"min_size": min_size}, progress.part(0.85, 1))
    result = replace(result, k_distances=curve)
    if not len(result.routes):
        progress.warn(
            f"No route was found: no {min_size} trips go the same way. Try a lower MIN_SIZE, "
            "or a MATCH that ignores direction."
        )
        return result

    widths = result.tracks.table.groupby("cluster_id")["route_dist"].max()
    least, usual, most = (
        worded(width, result.comparison) for width in widths.quantile([0, 0.5, 1])
    )
    progress.info(
        f"Each route's width was read from its own trips. Typically they stay within {usual} of "
        f"it; from {least} on the tightest route to {most} on the loosest."
    )
    width = float(widths.median())
    return replace(result, chosen={**result.chosen, "threshold": width}, cut=width)
