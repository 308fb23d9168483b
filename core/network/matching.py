"""Matches trips to a network, and tells which stretches each one used, and when."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets_from, ranges, run_of
from ..blocks import blocks, in_order
from ..columns import parked
from ..jit import kernel
from ..progress import UNWATCHED, Progress
from ..remote.link import anywhere
from .graph import Graph, Network
from .grid import Grid, nearest, nearest_lines, segment_grid
from .legs import follow
from .lines import Lines
from .noise import LEAST_NOISE, peak_width
from .viterbi import Model, decode, new_front, new_search, new_trail

MODEL = Model()
NOISE_SAMPLE = 2000
TRIP_SAMPLE = 15
NOISIEST_TRIP = 3.0  # times the noise of all
ON_FOOT = 4.5  # m/s
# A trip has used a stretch if it covers half of it, or this many times the noise.
USED = 6.0


class Visits(NamedTuple):
    """A row each time that a trip uses a stretch. `forward` is along the stretch's given line."""

    trip: Ints
    stretch: Ints
    forward: Bools
    metres: Floats
    start_time: Floats
    end_time: Floats

    def take(self, rows: Ints | Bools) -> "Visits":
        return Visits._make(column[rows] for column in self)


@dataclass(frozen=True, eq=False)
class Match:
    """Of a block of trips. See `follow` for runs, legs and the odometer, which is NaN off them."""

    network: Network
    noise: float
    t: Floats
    unmatched: Floats  # metres of each trip
    odometer: Floats
    arc: Ints
    start: Floats
    end: Floats
    reading: Floats
    run: Ints
    fixes: Ints
    trip: Ints  # of each run

    def visits(self) -> Visits:
        bounds = self.network.bounds
        low, high = np.minimum(self.start, self.end), np.maximum(self.start, self.end)
        first = np.searchsorted(bounds, low, "right") - 1
        leg, stretch = self._each(first, np.searchsorted(bounds, high))
        low, high = (
            np.maximum(low[leg], bounds[stretch]),
            np.minimum(high[leg], bounds[stretch + 1]),
        )
        needed = np.minimum((bounds[stretch + 1] - bounds[stretch]) / 2, USED * self.noise)
        used = np.flatnonzero(high - low >= needed)
        leg, stretch, low, high = leg[used], stretch[used], low[used], high[used]
        readings = np.sort([self._reading(leg, low), self._reading(leg, high)], axis=0)
        forward = (self.arc[leg] & 1) == self.network.flipped[stretch]
        return Visits(
            self.trip[self.run[leg]], stretch, forward, high - low, *self._times(readings)
        )

    def lines(self) -> tuple[Lines, Floats, Ints]:
        """The runs that move, through fixes and the roads' vertices; their times and trips."""
        graph, on = self.network.graph, np.flatnonzero(~np.isnan(self.odometer))
        low, high = np.minimum(self.start, self.end), np.maximum(self.start, self.end)
        first = np.searchsorted(graph.along, low)
        leg, vertex = self._each(first, np.searchsorted(graph.along, high, "right"))
        if not len(self.arc):
            return Lines(low, low, offsets_from([])), low, self.trip
        # Links that touch on the axis are elsewhere on the ground.
        own = graph.link[vertex] == self.arc[leg] >> 1
        passed = np.unique(self._reading(leg[own], graph.along[vertex[own]]))
        passed = passed[~np.isin(passed, self.odometer[on])]
        reading = np.append(self.odometer[on], passed)
        order = np.argsort(reading, kind="stable")
        reading, t = reading[order], np.append(self.t[on], self._times(passed))[order]
        leg = np.searchsorted(self.reading, reading, "right") - 1
        place = self.start[leg] + (reading - self.reading[leg]) * (1 - 2 * (self.arc[leg] & 1))
        entries = graph.entry.reshape(-1, 2)[self.arc[leg] >> 1]
        place = np.clip(place, entries[:, 0] + 1e-6, entries[:, 1] - 1e-6)
        moves = np.diff(self.odometer[self.fixes]).ravel() > 0
        kept = moves[self.run[leg]]
        x, y = (np.interp(place[kept], graph.along, axis) for axis in (graph.x, graph.y))
        offsets = offsets_from(np.bincount(self.run[leg], minlength=len(moves))[moves])
        return Lines(x, y, offsets), t[kept], self.trip[moves]

    def _each(self, first: Ints, end: Ints) -> tuple[Ints, Ints]:
        """Each leg's numbers from `first` up to `end`, in the order of travel, with the leg."""
        counts = np.maximum(end - first, 0)
        leg, number = np.repeat(np.arange(len(counts)), counts), ranges(first, counts)
        return leg, np.where(self.arc[leg] & 1, (first + end - 1)[leg] - number, number)

    def _reading(self, leg: Ints, place: Floats) -> Floats:
        return self.reading[leg] + np.abs(place - self.start[leg])

    def _times(self, readings: Floats) -> Floats:
        on = ~np.isnan(self.odometer)
        return np.interp(readings, self.odometer[on], self.t[on]) if on.any() else readings


def match(
    network: Network,
    trips: Lines,
    t: Floats,
    noise: float,
    *,
    walkers_free: bool = True,
    progress: Progress = UNWATCHED,
) -> Iterator[Match]:
    """A block of trips at a time. With `walkers_free`, one-way streets bind no trip on foot."""
    grid = _grid_for(network, MODEL.reach * noise)
    work = anywhere(_matched, network.graph, grid, noise, walkers_free)

    def matched(first: int, end: int) -> Match:
        times = t[trips.offsets[first] : trips.offsets[end]]
        found = Match(network, noise, times, *work.run(trips.part(first, end), times))
        return replace(found, trip=first + found.trip)

    # A fix is more work here than in most jobs, so the blocks are a quarter of the usual size.
    parts = list(blocks(4 * trips.offsets, UNWATCHED))
    if parts[1:] or work.threads:
        return in_order(matched, parts, progress, work.threads)
    return (matched(*part) for part in parts)


def _matched(
    graph: Graph, grid: Grid, noise: float, walkers_free: bool, trips: Lines, t: Floats
) -> tuple[Floats, Floats, Ints, Floats, Floats, Floats, Ints, Ints, Ints]:
    """The fields of a `Match`, from `unmatched` on."""
    x, y, offsets = trips
    noises, on_foot = _habits(graph, grid, x, y, t, offsets, noise, MODEL.reach * noise)
    room, size = 8 * len(x) + 4096, -1
    while size < 0:
        trail, room = new_trail(room), 4 * room
        work = new_search(graph), new_front(), new_front(), trail
        size = decode(graph, grid, x, y, offsets, noises, on_foot & walkers_free, MODEL, *work)
    odometer = np.full(len(x), np.nan)
    *legs, fixes = follow(trail, size, graph.entry, x, y, odometer)
    arc, start, stop, reading, run = (each.copy() for each in legs)
    steps = trips.steps()
    steps[ranges(fixes[:, 0] + 1, fixes[:, 1] - fixes[:, 0])] = 0
    off, trip = np.add.reduceat(steps, offsets[:-1]), run_of(offsets, fixes[:, 0])
    return off, odometer, arc, start, stop, reading, run, fixes.copy(), trip


def kept(blocks: Iterable[Match]) -> list[Match]:
    """All the blocks, without holding their fixes and legs in memory."""
    names = "odometer", "arc", "start", "end", "reading", "run"
    rests: list[dict[str, Any]] = []

    def columns() -> Iterator[list[np.ndarray]]:
        for block in blocks:
            rests.append(dict(vars(block)))
            yield [rests[-1].pop(name) for name in names]

    rows = parked(columns())
    for rest, row in zip(rests, rows, strict=True):
        rest.update(zip(names, row, strict=True))
    return [Match(**rest) for rest in rests]


def noise_about(network: Network, trips: Lines) -> float:
    """The usual distance of a fix from its road: one deviation, in metres."""
    graph, every = network.graph, max(len(trips.x) // NOISE_SAMPLE, 4)
    x, y = trips.x[::every].copy(), trips.y[::every].copy()

    def within(reach: float) -> float | None:
        grid = _grid_for(network, reach)
        distances = nearest(grid, graph.x, graph.y, graph.link, x, y, reach, 1)[1]
        return peak_width(distances.ravel(), reach, 0.05)

    # Ships keep to a lane more loosely than cars, and get further between two fixes.
    return (
        within(4 * LEAST_NOISE)
        or within(max(12 * LEAST_NOISE, float(np.median(trips.steps()))))
        or LEAST_NOISE
    )


def _grid_for(network: Network, reach: float) -> Grid:
    if reach <= 4 * network.grid.cell:
        return network.grid
    return segment_grid(*network.stretches, reach)


@kernel
def _habits(
    graph: Graph, grid: Grid, x: Floats, y: Floats, t: Floats, offsets: Ints, noise: float,
    reach: float,
) -> tuple[Floats, Bools]:  # fmt: skip
    """Each trip's own noise, and whether nine tenths of its way are at the pace of feet."""
    noises, on_foot = np.empty(len(offsets) - 1), np.empty(len(offsets) - 1, np.bool_)
    segment, square = np.empty(1, np.int64), np.empty(1)
    for trip in range(len(noises)):
        first, end = offsets[trip], offsets[trip + 1]
        last, slow, fast, total, count = first, 0.0, 0.0, 0.0, 0
        for fix in range(first, end):
            step = np.sqrt((x[fix] - x[last]) ** 2 + (y[fix] - y[last]) ** 2)
            if step > reach:
                walked = step < ON_FOOT * (t[fix] - t[last])
                slow, fast, last = slow + step * walked, fast + step * (not walked), fix
        for fix in range(first, end, max((end - first) // TRIP_SAMPLE, 1)):
            px, py = x[fix], y[fix]
            if nearest_lines(
                grid, graph.x, graph.y, graph.link, px, py, reach / 3, segment, square
            ):
                total, count = total + np.sqrt(square[0]), count + 1
        # The mean size of a normal error is 0.8 deviations.
        noises[trip] = min(max(total / max(count, 1) / 0.8, noise), NOISIEST_TRIP * noise)
        on_foot[trip] = slow > 9 * fast
    return noises, on_foot
