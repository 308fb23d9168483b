"""Every algorithm through each interface, at a usual size and at ten times that."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .. import core
from ..core.io.read_features import places_from
from ..core.io.readers.layer_files import open_layer
from ..core.io.write_features import line_features
from ..core.simulation.city import simulate_city
from ..tools.headless import start_qgis
from .harness import best_time, print_table
from .process import CELLS, cancel, run, save

USUAL_TRIPS = 1_000
ALL_PAIRS_SHARE = 0.2  # of the trips, for jobs that grow with the square of their number
# Each algorithm's inputs, by their names in `prepare`.
CASES = {
    "findroutes": {"INPUT": "raw"},
    "import": {"FOLDER": "gpx"},
    "topoints": {"INPUT": "raw"},
    "resample": {"INPUT": "raw"},
    "clean": {"INPUT": "points"},
    "split": {"INPUT": "raw"},
    "removeoutliers": {"INPUT": "raw"},
    "stops": {"INPUT": "raw"},
    "fillgaps": {"INPUT": "raw"},
    "distances": {"INPUT": "fewer"},
    "search": {"INPUT": "trips", "QUERY": "routes"},
    "align": {"INPUT": "routes", "QUERY": "one"},
    "dbscan": {"INPUT": "trips"},
    "ahc": {"INPUT": "fewer"},
    "bisect": {"INPUT": "fewer"},
    "assign": {"INPUT": "trips", "KNOWN_ROUTES": "routes"},
    "hotspots": {"INPUT": "stops"},
    "evaluate": {"INPUT": "trips"},
    "sweep": {"INPUT": "fewer"},
    "smooth": {"INPUT": "raw"},
    "flows": {"INPUT": "raw"},
    "passes": {"INPUT": "trips", "SEGMENTS": "routes"},
    "odflows": {"INPUT": "raw"},
    "hide": {"INPUT": "raw"},
}
IN_PYTHON = {
    "findroutes": "find_routes",
    "removeoutliers": "remove_outliers",
    "stops": "find_stops",
    "fillgaps": "fill_gaps",
    "odflows": "od_flows",
}


def prepare(folder: Path, trips: int) -> dict[str, Path]:
    city = simulate_city(trips, 40, seed=604)
    names = ("raw", "one", "fewer", "points", "trips", "routes", "stops")
    files = {name: folder / f"{name}.gpkg" for name in names} | {"gpx": folder / "gpx"}
    city.write_gpx(files["gpx"])
    for name, count in {"raw": trips, "one": 1, "fewer": round(trips * ALL_PAIRS_SHARE)}.items():
        save(line_features(city.tracks.take(range(count))), files[name])
    run("topoints", INPUT=files["raw"], OUTPUT=files["points"])
    run(
        "findroutes",
        INPUT=files["raw"],
        OUTPUT=files["trips"],
        ROUTES=files["routes"],
        STOPS=files["stops"],
    )
    print(f"{trips:,} simulated trips, {len(city.tracks.x):,} fixes\n")
    return files


def in_python(name: str, given: dict[str, Path]) -> None:
    """From the files to the result, which is not written."""
    quiet, (first, *others) = core.Progress().muted(), given.values()
    if name == "hotspots":
        stops = open_layer(first, quiet)
        core.hotspots(places_from(stops), stops.crs, progress=quiet)
    elif name == "sweep":
        core.sweep(first, core.clean(first, progress=quiet).tracks, progress=quiet)
    elif name == "distances":
        core.distances(first, progress=quiet).frame()
    elif name == "topoints":
        core.to_points(core.read(first, progress=quiet))
    else:
        job = core.read if name == "import" else getattr(core, IN_PYTHON.get(name, name))
        job(first, *others, progress=quiet)


def rows(files: dict[str, Path], folder: Path, is_large: bool) -> Iterator[list[str]]:
    import processing

    output = folder / "out.gpkg"

    def afresh(job: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        output.unlink(missing_ok=True)
        return job(*arguments, **keywords)

    for name, inputs in CASES.items():
        read = {parameter: files[key] for parameter, key in inputs.items()}
        given = {key: str(path) for key, path in read.items()}
        given |= {} if name == "evaluate" else {"OUTPUT": str(output)}
        python = best_time(partial(in_python, name, read), 2 - is_large)
        in_qgis = best_time(partial(afresh, processing.run, f"trajlab:{name}", given), 2 - is_large)
        measured = afresh(run, name, **given)
        row = [f"`{name}`", f"{python:.2f}", f"{in_qgis:.2f}", *measured.cells()]
        moments = (measured.seconds * share for share in (0.5, 0.75) if is_large)
        cancels = " / ".join(cancel(name, after, **given) for after in moments)
        yield [*row, cancels] if is_large else row


def main() -> None:
    start_qgis()
    for is_large in (False, True):
        with tempfile.TemporaryDirectory() as name:
            files = prepare(Path(name), USUAL_TRIPS * (10 if is_large else 1))
            header = ["Algorithm", "Python (s)", "`processing.run` (s)", *CELLS]
            header += ["Cancel at 50% / 75% (s)"] * is_large
            print_table(header, rows(files, Path(name), is_large))
