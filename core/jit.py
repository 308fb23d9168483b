"""The one way that TrajLab compiles a function."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event

from .progress import Progress


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` that releases the GIL and caches on disk. Use bare or with njit's options.

    Never pass `parallel=True`: it aborts QGIS when two tasks run at once.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    # The cache is keyed by file and name, and breaks if one file is imported under two packages.
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}"
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**options)(function)


class _FirstCompilation(event.Listener):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._unsaid = threading.Lock()

    def on_start(self, _: event.Event) -> None:
        if self._unsaid.acquire(blocking=False):
            self._progress.info("Compiling for this computer. It takes some seconds, once only.")

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def announce_compiling(progress: Progress) -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled inside the block."""
    with event.install_listener("numba:compile", _FirstCompilation(progress)):
        yield
