"""The largest jobs through `qgis_process`, all on simulated trips."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..core.io.write_features import line_features, vertex_features
from ..core.simulation.city import simulate_city, simulate_short_trips
from .harness import print_table
from .process import CELLS, run, save

DISTRICT = {"extent": 2_000, "one_offs": 1 / 3}


def rows(folder: Path) -> Iterator[list[str]]:
    given, output, routes = (folder / f"{name}.gpkg" for name in ("in", "out", "routes"))

    def short_trips(count: int, **layout: float) -> None:
        save(line_features(simulate_short_trips(count, 300, seed=605, **layout).tracks), given)

    def row(job: str, name: str, **parameters: object) -> list[str]:
        output.unlink(missing_ok=True)
        measured = run(name, INPUT=given, OUTPUT=output, **parameters)
        if "Compiling" in measured.log:
            return row(job, name, **parameters)
        return [
            f"`{name}`, {job}",
            *measured.cells(),
            f"{measured.number('CLUSTERS:') or ''}".removesuffix(".0"),
        ]

    for place, layout in {"a city": {}, "one district, a third one-offs": DISTRICT}.items():
        for count in (10_000, 100_000):
            short_trips(count, **layout)
            yield row(f"{count:,} trips in {place}", "dbscan")
        yield row("the same trips", "findroutes", ROUTES=routes)
        yield row("the same trips", "assign", KNOWN_ROUTES=routes)

    short_trips(1_000_000)
    yield row("1,000,000 trips in a city", "findroutes", ROUTES=routes)

    short_trips(500_000)
    query = save(line_features(simulate_short_trips(1, 1, seed=606).tracks), folder / "query.gpkg")
    yield row("top 15 of 500,000 trips", "search", QUERY=query)

    fixes = vertex_features(simulate_city(19_000, 300, seed=607).tracks)
    save(replace(fixes, attributes=fixes.attributes[["trajectory_id", "time"]]), given)
    count = len(fixes.attributes)
    del fixes
    yield row(f"{count:,} raw points on 300 routes", "findroutes", ROUTES=routes)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Job", *CELLS, "Routes"], rows(Path(folder)))
