"""GeoDataFrames to `Tracks` and back."""

from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import shapely

from ..keywords import Unpack, takes
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from .features import Features
from .read_features import from_features
from .settings import Reading, ReadingOptions
from .write_features import without_m

if TYPE_CHECKING:
    import geopandas


def _shapely_keeps_m() -> bool:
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
        dimensions = 4 if _shapely_keeps_m() else 3
        shapes = shapely.to_wkb(frame[name].to_numpy(), output_dimension=dimensions, flavor="iso")
        crs = frame.crs.to_wkt() if frame.crs else None
        attributes = pd.DataFrame(frame.drop(columns=name))
        features = Features(attributes, pa.array(shapes, pa.large_binary()), "Unknown", crs)
    return from_features(features, progress=progress, **reading)


def to_geodataframe(tracks: Tracks) -> "geopandas.GeoDataFrame":
    """A line a trajectory. GeoPandas cannot save M, so the points' times are in `point_times`."""
    return tracks.to_geodataframe()


def to_points(tracks: Tracks) -> "geopandas.GeoDataFrame":
    """A row a point, with its time, speed, heading and own attributes."""
    return tracks.to_geodataframe("points")


def features_to_geodataframe(features: Features) -> "geopandas.GeoDataFrame":
    import geopandas

    features = without_m(features)
    shapes = features.wkb
    geometry = None if shapes is None else shapely.from_wkb(shapes.to_numpy(zero_copy_only=False))
    return geopandas.GeoDataFrame(features.attributes, geometry=geometry, crs=features.crs)
