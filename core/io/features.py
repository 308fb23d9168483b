"""A layer in memory, as QGIS and GDAL hand it over and take it back."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Features:
    """A row of `attributes` and an ISO WKB geometry a feature.

    `geometry_type` is like "LineStringZM", "Point" or "None"; `crs` is any text pyproj reads.
    """

    attributes: pd.DataFrame
    wkb: pa.LargeBinaryArray | None
    geometry_type: str
    crs: str | None

    def __len__(self) -> int:
        return len(self.attributes if self.wkb is None else self.wkb)
