"""Stops by the definition of CB-SMoT (Palma et al., 2008), for a given STOP_EPS."""

import numpy as np

from ...arrays import Bools
from ...model.polylines import Polylines

ROUNDING = 1e-7  # metres


def cbsmot(lines: Polylines, eps: float, min_time: float) -> Bools:
    """Which points were reached without leaving a stop.

    A point's neighbourhood is the run within `eps` along the track on each side. A stop is the
    union of overlapping neighbourhoods that each last `min_time`.
    """
    # Capping the steps changes no neighbourhood, and keeps the running total exact.
    along = np.cumsum(np.minimum(lines.steps(), 2 * eps + 1))
    owner = lines.owner
    low = np.searchsorted(along, along - eps - ROUNDING)
    high = np.searchsorted(along, along + eps + ROUNDING, side="right") - 1
    low = np.maximum(low, lines.offsets[owner])
    high = np.minimum(high, lines.offsets[owner + 1] - 1)
    core = lines.t[high] - lines.t[low] >= min_time
    opened, closed = (np.bincount(end[core] + 1, minlength=len(along) + 1) for end in (low, high))
    return np.cumsum(opened - closed)[:-1] > 0
