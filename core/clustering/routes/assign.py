"""Matching new trips to known routes."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, others_than
from ...errors import InputError
from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, among, takes
from ...model.combine import combine
from ...model.groups import groups
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from ...result import Layers, Result
from ...similarity.comparer import Comparer
from ...similarity.measures.measure import measure_of
from ...similarity.parts.fits import Fits
from ...similarity.parts.lines import Lines
from ...similarity.settings import Comparison, Computing, DistanceOptions
from ..compared import canonical_order, require_tracks
from ..route_table import stored_comparison
from ..scale import sizes, worded
from ..settings import CLUSTER_FIELD, Grouping
from .centre import medians
from .detours import detour_features, find_detours, route_widths
from .following import WIDEST_FOR_NEWCOMERS, Follower, best_fits, fixes_of, mean_steps
from .merging import RULES

CANDIDATES = 3  # a trip just outside a tight route may still lie within a loose one nearby
# Limits as shares of a route's size: that of a line with no reach, and the least for any route.
LINE_REACH = RULES["normal"].near
LEAST_REACH = LINE_REACH / 2
MOSTLY = 0.6  # of a trip and of a route that they share, for the rest to be a detour from it
NO_ROUTE = -1


@dataclass(frozen=True, eq=False, repr=False)
class Assignment(Result):
    """`tracks` gains `cluster_id`, `route_id`, `route_dist`, `coverage`, `off_route_m`, `anomaly`.

    An anomaly leaves its route or has none; its `route_dist` is then to the nearest. The layers
    are "trips" and "detours".
    """

    tracks: Tracks
    detours: Tracks
    comparison: Comparison
    chosen: dict[str, float]

    def layers(self) -> Layers:
        return {"trips": self.tracks.as_lines, "detours": partial(detour_features, self.detours)}

    def summary(self) -> str:
        anomalies = self.tracks.table["anomaly"].sum()
        return f"{len(self.tracks):,} trips, {anomalies:,} of them anomalies"


@takes(Grouping, Comparison, Computing)
def assign(
    tracks: TracksLike,
    known_routes: TracksLike,
    *,
    max_distance: float | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[DistanceOptions],
) -> Assignment:
    """Give each trip the route that it follows, whole or in part, and find where it leaves it.

    Routes that TrajLab found carry their own settings for comparing, which take the place of those
    given here, but for a `match` that ignores direction.
    """
    tracks = as_tracks(tracks, progress)
    known_routes = as_tracks(known_routes, progress)
    require_tracks(tracks)
    if not len(known_routes):
        raise InputError("KNOWN_ROUTES is empty. Give the routes of a clustering, or any lines.")
    names = _route_names(known_routes, progress)
    order = canonical_order(known_routes)
    routes, names = known_routes.take(order), names[order]
    stored = stored_comparison(routes)
    both = combine(tracks, routes)
    settings = _with_stored(options, stored, progress)
    comparer = Comparer(both, progress=progress.part(0, 0.1), **settings)
    comparison, measure = comparer.comparison, measure_of(comparer.comparison)
    reach = _numbers(routes, "reach") if stored else np.full(len(routes), np.nan)
    limits = _limits(routes, reach, comparison, max_distance, progress)

    trips = np.arange(len(tracks), dtype=np.int64)
    if (grouped_by := _group_field(routes)) is not None:
        both = replace(both, region=_kept_apart(both.region, tracks, routes, grouped_by, progress))
    lines = both.take(len(tracks) + np.arange(len(routes)))
    lines = replace(lines, table=pd.DataFrame({CLUSTER_FIELD: names}))
    placed = both.regroup(slice(len(tracks.x)), tracks.offsets, trips)
    placed = replace(placed, row=tracks.row)
    follower = Follower(fixes_of(placed), trips, RULES["normal"], comparison.match == "directed")

    closest, distances = comparer.nearest(
        trips,
        len(tracks) + np.arange(len(routes)),
        min(CANDIDATES, len(routes)),
        progress.part(0.1, 0.6),
    )
    closest = closest - len(tracks)
    alike = distances <= limits[closest]
    if grouped_by is not None:
        alike &= lines.region[closest] == placed.region[:, None]
    trip = np.flatnonzero(alike.any(axis=1))
    line = closest[trip, alike[trip].argmax(axis=1)]

    # A medoid is one recording, and cuts corners. A drawn line is exact, however long its steps.
    index, given = Lines.of(lines), _numbers(routes, "width_m") if stored else reach
    steps = mean_steps(lines) * (np.isnan(given) & (stored is not None))
    width = np.fmax(follower.corridors(index, WIDEST_FOR_NEWCOMERS), np.fmax(given, steps / 2))
    if not (measure.is_sum or measure.is_share):
        width = np.where(np.isnan(given), np.fmax(width, reach), width)
    fits = follower.fit(index, trip, line, width, progress.part(0.6, 0.7))
    if max_distance is None and not measure.weighs_time:
        fits = _with_parts(fits, follower, index, width, progress.part(0.7, 0.85))

    route, coverage = np.full(len(trips), NO_ROUTE, np.int64), np.full(len(trips), np.nan)
    route[fits.trip], coverage[fits.trip] = fits.line, fits.coverage
    route_dist, none = distances[:, 0].copy(), route == NO_ROUTE
    other = np.flatnonzero(~none & (route != closest[:, 0]))
    route_dist[other] = comparer.pairs(other, len(tracks) + route[other], progress.part(0.85, 0.9))
    scatter = np.nan_to_num(medians(fits.gap, fits.line, len(lines)))
    width = np.where(given > 0, given, route_widths(lines, scatter, steps))
    detours, metres = find_detours(
        follower.fixes, lines, route, width, tracks, progress.part(0.9, 1)
    )
    progress.info(
        f"Trips on a known route: {np.count_nonzero(~none):,}, of which "
        f"{np.count_nonzero(metres > 0):,} leave it. Trips with no route: {none.sum():,}."
    )
    assigned = tracks.with_columns(
        cluster_id=pd.arrays.IntegerArray(names[route], none.copy()),
        route_id=pd.Series(routes.ids[route], dtype="string").mask(none).array,
        route_dist=route_dist,
        coverage=coverage,
        off_route_m=metres,
        anomaly=none | (metres > 0),
    )
    progress(1.0)
    return Assignment(assigned, detours, comparison, {"max_distance": float(np.median(limits))})


def _with_parts(
    alike: Fits, follower: Follower, lines: Lines, width: Floats, progress: Progress
) -> Fits:
    """The trips that are like a whole route and follow it, and each other trip's best fit."""
    alike = follower.following(alike, lines, width)
    rest = others_than(alike.trip, len(follower))
    near = follower.fits(rest, lines, width, progress)
    along = follower.following(near, lines, width)
    diverted = ~np.isin(near.trip, along.trip) & (np.minimum(near.share, near.coverage) >= MOSTLY)
    return best_fits(Fits.joined(alike, along, near.only(diverted)), width)


def _with_stored(options: Any, stored: Comparison | None, progress: Progress) -> Any:
    if stored is None:
        return options
    progress.info("Trips are compared with the settings stored on the known routes.")
    kept = among(DistanceOptions, asdict(stored))
    if options.get("match", Comparison.match) != Comparison.match:
        del kept["match"]
    if unused := [
        name.upper() for name in options if options[name] != kept.get(name, options[name])
    ]:
        progress.warn(
            f"The known routes carry their own settings, so these have no effect: "
            f"{', '.join(unused)}. To use them, remove the routes' comparison field."
        )
    return {**options, **kept}


def _group_field(routes: Tracks) -> str | None:
    # The second name is a Shapefile's.
    fields = routes.table.filter(["group_field", "group_fiel"]).melt()["value"].dropna().unique()
    return str(fields[0]) if len(fields) == 1 else None


def _kept_apart(
    region: Ints, tracks: Tracks, routes: Tracks, field: str, progress: Progress
) -> Ints:
    """The regions of the trips and the routes, divided by the field that grouped the routes."""
    try:
        sides = [groups(side, field) for side in (tracks, routes)]
    except InputError:
        progress.warn(
            f"The routes were found apart for each '{field}', but that field is missing. "
            "Any trip may get any route."
        )
        return region
    values = [names[field].convert_dtypes().astype("string").take(of) for of, names in sides]
    group, names = pd.factorize(pd.concat(values), use_na_sentinel=False)
    return region * len(names) + group


def _route_names(routes: Tracks, progress: Progress) -> np.ndarray:
    names = _numbers(routes, CLUSTER_FIELD)
    if np.all(names % 1 == 0):
        return names.astype(np.int64)
    progress.info(f"Not all known routes have a {CLUSTER_FIELD}, so they are numbered from 1.")
    return np.arange(1, len(routes) + 1, dtype=np.int64)


def _numbers(routes: Tracks, field: str) -> Floats:
    column = routes.table.get(field, pd.Series(np.full(len(routes), np.nan)))
    return pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _limits(
    routes: Tracks, reach: Floats, comparison: Comparison, given: float | None, progress: Progress
) -> Floats:
    """A route's `reach`, or for a line without one a limit in proportion to its size."""
    if given is not None:
        return np.full(len(routes), given)
    if not measure_of(comparison).is_sum:
        size = sizes(routes, comparison)
        limits = np.where(reach > 0, np.maximum(reach, LEAST_REACH * size), LINE_REACH * size)
    elif np.any(reach > 0):
        limits = np.where(reach > 0, reach, np.median(reach[reach > 0]))
    else:
        raise InputError("RAW distances have no natural limit. Give MAX_DISTANCE, or turn RAW off.")
    low, high = (worded(limit, comparison) for limit in (limits.min(), limits.max()))
    progress.info(f"MAX_DISTANCE is set for each route, from {low} to {high}.")
    return limits
