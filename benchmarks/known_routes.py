"""Data whose routes are known, and the scores of a clustering of it. The tests use these too."""

import numpy as np
import pandas as pd
import shapely

from ..core.cleaning.pipeline import clean
from ..core.clustering.labels import NOISE
from ..core.clustering.scores.agreement import agreement
from ..core.io.files import read
from ..core.model.polylines import INTERPOLATED
from ..core.model.resampling import resample
from ..core.model.tracks import Tracks
from ..core.progress import UNWATCHED

LABELLED = ("cross", "labomni", "traffic")
QUIET = UNWATCHED.muted()


def labelled(data, name):
    """One of the labelled sets, a camera unit to a metre, with its classes in `truth`."""
    tracks = pd.read_csv(data / "labelled" / f"{name}.csv").groupby("track_id")
    arrays = [points[["x", "y"]].to_numpy() for _, points in tracks]
    return Tracks.from_arrays(arrays).with_columns(truth=tracks["label"].first().to_numpy())


def chicago(data):
    path = data / "tables" / "chicago-shuttles.csv"
    return read(path, crs="EPSG:32616", id_field="trip_id", time_field="time")


def with_truth(simulation):
    """The simulated tracks with their routes in `truth`, where 0 is a one-off."""
    return simulation.tracks.with_columns(truth=simulation.route + 1)


def cleaned(tracks):
    return clean(tracks).tracks


def ari(labels, tracks):
    return agreement(np.maximum(labels, NOISE), tracks.table["truth"].to_numpy())["ari"]


def recordings(data, name, id_field="track_id"):
    """Austin's buses or MobilityNet's legs as recorded, a track for each value of `id_field`."""
    return read(data / "labelled" / f"{name}.csv.gz", id_field=id_field, progress=QUIET)


def ari_by_middle_fix(raw, found):
    """Each true trip gets the route of the piece that holds its middle fix, or the last before."""
    fixes = pd.DataFrame({"source": raw.table["source_id"].to_numpy()[raw.owner], "t": raw.t})
    for name in ("track_id", "label"):
        of_points = name not in raw.table
        values = raw.source.attributes[name] if of_points else raw.table[name]
        fixes[name] = values.to_numpy()[raw.row if of_points else raw.owner]
    by_trip = fixes.groupby("track_id")
    middles = fixes[by_trip.cumcount() == by_trip["t"].transform("size") // 2].sort_values("t")
    pieces = pd.DataFrame(
        {
            "source": found.tracks.table["source_id"].to_numpy(),
            "t": found.tracks.start_times,
            "route": found.labels,
        }
    )
    joined = pd.merge_asof(middles, pieces.sort_values("t"), on="t", by="source")
    routes = joined["route"].fillna(NOISE).clip(NOISE).to_numpy(np.int64)
    return agreement(routes, pd.factorize(joined["label"])[0] + 1)["ari"]


def share_along(found):
    """Of the clustered trips, those that lie along their route for 80% of their length.

    Along is within 100 m, 2% of the route's extent or 0.3 of the step between the trip's fixes.
    """
    trips, route = found.tracks.take(found.labels > 0), found.labels[found.labels > 0] - 1
    if not len(trips):
        return np.nan
    fixes = np.bincount(trips.owner, trips.row != INTERPOLATED)
    near = np.maximum(0.02 * found.routes.extents()[route], 0.3 * trips.lengths() / (fixes - 1))
    lines = shapely.linestrings(found.routes.x, found.routes.y, indices=found.routes.owner)
    shapely.prepare(lines)
    even = resample(trips, spacing=trips.lengths() / 100)
    points, owner = shapely.points(even.x, even.y), even.owner
    along = shapely.dwithin(lines[route[owner]], points, np.maximum(near, 100)[owner])
    return np.mean(np.bincount(owner, along) >= 0.8 * even.counts)


def thinned(tracks, seconds):
    """The first fix of each such interval, and the last of all."""
    kept = np.diff((tracks.t - tracks.start_times[tracks.owner]) // seconds, prepend=-1) != 0
    kept[tracks.offsets[:-1]] = kept[tracks.offsets[1:] - 1] = True
    return tracks.keep(kept)
