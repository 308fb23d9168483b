"""Arithmetic on labels, and the seeded samples that keep large jobs small."""

import numpy as np

from ..arrays import Ints

NOISE = 0  # so that labels can index arrays; results give it as -1, or NULL


def numbered_by_size(labels: Ints) -> Ints:
    """Clusters renumbered from 1, the largest first and equals by their first member."""
    names, firsts, codes, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.empty(len(names), np.int64)
    numbers[np.lexsort((firsts, -sizes, names == NOISE))] = np.arange(1, len(names) + 1)
    return np.where(labels == NOISE, NOISE, numbers[codes])


def members(labels: Ints, count: int = 0) -> list[Ints]:
    """The indices that carry each label from 0 up, in rising order; for at least `count` labels."""
    ends = np.cumsum(np.bincount(labels, minlength=count))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def sample(indices: Ints, most: int) -> Ints:
    """At most `most` of the indices, in their order, and the same ones every time."""
    if len(indices) <= most:
        return indices
    return indices[np.sort(np.random.default_rng(0).choice(len(indices), most, replace=False))]
