"""Reading files into `Tracks`, beside libraries that only get the same points out of them."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import reduce
from operator import xor
from pathlib import Path
from shutil import copyfile

import numpy as np
import pandas as pd
import pyogrio

from ..core.errors import InputError
from ..core.io.files import read
from ..core.progress import Progress
from .harness import DATA, best_time, print_table, run_peer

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
        copies = enumerate(real * 20)
        yield "The same, 20 times over", [copyfile(path, folder / f"{n}.gpx") for n, path in copies]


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


def walks(files: int, points: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Simulated latitudes, longitudes and times, for each file."""
    random = np.random.default_rng(0)
    for index in range(files):
        lat, lon = (random.normal(0, 1e-4, (points, 2)).cumsum(axis=0) + np.array([40, 116])).T
        yield lat, lon, (1_600_000_000 + 9999 * index + np.arange(points)).astype("datetime64[s]")


def nmea_log(points: int) -> str:
    lines = []
    for lat, lon, time in zip(*next(walks(1, points)), strict=True):
        place = f"{int(lat)}{lat % 1 * 60:08.5f},N,{int(lon)}{lon % 1 * 60:08.5f},E"
        clock, date = f"{time.item():%H%M%S}", f"{time.item():%d%m%y}"
        for body in (
            f"GPGGA,{clock},{place},1,08,0.9,545.4,M,46.9,M,,",
            "GPGSA,A,3,04,05,,09,12,,,24,,,,,2.5,1.3,2.1",
            f"GPRMC,{clock},A,{place},22.4,84.4,{date},,,A",
        ):
            lines.append(f"${body}*{reduce(xor, body.encode()):02X}\n")
    return "".join(lines)


def latitudes(path: Path) -> np.ndarray:
    """In the order of the file."""
    try:
        tracks = read(path, progress=QUIET)
    except InputError:
        return np.empty(0)
    return tracks.source.y[np.sort(tracks.row)]


def beside_libraries(name: str, paths: list[Path]) -> Iterator[list[str]]:
    """One file at a time on one core. A file agrees if every latitude does."""
    ours = [latitudes(path) for path in paths]
    points, seconds = sum(map(len, ours)), best_time(lambda: list(map(latitudes, paths)))
    yield [name, "TrajLab", f"{points / seconds:,.0f}", ""]
    for peer, results in run_peer("reading.py", *paths).items():
        agreeing = sum(
            theirs is not None and len(theirs) == len(own) and np.allclose(theirs, own, 0, 1e-7)
            for own, (_, theirs) in zip(ours, results, strict=True)
        )
        rate = points / sum(seconds for seconds, _ in results)
        yield [name, peer, f"{rate:,.0f}", f"{agreeing} of {len(paths)}"]


def folders(folder: Path) -> Iterator[list[str]]:
    """Many files on all cores, beside pandas reading each and parsing its times."""

    def row(name: str, suffix: str, contents: Iterator[bytes], with_pandas=None) -> list[str]:
        with tempfile.TemporaryDirectory(dir=folder) as own:
            for index, content in enumerate(contents):
                Path(own, f"{index}{suffix}").write_bytes(content)
            ours, theirs = best_time(lambda: read(own, progress=QUIET), 2), ""
            if with_pandas:
                seconds = best_time(lambda: list(map(with_pandas, Path(own).iterdir())), 1)
                theirs = f"{seconds:.1f} ({seconds / ours:.1f}x)"
        return [name, f"{ours:.1f}", theirs]

    def table(index: int, walk: tuple[np.ndarray, ...]) -> bytes:
        rows = map(f"bus{index % 50},{{:.6f}},{{:.6f}},{{}}Z\n".format, *walk)
        return f"vehicle_id,lat,lon,time\n{''.join(rows)}".encode()

    def plt(walk: tuple[np.ndarray, ...]) -> bytes:
        rows = "".join(map("{:.6f},{:.6f},0,492,39744.1201851852,{}\r\n".format, *walk))
        return ("GeoLife\r\n" * 6 + rows.replace("T", ",")).encode()

    def pandas_plt(path: Path) -> pd.Series:
        frame = pd.read_csv(path, skiprows=6, header=None)
        return pd.to_datetime(frame[5] + " " + frame[6], format="ISO8601")

    hour = DATA / "devices" / "fit" / "developer-types-sample.fit"
    if hour.exists():
        yield row("1,000 copies of an hour's run in FIT", ".fit", [hour.read_bytes()] * 1000)
    yield row(
        "Simulated, 20,000 CSV files of 50 points",
        ".csv",
        map(table, range(20_000), walks(20_000, 50)),
        lambda path: pd.to_datetime(pd.read_csv(path)["time"], format="ISO8601"),
    )
    geolife = list(map(plt, walks(100, 1300))) * 20
    yield row("Simulated, 2,000 .plt files of 1,300 points", ".plt", geolife, pandas_plt)


def main() -> None:
    warnings.filterwarnings("ignore", module="pyogrio")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = ["GPX points a second", "TrajLab", "pyogrio read_dataframe", "pyogrio read_arrow"]
        print_table(header, (compare(*case) for case in cases(folder)))
        (log := folder / "log.nmea").write_text(nmea_log(36_000))
        rows = list(beside_libraries("NMEA, simulated", [log]))
        if fit := sorted(DATA.glob("devices/fit/*.fit")):
            rows += beside_libraries("FIT, the public files", fit)
        print_table(["Files", "Reader", "Points a second", "Files that agree"], rows)
        print_table(["Seconds", "TrajLab", "pandas"], folders(folder))
    chicago = DATA / "tables" / "chicago-shuttles.csv"
    if chicago.exists():
        seconds = best_time(lambda: read(chicago, crs="EPSG:32616", progress=QUIET))
        print(f"The Chicago shuttles' CSV file: {seconds:.2f} s")
