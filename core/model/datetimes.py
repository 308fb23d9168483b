"""Between Unix seconds, which are NaN where unknown, and pandas' date-times."""

import numpy as np
import pandas as pd

from ..arrays import Floats

UTC_TIMES = pd.DatetimeTZDtype("us", "UTC")


def as_datetimes(seconds: Floats) -> pd.arrays.DatetimeArray:
    """In UTC."""
    with np.errstate(invalid="ignore"):
        return pd.array(np.rint(seconds * 1e6).astype("datetime64[us]"), dtype=UTC_TIMES)


def as_seconds(moments: pd.Series | pd.DatetimeIndex | pd.arrays.DatetimeArray) -> Floats:
    """A date-time that names no zone is taken as UTC."""
    stamps = pd.DatetimeIndex(moments).as_unit("us")
    return np.where(stamps.isna(), np.nan, stamps.asi8 / 1e6)
