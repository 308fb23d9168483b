"""Whether time is linear and memory flat: the same jobs on ever more fixes, by `qgis_process`."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..core.arrays import offsets_from
from ..core.blocks import slices
from ..core.io.files import read
from ..core.io.write_features import plain_line_features
from ..core.model.tracks import Tracks
from ..core.simulation import streets
from .geolife_like import write_geolife
from .harness import print_table
from .process import run, save

COPIES = (1, 4)  # of GeoLife's size
BLOCKS = 64  # across the city


def write_roads(path: Path) -> Path:
    """The simulated city's main and side streets, a line from each corner to the next."""
    corners = np.stack(np.meshgrid(*[np.arange(0, BLOCKS, 0.5)] * 2), axis=-1).reshape(-1, 1, 2)
    ends = np.vstack([corners + np.array([(0, 0), way]) for way in ((0.5, 0), (0, 0.5))])
    lon, lat = streets.to_degrees(*streets.place(ends).reshape(-1, 2).T)
    fields, offsets = pd.DataFrame({"number": range(len(ends))}), offsets_from([2] * len(ends))
    return save(plain_line_features(lon, lat, offsets, fields, "EPSG:4326"), path)


def append_table(tracks: Tracks, copy: int, path: Path) -> None:
    """The fixes as further rows of a fleet's table, in order of time."""
    order, (lon, lat) = np.argsort(tracks.t, kind="stable"), tracks.coordinates()
    owner, later = tracks.owner, (copy - 1) * (np.ptp(tracks.t) + 86_400)
    with path.open("ab") as file:
        for run in slices(len(order), size=1_000_000):
            rows = order[run]
            columns = {
                "trip_id": owner[rows] + copy * len(tracks),
                "vehicle_id": owner[rows] % 182,
                "time": (tracks.t[rows] + later).astype("datetime64[s]"),
                "lon": lon[rows],
                "lat": lat[rows],
                "satellites": 4 + rows % 9,
            }
            options = pyarrow.csv.WriteOptions(include_header=not file.tell())
            pyarrow.csv.write_csv(pa.table(columns), file, options)


def rows(folder: Path, size: float) -> Iterator[list[str]]:
    trips, routes, output = (folder / f"{name}.gpkg" for name in ("trips", "routes", "out"))
    roads, files, table = write_roads(folder / "roads.gpkg"), folder / "files", folder / "all.csv"
    write_geolife(folder / "few", 0.05)
    run("findroutes", FOLDER=folder / "few", OUTPUT=trips, ROUTES=routes)
    fixes, tracks = write_geolife(folder / "one", size), read(folder / "one")
    jobs = {
        "`clean`, from files": {"FOLDER": files, "OUTPUT": trips},
        "`clean`, from one CSV table": {"INPUT": table},
        "`resample`, from the cleaned layer": {"INPUT": trips},
        "`assign`, from that layer": {"INPUT": trips, "KNOWN_ROUTES": routes},
        "`passes`, from that layer": {"INPUT": trips, "SEGMENTS": routes},
        "`flows` with roads, from files": {"FOLDER": files, "ROADS": roads},
    }
    figures: dict[str, list[str]] = {job: [] for job in jobs}
    for copies in range(1, max(COPIES) + 1):
        shutil.copytree(folder / "one", files / str(copies), copy_function=os.link)
        append_table(tracks, copies, table)
        trips.unlink(missing_ok=True)
        for job, parameters in jobs.items() if copies in COPIES else ():
            done = run(job.split("`")[1], **{"OUTPUT": output, **parameters})
            output.unlink(missing_ok=True)
            figures[job] += [f"{done.seconds:.0f}", f"{done.gigabytes:.2f}"]
    print(f"{' and '.join(f'{copies * fixes:,}' for copies in COPIES)} fixes\n")
    return ([job, *own] for job, own in figures.items())


def main(size: float = 1.0) -> None:
    header = ["Job", "Smaller (s)", "Peak (GB)", "Four times that (s)", "Peak (GB)"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder), size))
