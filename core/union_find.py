"""Things joined into groups, link by link. For links that are all known, see `components`."""

import numpy as np

from .arrays import Ints
from .jit import inlined, kernel


@inlined
def root_of(parents: Ints, thing: int) -> int:
    """For kernels that decide each join themselves. `parents` starts as `arange`."""
    while parents[thing] != thing:
        parents[thing] = parents[parents[thing]]
        thing = parents[thing]
    return thing


@kernel
def join(parents: Ints, a: Ints, b: Ints) -> None:
    """Join each of `a` to its `b`. A group's root is its lowest member."""
    for link in range(len(a)):
        first, second = root_of(parents, a[link]), root_of(parents, b[link])
        parents[max(first, second)] = min(first, second)


def roots(parents: Ints, things: Ints) -> Ints:
    found = np.empty(len(things), np.int64)
    _roots(parents, things, found)
    return found


@kernel
def _roots(parents: Ints, things: Ints, found: Ints) -> None:
    for index in range(len(things)):
        found[index] = root_of(parents, things[index])


def components(count: int, a: Ints, b: Ints) -> Ints:
    """The group, from 0, of each of `count` things when every `a` is joined to its `b`."""
    parents = np.arange(count, dtype=np.int64)
    join(parents, np.array(a, np.int64), np.array(b, np.int64))
    return np.unique(roots(parents, parents), return_inverse=True)[1].astype(np.int64)
