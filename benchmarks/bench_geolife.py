"""A folder like GeoLife to styled routes through `qgis_process`, beside pandas only reading it."""

import tempfile
from pathlib import Path

import pandas as pd

from .geolife_like import write_geolife
from .harness import best_time, print_table
from .process import CELLS, run


def pandas_plt(path: Path) -> pd.Series:
    frame = pd.read_csv(path, skiprows=6, header=None)
    return pd.to_datetime(frame[5] + " " + frame[6], format="ISO8601")


def main(size: float = 1.0) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, small = Path(name, "all"), Path(name, "few")
        outputs = {key: Path(name, f"{key}.gpkg") for key in ("OUTPUT", "ROUTES")}
        write_geolife(small, 0.12)  # enough trips to compile all that the whole needs
        run("findroutes", FOLDER=small, **outputs)
        for output in outputs.values():
            output.unlink()
        fixes, files = write_geolife(folder, size), list(folder.rglob("*.plt"))
        theirs = best_time(lambda: [len(pandas_plt(path)) for path in files], 1)
        ours = run("findroutes", FOLDER=folder, **outputs)
    job = f"{fixes:,} fixes in {len(files):,} files, real and simulated"
    print_table(
        ["`findroutes`", *CELLS, "Routes", "pandas' reading (s)", "Whole / pandas"],
        [
            [
                job,
                *ours.cells(),
                f"{ours.number('CLUSTERS:'):.0f}",
                f"{theirs:.1f}",
                f"{ours.seconds / theirs:.2f}",
            ]
        ],
    )
