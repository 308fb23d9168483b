"""Array types, and arithmetic on runs of a flat array."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def offsets_from(counts: ArrayLike) -> Ints:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    counts = np.asarray(counts, np.int64)
    offsets = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=offsets[1:])
    return offsets


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`arange(start, start + count)` for each pair, joined."""
    offsets = offsets_from(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])


def others_than(indices: Ints, count: int) -> Ints:
    """The numbers below `count` that are not among `indices`."""
    return np.flatnonzero(np.bincount(indices, minlength=count) == 0).astype(np.int64, copy=False)


def united(first: Ints, second: Ints) -> Ints:
    """`np.union1d` of two sorted arrays, many times as quickly."""
    both = np.sort(np.append(first, second), kind="stable")
    return both[np.diff(both, prepend=both[:1] - 1) > 0]


def run_of(offsets: Ints, indices: Ints) -> Ints:
    """The run that each index of the flat array lies in."""
    return np.searchsorted(offsets, indices, side="right") - 1
