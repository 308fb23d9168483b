"""GeoDataFrames to `Tracks` and back."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import shapely

from ..keywords import Unpack, takes
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from . import wkb
from .features import Features
from .read_features import from_features
from .settings import Reading, ReadingOptions
from .write_features import line_features, vertex_features

if TYPE_CHECKING:
    import geopandas


def shapely_keeps_m() -> bool:
    return hasattr(shapely, "has_m") and shapely.geos_version >= (3, 12, 0)


@takes(Reading)
def from_geodataframe(
    frame: pd.DataFrame, *, progress: Progress = UNWATCHED, **reading: Unpack[ReadingOptions]
) -> Tracks:
    """Lines, points, or a plain DataFrame with coordinates.

    A named index counts as a column, and so does an index of times.
    """
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    features = Features(frame, None, "None", None)
    if name := getattr(frame, "active_geometry_name", None):
        dimensions = 4 if shapely_keeps_m() else 3
        shapes = shapely.to_wkb(frame[name].to_numpy(), output_dimension=dimensions, flavor="iso")
        crs = frame.crs.to_wkt() if frame.crs else None
        attributes = pd.DataFrame(frame.drop(columns=name))
        features = Features(attributes, pa.array(shapes, pa.large_binary()), "Unknown", crs)
    return from_features(features, progress=progress, **reading)


def to_geodataframe(tracks: Tracks) -> "geopandas.GeoDataFrame":
    """A line a trajectory. Its times are its M values, with shapely 2.1 on GEOS 3.12 or later."""
    return features_to_geodataframe(line_features(tracks))


def to_points(tracks: Tracks) -> "geopandas.GeoDataFrame":
    """A row a point, with its time, speed, heading and own attributes."""
    return features_to_geodataframe(vertex_features(tracks))


def features_to_geodataframe(features: Features) -> "geopandas.GeoDataFrame":
    import geopandas

    shapes = features.wkb
    if shapes is not None and features.geometry_type.endswith("M") and not shapely_keeps_m():
        shapes, _ = wkb.encode(replace(wkb.decode(shapes), m=None))
    geometry = None if shapes is None else shapely.from_wkb(shapes.to_numpy(zero_copy_only=False))
    return geopandas.GeoDataFrame(features.attributes, geometry=geometry, crs=features.crs)


def write_file(features: Features, path: str | os.PathLike[str], layer: str | None) -> None:
    features_to_geodataframe(features).to_file(path, layer=layer)
