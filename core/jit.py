"""The one way that TrajLab compiles a function."""

import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core import event

from .progress import Progress

# Everything whose code may end up inside a kernel, by its id.
_COMPILED: dict[int, Any] = {}


def kernel(function: Callable[..., Any] | None = None, *, variant: str = "", **options: Any) -> Any:
    """`numba.njit` that releases the GIL and caches on disk. Use bare or with njit's options.

    Each kernel made from one closure needs a `variant` name of its own.
    Never pass `parallel=True`: it aborts QGIS when two tasks run at once.
    """
    if function is None:
        return lambda function: kernel(function, variant=variant, **options)
    # The cache is keyed by file and name. It breaks if one file is imported under two packages,
    # and goes stale when another file changes, so the name carries both.
    name = f"{function.__module__}.{function.__name__}{variant}_{_borrowed(function):x}"
    function.__qualname__ = name
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return _noted(numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no writable cache folder
        return _noted(numba.njit(**options)(function))


def inlined(function: Callable[..., Any]) -> Any:
    """A function that is compiled into the kernels that call it."""
    options = {"error_model": "numpy", "forceinline": True}
    return _noted(extending.register_jitable(**options)(function))


def intrinsic(function: Callable[..., Any]) -> Any:
    """A function that writes its own LLVM instructions into the kernels that call it."""
    return _noted(extending.intrinsic(function))


def _noted(compiled: Any) -> Any:
    _COMPILED[id(compiled)] = compiled
    return compiled


def _borrowed(function: Callable[..., Any]) -> int:
    """A checksum of the compiled code and the constants that a kernel takes from other files."""
    modules, constants = {function.__module__}, set()
    captured = {str(k): cell.cell_contents for k, cell in enumerate(function.__closure__ or ())}
    waiting = [function.__globals__, captured]
    while waiting:
        for name, value in list(waiting.pop().items()):
            if name.isupper() and isinstance(value, int | float):
                constants.add(f"{name}={value}")
            elif isinstance(value, type) and issubclass(value, tuple):
                constants.add(f"{name}={getattr(value, '_fields', ())}")
            elif id(value) in _COMPILED and value.__module__ not in modules:
                modules.add(value.__module__)
                waiting.append(vars(sys.modules[value.__module__]))
    files = [str(sys.modules[module].__file__) for module in modules - {function.__module__}]
    sources = [Path(file).read_bytes() for file in sorted(files)]
    return zlib.crc32(b"".join(sources) + " ".join(sorted(constants)).encode())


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
