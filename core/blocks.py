"""Long work, a block at a time: on all cores, in little memory, with progress and Cancel."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from itertools import islice, pairwise
from operator import length_hint
from typing import TypeVar

import numpy as np

from .arrays import Ints
from .columns import stacked
from .cores import cores, is_pooled, pool
from .errors import Cancelled
from .progress import UNWATCHED, Progress

BLOCK_POINTS = 200_000
SLICE = 1 << 16
PATIENCE = 0.1  # seconds between reports

Done = TypeVar("Done")
Item = TypeVar("Item")


def blocks(offsets: Ints, progress: Progress, size: int | None = None) -> Iterator[tuple[int, int]]:
    """The first track, and the one past the last, of blocks of `size` or `BLOCK_POINTS` points."""
    starts = offsets.searchsorted(np.arange(0, offsets[-1], size or BLOCK_POINTS)).tolist()
    for first, end in pairwise(sorted({*starts, len(offsets) - 1})):
        progress(offsets[first] / offsets[-1])
        yield first, end
    progress(1.0)


def slices(count: int, progress: Progress = UNWATCHED, size: int = SLICE) -> Iterator[slice]:
    """Slices small enough to keep temporary arrays in the processor's cache."""
    for start in range(0, count, size):
        progress(start / count)
        yield slice(start, min(start + size, count))


def each_block(
    offsets: Ints,
    work: Callable[[int, int], Done],
    progress: Progress = UNWATCHED,
    threads: int | None = None,
) -> Iterator[Done]:
    """`work(first, end)` for each of the `blocks`, in order, and at least once.

    `threads` are those of a `Work`, here and below.
    """
    if (offsets[-1] <= BLOCK_POINTS and not threads) or is_pooled():
        progress(0.0)
        return iter([work(0, len(offsets) - 1)])
    return in_order(work, list(blocks(offsets, UNWATCHED)) or [(0, 0)], progress, threads)


def by_blocks(
    offsets: Ints,
    work: Callable[[int, int], Sequence[np.ndarray]],
    progress: Progress = UNWATCHED,
    threads: int | None = None,
) -> list[np.ndarray]:
    """The columns that `work(first, end)` would give for all the tracks at once."""
    return stacked(each_block(offsets, work, progress, threads))


def by_slices(
    count: int, work: Callable[[slice], Sequence[np.ndarray]], progress: Progress = UNWATCHED
) -> list[np.ndarray]:
    """The columns that `work` would give for all `count` points at once."""
    if count <= BLOCK_POINTS:
        progress(0.0)
        return list(work(slice(0, count)))
    bounds = np.append(np.arange(0, count, BLOCK_POINTS, dtype=np.int64), count)
    return by_blocks(bounds, lambda first, end: work(slice(bounds[first], bounds[end])), progress)


def each(
    work: Callable[[Item, Progress], Done], items: Sequence[Item], progress: Progress
) -> Iterator[Done]:
    """`work(item, progress)` in order. Its own progress only stops it, once nobody waits."""
    if len(items) == 1 or is_pooled():
        for done, item in enumerate(items):
            yield work(item, progress.part(done / len(items), (done + 1) / len(items)))
        return
    is_wanted = True

    def check(_: float) -> None:
        if not is_wanted:
            raise Cancelled

    try:
        yield from in_order(work, [(item, Progress(check).muted()) for item in items], progress)
    finally:
        is_wanted = False


def in_order(
    work: Callable[..., Done],
    tasks: Iterable[Iterable[object]],
    progress: Progress,
    threads: int | None = None,
) -> Iterator[Done]:
    """`work(*task)` on the pool, a few tasks ahead. Cancel does not wait for those under way.

    Tasks that come from a generator have no count, so it must report the progress itself.
    """
    if is_pooled():
        yield from (work(*task) for task in tasks)
        return
    most_ahead, total, done = threads or 2 * cores(), length_hint(tasks), 0
    coming = (pool(threads or cores()).submit(work, *task) for task in tasks)
    ahead: deque[Future[Done]] = deque()
    try:
        while True:
            ahead.extend(islice(coming, most_ahead - len(ahead)))
            if not ahead:
                break
            progress(total and done / total)
            while not wait([ahead[0]], PATIENCE).done:
                progress(total and done / total)
            yield ahead.popleft().result()
            done += 1
    finally:
        for future in ahead:
            future.cancel()
    progress(1.0)
