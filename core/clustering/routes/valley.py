"""Whether two groups of trips are two crowds, or one crowd that was cut in two."""

import numpy as np

from ...arrays import Floats, Ints

# On an axis that runs from 0 at one group's middle to 1 at the other's.
STATIONS = np.linspace(-0.2, 1.2, 29)
WINDOW = 0.2


def valley_depth(square: Floats, first: Ints, second: Ints) -> float:
    """How far trips thin out between the groups, in standard errors.

    Neighbouring lanes overlap, so no gap parts them, but few trips run midway. One wide road has
    no such valley, wherever it is cut.
    """
    both = np.concatenate((first, second))
    squared = square[np.ix_(both, both)] ** 2
    in_first = np.arange(len(both)) < len(first)
    # This difference projects a trip on the line between the groups' centres.
    position = squared[:, in_first].sum(axis=1) / (len(first) - in_first)
    position -= squared[:, ~in_first].sum(axis=1) / (len(second) - ~in_first)
    start, end = np.median(position[in_first]), np.median(position[~in_first])
    if end <= start:
        return 0.0
    offsets = ((position[:, None] - start) / (end - start) - STATIONS) / WINDOW
    counts = np.maximum(1 - offsets**2, 0).sum(axis=0)
    # Anscombe's root gives a count a variance of 1/4 whatever its size; the weights make it 1/5.
    heights = np.sqrt(counts + 3 / 8)
    rims = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    return float((rims - heights).max() / np.sqrt(2 / 5))
