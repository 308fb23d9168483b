"""Runs blocks of pair work: on this thread, on a pool of threads or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ...arrays import Floats, Ints
from ...blocks import PATIENCE
from ...cores import cores, is_pooled, pool
from ...progress import Progress
from ...remote.link import linked
from ..measures.measure import Block, Measure, measure_of
from ..settings import Comparison, Computing
from .lanes import LANES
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
            distances = ticket.result() if isinstance(ticket, Future) else ticket
            waiting.popleft()
            progress(done := share)
            return block, distances, tag

        with self._runner() as (submit, window):
            try:
                for block, share, tag in blocks:
                    waiting.append((block, share, tag, submit(block)))
                    if len(waiting) >= window:
                        yield collect()
                while waiting:
                    yield collect()
            finally:
                for block, _, _, ticket in waiting:
                    block.stop[0] = True
                    if isinstance(ticket, Future):
                        ticket.cancel()

    @contextmanager
    def _runner(self) -> Iterator[tuple[Callable[[Block], Floats | Future[Floats]], int]]:
        """What starts on a block, and how many to keep under way."""
        if is_pooled():  # one of many small jobs, which already share the cores out
            yield self.measure.distances, 1
        elif not self.scheduler:
            yield self._submit, 1 if self.threads == 1 else 4 * self.threads
        else:
            with linked(self.scheduler) as link:
                work, window = link.work(_distances, self.measure.comparison), link.cluster.window
                # Flat and compact, a block does not say where on the Earth it lies.
                yield lambda block: pool(window).submit(work.run, block.flat().compact()), window

    def _submit(self, block: Block) -> Floats | Future[Floats]:
        if _cells(block).sum() < (MOST_CELLS if self.threads == 1 else FEWEST_CELLS):
            return self.measure.distances(block)
        return pool(self.threads).submit(self.measure.distances, block)


def _distances(comparison: Comparison, block: Block) -> Floats:
    return measure_of(comparison).distances(block)


def _cells(block: Block) -> Ints:
    n, m = block.sizes()
    return (n + POINT_CELLS) * (m + POINT_CELLS)
