"""Seeded, simulated vehicles that log all day: buses that shuttle or circle, and taxis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, offsets_from
from ..model.tracks import Tracks
from . import streets, travel
from .city import SIDE_STREETS, georeference

SPEED = 7.0  # metres a second
STREET = 1 / SIDE_STREETS  # blocks between side streets


@dataclass(frozen=True, eq=False)
class Fleet:
    """`logs` has a track a vehicle, and `trips` the same fixes cut into the true runs or fares.

    Both have a `mover_id`. A trip has its `route` (-1 for a fare), and may be a `detour`.
    """

    logs: Tracks
    trips: Tracks


def simulate_buses(
    vehicles: int = 12,
    lines: int = 4,
    *,
    seed: int = 1,
    runs: int = 8,
    loops: int = 1,
    interval: float = 20.0,
    layover: float = 240.0,
    detours: float = 0.0,
    noise: float = 6.0,
) -> Fleet:
    """Each vehicle makes `runs` on one line, and rests about `layover` seconds after each.

    The first `loops` lines are circular. A line's two directions are routes `2 * line` and one
    more. `detours` is the share of the runs that go two side streets out of their way.
    """
    rng = np.random.default_rng(seed)
    size = max(12, int(4 * np.sqrt(lines)))
    known, _ = streets.distinct_routes(
        rng, rng.integers(8, 15, 5 * lines), np.zeros(5 * lines, np.int64), size
    )
    known = known[::5]  # the others are returns and branches
    for loop in range(loops):
        box = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * rng.integers(2, 5, 2)
        known[loop] = box + rng.integers(0, size - 4, 2) + 0.5
    line = np.repeat(np.arange(vehicles) % lines, runs)
    turn = np.tile(np.arange(runs), vehicles) + np.repeat(rng.integers(0, 2, vehicles), runs)
    back = (turn % 2 == 1) & (line >= loops)
    paths = list(np.where(back[:, None, None], known[line, ::-1], known[line]))
    detour = rng.random(len(paths)) < detours
    paths = [_diverted(path) if off else path for path, off in zip(paths, detour, strict=True)]
    return _driven(rng, paths, runs, layover, interval, noise, route=2 * line + back, detour=detour)


def simulate_taxis(
    taxis: int = 20, fares: int = 20, *, seed: int = 1, interval: float = 60.0, noise: float = 10.0
) -> Fleet:
    """Fares across a city, half of them to a few busy places, each by streets of its own."""
    rng = np.random.default_rng(seed)
    busy = rng.uniform(0, 14, (6, 2))
    shape = taxis, fares + 1
    ends = np.where(
        rng.random((*shape, 1)) < 0.5,
        rng.normal(busy[rng.integers(0, len(busy), shape)], 0.3),
        rng.normal(7, 3, (*shape, 2)),
    )
    start, end = ends[:, :-1].reshape(-1, 2), ends[:, 1:].reshape(-1, 2)
    middle = start + (end - start) * rng.random(start.shape)
    east = np.column_stack([start[:, 0], *2 * [middle[:, 0]], *2 * [end[:, 0]]])
    north = np.column_stack([*2 * [start[:, 1]], *2 * [middle[:, 1]], end[:, 1]])
    paths = np.rint(np.stack((east, north), axis=2) / STREET) * STREET
    none = np.zeros(len(paths), bool)
    return _driven(rng, list(paths), fares, 180, interval, noise, route=none - 1, detour=none)


def truncated(tracks: Tracks, share: float, *, seed: int = 1, least: float = 0.3) -> Tracks:
    """With this share of the tracks cut short at the start, the end or both, to `least` or more."""
    rng = np.random.default_rng(seed)
    kept = np.where(rng.random(len(tracks)) < share, rng.uniform(least, 1, len(tracks)), 1)
    start = (1 - kept) * np.clip(rng.uniform(-1, 2, len(tracks)), 0, 1)
    done = (travel.numbered(tracks.counts) + 0.5) / tracks.counts[tracks.owner]
    return tracks.keep((done >= start[tracks.owner]) & (done <= (start + kept)[tracks.owner]))


def _diverted(path: Floats) -> Floats:
    """Round one block in the middle of the longest leg."""
    legs = np.diff(path, axis=0)
    leg = int(np.abs(legs).sum(axis=1).argmax())
    ahead = np.sign(legs[leg]) / 2
    middle, aside = path[leg] + legs[leg] / 2, 4 * STREET * ahead[::-1]
    corners = middle + np.array([-ahead, aside - ahead, aside + ahead, ahead])
    return np.insert(path, leg + 1, corners, axis=0)


def _driven(
    rng: np.random.Generator,
    paths: Sequence[Floats],
    each: int,
    rest: float,
    interval: float,
    noise: float,
    **truth: np.ndarray,
) -> Fleet:
    """Every vehicle drives `each` of the paths in turn, and logs throughout."""
    fixes, trip = [], []
    for first in range(0, len(paths), each):
        own = paths[first : first + each]
        corners = streets.place(np.concatenate(own)) * streets.BLOCK
        starts: Ints = offsets_from([len(path) for path in own])[:-1]
        metres = np.append(0, np.abs(np.diff(corners, axis=0)).sum(axis=1))
        seconds = metres / (SPEED * rng.lognormal(0, 0.15, len(metres)))
        seconds[starts[1:]] = rest * rng.uniform(0.5, 1.5, each - 1)
        clock = np.cumsum(seconds) + travel.FIRST_DAY + rng.integers(6, 9) * travel.HOUR + first
        t = np.arange(clock[0], clock[-1], interval)
        x, y = (np.interp(t, clock, axis) + rng.normal(0, noise, len(t)) for axis in corners.T)
        fixes.append((x, y, t))
        trip.append(first + np.searchsorted(clock[starts] - seconds[starts] / 2, t, "right") - 1)
    x, y, t = np.concatenate(fixes, axis=1)
    counts = np.array([len(own) for own in trip], np.int64)
    logs, _ = georeference(x, y, t, counts, np.zeros((len(counts), streets.CORNERS, 2)))
    logs = logs.with_columns(mover_id=logs.table["trajectory_id"])
    made, counts = np.unique(np.concatenate(trip), return_counts=True)
    trips = logs.regroup(slice(None), offsets_from(counts), made // each)
    names = pd.Series(made + 1).astype(str)
    table = trips.table.assign(trajectory_id=names, source_id=names)
    table = table.assign(**{name: values[made] for name, values in truth.items()})
    return Fleet(logs, replace(trips, table=table))
