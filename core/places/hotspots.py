"""Places where many stops gather."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..clustering.knee import CURVE_SAMPLE, knee, usual_min_size
from ..clustering.labels import NOISE, numbered_by_size, sample
from ..clustering.settings import Grouping
from ..errors import InputError
from ..model.ground import to_ground
from ..progress import UNWATCHED, Progress
from .point_density import point_labels

# Fixes at one spot scatter by the least, in metres; past the most, stops are not at one place.
LEAST_EPS, MOST_EPS = 15.0, 100.0
SAME_SPOT = 1e-6  # metres; stands in for an EPS of 0


@dataclass(frozen=True, eq=False)
class Hotspots:
    """`places` has a row a place, the most visited first. `labels` gives each stop's, or 0."""

    places: pd.DataFrame
    labels: Ints
    chosen: dict[str, float]


def hotspots(
    stops: pd.DataFrame,
    crs: str | None,
    *,
    eps: float | None = None,
    min_size: int | None = None,
    progress: Progress = UNWATCHED,
) -> Hotspots:
    """DBSCAN in ground metres of stops with `x` and `y` in `crs` (None for plain metres).

    `trips` and the durations are empty unless the stops have `trajectory_id` and `duration_s`.
    """
    Grouping(eps=eps, min_size=min_size)
    x, y = (stops[axis].to_numpy(np.float64) for axis in "xy")
    placed = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if not len(placed):
        raise InputError("There are no stops to gather. Give a layer of points, such as Stops.")
    if len(placed) < len(stops):
        progress.warn(f"Stops without a position were left out: {len(stops) - len(placed):,}.")
    order = placed[np.lexsort((y[placed], x[placed]))]
    x, y = x[order], y[order]
    if crs:
        x, y, region, ground = to_ground(x, y, np.arange(len(x) + 1), crs, progress.part(0, 0.1))
    points = np.column_stack((x, y))
    if not np.isfinite(points).all():
        raise InputError("Some stops are nowhere on Earth in their CRS. Check the layer's CRS.")

    if min_size is None:
        min_size = usual_min_size(len(points))
        progress.info(f"MIN_SIZE is {min_size}, to suit {len(points):,} stops.")
    if eps is None:
        eps = _usual_eps(points, int(min_size))
        progress.info(f"EPS is {eps:.3g} m, from the distances between neighbouring stops.")
    found = point_labels(points, max(eps, SAME_SPOT), int(min_size), progress.part(0.1, 0.9))
    found = numbered_by_size(found)

    inside = found != NOISE
    places = _describe(stops.iloc[order[inside]], points[inside], found[inside])
    if crs and len(places):
        firsts = np.unique(found[inside], return_index=True)[1]
        x, y = (places[axis].to_numpy(copy=True) for axis in "xy")
        places["x"], places["y"] = ground.to_crs(x, y, region[inside][firsts])
    progress.info(
        f"Places: {len(places):,}. Stops at them: {inside.sum():,}. Elsewhere: {(~inside).sum():,}."
    )
    labels = np.full(len(stops), NOISE)
    labels[order] = found
    return Hotspots(places, labels, {"eps": eps, "min_size": min_size})


def _usual_eps(points: Floats, min_size: int) -> float:
    """The knee of the k-distance curve, among the stops that could belong to a place."""
    spots = np.unique(points @ [1, 1j])
    probes = sample(np.arange(len(spots)), CURVE_SAMPLE)
    tree = KDTree(np.column_stack((spots.real, spots.imag)), balanced_tree=False)
    distances = tree.query(tree.data[probes], [min(max(min_size, 2), len(spots))])[0]
    near = np.sort(distances[distances <= MOST_EPS])
    return max(knee(near), LEAST_EPS) if len(near) else LEAST_EPS


def _describe(stops: pd.DataFrame, points: Floats, labels: Ints) -> pd.DataFrame:
    given = stops.reindex(columns=["trajectory_id", "duration_s"]).reset_index(drop=True)
    visits = given.assign(
        x=points[:, 0],
        y=points[:, 1],
        duration_s=pd.to_numeric(given["duration_s"], errors="coerce").astype(np.float64),
    ).groupby(labels)
    trips = visits["trajectory_id"].nunique().astype("Int64")
    return pd.DataFrame(
        {
            "hotspot_id": visits.size().index,
            "visits": visits.size(),
            "trips": trips.mask(trips == 0),
            "total_duration_s": visits["duration_s"].sum(min_count=1),
            "typical_duration_s": visits["duration_s"].median(),
            "radius_m": np.sqrt(visits["x"].var(ddof=0) + visits["y"].var(ddof=0)),
            "x": visits["x"].mean(),
            "y": visits["y"].mean(),
        }
    ).reset_index(drop=True)
