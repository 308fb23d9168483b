"""Sends blocks of pair work to a Dask cluster. Each carries the tracks it needs and no others,
so a block that a lost worker held can simply run again on another."""

import asyncio
import io
import json
import time
import zlib
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import Cancelled, InputError
from ..measures.measure import Block, measure_of
from ..settings import Comparison
from .shapes import Shapes

CONNECT_SECONDS = 3.0
WORKERLESS_SECONDS = 10.0  # a lost worker may be on its way back
# Where the pip package has this module, whatever the plugin's folder is called.
INSTALLED_AS = "trajlab.core.similarity.engine.scheduler"


class Cluster(AbstractContextManager["Cluster"]):
    """A connection to the scheduler at `address`, for one stretch of work."""

    def __init__(self, address: str, comparison: Comparison) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "SCHEDULER needs Dask, which is not installed. Install the package 'distributed', "
                "or leave SCHEDULER empty to work on this computer."
            ) from None
        self._address, self._settings = address, asdict(comparison)
        try:
            # On a thread of its own, as this one may have an event loop already.
            with ThreadPoolExecutor(1) as thread:
                asking = asyncio.wait_for(_versions(address), CONNECT_SECONDS)
                others = thread.submit(asyncio.run, asking).result()
            self._check_versions(others)
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
            )
        except InputError:
            raise
        except (OSError, ValueError, TypeError, asyncio.TimeoutError):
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

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        from distributed import KilledWorker

        lost = self._client.status != "running" and not isinstance(error, Cancelled)
        self._client.close()
        if isinstance(error, CancelledError | OSError) or (lost and isinstance(error, Exception)):
            raise self._problem("was lost midway. Start it again") from None
        if isinstance(error, KilledWorker):
            raise self._problem("lost each worker it gave a block to. See their logs") from None
        if isinstance(error, ImportError):
            raise self._problem("has a worker without TrajLab. Install it there") from None

    def submit(self, block: Block) -> Future[list[float]]:
        flat = block.flat().compact()  # so where on the Earth it lies is not sent
        sides = [
            (side.points, side.offsets, side.counts, side.steps)
            for side in (flat.first, flat.second)
        ]
        # As bytes, so that the scheduler needs no numpy, and the workers may have another.
        packed = io.BytesIO()
        np.savez(packed, *sides[0], *sides[1], flat.a, flat.b, flat.limits)
        task = (
            json.dumps(self._settings, default=lambda number: number.item()),
            packed.getvalue(),
            bool(flat.exact),
            flat.arranged,
        )
        self._last_seen = time.monotonic()
        return self._client.get_executor(pure=False).submit(_by_name("compute", task))

    def check(self) -> None:
        if self._client.status != "running":
            raise ConnectionError
        if self._client.nthreads():
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > WORKERLESS_SECONDS:
            raise self._problem("has lost all its workers. Start some")

    def _check_versions(self, others: dict[str, Any]) -> None:
        """Tasks travel as Python's own code in Dask's own wrapping, and both differ by version."""
        from distributed.versions import get_versions

        def named(about: dict[str, Any]) -> str:
            python = ".".join(about["packages"]["python"].split(".")[:2])
            return f"Python {python} and Dask {about['packages']['distributed']}"

        ours = named(get_versions())
        for runs, about in others.items():
            if named(about) != ours:
                raise self._problem(f"{runs} {named(about)}. Give it {ours}, as here")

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
                    f"has a worker with another version of TrajLab, {worker}. Update it"
                )
        return threads

    def _problem(self, text: str) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} {text}, or leave SCHEDULER empty to work on "
            "this computer."
        )


async def _versions(address: str) -> dict[str, Any]:
    """Of the scheduler and each worker. A `Client` of another version cannot even connect."""
    from distributed.core import rpc

    async with rpc(address) as scheduler:
        workers = await scheduler.broadcast(msg={"op": "versions"}, on_error="ignore")
        found = {f"has a worker, {worker}, that runs": workers[worker] for worker in workers}
        return {"runs": await scheduler.versions(), **found}


@cache
def version() -> int:
    """A checksum of the code that computes distances."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return zlib.crc32("".join(file.read_text("utf-8") for file in files).encode())


def compute(settings: str, packed: bytes, exact: bool, arranged: bool) -> list[float]:
    """What a worker runs, on a `Comparison` and a `Block` as plain data."""
    *sides, a, b, limits = np.load(io.BytesIO(packed)).values()
    block = Block(Shapes(*sides[:4]), Shapes(*sides[4:]), a, b, limits, exact, arranged)
    return measure_of(Comparison(**json.loads(settings))).distances(block).tolist()


def _by_name(name: str, arguments: tuple[Any, ...]) -> Any:
    """A call that travels as plain data, so that the scheduler needs no TrajLab of its own."""
    module = INSTALLED_AS

    def trajlab():  # type: ignore[no-untyped-def]
        from importlib import import_module

        return getattr(import_module(module), name)(*arguments)

    return trajlab
