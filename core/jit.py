"""The one way that TrajLab compiles a function."""

import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from .progress import Progress

# Modules whose code may end up inside another module's kernel.
_COMPILED: set[str] = set()


def kernel(function: Callable[..., Any] | None = None, *, variant: str = "", **options: Any) -> Any:
    """`numba.njit` that releases the GIL and caches on disk. Use bare or with njit's options.

    Each kernel made from one closure needs a `variant` name of its own.
    Never pass `parallel=True`: it aborts QGIS when two tasks run at once.
    """
    if function is None:
        return lambda function: kernel(function, variant=variant, **options)
    _COMPILED.add(function.__module__)
    # The cache is keyed by file and name. It breaks if one file is imported under two packages,
    # and goes stale when another file changes, so the name carries both.
    name = f"{function.__module__}.{function.__name__}{variant}_{_borrowed(function):x}"
    function.__qualname__ = name
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A function that is compiled into the kernels that call it. It must not allocate."""
    _COMPILED.add(function.__module__)
    return register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function)


def _borrowed(function: Callable[..., Any]) -> int:
    """A checksum of the compiled code and the constants that a kernel takes from other files."""
    waiting = [function, *(cell.cell_contents for cell in function.__closure__ or ())]
    modules, constants = set(), set()
    while waiting:
        module = getattr(waiting.pop(), "__module__", None)
        if module in _COMPILED and module not in modules:
            modules.add(module)
            names = vars(sys.modules[module])
            waiting += filter(callable, names.values())
            constants |= {
                f"{name}={value}"
                for name, value in names.items()
                if name.isupper() and isinstance(value, int | float)
            }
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
