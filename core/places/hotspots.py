"""Places where many stops gather."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..arrays import Bools, Floats, Ints
from ..clustering.knee import CURVE_SAMPLE, knee, usual_min_size
from ..clustering.labels import NOISE, numbered_by_size, sample
from ..clustering.settings import Grouping
from ..errors import InputError
from ..io.write_features import place_features
from ..model.ground import to_ground
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .point_density import point_labels

# Fixes at one doorstep scatter by the least, in metres; past the most, stops are not at one.
LEAST_EPS, MOST_EPS = 15.0, 100.0
# Wide stops, such as ships' at anchor, share a place up to so many of their radii apart.
WIDE, RADII_APART = 50.0, 8.0
ANCHOR_RADIUS, ANCHOR_SECONDS = 250.0, 3600.0
SAME_SPOT = 1e-6  # metres; stands in for an EPS of 0


@dataclass(frozen=True, eq=False, repr=False)
class Hotspots(Result):
    """`places` has a row a place, the most visited first. `labels` gives each stop's, or -1."""

    places: pd.DataFrame
    labels: Ints
    chosen: dict[str, float]
    crs: str | None

    COLOURED_BY = "visits"

    def summary(self) -> str:
        return f"{len(self.places):,} places among {len(self.labels):,} stops"

    def layers(self) -> Layers:
        return {"hotspots": partial(place_features, self.places, self.crs)}


def hotspots(
    stops: pd.DataFrame,
    crs: str | None,
    *,
    eps: float | None = None,
    min_size: int | None = None,
    progress: Progress = UNWATCHED,
) -> Hotspots:
    """DBSCAN in ground metres of stops with `x` and `y` in `crs` (None for plain metres).

    `eps` is the distance between stops of one place, and `min_size` the fewest stops that make
    one. Left as None they follow the data, and stops with a large `radius_m` get a wider `eps`.
    `progress` gets the fraction done and the log's messages. `trips` and the durations are empty
    unless the stops have `trajectory_id` and `duration_s`.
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
        found, eps = _at_own_scales(stops.iloc[order], points, int(min_size), progress)
    else:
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
    labels = np.full(len(stops), -1, np.int64)
    labels[order[inside]] = found[inside]
    return Hotspots(places, labels, {"eps": eps, "min_size": min_size}, crs)


def _at_own_scales(
    stops: pd.DataFrame, points: Floats, min_size: int, progress: Progress
) -> tuple[Ints, float]:
    """Doorsteps and anchorages are gathered apart. The EPS given is that of the more stops."""
    radius, seconds = (_numbers(stops, name) for name in ("radius_m", "duration_s"))
    found, wide = np.full(len(points), NOISE, np.int64), radius > WIDE
    eps = _usual_eps(points[~wide], min_size, LEAST_EPS, MOST_EPS)
    if not wide.all():
        found[~wide] = point_labels(points[~wide], eps, min_size, progress.part(0.1, 0.7))
        progress.info(f"EPS is {eps:.3g} m, from the distances between neighbouring stops.")
    # Points of unknown size that are not known to be brief, and share no doorsteps, may be wide.
    if np.isnan(radius).all() and _few(found != NOISE) and _few(seconds < ANCHOR_SECONDS):
        wide, radius = found == NOISE, np.full(len(points), ANCHOR_RADIUS)
    if not wide.any():
        return found, eps

    usual = float(np.median(radius[wide]))
    wide_eps = _usual_eps(points[wide], min_size, 2 * usual, RADII_APART * usual)
    progress.info(f"EPS is {wide_eps:,.0f} m for wide stops, such as those of ships at anchor.")
    # A ship that did not swing is in the anchorage all the same.
    near = (found == NOISE) & (KDTree(points[wide]).query(points)[0] <= wide_eps)
    labels = point_labels(points[near], wide_eps, min_size, progress.part(0.7, 0.9))
    found[near] = np.where(labels == NOISE, NOISE, labels + found.max())
    return found, wide_eps if wide.mean() > 0.5 else eps


def _few(stops: Bools) -> bool:
    return bool(stops.mean() < 0.25)


def _numbers(stops: pd.DataFrame, name: str) -> Floats:
    column = stops.get(name, pd.Series(np.nan, stops.index))
    return pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _usual_eps(points: Floats, min_size: int, least: float, most: float) -> float:
    """The knee of the k-distance curve, among the stops that could belong to a place."""
    if not len(points):
        return least
    spots = np.unique(points @ [1, 1j])
    probes = sample(np.arange(len(spots)), CURVE_SAMPLE)
    tree = KDTree(np.column_stack((spots.real, spots.imag)), balanced_tree=False)
    distances = tree.query(tree.data[probes], [min(max(min_size, 2), len(spots))])[0]
    near = np.sort(distances[distances <= most])
    return max(knee(near), least) if len(near) else least


def _describe(stops: pd.DataFrame, points: Floats, labels: Ints) -> pd.DataFrame:
    given = stops.reindex(columns=["trajectory_id"]).reset_index(drop=True)
    visits = given.assign(
        x=points[:, 0],
        y=points[:, 1],
        duration_s=_numbers(stops, "duration_s"),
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
