"""Simulated travel along paths, and what a receiver makes of it. Metres and seconds."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets_from, ranges

FIRST_DAY = 1_714_971_600  # Monday 6 May 2024, midnight in Chicago
HOUR = 3600
KNOT_SECONDS = 5  # speed changes about this often
STOP_SECONDS = (120, 480)
HALT_SECONDS = (5, 30)  # red lights, which are not stops
HALT_EVERY = 300
GAP_SECONDS = (30, 120)
SPIKE_METRES = (150, 1500)
DRIFT_SECONDS = 60


@dataclass(frozen=True)
class Timetable:
    """How far along its path each trip is at each time. Trips lie end to end on both axes."""

    clock: Floats
    distance: Floats
    offsets: Ints
    stop_knots: Ints

    @property
    def starts(self) -> Floats:
        return self.clock[self.offsets[:-1]]

    @property
    def durations(self) -> Floats:
        return self.clock[self.offsets[1:] - 1] - self.starts


def chainage(paths: Floats) -> Floats:
    """The distance to each corner, with paths laid end to end a metre apart."""
    legs = np.ones(paths.shape[:2])
    legs[:, 1:] = np.abs(np.diff(paths, axis=1)).sum(axis=2)
    return np.cumsum(legs).reshape(legs.shape)


def locate(paths: Floats, distance: Floats) -> tuple[Floats, Floats]:
    along = chainage(paths).ravel()
    x, y = paths.reshape(-1, 2).T
    return np.interp(distance, along, x), np.interp(distance, along, y)


def numbered(counts: Ints) -> Ints:
    """0, 1, 2 and so on within each run."""
    return ranges(np.zeros_like(counts), counts)


def departures(rng: np.random.Generator, route: Ints) -> Floats:
    """Unix times over two working weeks. A route peaks in the morning and the next at night."""
    count = len(route)
    peak = np.where(route % 2, 17.5, 8.0) + rng.normal(0, 0.7, count)
    hour = np.where((route >= 0) & (rng.random(count) < 0.75), peak, rng.uniform(6, 22, count))
    day = rng.integers(0, 5, count) + 7 * rng.integers(0, 2, count)
    return FIRST_DAY + np.rint((day * 24 + hour) * HOUR)


def wander(rng: np.random.Generator, at: Floats) -> Floats:
    """A random curve of unit variance that forgets its past within about 1 along `at`."""
    values = rng.normal(0, np.sqrt(1.5), int(at.max()) + 2)
    return np.interp(at, np.arange(len(values)), values)


def travel(rng: np.random.Generator, paths: Floats, speeds: Floats, stops: float) -> Timetable:
    """Speeds that wander around each trip's own, and fall at turns, halts and stops."""
    corners = chainage(paths)
    lengths = corners[:, -1] - corners[:, 0]
    counts = np.maximum(lengths / (speeds * KNOT_SECONDS), 16).astype(np.int64)
    offsets = offsets_from(counts)
    stride = np.repeat(lengths / (counts - 1), counts)
    distance = np.repeat(corners[:, 0], counts) + numbered(counts) * stride
    cruise = np.repeat(speeds, counts)
    speed = cruise * np.exp(0.15 * wander(rng, np.arange(len(cruise)) / 8))

    # Each stop has a fifth of its trip to itself, so that stops never run together.
    trip, fifth = np.nonzero(rng.random((len(paths), 4)) < stops / 4)
    share = (fifth + 1 + rng.uniform(-0.25, 0.25, len(trip))) / 5
    stop_knots = offsets[trip] + (share * counts[trip]).astype(np.int64)
    halts = np.flatnonzero(rng.random(len(speed)) < KNOT_SECONDS / HALT_EVERY)
    halts = halts[np.diff(halts, prepend=-np.inf) > 6]
    halts = halts[~np.isin(halts, stop_knots[:, None] + np.arange(-6, 7))]
    waits = np.zeros(len(speed))
    waits[halts] = rng.uniform(*HALT_SECONDS, len(halts))
    waits[stop_knots] = rng.uniform(*STOP_SECONDS, len(stop_knots))
    waits[offsets[:-1]] = waits[offsets[1:] - 1] = 0

    slow = np.concatenate((np.flatnonzero(waits), np.searchsorted(distance, corners.ravel())))
    slow = np.minimum(np.concatenate((slow, slow + 1)), len(speed) - 1)
    speed[slow] = np.minimum(speed[slow], 1 + cruise[slow] / 2)

    # A knot that waits appears twice: on arriving and on leaving.
    copies = 1 + (waits > 0)
    arrivals = offsets_from(copies)
    seconds = np.repeat(waits, copies)
    seconds[arrivals[:-1]] = stride / speed
    return Timetable(
        np.cumsum(seconds), np.repeat(distance, copies), arrivals[offsets], arrivals[stop_knots]
    )


def record(
    rng: np.random.Generator, timetable: Timetable, intervals: Floats, gaps: float
) -> tuple[Floats, Ints]:
    """Seconds into its trip of each fix, and the fixes in each trip. Gaps leave stops alone."""
    durations = timetable.durations
    counts = np.ceil(durations / intervals).astype(np.int64) + 1
    trip = np.repeat(np.arange(len(counts)), counts)
    elapsed = numbered(counts) * intervals[trip]

    lost = np.where(rng.random(len(counts)) < gaps, rng.uniform(*GAP_SECONDS, len(counts)), 0)
    lost = np.minimum(lost, durations / 5)
    since = rng.uniform(0.1, 0.7, len(counts)) * durations
    stop_edges = timetable.clock[(timetable.stop_knots[:, None] + [0, 1]).ravel()]
    before, after = np.searchsorted(stop_edges, timetable.starts + since + [[0], [1]] * lost)
    lost[(before != after) | (before % 2 == 1)] = 0
    heard = (elapsed <= since[trip]) | (elapsed >= (since + lost)[trip])
    return elapsed[heard], np.bincount(trip[heard], minlength=len(counts))


def jitter(rng: np.random.Generator, clock: Floats, noise: Floats, drift: float) -> Floats:
    """Error on one axis. `drift` is the share of its variance that changes slowly."""
    slow = wander(rng, clock / DRIFT_SECONDS)
    return noise * (np.sqrt(1 - drift) * rng.standard_normal(len(clock)) + np.sqrt(drift) * slow)


def add_spikes(rng: np.random.Generator, x: Floats, y: Floats, rate: float) -> Bools:
    """Throw this share of the fixes far off, in place, and say which."""
    spike = rng.random(len(x)) < rate
    count = np.count_nonzero(spike)
    least, most = np.log(SPIKE_METRES)
    reach = np.exp(rng.uniform(least, most, count))
    angle = rng.uniform(0, 2 * np.pi, count)
    x[spike] += reach * np.cos(angle)
    y[spike] += reach * np.sin(angle)
    return spike
