"""Sends blocks of pair work to a Dask cluster. Each carries the tracks it needs and no others,
so a block that a lost worker held can simply run again on another."""

import time
import zlib
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from .measure import Block, measure_type
from .settings import Comparison
from .shapes import Shapes

CONNECT_SECONDS = 3.0
WORKERLESS_SECONDS = 10.0  # a lost worker may be on its way back
# Where the pip package has this module, whatever the plugin's folder is called.
INSTALLED_AS = "trajlab.core.similarity.scheduler"


class Cluster(AbstractContextManager["Cluster"]):
    """A connection to the scheduler at `address`, for one stretch of work."""

    def __init__(self, address: str, comparison: Comparison, patience: float) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "SCHEDULER needs Dask, which is not installed. Install the package 'distributed', "
                "or leave SCHEDULER empty to work on this computer."
            ) from None
        self._address, self._settings, self._patience = address, asdict(comparison), patience
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
            )
        except (OSError, ValueError, TypeError):
            raise self._problem(
                "does not answer. Check that 'dask scheduler' runs there, and that the address "
                "has the form tcp://host:8786"
            ) from None
        try:
            self.window = 4 * self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self._last_seen = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def submit(self, block: Block) -> Any:
        sides = _packed(block.first, block.a), _packed(block.second, block.b)
        task = self._settings, *sides, block.limits, block.exact, block.arranged
        return self._client.submit(_by_name("compute", task), key=None, pure=False)

    def result(self, ticket: Any) -> Floats | None:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            distances = ticket.result(self._patience) if self._ready(ticket) else None
        except (CancelledError, OSError):
            raise self._problem("was lost midway. Start it again") from None
        except KilledWorker:
            raise self._problem("lost each worker it gave a block to. See their logs") from None
        except ImportError:
            raise self._problem("has a worker without TrajLab. Install it there") from None
        return distances

    def _ready(self, ticket: Any) -> bool:
        from distributed import TimeoutError as Late
        from distributed import wait

        try:
            with self._client.as_current():
                wait([ticket], self._patience)
        except Late:
            if self._client.status != "running":
                raise OSError from None
            if self._client.nthreads():
                self._last_seen = time.monotonic()
            elif time.monotonic() - self._last_seen > WORKERLESS_SECONDS:
                raise self._problem("has lost all its workers. Start some") from None
            return False
        return True

    def _check_workers(self) -> int:
        """The number of threads that the workers have between them."""
        threads = sum(self._client.nthreads().values())
        if not threads:
            raise self._problem(f"has no workers. Start some with 'dask worker {self._address}'")
        answers = self._client.run(_by_name("version", ()), on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, ImportError):
                raise self._problem(f"has a worker without TrajLab, {worker}. Install it there")
            if not isinstance(answer, Exception) and answer != version():
                raise self._problem(
                    f"has a worker with another version of TrajLab, {worker}. Install this one there"
                )
        return threads

    def _problem(self, text: str) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} {text}, or leave SCHEDULER empty to work on "
            "this computer."
        )


@cache
def version() -> int:
    """A checksum of the code that computes distances."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return zlib.crc32("".join(file.read_text("utf-8") for file in files).encode())


def compute(
    settings: dict[str, Any], first: Any, second: Any, *rest: Any
) -> Floats:
    """What a worker runs."""
    comparison = Comparison(**settings)
    block = Block(Shapes(*first[1:]), Shapes(*second[1:]), first[0], second[0], *rest)
    return measure_type(comparison)(comparison).distances(block)


def _packed(shapes: Shapes, tracks: Ints) -> tuple[np.ndarray, ...]:
    needed, places = np.unique(tracks, return_inverse=True)
    part = shapes.take(needed)
    return places, part.points, part.offsets, part.counts, part.steps


def _by_name(name: str, arguments: tuple[Any, ...]) -> Any:
    """A call that travels as plain data, so that the scheduler needs no TrajLab of its own."""
    module = INSTALLED_AS

    def trajlab():  # type: ignore[no-untyped-def]
        from importlib import import_module

        return getattr(import_module(module), name)(*arguments)

    return trajlab
