"""The Routes table: what each cluster is like, and what `assign` needs to use it again."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..model.tracks import Tracks
from ..similarity.settings import Comparison
from .labels import NOISE

COMPARISON_VERSION = 1
# New trips stray somewhat further than those that made the route, most of all if those were few.
REACH_QUANTILE = 0.95
REACH_MARGIN = 1.5


def describe_routes(
    tracks: Tracks,
    labels: Ints,
    whole: Bools,
    medoids: Ints,
    route_dist: Floats,
    comparison: Comparison,
) -> Tracks:
    """The medoids. `spread` is the mean distance of the other trips, `reach` the most expected.

    These and the typical figures come from the `whole` trips.
    """
    others = route_dist.copy()
    others[medoids] = np.nan
    trips = pd.DataFrame(
        {
            "distance": others,
            "length": tracks.lengths(),
            "duration": tracks.end_times - tracks.start_times,
        }
    )
    clusters = trips.where(pd.Series(whole), axis=0)[labels != NOISE].groupby(
        labels[labels != NOISE]
    )
    farthest = clusters["distance"].quantile(REACH_QUANTILE).fillna(0).to_numpy()
    settings = {"version": COMPARISON_VERSION, **asdict(comparison)}
    # Compact, to fit a shapefile's 254 characters. `item` unwraps numpy's numbers.
    stored = json.dumps(settings, separators=(",", ":"), default=lambda number: number.item())
    routes = tracks.take(medoids).with_columns(
        cluster_id=pd.array(np.arange(1, len(medoids) + 1), "Int64"),
        cluster_size=pd.array(clusters.size().to_numpy(), "Int64"),
        spread=clusters["distance"].mean().fillna(0).to_numpy(),
        reach=REACH_MARGIN * farthest,
        typical_length_m=clusters["length"].median().to_numpy(),
        typical_duration_s=clusters["duration"].median().to_numpy(),
        comparison=pd.array([stored] * len(medoids), "string"),
    )
    if "mover_id" not in tracks.table:
        return routes
    movers = tracks.table["mover_id"].groupby(labels).nunique().drop(NOISE, errors="ignore")
    return routes.with_columns(
        movers=pd.arrays.IntegerArray(movers.to_numpy(np.int64), (movers == 0).to_numpy())
    )


def stored_comparison(routes: Tracks) -> Comparison | None:
    """The settings that the routes were found with, if they carry any."""
    texts = routes.table.get("comparison", pd.Series(dtype=str)).dropna().astype(str)
    texts = texts[texts.str.startswith("{")].unique()
    if not len(texts):
        return None
    if len(texts) > 1:
        raise InputError(
            "KNOWN_ROUTES mixes routes that were found with different settings. Use the routes of "
            "one run, or remove the fields comparison and reach."
        )
    try:
        settings = json.loads(texts[0])
        if settings.pop("version") == COMPARISON_VERSION:
            return Comparison(**settings)
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(
        "The comparison field of KNOWN_ROUTES was edited, cut short or written by a newer TrajLab. "
        "Find the routes again, or remove the fields comparison and reach."
    )
