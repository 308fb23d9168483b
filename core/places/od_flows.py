"""Trips between places, which are found from the trips' ends or given as polygons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from ..arrays import Ints
from ..blocks import slices
from ..cleaning.result import Cleaned
from ..cleaning.settings import Cleaning, CleaningOptions
from ..cleaning.trips import clean_trips
from ..errors import InputError
from ..io.coordinates import unwrap
from ..io.features import Features
from ..io.given import TracksLike, as_tracks
from ..io.write_features import place_features, plain_line_features
from ..keywords import Unpack, takes
from ..model.ground import parse_crs
from ..model.groups import groups, movers
from ..model.names import make_room
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .ends import ONE_PLACE, Ends, end_points
from .settings import Linking
from .shapes import Shapes, ShapesLike, as_shapes, between

# Places grow until most ends lie in busy ones, or they reach this share of a typical trip.
MOST_ENDS, BUSY_SHARE, BUSY_LEAST = 0.8, 0.002, 3
WIDEST = 0.25
CURVE = np.linspace(0, 1, 25)
BOW = 0.12  # of an arrow's length
LOOP = 0.04  # the radius of a round trip's ring, as a share of the places' spread


@dataclass(frozen=True, eq=False, repr=False)
class OdFlows(Result):
    """`table` has a row an ordered pair of places, or a pair and group, the busiest first.

    `places` has `place_id`, `departures`, `arrivals`, and `x` and `y` in the input's CRS. `tracks`
    are the cleaned trips, with `origin_id` and `destination_id`.
    """

    COLOURED_BY = "trips"

    table: pd.DataFrame
    group_field: str | None
    places: pd.DataFrame
    tracks: Tracks
    cleaned: Cleaned
    chosen: dict[str, float]

    def summary(self) -> str:
        return f"{len(self.table):,} flows between {len(self.places):,} places"

    def layers(self) -> Layers:
        return {
            "flows": self._arrows,
            "places": lambda: place_features(self.places, self.tracks.crs),
            "trips": self.tracks.as_lines,
        }

    def _arrows(self) -> Features:
        """Each bows to its right, so that the two directions part. A round trip is a ring."""
        crs, places = self.tracks.crs, self.places.set_index("place_id")
        at = self.table[["origin_id", "destination_id"]].to_numpy().ravel()
        x, y = (places[axis].loc[at].to_numpy(np.float64) for axis in "xy")
        squeeze = np.ones(1)
        if crs and parse_crs(crs).is_geographic:
            x = unwrap(x, np.arange(0, len(x) + 1, 2), crs)
            squeeze = np.cos(np.radians(y[::2]))[:, None]
        start, end = (x[k::2, None] * squeeze + 1j * y[k::2, None] for k in (0, 1))
        curves = start + (end - start) * (CURVE - 4j * BOW * CURVE * (1 - CURVE))
        reach = np.abs(end - start)
        some_metres = ONE_PLACE / (111_000 if crs and parse_crs(crs).is_geographic else 1)
        radius = LOOP * 2 * np.median(reach[reach > 0]) if reach.any() else some_metres
        rings = start + 1j * radius * (1 - np.exp(2j * np.pi * CURVE))
        curves = np.where(reach > 0, curves, rings)
        offsets = np.arange(len(curves) + 1, dtype=np.int64) * len(CURVE)
        x, y = (curves.real / squeeze).ravel(), curves.imag.ravel()
        return plain_line_features(x, y, offsets, self.table, crs)


@takes(Linking, Cleaning)
def od_flows(
    tracks: TracksLike,
    zones: "ShapesLike | None" = None,
    *,
    zone_field: str | None = None,
    radius: float | None = None,
    min_trips: int | None = 1,
    group_field: str | None = None,
    progress: Progress = UNWATCHED,
    **cleaning: Unpack[CleaningOptions],
) -> OdFlows:
    """`clean`, then count the trips from each place to each other.

    `zones` is a file or GeoDataFrame of polygons in any CRS, or Shapely polygons in that of the
    tracks. Without it, the places are found from the trips' ends.
    """
    tracks = as_tracks(tracks, progress)
    shapes = (
        None
        if zones is None
        else as_shapes(zones, "ZONES", ["polygons"], tracks, progress.part(0, 0))
    )
    cleaned = clean_trips(tracks, progress.part(0, 0.6), cleaning)
    trips, chosen = cleaned.tracks, {}
    if shapes is None:
        if zone_field:
            progress.warn("ZONE_FIELD has no effect without ZONES.")
        place, places, chosen["radius"] = _found(trips, radius, progress.part(0.6, 0.9))
    else:
        if radius:
            progress.warn("RADIUS has no effect with ZONES.")
        place, places = _zoned(trips, shapes, zone_field, progress.part(0.6, 0.9))

    origin, destination = place.reshape(2, -1)
    for name, own in (("arrivals", destination), ("departures", origin)):
        places.insert(1, name, np.bincount(own[own >= 0], minlength=len(places)).astype(np.int64))
    ids, (group, values) = places["place_id"].convert_dtypes().array, groups(trips, group_field)
    each = pd.DataFrame({"a": origin, "b": destination, "group": group, "mover": movers(trips)})
    each = each.assign(seconds=trips.end_times - trips.start_times)[
        (origin >= 0) & (destination >= 0)
    ]
    pairs = each.groupby(["a", "b", "group"], as_index=False).agg(
        trips=("mover", "size"),
        movers=("mover", "nunique"),
        typical_duration_s=("seconds", "median"),
    )
    totals = pairs.groupby(["a", "b"])["trips"].transform("sum")
    pairs = pairs[totals >= (min_trips or 1)].sort_values("trips", ascending=False, kind="stable")
    if not len(pairs):
        raise InputError(
            f"No two places have {min_trips:,} trips between them. Lower MIN_TRIPS."
            if len(each)
            else "No trip both starts and ends in ZONES. Check their place, and each layer's CRS."
        )
    a, b, own = (pairs.pop(name).to_numpy() for name in ("a", "b", "group"))
    named = pd.DataFrame({"origin_id": ids.take(a), "destination_id": ids.take(b)})
    columns = [part.reset_index(drop=True) for part in (named, pairs, values.iloc[own])]

    progress.info(f"Places: {len(places):,}. Flows between them: {len(pairs):,}.")
    if outside := len(trips) - len(each):
        progress.info(f"Trips that start or end in no zone, and are not counted: {outside:,}.")
    trips = trips.with_columns(
        origin_id=ids.take(origin, allow_fill=True),
        destination_id=ids.take(destination, allow_fill=True),
    )
    table = make_room(pd.concat(columns, axis=1))
    return OdFlows(table, group_field and table.columns[-1], places, trips, cleaned, chosen)


def _found(
    trips: Tracks, radius: float | None, progress: Progress
) -> tuple[Ints, pd.DataFrame, float]:
    ends = Ends.at(end_points(trips), trips.crs)
    place = ends.gathered(radius or ONE_PLACE)
    if radius is None:
        radius, busy = ONE_PLACE, max(BUSY_LEAST, BUSY_SHARE * len(place))
        widest = WIDEST * np.median(
            np.hypot(*np.diff([ends.x.reshape(2, -1), ends.y.reshape(2, -1)], axis=1))
        )
        while np.mean(np.bincount(place)[place] >= busy) < MOST_ENDS and 1.5 * radius <= widest:
            progress(radius / widest)
            radius = round(1.5 * radius, -1)
            place = ends.gathered(radius)
        progress.info(f"RADIUS is {radius:,.0f} m, from how closely the trips' ends gather.")
    x, y = ends.centres(place)
    numbers = np.arange(1, len(x) + 1, dtype=np.int64)
    return place, pd.DataFrame({"place_id": numbers, "x": x, "y": y}), radius


def _zoned(
    trips: Tracks, zones: Shapes, field: str | None, progress: Progress
) -> tuple[Ints, pd.DataFrame]:
    """An end in several polygons goes to the smallest. Of a zone's, the largest holds its point."""
    sizes = np.nan_to_num(shapely.area(zones.geometry))
    names = zones.names(field, "ZONE_FIELD")
    polygons = np.flatnonzero(names.notna() & (sizes > 0))
    polygons = polygons[np.argsort(sizes[polygons], kind="stable")]
    zone, ids = pd.factorize(names.iloc[polygons], sort=True)
    tree = shapely.STRtree(zones.geometry[polygons])
    x, y = between(trips.crs, zones.crs)(*end_points(trips))
    smallest = np.full(len(x), len(polygons))
    for block in slices(len(x), progress, 1 << 13):
        end, polygon = tree.query(shapely.points(x[block], y[block]), "intersects")
        np.minimum.at(smallest[block], end, polygon)

    largest = polygons[pd.Series(np.arange(len(zone))).groupby(zone).max().to_numpy()]
    shapes = zones.geometry[largest]
    middles = shapely.centroid(shapes)
    middles = np.where(
        shapely.intersects(shapes, middles), middles, shapely.point_on_surface(shapes)
    )
    x, y = between(zones.crs, trips.crs)(*shapely.get_coordinates(middles).T.copy())
    own = make_room(zones.attributes.iloc[largest], "place_id", "departures", "arrivals", "x", "y")
    places = pd.DataFrame({"place_id": ids, "x": x, "y": y}).join(own.reset_index(drop=True))
    return np.append(zone, -1)[smallest], places
