"""Joins nodes by the trips' steps, shortest first, wherever no way leads there yet.

So a long step adds nothing where short ones have drawn the street, and never cuts its corners.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...blocks import slices
from ...heap import pop, push
from ...jit import kernel
from ...progress import Progress
from ..grid import Grid, bucket, cells, point_grid

# A way round a corner is up to 1.41 times the step across it, and round two corners more.
LONGER = 2.0
SLACK = 3.0  # spacings


class Growing(NamedTuple):
    """Half-edge `h` leads to the node `head[h]`; `latest` and `earlier` list those of a node."""

    x: Floats
    y: Floats
    latest: Ints
    earlier: Ints
    head: Ints
    seen: Ints
    metres: Floats
    keys: Floats
    queue: Ints
    counters: Ints  # half-edges, and searches


def span(x: Floats, y: Floats, steps: Ints, spacing: float, progress: Progress) -> Ints:
    """Edges as rows of two nodes, from `steps` of the same form, which are taken in order."""
    latest, seen = np.full((2, len(x)), -1, np.int64)
    earlier, head = np.empty((2, 8 * len(x)), np.int64)
    heap = np.empty(1 << 16), np.empty(1 << 16, np.int64)
    graph = Growing(
        x, y, latest, earlier, head, seen, np.empty(len(x)), *heap, np.zeros(2, np.int64)
    )
    grid = point_grid(x, y, spacing)
    for block in slices(len(steps), progress, 1 << 12):
        _lay(graph, grid, steps[block], spacing)
    return head[: graph.counters[0]].reshape(-1, 2)


@kernel
def _lay(graph: Growing, grid: Grid, steps: Ints, spacing: float) -> None:
    """A step is laid through the nodes that it passes."""
    x, y, reach = graph.x, graph.y, 0.75 * spacing
    for step in range(len(steps)):
        a, b = steps[step, 0], steps[step, 1]
        if _leads(graph, a, b, spacing):
            continue
        parts, here = int(2 * np.hypot(x[b] - x[a], y[b] - y[a]) / spacing) + 1, a
        for part in range(1, parts + 1):
            px, py = x[a] + (x[b] - x[a]) * part / parts, y[a] + (y[b] - y[a]) * part / parts
            node, least = here, reach * reach
            for row in cells(py - reach, py + reach, grid.cell):
                for column in cells(px - reach, px + reach, grid.cell):
                    at = bucket(column, row, grid.starts)
                    for item in range(grid.starts[at], grid.starts[at + 1]):
                        j = grid.items[item]
                        if (x[j] - px) ** 2 + (y[j] - py) ** 2 < least:
                            node, least = j, (x[j] - px) ** 2 + (y[j] - py) ** 2
            half = graph.counters[0]
            if node != here and half < len(graph.head) and not _leads(graph, here, node, spacing):
                graph.head[half], graph.head[half + 1] = node, here
                graph.earlier[half], graph.earlier[half + 1] = (
                    graph.latest[here],
                    graph.latest[node],
                )
                graph.latest[here], graph.latest[node] = half, half + 1
                graph.counters[0] += 2
            here = node


@kernel
def _leads(graph: Growing, a: int, b: int, spacing: float) -> bool:
    """Whether a way from a to b is not much longer than the straight line: an A* search."""
    x, y, metres = graph.x, graph.y, graph.metres
    limit = LONGER * np.hypot(x[b] - x[a], y[b] - y[a]) + SLACK * spacing
    graph.counters[1] += 1
    graph.seen[a], metres[a] = graph.counters[1], 0.0
    size = push(graph.keys, graph.queue, 0, 0.0, a)
    while size:
        node = graph.queue[0]
        if node == b:
            return True
        size, half = pop(graph.keys, graph.queue, size), graph.latest[node]
        while half >= 0:
            to, half = graph.head[half], graph.earlier[half]
            gone = metres[node] + np.sqrt((x[to] - x[node]) ** 2 + (y[to] - y[node]) ** 2)
            whole = gone + np.sqrt((x[to] - x[b]) ** 2 + (y[to] - y[b]) ** 2)
            if whole <= limit and (graph.seen[to] != graph.counters[1] or gone < metres[to]):
                graph.seen[to], metres[to] = graph.counters[1], gone
                size = push(graph.keys, graph.queue, size, whole, to)
    return False
