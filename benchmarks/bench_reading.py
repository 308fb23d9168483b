"""Reading GPX into `Tracks`, beside GDAL reading the same points through pyogrio."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyogrio

from ..core.io.files import read
from ..core.progress import Progress
from .harness import DATA, best_time, print_table

QUIET = Progress().muted()
HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="bench" xmlns="http://www.topografix.com/GPX/1/1"
 xmlns:gpxtpx="http://www.garmin.com/xmlschemas/TrackPointExtension/v1">
<trk><name>Ride</name><trkseg>
"""
POINT = """<trkpt lat="{:.7f}" lon="{:.7f}">
  <ele>{:.1f}</ele>
  <time>{}Z</time>{}
</trkpt>
"""
EXTENSIONS = """
  <extensions><gpxtpx:TrackPointExtension>
    <gpxtpx:hr>{}</gpxtpx:hr><gpxtpx:cad>{}</gpxtpx:cad>
  </gpxtpx:TrackPointExtension></extensions>"""


def simulated_ride(points: int, extensions: bool) -> str:
    random = np.random.default_rng(0)
    lat, lon, ele = (random.normal(0, 1e-4, (points, 3)).cumsum(axis=0) + np.array([48, 11, 500])).T
    times = (1_600_000_000 + np.arange(points)).astype("datetime64[s]")
    extras = (
        EXTENSIONS.format(*pair) * extensions for pair in random.integers(60, 180, (points, 2))
    )
    body = "".join(map(POINT.format, lat, lon, ele, times, extras))
    return f"{HEAD}{body}</trkseg></trk></gpx>\n"


def cases(folder: Path) -> Iterator[tuple[str, list[Path]]]:
    for files, points in ((500, 100), (100, 2000), (1, 200_000)):
        for extensions in (False, True):
            ride = simulated_ride(points, extensions)
            paths = [folder / f"{index}.gpx" for index in range(files)]
            for path in paths:
                path.write_text(ride)
            yield f"Simulated, {files} x {points:,} points" + ", extensions" * extensions, paths
    paths[0].write_text(ride[:-40])
    yield "The same, cut off", paths
    if real := [path for path in DATA.glob("gpx/*/*.gpx") if path.stat().st_size > 100_000]:
        yield f"The {len(real)} public files over 100 kB", real


def compare(name: str, paths: list[Path]) -> list[str]:
    points = len(read(paths, progress=QUIET).x)
    ours = best_time(lambda: read(paths, progress=QUIET))
    row = [name, f"{points / ours:,.0f}"]
    for peer in (pyogrio.read_dataframe, pyogrio.read_arrow):
        try:
            theirs = best_time(lambda peer=peer: [peer(p, layer="track_points") for p in paths])
            row.append(f"{points / theirs:,.0f} ({theirs / ours:.1f}x)")
        except (RuntimeError, OSError):
            row.append("fails")
    return row


def main() -> None:
    header = ["Points a second", "TrajLab", "pyogrio read_dataframe", "pyogrio read_arrow"]
    warnings.filterwarnings("ignore", module="pyogrio")
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (compare(*case) for case in cases(Path(folder))))
    chicago = DATA / "tables" / "chicago-shuttles.csv"
    if chicago.exists():
        seconds = best_time(lambda: read(chicago, crs="EPSG:32616", progress=QUIET))
        print(f"The Chicago shuttles' CSV file: {seconds:.2f} s")
