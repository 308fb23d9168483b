"""Where the job at hand runs its parts. Light enough to import while QGIS starts."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from .cluster import Cluster

Done = TypeVar("Done")


@dataclass(frozen=True)
class Work(Generic[Done]):
    """`run` gives a part's result. On a cluster it only waits, so it wants this many `threads`."""

    run: Callable[..., Done]
    threads: int | None = None


@dataclass
class Link:
    """It connects when it is first used."""

    address: str

    @cached_property
    def cluster(self) -> "Cluster":
        from .cluster import Cluster

        return Cluster(self.address)

    def work(self, function: Callable[..., Done], *shared: Any) -> Work[Done]:
        return Work(self.cluster.caller(function, shared), self.cluster.window)

    def connect(self) -> None:
        """To learn of a wrong address before any long work."""
        _ = self.cluster

    def close(self) -> None:
        if "cluster" in vars(self):
            self.cluster.close()


_LINK = ContextVar[Link | None]("link", default=None)


def job_link() -> Link | None:
    """None on the pool's threads too: what they have is already one part."""
    return _LINK.get()


def anywhere(function: Callable[..., Done], *shared: Any) -> Work[Done]:
    """`function(*shared, *arguments)`, on the job's cluster if it has one.

    It must be a module's own function, and its arguments all that it needs. `shared` go once.
    """
    link = job_link()
    return link.work(function, *shared) if link else Work(partial(function, *shared))


@contextmanager
def linked(address: str) -> Iterator[Link]:
    """The job's own link if it leads there, or else one for this block."""
    if (link := job_link()) and link.address == address:
        yield link
    else:
        with closing(Link(address)) as link:
            yield link


@contextmanager
def sending_to(address: str | None) -> Iterator[None]:
    """For everything that is called inside the block. Without an address, nothing changes."""
    if not (address := (address or "").strip()):
        yield
        return
    with linked(address) as link:
        earlier = _LINK.set(link)
        try:
            yield
        finally:
            _LINK.reset(earlier)
