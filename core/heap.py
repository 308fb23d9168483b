"""A binary heap in two arrays, for kernels. numba's `heapq` allocates, and is slower."""

from .arrays import Floats, Ints
from .jit import inlined


@inlined
def push(keys: Floats | Ints, items: Ints, size: int, key: float, item: int) -> int:
    """Returns the new size. A full heap takes nothing."""
    if size == len(keys):
        return size
    at = size
    while at and keys[(at - 1) >> 1] > key:
        keys[at], items[at] = keys[(at - 1) >> 1], items[(at - 1) >> 1]
        at = (at - 1) >> 1
    keys[at], items[at] = key, item
    return size + 1


@inlined
def pop(keys: Floats | Ints, items: Ints, size: int) -> int:
    """Removes the least, which is at 0, and returns the new size."""
    size -= 1
    key, item, at = keys[size], items[size], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= key:
            break
        keys[at], items[at] = keys[child], items[child]
        at = child
    keys[at], items[at] = key, item
    return size
