"""Every algorithm through `qgis_process`, at a usual size and at ten times that."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..core.io.write_features import line_features
from ..core.simulation.city import simulate_city
from .harness import print_table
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


def rows(files: dict[str, Path], folder: Path, is_large: bool) -> Iterator[list[str]]:
    for name, inputs in CASES.items():
        given = {parameter: files[key] for parameter, key in inputs.items()}
        if name != "evaluate":
            given["OUTPUT"] = folder / "out.gpkg"
        measured = run(name, **given)
        if "Compiling" in measured.log:
            measured = run(name, **given)
        cancels = [
            cancel(name, measured.seconds * share, **given) for share in (0.5, 0.75) if is_large
        ]
        yield [f"`{name}`", *measured.cells(), *([" / ".join(cancels)] if is_large else [])]


def main() -> None:
    for is_large in (False, True):
        with tempfile.TemporaryDirectory() as name:
            files = prepare(Path(name), USUAL_TRIPS * (10 if is_large else 1))
            header = ["Algorithm", *CELLS, *(["Cancel at 50% / 75% (s)"] if is_large else [])]
            print_table(header, rows(files, Path(name), is_large))
