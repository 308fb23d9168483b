"""Runs blocks of pair work: on this thread, on a pool of threads or on a Dask cluster."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ...arrays import Floats, Ints
from ...blocks import PATIENCE
from ...cores import cores, is_pooled, pool
from ...progress import Progress
from ..measures.measure import Block, Measure
from ..settings import Computing
from .lanes import LANES
from .scheduler import Cluster
from .shapes import Shapes

Tag = TypeVar("Tag")

BLOCK_CELLS, SMALLEST_PART = 30_000_000, 5_000_000  # the first takes 6 to 50 ms
TILE_SIDE = 128  # tracks
CLUSTER_SCALE = 3  # a block for a cluster is this much longer on each side
# Less than this is not worth handing over, and more must not keep the caller from cancelling.
FEWEST_CELLS, MOST_CELLS = 1_000_000, 100_000_000
POINT_CELLS = 10  # what handling a point costs


class Workers:
    """With `exact`, all work is in double precision."""

    def __init__(self, measure: Measure, computing: Computing, exact: bool) -> None:
        self.measure, self.exact = measure, exact
        self.threads = int(computing.threads or cores())
        self.scheduler = (computing.scheduler or "").strip()
        scale = CLUSTER_SCALE if self.scheduler else 1
        self.block_cells, self.tile_side = BLOCK_CELLS * scale**2, TILE_SIDE * scale

    def block(
        self, first: Shapes, second: Shapes, a: Ints, b: Ints, limits: Floats | None = None
    ) -> Block:
        limits = np.full(len(a), np.inf) if limits is None else limits
        return Block(first, second, a, b, limits, self.exact)

    def parts(self, block: Block, left: float = np.inf) -> list[slice]:
        """Slices of about equal work, none much above `block_cells`.

        They shrink as the cells `left` in the job run out, so that the threads end together.
        """
        cells = self.block_cells
        if is_pooled():
            cells = BLOCK_CELLS
        elif self.threads > 1 and not self.scheduler:
            cells = int(min(cells, max(left / (4 * self.threads), SMALLEST_PART)))
        work = np.cumsum(_cells(block))
        if not len(work) or work[-1] <= cells:
            return [slice(0, len(work))]
        count = min(work[-1] // cells + 1, len(work))
        cuts = np.searchsorted(work, np.arange(count) * (work[-1] / count), side="right")
        if len(work) > count * LANES:
            cuts -= cuts % LANES
        return [slice(*ends) for ends in pairwise([*np.unique(cuts).tolist(), len(work)])]

    def measured(self, block: Block, progress: Progress) -> Floats:
        distances = np.empty(len(block.a))
        if not len(distances):
            return distances
        parts = ((block.only(part), part.stop / len(distances), part) for part in self.parts(block))
        for _, found, part in self.run(parts, progress):
            distances[part] = found
        return distances

    def run(
        self, blocks: Iterable[tuple[Block, float, Tag]], progress: Progress
    ) -> Iterator[tuple[Block, Floats, Tag]]:
        """Each block, in order, with its distances. A block comes with the share done after it."""
        waiting: deque[tuple[Block, float, Tag, Floats | Future[Any]]] = deque()
        done = 0.0

        def collect() -> tuple[Block, Floats, Tag]:
            nonlocal done
            block, share, tag, ticket = waiting[0]
            while isinstance(ticket, Future) and not wait([ticket], PATIENCE).done:
                progress(done)
                runner.check()
            distances = np.asarray(ticket.result()) if isinstance(ticket, Future) else ticket
            waiting.popleft()
            progress(done := share)
            return block, distances, tag

        with self._runner() as runner:
            try:
                for block, share, tag in blocks:
                    waiting.append((block, share, tag, runner.submit(block)))
                    if len(waiting) >= runner.window:
                        yield collect()
                while waiting:
                    yield collect()
            finally:
                for block, _, _, ticket in waiting:
                    block.stop[0] = True
                    if isinstance(ticket, Future) and not self.scheduler:
                        ticket.cancel()

    def _runner(self) -> "Cluster | _Threads":
        if is_pooled():  # one of many small jobs, which already share the cores out
            return _Threads(self.measure, 1)
        if self.scheduler:
            return Cluster(self.scheduler, self.measure.comparison)
        return _Threads(self.measure, self.threads)


class _Threads(AbstractContextManager["_Threads"]):
    """`window` is how many blocks to keep under way."""

    def __init__(self, measure: Measure, threads: int) -> None:
        self.window = 1 if threads == 1 else 4 * threads
        self._measure, self._threads = measure, threads

    def __exit__(self, *_: object) -> None:
        """The threads stay, for the next work."""

    def submit(self, block: Block) -> Floats | Future[Floats]:
        fewest = MOST_CELLS if self._threads == 1 else FEWEST_CELLS
        if is_pooled() or _cells(block).sum() < fewest:
            return self._measure.distances(block)
        return pool(self._threads).submit(self._measure.distances, block)

    def check(self) -> None:
        """Threads cannot be lost."""


def _cells(block: Block) -> Ints:
    n, m = block.sizes()
    return (n + POINT_CELLS) * (m + POINT_CELLS)
