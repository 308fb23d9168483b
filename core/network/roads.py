"""From a user's road layer to the network around some trips."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..model.tracks import Tracks
from ..places.shapes import Shapes, ShapesLike, as_shapes, onto_plane
from ..progress import Progress
from .areas import Area
from .graph import Network, build_network
from .lines import Lines
from .settings import Counting

# OpenStreetMap's words, Geofabrik's letters and Esri's.
WAYS = {
    **dict.fromkeys(("yes", "true", "1", "1.0", "f", "ft"), 1),
    **dict.fromkeys(("-1", "-1.0", "reverse", "t", "tf"), -1),
    **dict.fromkeys(("no", "false", "0", "0.0", "b", "reversible", "alternating"), 0),
}
IMPLIED = {"junction": {"roundabout": 1}, "highway": {"motorway": 1}}
MARGIN = 5000.0  # metres around the trips, for the ways between their fixes


@dataclass(frozen=True, eq=False)
class Roads:
    """The parts of the lines in their own CRS, each with its `feature` and its `way`."""

    attributes: pd.DataFrame
    crs: str | None
    parts: Lines
    feature: Ints
    way: Ints

    @classmethod
    def of(
        cls, given: ShapesLike, tracks: Tracks, settings: Counting, progress: Progress
    ) -> "Roads":
        shapes = as_shapes(given, "ROADS", ["lines"], tracks, progress.part(0, 0.6))
        parts, feature = shapes.lines(progress.part(0.6, 1))
        way = _ways(shapes, settings, progress)[feature]
        return cls(shapes.attributes, shapes.crs, parts, feature, way)

    def around(
        self, area: Area, tracks: Tracks, whole: bool, progress: Progress
    ) -> tuple[Network, Ints] | float:
        """The network and the feature of each stretch, or else the metres to the nearest road."""
        x, y = onto_plane(self.crs, tracks, area.region)(self.parts.x, self.parts.y)
        starts, gaps = self.parts.offsets[:-1], []
        for own, fixes in ((x, area.fixes.x), (y, area.fixes.y)):
            low, high = np.minimum.reduceat(own, starts), np.maximum.reduceat(own, starts)
            gaps.append(np.maximum(np.maximum(low - fixes.max(), fixes.min() - high), 0))
        apart = np.nan_to_num(np.hypot(*gaps), nan=np.inf, posinf=np.inf)
        if apart.min() > MARGIN:
            return float(apart.min())
        near = np.flatnonzero(np.isfinite(apart) if whole else apart <= MARGIN)
        progress(0)
        network = build_network(Lines(x, y, self.parts.offsets).take(near), self.way[near])
        return network, self.feature[near][network.line]


def far_away(metres: float) -> InputError:
    where = f"lies {metres / 1000:,.0f} km from" if np.isfinite(metres) else "is nowhere near"
    return InputError(
        f"ROADS {where} the trips. Give the roads of their area, check that each layer has its "
        "true CRS, or leave ROADS empty to draw the streets from the trips."
    )


def _ways(shapes: Shapes, settings: Counting, progress: Progress) -> Ints:
    field = settings.oneway_field
    if settings.two_way:
        if field:
            progress.warn("ONEWAY_FIELD has no effect with TWO_WAY.")
        return np.zeros(len(shapes.geometry), np.int64)
    if field:
        values = shapes.field(field, "ONEWAY_FIELD")
        way = _looked_up(values, WAYS)
        if way.isna().all() and values.notna().any():
            raise InputError(
                f"ONEWAY_FIELD '{field}' holds values such as '{values.dropna().iloc[0]}'. Use "
                "yes or 1 for traffic along the line, -1 for against it, and no or 0 for both."
            )
    else:
        way = _looked_up(_tag(shapes.attributes, "oneway"), WAYS)
        for key, meanings in IMPLIED.items():
            way = way.fillna(_looked_up(_tag(shapes.attributes, key), meanings))
    ways = way.fillna(0).to_numpy(np.int64)
    progress.info(f"Roads: {len(ways):,}. One-way: {np.count_nonzero(ways):,}.")
    return ways


def _tag(attributes: pd.DataFrame, key: str) -> pd.Series:
    """From its own field or, as GDAL reads an .osm.pbf, from among the other tags."""
    fields = {str(name).lower(): name for name in attributes}
    if key in fields:
        return attributes[fields[key]]
    if "other_tags" not in fields:
        return pd.Series(np.nan, attributes.index)
    search = re.compile(f'"{key}"=>"([^"]*)"').search
    tags = attributes[fields["other_tags"]].dropna().astype(object)
    found = tags.map(lambda text: (hit := search(str(text))) and hit[1])
    return found.reindex(attributes.index)


def _looked_up(values: pd.Series, meanings: dict[str, int]) -> pd.Series:
    codes, words = pd.factorize(values)
    known = [meanings.get(str(word).strip().lower(), np.nan) for word in words]
    return pd.Series(np.array([*known, np.nan])[codes])
