"""A connection to a Dask cluster. A part carries all that it needs, so one that a lost worker held
can simply run again on another."""

import asyncio
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import Cancelled, InputError, TrajLabError
from .parcels import pack, unpack, versions

CONNECT_SECONDS = 3.0
WORKERLESS_SECONDS = 10.0  # a lost worker may be on its way back
LOOK_EVERY = 0.2  # seconds
MOST_UNDER_WAY = 64  # parts, each of which takes memory here
# Where the pip package has that module, whatever the plugin's folder is called.
INSTALLED_AS = "trajlab.core.remote.parcels"

# Dask's advice is to scatter the data, which a lost worker would take with it.
warnings.filterwarnings("ignore", "Sending large graph", UserWarning)


class Cluster:
    """`window` is how many parts to keep under way."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "SCHEDULER needs Dask, which is not installed. Install the package 'distributed', "
                "or leave SCHEDULER empty to work on this computer."
            ) from None
        self._address, self._is_closed = address, False
        try:
            # On a thread of its own, as this one may have an event loop already.
            with ThreadPoolExecutor(1) as thread:
                others = thread.submit(asyncio.run, _versions(address)).result()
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
            threads, self.takes_tables = self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self.window = min(3 * threads, MOST_UNDER_WAY)

    def close(self) -> None:
        self._is_closed = True
        self._client.close()

    def caller(self, function: Callable[..., Any], shared: tuple[Any, ...]) -> Callable[..., Any]:
        """What waits for `function(*shared, *arguments)` from a worker. Any thread may call it."""
        with self._explained():
            common = self._client.submit(_by_name("unpack"), pack((function, shared)), pure=False)
        # Its futures are done only once the result is here: a worker may die before sending it.
        executor = self._client.get_executor(pure=False)

        def call(*arguments: Any) -> Any:
            with self._explained():
                asked = executor.submit(_by_name("answer"), common, pack(arguments))
                result = unpack(self._awaited(asked))
            if isinstance(result, TrajLabError):
                raise result
            return result

        return call

    def _awaited(self, asked: Future[bytes]) -> bytes:
        last_seen = time.monotonic()
        while not wait([asked], LOOK_EVERY).done:
            if self._client.status != "running":
                raise ConnectionError
            if self._client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > WORKERLESS_SECONDS:
                raise self._problem("has lost all its workers. Start some")
        return asked.result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise self._problem("lost each worker it gave a part to. See their logs") from None
        except ImportError:
            raise self._problem("has a worker without TrajLab. Install it there") from None
        except (Exception, asyncio.CancelledError) as error:
            if self._is_closed:
                raise Cancelled from None
            is_cut_off = isinstance(error, CancelledError | asyncio.CancelledError | OSError)
            if is_cut_off or self._client.status != "running":
                raise self._problem("was lost midway. Start it again") from None
            raise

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

    def _check_workers(self) -> tuple[int, bool]:
        """The threads that they have between them, and whether their tables can be read here."""
        threads = sum(self._client.nthreads().values())
        if not threads:
            raise self._problem(f"has no workers. Start some with 'dask worker {self._address}'")
        answers = self._client.run(_by_name("versions"), on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, ImportError):
                raise self._problem(f"has a worker without TrajLab, {worker}. Install it there")
            if not isinstance(answer, Exception) and answer[0] != versions()[0]:
                raise self._problem(
                    f"has a worker with another version of TrajLab, {worker}. Update it"
                )
        return threads, all(
            each == versions() for each in answers.values() if isinstance(each, tuple)
        )

    def _problem(self, text: str) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} {text}, or leave SCHEDULER empty to work on "
            "this computer."
        )


async def _versions(address: str) -> dict[str, Any]:
    """Of the scheduler and each worker. A `Client` of another version cannot even connect."""
    from distributed.core import rpc

    async with rpc(address) as scheduler:
        found = {"runs": await asyncio.wait_for(scheduler.versions(), CONNECT_SECONDS)}
        with suppress(asyncio.TimeoutError):  # a worker that has just died never answers
            asking = scheduler.broadcast(msg={"op": "versions"}, on_error="ignore")
            workers = await asyncio.wait_for(asking, CONNECT_SECONDS)
            found |= {f"has a worker, {worker}, that runs": workers[worker] for worker in workers}
        return found


def _by_name(name: str) -> Any:
    """A function of `parcels` that travels as plain data."""
    module = INSTALLED_AS

    def trajlab(*arguments):  # type: ignore[no-untyped-def]
        from importlib import import_module

        return getattr(import_module(module), name)(*arguments)

    return trajlab
