"""Settings for DBSCAN, read from the data."""

import math

import numpy as np

from ..arrays import Floats

CURVE_SAMPLE = 1_000
FLAT = 1.5  # a curve that ends within this many times its median shows no noise


def usual_min_size(count: int) -> int:
    """Chance groups get larger as the data does, about as its logarithm."""
    return max(3, math.ceil(math.log(max(count, 1)) * 0.6))


def knee(rising: Floats) -> float:
    """Where a sorted curve lies furthest below the line between its ends; if flat, its end."""
    if rising[-1] <= FLAT * np.median(rising):
        return float(rising[-1])
    return float(rising[np.argmax(np.linspace(rising[0], rising[-1], len(rising)) - rising)])
