"""The time on the clocks where a trip is made."""

import numpy as np
import pandas as pd

from ..arrays import Floats
from .datetimes import as_datetimes, as_seconds
from .tracks import Tracks

DAY = 86_400.0


def local_zones(tracks: Tracks) -> np.ndarray:
    """Each track's: the zone given on reading, or else that of its start. UTC if off the Earth."""
    source = tracks.source
    if source is None or source.local_zone or not source.ground.planes:
        return np.full(len(tracks), (source and source.local_zone) or "UTC", object)
    import tzfpy

    starts = tracks.offsets[:-1]
    lon, lat = source.ground.to_degrees(tracks.x[starts], tracks.y[starts], tracks.region)
    zones = map(tzfpy.get_tz, lon.tolist(), lat.tolist())
    return np.array([zone or "UTC" for zone in zones], object)


def local_seconds(seconds: Floats, zones: np.ndarray) -> Floats:
    """Unix seconds moved so that, read as UTC, they show the clock in each one's zone."""
    local = np.empty(len(seconds))
    for zone, chosen in pd.Series(seconds).groupby(zones).indices.items():
        local[chosen] = as_seconds(as_datetimes(seconds[chosen]).tz_convert(zone).tz_localize(None))
    return local


def local_starts(tracks: Tracks) -> pd.DatetimeIndex:
    """When each track starts by its local clock, with no zone. NaT for one without times."""
    seconds = tracks.start_times
    if tracks.timed.any():
        seconds = local_seconds(seconds, local_zones(tracks))
    return pd.DatetimeIndex(as_datetimes(seconds)).tz_localize(None)
