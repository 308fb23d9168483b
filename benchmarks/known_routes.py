"""Data whose routes are known, and the scores of a clustering of it. The tests use these too."""

import numpy as np
import pandas as pd
import shapely

from ..core.cleaning.pipeline import clean
from ..core.clustering.scores.agreement import agreement
from ..core.io.files import read
from ..core.model.tracks import Tracks

LABELLED = ("cross", "labomni", "traffic")
NEAR_ROUTE = 400  # metres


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
    return agreement(labels, tracks.table["truth"].to_numpy())["ari"]


def share_near_route(result):
    """Of the clustered trips, those within `NEAR_ROUTE` (Hausdorff) of their cluster's route."""
    trips, routes = (
        shapely.simplify(shapely.linestrings(tracks.x, tracks.y, indices=tracks.owner), 2)
        for tracks in (result.tracks, result.routes)
    )
    inside = result.labels > 0
    pairs = trips[inside], routes[result.labels[inside] - 1]
    return np.mean(shapely.hausdorff_distance(*pairs, densify=0.1) <= NEAR_ROUTE)
