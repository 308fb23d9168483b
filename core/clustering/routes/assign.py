"""Matching new trips to known routes."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import InputError
from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, among, takes
from ...model.combine import combine
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from ...similarity.comparer import Comparer
from ...similarity.settings import Comparison, Computing, DistanceOptions
from ..compared import canonical_order, require_tracks
from ..route_table import stored_comparison
from ..scale import is_sum, sizes, worded
from ..settings import CLUSTER_FIELD, Grouping
from .merging import RULES

CANDIDATES = 3  # a trip just outside a tight route may still lie within a loose one nearby
# Limits as shares of a route's size: that of a line with no reach, and the least for any route.
LINE_REACH = RULES["normal"].near
LEAST_REACH = LINE_REACH / 2


@dataclass(frozen=True, eq=False)
class Assignment:
    """`tracks` gains `cluster_id`, `route_dist` and `anomaly`.

    An anomaly has no `cluster_id`, and its `route_dist` is to the nearest route.
    """

    tracks: Tracks
    comparison: Comparison
    chosen: dict[str, float]


@takes(Grouping, Comparison, Computing)
def assign(
    tracks: TracksLike,
    known_routes: TracksLike,
    *,
    max_distance: float | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[DistanceOptions],
) -> Assignment:
    """Give each trip the nearest route that it is within the limit of.

    A comparison stored on the routes takes the place of the settings given here.
    """
    tracks = as_tracks(tracks, progress)
    known_routes = as_tracks(known_routes, progress)
    require_tracks(tracks)
    if not len(known_routes):
        raise InputError("KNOWN_ROUTES is empty. Give the routes of a clustering, or any lines.")
    names = _route_names(known_routes, progress)
    order = canonical_order(known_routes)
    routes, names = known_routes.take(order), names[order]
    if stored := stored_comparison(routes):
        progress.info("Trips are compared with the settings stored on the known routes.")
        options.update(among(DistanceOptions, asdict(stored)))
    comparer = Comparer(combine(tracks, routes), progress=progress.part(0, 0.2), **options)

    if max_distance is None:
        limits = _limits(routes, comparer.comparison, stored is not None)
        max_distance = float(np.median(limits))
        low, high = (worded(limit, comparer.comparison) for limit in (limits.min(), limits.max()))
        progress.info(f"MAX_DISTANCE is set for each route, from {low} to {high}.")
    else:
        limits = np.full(len(routes), max_distance)

    trips = np.arange(len(tracks))
    closest, distances = comparer.nearest(
        trips,
        len(tracks) + np.arange(len(routes)),
        min(CANDIDATES, len(routes)),
        progress=progress.part(0.2, 1),
    )
    closest = closest - len(tracks)
    fits = distances <= limits[closest]
    best, anomaly = fits.argmax(axis=1), ~fits.any(axis=1)
    progress.info(
        f"Trips on a known route: {np.count_nonzero(~anomaly):,}. "
        f"Anomalies: {np.count_nonzero(anomaly):,}."
    )
    assigned = tracks.with_columns(
        cluster_id=pd.arrays.IntegerArray(names[closest[trips, best]], anomaly.copy()),
        route_id=pd.Series(routes.ids[closest[trips, best]], dtype="string").mask(anomaly).array,
        route_dist=distances[trips, best],
        anomaly=anomaly,
    )
    return Assignment(assigned, comparer.comparison, {"max_distance": max_distance})


def _route_names(routes: Tracks, progress: Progress) -> np.ndarray:
    names = _numbers(routes, CLUSTER_FIELD)
    if np.all(names % 1 == 0):
        return names.astype(np.int64)
    progress.info(f"Not all known routes have a {CLUSTER_FIELD}, so they are numbered from 1.")
    return np.arange(1, len(routes) + 1)


def _numbers(routes: Tracks, field: str) -> Floats:
    column = routes.table.get(field, pd.Series(np.full(len(routes), np.nan)))
    return pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _limits(routes: Tracks, comparison: Comparison, found_here: bool) -> Floats:
    """A route's `reach`, or for a line without one a limit in proportion to its size."""
    reach = _numbers(routes, "reach") if found_here else np.full(len(routes), np.nan)
    if not is_sum(comparison):
        size = sizes(routes, comparison)
        return np.where(reach > 0, np.maximum(reach, LEAST_REACH * size), LINE_REACH * size)
    if not np.any(reach > 0):
        raise InputError("RAW distances have no natural limit. Give MAX_DISTANCE, or turn RAW off.")
    return np.where(reach > 0, reach, np.median(reach[reach > 0]))
