"""Whether time is linear and memory flat: the same jobs on ever more fixes, by `qgis_process`."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.arrays import offsets_from
from ..core.io.write_features import plain_line_features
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


def rows(folder: Path, size: float) -> Iterator[list[str]]:
    raw, trips, routes, output = (folder / f"{n}.gpkg" for n in ("raw", "trips", "routes", "out"))
    roads, files = write_roads(folder / "roads.gpkg"), folder / "files"
    write_geolife(folder / "few", 0.05)
    run("findroutes", FOLDER=folder / "few", OUTPUT=trips, ROUTES=routes)
    fixes = write_geolife(folder / "one", size)
    jobs = {
        "import": {"FOLDER": files, "OUTPUT": raw},
        "clean": {"INPUT": raw, "OUTPUT": trips},
        "resample": {"INPUT": trips, "OUTPUT": output},
        "assign": {"INPUT": trips, "KNOWN_ROUTES": routes, "OUTPUT": output},
        "passes": {"INPUT": trips, "SEGMENTS": routes, "OUTPUT": output},
        "flows": {"FOLDER": files, "ROADS": roads, "OUTPUT": output},
    }
    for copies in range(1, max(COPIES) + 1):
        shutil.copytree(folder / "one", files / str(copies), copy_function=os.link)
        for name, parameters in jobs.items() if copies in COPIES else ():
            parameters["OUTPUT"].unlink(missing_ok=True)
            done, millions = run(name, **parameters), copies * fixes / 1e6
            figures = (
                f"{done.seconds:.1f}",
                f"{done.seconds / millions:.2f}",
                f"{done.gigabytes:.2f}",
            )
            yield [f"`{name}`", f"{millions:.0f}", *figures]


def main(size: float = 1.0) -> None:
    header = ["Job", "Million fixes", "Whole (s)", "A million (s)", "Peak (GB)"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder), size))
