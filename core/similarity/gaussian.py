"""Similarity from 0 to 1, and the width that sets its scale."""

import numpy as np

from ..arrays import Floats

MEAN_SIMILARITY = 0.1


def similarity(distances: Floats, sigma: float) -> Floats:
    return np.exp(-0.5 * (np.asarray(distances) / sigma) ** 2)


def solve_sigma(distances: Floats, count: int) -> float | None:
    """The sigma that gives all pairs of `count` tracks, each with itself too, the mean
    `MEAN_SIMILARITY`. `distances` are of different tracks, all or a sample. None if none can."""
    apart = distances[distances > 0]
    if not len(apart):
        return None
    wanted = (
        (MEAN_SIMILARITY * count - 1) / (count - 1) * len(distances) - len(distances) + len(apart)
    )
    if wanted <= 1e-9:
        return None
    low, high = apart.min() / 40, apart.max()
    while high > low * (1 + 1e-9):
        middle = np.sqrt(low * high)
        low, high = (middle, high) if similarity(apart, middle).sum() < wanted else (low, middle)
    return float(high)
