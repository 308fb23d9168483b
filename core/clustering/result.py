"""From labels to what every clustering method returns."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..model.tracks import Tracks
from ..progress import Progress
from ..result import Layers, Result
from ..similarity.settings import Comparison
from .compared import Compared
from .labels import NOISE, members, numbered_by_size, sample
from .route_table import describe_routes
from .routes.detours import detour_features
from .scores.quality import LEAST_SAMPLE, cohesion, scores
from .settings import CLUSTER_FIELD


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Result):
    """`tracks` and `labels` keep the input's order.

    `tracks` gains `cluster_id`, `cluster_size`, `route_dist` (for noise, to the nearest route)
    and `noise_rank` (1 is the most unusual). `routes` holds the medoids. `k_distances` (rising) or
    `linkage` (SciPy's form) show how the clusters were cut, at the distance `cut`.

    From `cluster_routes`, the routes are centre lines, `tracks` also gains `coverage` and
    `off_route_m`, and there are `detours`. The layers are "trips", "routes" and "detours".
    """

    tracks: Tracks
    routes: Tracks
    comparison: Comparison
    chosen: dict[str, float]
    quality: dict[str, float]
    k_distances: Floats | None = None
    linkage: Floats | None = None
    cut: float | None = None
    detours: Tracks | None = None

    @property
    def labels(self) -> Ints:
        """Each trip's cluster: 1 is the largest, and noise is -1, as in scikit-learn."""
        return self.tracks.table[CLUSTER_FIELD].to_numpy(np.int64, na_value=-1)

    def layers(self) -> Layers:
        layers = {"trips": self.tracks.as_lines, "routes": self.routes.as_lines}
        return (
            layers
            if self.detours is None
            else {**layers, "detours": partial(detour_features, self.detours)}
        )

    def summary(self) -> str:
        noise = np.count_nonzero(self.labels < 0)
        return f"{len(self.routes):,} routes in {len(self.tracks):,} trips, {noise:,} of them noise"


def summarise(
    compared: Compared,
    labels: Ints,
    chosen: dict[str, float],
    progress: Progress,
    whole: Bools | None = None,
) -> Clustering:
    """`labels` follow the order of the distances; any but `NOISE` names a cluster.

    Only the trips that are `whole` can be typical of their cluster.
    """
    whole = np.ones(len(labels), bool) if whole is None else whole
    labels = numbered_by_size(labels)
    tightness = cohesion(compared.distances, labels, progress.part(0, 0.4))
    quality = scores(compared.distances, labels, tightness, progress.part(0.4, 0.5))
    medoids = _whole_medoids(compared, labels, whole, tightness.medoids, progress.part(0.5, 0.5))
    route_dist = _route_distances(compared, labels, medoids, progress.part(0.5, 0.8))
    noise_rank = _noise_ranks(compared, labels, route_dist, progress.part(0.8, 1))
    progress.info(
        f"Clusters: {quality['clusters']:,}. Trips in them: {len(labels) - quality['noise']:,}. "
        f"Trips left as noise: {quality['noise']:,}."
    )

    labels, whole, route_dist, noise_rank = map(
        compared.as_given, (labels, whole, route_dist, noise_rank)
    )
    noise = labels == NOISE
    tracks = compared.tracks.with_columns(
        cluster_id=pd.arrays.IntegerArray(labels.copy(), noise.copy()),
        cluster_size=pd.arrays.IntegerArray(np.bincount(labels)[labels], noise.copy()),
        route_dist=route_dist,
        noise_rank=pd.arrays.IntegerArray(noise_rank, ~noise),
    )
    medoids = compared.order[medoids]
    routes = describe_routes(
        compared.tracks, labels, whole, medoids, route_dist, compared.comparison
    )
    progress(1.0)
    chosen = {**chosen, "clusters": len(routes)}
    return Clustering(tracks, routes, compared.comparison, chosen, quality)


def _whole_medoids(
    compared: Compared, labels: Ints, whole: Bools, medoids: Ints, progress: Progress
) -> Ints:
    medoids, groups = medoids.copy(), members(labels * whole)[1:]
    for cluster in np.flatnonzero(~whole[medoids]):
        chosen = sample(groups[cluster], LEAST_SAMPLE)
        medoids[cluster] = chosen[
            compared.distances.cross(chosen, chosen, progress).sum(1).argmin()
        ]
    return medoids


def _route_distances(compared: Compared, labels: Ints, medoids: Ints, progress: Progress) -> Floats:
    route_dist = np.full(len(labels), np.nan)
    if not len(medoids):
        return route_dist
    noise, *clusters = members(labels)
    clustered = np.concatenate(clusters)
    route_dist[clustered] = compared.distances.pairs(
        medoids[labels[clustered] - 1], clustered, progress=progress.part(0, 0.3)
    )
    if len(noise):
        _, closest = compared.distances.nearest(noise, medoids, 1, progress=progress.part(0.3, 1))
        route_dist[noise] = closest[:, 0]
    return route_dist


def _noise_ranks(compared: Compared, labels: Ints, route_dist: Floats, progress: Progress) -> Ints:
    """By distance from the nearest route or, where there is none, from the nearest other trip."""
    noise = np.flatnonzero(labels == NOISE)
    remoteness = route_dist[noise]
    if len(noise) == len(labels) > 1:
        remoteness = compared.distances.nearest(noise, None, 1, progress=progress)[1][:, 0]
    ranks = np.zeros(len(labels), np.int64)
    ranks[noise[np.argsort(-remoteness, kind="stable")]] = np.arange(1, len(noise) + 1)
    return ranks
