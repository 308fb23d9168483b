"""Matching beside fastmm and Valhalla, inferring Chicago's streets, and the largest jobs."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import pyproj
import shapely

from .. import core
from ..core.arrays import Floats
from ..core.io.write_features import line_features, vertex_features
from ..core.network.graph import Network, build_network
from ..core.network.lines import Lines
from ..core.network.matching import match, noise_about
from ..core.simulation import streets
from ..tools.headless import start_qgis
from .harness import DATA, best_time, print_table, run_peer
from .process import CELLS, run, save
from .streets import Drive, blocks_right, drives, network_scores

RATES = (1, 10, 30)
PEERS = ("fastmm", "Valhalla")
SHUTTLES, CRS = DATA / "tables" / "chicago-shuttles.csv", "EPSG:32616"
USED_M = 30  # of an arc, or half of it, as TrajLab counts


def processor_time(work: Callable[[], object]) -> float:
    """The shorter of two runs, so that compiling is left out."""
    times = []
    for _ in range(2):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def our_seconds(drive: Drive) -> Floats:
    """For the graph, then for each rate's stretches and their times, noise included."""
    plane = pyproj.Proj(
        proj="aeqd", lon_0=drive.fixes["lon"].mean(), lat_0=drive.fixes["lat"].mean()
    )
    x, y = plane(*shapely.get_coordinates(drive.lines()).T)
    lines = Lines(x, y, np.arange(0, len(x) + 1, 2))
    build = partial(build_network, lines, drive.roads["oneway"].to_numpy())

    def matching(network: Network, trip: Lines, t: Floats) -> None:
        for block in match(network, trip, t, noise_about(network, trip)):
            block.visits()

    seconds = [processor_time(build)]
    for fixes in map(drive.every, RATES):
        x, y = plane(fixes["lon"].to_numpy(), fixes["lat"].to_numpy())
        trip, t = Lines(x, y, np.array([0, len(x)])), fixes["time"].to_numpy(np.float64)
        seconds.append(processor_time(partial(matching, build(), trip, t)))
    return np.array(seconds)


def mismatch_of_lines(drive: Drive, lines: list[Any]) -> Floats:
    """Of a peer's matched lines, which run along the roads."""
    steps = np.concatenate([np.hstack((line[:-1], line[1:])) for line in lines if len(line) > 1])
    ends, earth = (
        drive.roads[["lon1", "lat1", "lon2", "lat2"]].to_numpy(),
        pyproj.Geod(ellps="WGS84"),
    )
    road = shapely.STRtree(drive.lines()).nearest(shapely.points((steps[:, :2] + steps[:, 2:]) / 2))
    forward = ((steps[:, 2:] - steps[:, :2]) * (ends[road, 2:] - ends[road, :2])).sum(axis=1) > 0
    covered = np.bincount(2 * road + forward, earth.inv(*steps.T)[2], 2 * len(ends))
    used = np.flatnonzero(covered >= np.repeat(np.minimum(earth.inv(*ends.T)[2] / 2, USED_M), 2))
    return drive.mismatch(used // 2, used % 2 == 1)


def matching_rows(folder: Path) -> Iterator[list[str]]:
    found = list(drives(DATA / "roads"))
    fixes = pd.concat(drive.every(rate).assign(every=rate) for drive in found for rate in RATES)
    fixes.to_csv(folder / "fixes.csv")
    peers = run_peer("matching.py", DATA / "roads" / "drives-roads.csv.gz", folder / "fixes.csv")
    graph, *ours = np.sum([our_seconds(drive) for drive in found], axis=0)
    for rate, own in zip(RATES, ours, strict=True):
        results = {"TrajLab": (graph, own, [drive.mismatch_of_flows(rate) for drive in found])}
        for peer in PEERS:
            wrong = list(map(mismatch_of_lines, found, peers["lines"][f"{peer} {rate}"]))
            results[peer] = (
                peers["seconds"][f"{peer} graph"],
                peers["seconds"][f"{peer} {rate}"],
                wrong,
            )
        for name, (preparing, matching, wrong) in results.items():
            yield [
                f"{rate} s",
                name,
                f"{np.divide(*np.sum(wrong, axis=0)):.2%}",
                f"{round((fixes['every'] == rate).sum() / matching, -3):,.0f}",
                f"{matching / own:.1f}",
                f"{preparing + matching:.2f}",
                f"{(preparing + matching) / (graph + own):.0f}",
            ]


def chicago_rows(folder: Path) -> Iterator[list[str]]:
    start_qgis()
    import processing

    shuttles = core.read(SHUTTLES, crs=CRS)
    found = core.flows(shuttles, min_trips=1)
    f, length = network_scores(found.streets, DATA / "roads" / "chicago-driven-streets.csv.gz")
    print(f"Chicago's network with `MIN_TRIPS=1`: F {f:.3f}, {length:.2f} times the true length.\n")
    segments = folder / "segments.gpkg"
    found.to_geodataframe().head(10).to_file(segments)
    jobs: dict[str, tuple[Callable[[Any], object], dict[str, str]]] = {
        "flows": (core.flows, {}),
        "passes": (partial(core.passes, segments=segments), {"SEGMENTS": str(segments)}),
        "odflows": (core.od_flows, {}),
        "hide": (core.hide, {}),
    }
    for name, (function, own) in jobs.items():
        given = {"INPUT": str(SHUTTLES), "CRS": CRS, "OUTPUT": str(folder / "out.gpkg"), **own}
        ways = (
            partial(function, shuttles),
            partial(processing.run, f"trajlab:{name}", given),
            partial(run, name, None, **given),
        )
        yield [f"`{name}`", *(f"{best_time(way, 2):.2f}" for way in ways)]


def city_rows() -> Iterator[list[str]]:
    for count, scale in ((200, 1), (2000, 1), (2000, 0.25)):
        city = core.simulate_city(count, 0, seed=608, scale=scale)
        right = blocks_right(city, core.flows(city.tracks), streets.BLOCK * scale)
        yield [f"{count:,}", f"{streets.BLOCK * scale:.0f} m", f"{right:.1%}"]


def street_grid(path: Path) -> Path:
    """A million segments of 100 m, among which are the simulated city's streets."""
    west, north = np.indices((707, 707)).reshape(2, -1) / 8 - 40
    corners = [
        np.column_stack(streets.to_degrees(west + a / 8, north + b / 8))
        for a, b in ((0, 0), (1, 0), (0, 1))
    ]
    ends = np.concatenate([np.stack((corners[0], other), axis=1) for other in corners[1:]])
    geopandas.GeoDataFrame(geometry=shapely.linestrings(ends), crs=4326).to_file(path)
    return path


def scale_rows(folder: Path) -> Iterator[list[str]]:
    given, roads = folder / "in.gpkg", street_grid(folder / "roads.gpkg")

    def row(job: str, name: str = "flows", **parameters: object) -> list[str]:
        measured = run(name, None, INPUT=given, OUTPUT=folder / "out.gpkg", **parameters)
        return [f"`{name}`, {job}", *measured.cells()]

    save(line_features(core.simulate_city(10, 0, seed=609).tracks), given)
    yield row("10 trips on a million segments, all kept", ROADS=roads, MIN_TRIPS=0)
    for count in (10_000, 100_000):
        save(line_features(core.simulate_short_trips(count, 0, seed=610).tracks), given)
        yield row(f"{count:,} one-off trips, no roads")
    yield row("the same trips", "odflows")
    fixes = vertex_features(core.simulate_city(20_000, 0, seed=611).tracks)
    save(replace(fixes, attributes=fixes.attributes[["trajectory_id", "time"]]), given)
    count = len(fixes)
    del fixes
    yield row(
        f"{count:,} raw points on a million segments", ROADS=roads, PATHS=folder / "paths.gpkg"
    )
    yield row("the same points, no roads")
    yield row("the same points", "hide")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        slower = "Time over TrajLab's"
        header = ["A fix every", "Matcher", "Mismatch", "Fixes a second", slower]
        print_table([*header, "With the graphs (s)", slower], matching_rows(folder))
        rows = list(chicago_rows(folder))
        print_table(
            ["Chicago (s)", "Python, once read", "`processing.run`", "`qgis_process`"], rows
        )
        print_table(["Simulated one-off trips", "Block", "Blocks counted right"], city_rows())
        print_table(["Simulated job", *CELLS], scale_rows(folder))
