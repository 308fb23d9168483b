"""Seeded, simulated trips over Chicago's street grid, with the truth kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, offsets_from, run_of
from ..errors import InputError
from ..model.ground import to_ground
from ..model.tracks import Source, Tracks
from . import streets, travel

# Usual metres a second, and the least and most blocks in a route.
MODES = {"drive": (11.0, 10, 18), "ride": (5.0, 6, 11), "walk": (1.4, 3, 5)}
SIDE_STREETS = 4  # to a block

GPX = """<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="TrajLab simulator" xmlns="http://www.topografix.com/GPX/1/1">
<trk><name>{name}</name><trkseg>
{points}</trkseg></trk>
</gpx>
"""
GPX_POINT = '<trkpt lat="{:.7f}" lon="{:.7f}"><time>{}Z</time></trkpt>\n'


@dataclass(frozen=True, eq=False)
class Simulation:
    """What the receivers recorded, and what really happened.

    A trip has its `route` (-1 for a one-off), its `mode` and its true path in `paths`. A point,
    by its `row`, may be a `spike` or made while `stopped`. `stops` has a row a true stop:
    `trajectory_id`, and `start` and `end` in Unix seconds.
    """

    tracks: Tracks
    route: Ints
    mode: np.ndarray
    paths: Tracks
    spike: Bools
    stopped: Bools
    stops: pd.DataFrame

    def write_gpx(self, folder: str | PathLike[str]) -> list[Path]:
        """One file a trip, named after it."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        lon, lat = self.tracks.coordinates()
        unit = "ms" if np.any(self.tracks.t % 1) else "s"
        times = np.rint(self.tracks.t * 1000).astype("datetime64[ms]").astype(f"datetime64[{unit}]")
        files = [Path(folder) / f"{name}.gpx" for name in self.tracks.ids]
        for track, file in enumerate(files):
            run = slice(*self.tracks.offsets[track : track + 2])
            columns = lat[run].tolist(), lon[run].tolist(), times[run].astype(str).tolist()
            points = "".join(map(GPX_POINT.format, *columns))
            file.write_text(GPX.format(name=file.stem, points=points), encoding="utf-8")
        return files


def simulate_city(
    trips: int = 200,
    routes: int = 10,
    *,
    seed: int = 1,
    one_offs: float = 0.08,
    modes: Sequence[str] = ("drive", "drive", "ride", "ride", "drive", "walk", "walk", "ride"),
    intervals: Sequence[float] = (1, 2, 5, 5, 10, 15, 30),
    noise: Sequence[float] = (2, 3, 5, 8),
    drift: float = 0.7,
    stops: float = 0.8,
    gaps: float = 0.3,
    spikes: float = 0.003,
    scale: float = 1.0,
) -> Simulation:
    """Walks, rides and drives as receivers record them, about 500 fixes each.

    Routes take `modes` in turn. Each trip draws one of `intervals` (seconds between fixes) and of
    `noise` (metres on each axis, of whose variance `drift` changes slowly). `one_offs` and `gaps`
    are shares of the trips, `spikes` of the fixes; `stops` is the mean a trip, at most 4. `scale`
    stretches the city, for long journeys. The same `seed` gives the same trips.
    """
    rng = np.random.default_rng(seed)
    route = _choose_routes(rng, trips, routes, one_offs)
    one_off = route < 0
    size = max(12, int(3 * np.sqrt(routes)))
    speed, least, most = np.array([MODES[mode] for mode in modes]).T

    kinds = np.arange(routes) % len(modes)
    lengths = rng.integers(least[kinds], most[kinds] + 1)
    known, kinds = streets.distinct_routes(rng, lengths, kinds, size)
    kind = rng.integers(0, len(modes), trips)
    kind[~one_off] = kinds[route[~one_off]]
    # One-offs keep to the side streets, midway between main ones, so that none is on a route.
    paths = streets.random_paths(rng, rng.integers(least[kind], most[kind] + 1), size - 1) + 0.5
    paths[~one_off] = known[route[~one_off]]
    paths = streets.place(paths * scale) * streets.BLOCK

    timetable = travel.travel(rng, paths, speed[kind] * rng.lognormal(0, 0.1, trips), stops)
    elapsed, counts = travel.record(rng, timetable, rng.choice(np.array(intervals), trips), gaps)
    overrun = np.maximum(elapsed - np.repeat(timetable.durations, counts), 0)
    clock = np.repeat(timetable.starts, counts) + elapsed - overrun
    x, y = travel.locate(paths, np.interp(clock, timetable.clock, timetable.distance))
    error = np.repeat(rng.choice(np.array(noise), trips), counts)
    x += travel.jitter(rng, clock, error, drift)
    y += travel.jitter(rng, clock, error, drift)
    spike = travel.add_spikes(rng, x, y, spikes)

    leaves = travel.departures(rng, route)
    tracks, true_paths = georeference(x, y, np.repeat(leaves, counts) + elapsed, counts, paths)
    edges = timetable.clock[timetable.stop_knots[:, None] + [0, 1]]
    trip = run_of(timetable.offsets, timetable.stop_knots)
    true_stops = _stop_table(tracks.ids[trip], edges + (leaves - timetable.starts)[trip, None])
    stopped = np.searchsorted(edges.ravel(), clock) % 2 == 1
    return Simulation(tracks, route, np.array(modes)[kind], true_paths, spike, stopped, true_stops)


def simulate_short_trips(
    count: int,
    routes: int,
    *,
    seed: int = 0,
    points: int = 40,
    one_offs: float = 0.0,
    extent: float = 20_000.0,
    noise: float = 8.0,
) -> Simulation:
    """Very many drives of about `points` fixes, noisy but without faults.

    They are 2 to 6 km long, or shorter if the square of `extent` metres that holds them is small.
    `seed`, `one_offs` and `noise` are as in `simulate_city`.
    """
    rng = np.random.default_rng(seed)
    route = _choose_routes(rng, count, routes, one_offs)
    size = max(int(extent / streets.BLOCK * SIDE_STREETS), 3)
    lengths = rng.integers(min(10, size // 2 + 1), min(30, size) + 1, count + routes)
    known, _ = streets.distinct_routes(rng, lengths[count:], np.zeros(routes, np.int64), size)
    paths = streets.random_paths(rng, lengths[:count], size)
    paths[route >= 0] = known[route[route >= 0]]
    paths = streets.place(paths / SIDE_STREETS) * streets.BLOCK

    corners = travel.chainage(paths)
    metres = corners[:, -1] - corners[:, 0]
    counts = np.maximum(np.rint(points * rng.uniform(0.75, 1.25, count)), 2).astype(np.int64)
    done = travel.numbered(counts) / np.repeat(counts - 1, counts)
    distance = np.repeat(corners[:, 0], counts) + done * np.repeat(metres, counts)
    x, y = travel.locate(paths, distance)
    x += rng.normal(0, noise, len(x))
    y += rng.normal(0, noise, len(y))
    seconds = metres / (MODES["drive"][0] * rng.lognormal(0, 0.15, count))
    t = np.repeat(travel.departures(rng, route), counts) + done * np.repeat(seconds, counts)

    tracks, true_paths = georeference(x, y, t, counts, paths)
    never = np.zeros(len(x), bool)
    no_stops = _stop_table(tracks.ids[:0], np.empty((0, 2)))
    return Simulation(tracks, route, np.full(count, "drive"), true_paths, never, never, no_stops)


def _choose_routes(rng: np.random.Generator, trips: int, routes: int, one_offs: float) -> Ints:
    """Each trip's route. Popularity falls with rank, and every route gets a trip if it can."""
    if trips < 1 or routes < 0 or not 0 <= one_offs <= 1:
        raise InputError("Simulate at least one trip, with a share of one-offs from 0 to 1.")
    route = np.full(trips, -1)
    if routes:
        regular = trips - round(trips * one_offs)
        popularity = np.cumsum(np.arange(1, routes + 1) ** -0.6)
        route[:regular] = np.searchsorted(popularity / popularity[-1], np.arange(regular) / regular)
        if not np.isin(np.arange(routes), route).all():
            route[: min(routes, regular)] = np.arange(min(routes, regular))
    return rng.permutation(route)


def _stop_table(ids: np.ndarray, times: Floats) -> pd.DataFrame:
    return pd.DataFrame({"trajectory_id": ids, "start": times[:, 0], "end": times[:, 1]})


def georeference(
    x: Floats, y: Floats, t: Floats, counts: Ints, paths: Floats
) -> tuple[Tracks, Tracks]:
    """The fixes and the true paths, from metres on the grid to tracks on one ground."""
    trips, fixes = len(counts), len(x)
    lon, lat = streets.to_degrees(
        np.append(x, paths[..., 0]) / streets.BLOCK, np.append(y, paths[..., 1]) / streets.BLOCK
    )
    offsets = offsets_from(np.append(counts, np.full(trips, streets.CORNERS)))
    east, north, region, ground = to_ground(lon, lat, offsets, "EPSG:4326")
    names = "trip_" + pd.Series(np.arange(1, trips + 1)).astype(str).str.zfill(len(str(trips)))
    table = pd.DataFrame({"trajectory_id": names, "source_id": names})

    def tracks(run: slice, times: Floats, starts: Ints, regions: Ints) -> Tracks:
        size = len(times)
        source = Source(lon[run], lat[run], pd.DataFrame(index=pd.RangeIndex(size)), ground)
        z, row = np.full(size, np.nan), np.arange(size)
        return Tracks(east[run], north[run], times, z, row, starts, table, regions, source)

    untimed = np.full(len(lon) - fixes, np.nan)
    return (
        tracks(slice(fixes), t, offsets[: trips + 1], region[:trips]),
        tracks(slice(fixes, None), untimed, offsets[trips:] - fixes, region[trips:]),
    )
