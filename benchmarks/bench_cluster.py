"""Jobs from files on worker processes of this computer, also with one killed midway."""

import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil
from distributed import Client, LocalCluster

from .. import core
from ..core.result import Result
from .bench_parts import write_roads
from .geolife_like import write_geolife
from .harness import print_table

QUIET = core.Progress().muted()


def is_same(ours: Result, theirs: Result) -> bool:
    first, second = ours.features(), theirs.features()
    return first.attributes.equals(second.attributes) and first.wkb.equals(second.wkb)


def rows(
    jobs: dict[str, Callable[..., Result]], folder: Path, client: Client
) -> Iterator[list[str]]:
    for name, job in jobs.items():
        row, results = [f"`{name}`"], []
        for address, kills in (
            (None, 0),
            (client.scheduler.address, 0),
            (client.scheduler.address, 1),
        ):
            client.wait_for_workers(2)
            doomed = list(client.run(os.getpid).values())[:kills]

            def kill(done: float, doomed: list[int] = doomed) -> None:
                if doomed and done > 0.3:
                    psutil.Process(doomed.pop()).kill()

            start = time.perf_counter()
            tracks = core.read(folder, scheduler=address, progress=QUIET)
            results.append(job(tracks, scheduler=address, progress=core.Progress(kill).muted()))
            row.append(f"{time.perf_counter() - start:.1f}")
        yield [*row, "yes" if all(is_same(each, results[0]) for each in results[1:]) else "NO"]


def main(size: float = 1.0) -> None:
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        tempfile.TemporaryDirectory() as name,
        LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        folder, roads = Path(name, "files"), write_roads(Path(name, "roads.gpkg"))
        print(f"{write_geolife(folder, size):,} fixes\n")
        routes = core.find_routes(folder, progress=QUIET).routes
        jobs = {
            "clean": core.clean,
            "resample": core.resample,
            "assign": partial(core.assign, known_routes=routes),
            "passes": partial(core.passes, segments=routes.to_geodataframe()),
            "flows": partial(core.flows, roads=roads),
        }
        header = ["From files", "Here (s)", "Two workers (s)", "One killed (s)", "All the same"]
        print_table(header, rows(jobs, folder, client))
