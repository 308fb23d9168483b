"""The plane of ground metres that all methods work in, and the way back to the input's CRS."""

from dataclasses import dataclass

import numpy as np
import pyproj

from .arrays import Floats, Ints


@dataclass(frozen=True)
class Ground:
    """Holds text and numbers only: pyproj objects must not cross into QGIS's threads."""

    crs: str
    projection: str

    def to_crs(self, x: Floats, y: Floats, region: Ints) -> tuple[Floats, Floats]:
        """Ground metres to the input's CRS. `region` gives each point's region."""
        to_crs = pyproj.Transformer.from_crs(self.projection, self.crs, always_xy=True)
        return to_crs.transform(x, y)


def to_ground(x: Floats, y: Floats, offsets: Ints, crs: str) -> tuple[Floats, Floats, Ints, Ground]:
    """Tracks in `crs` as ground metres, with each track's region and the way back."""
    to_degrees = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    lon, lat = to_degrees.transform(np.median(x), np.median(y))
    projection = f"+proj=sterea +lat_0={lat} +lon_0={lon} +datum=WGS84"
    east, north = pyproj.Transformer.from_crs(crs, projection, always_xy=True).transform(x, y)
    return east, north, np.zeros(len(offsets) - 1, np.int64), Ground(crs, projection)
