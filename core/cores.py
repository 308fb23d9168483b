"""The threads that all work shares, and how many of them a job may use."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

_LIMIT = ContextVar[int | None]("limit", default=None)
_POOLED = ContextVar("pooled", default=False)


def cores() -> int:
    """The number of threads for the job at hand: its limit, or else one a core."""
    if limit := _LIMIT.get():
        return limit
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def limited_to(threads: int | None) -> Iterator[None]:
    """For everything that is called inside the block. None leaves the limit as it is."""
    earlier = _LIMIT.set(int(threads) if threads else _LIMIT.get())
    try:
        yield
    finally:
        _LIMIT.reset(earlier)


@cache
def pool(threads: int) -> ThreadPoolExecutor:
    """Kept for the life of the process, as one job may hand work over thousands of times."""
    return ThreadPoolExecutor(threads, "trajlab", _POOLED.set, (True,))


def is_pooled() -> bool:
    """Whether this is a pool's thread, which must not wait for the pool."""
    return _POOLED.get()


if hasattr(os, "register_at_fork"):  # a forked process has none of the threads
    os.register_at_fork(after_in_child=pool.cache_clear)
