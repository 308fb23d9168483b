"""The whole job on the Chicago shuttles, by each interface and beside a pipeline of peers."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .. import core
from ..core.similarity.preparing import FEWEST_STEPS, MOST_STEPS
from ..tools.headless import start_qgis
from .harness import DATA, best_time, print_table, run_peer
from .process import run

SHUTTLES, CRS = DATA / "tables" / "chicago-shuttles.csv", "EPSG:32616"
LOAD_PLUGIN = """
import time
from qgis.core import QgsApplication
application = QgsApplication([], False)
start = time.perf_counter()
import trajlab
plugin = trajlab.classFactory(None)
plugin.initProcessing()
print(time.perf_counter() - start)
"""


def main() -> None:
    start_qgis()
    import processing

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        outputs = {"OUTPUT": str(folder / "trips.gpkg"), "ROUTES": str(folder / "routes.gpkg")}
        as_file = {"INPUT": str(SHUTTLES), "CRS": CRS, **outputs}
        as_layer = {
            "INPUT": f"delimitedtext://{SHUTTLES.as_uri()}?xField=x&yField=y&crs={CRS}",
            "ID_FIELD": "trip_id",
            "TIME_FIELD": "time",
            "PROJECT": folder / "map.qgz",
            **outputs,
        }
        uncompiled = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "kernels")}
        seconds = {
            "Python, from the CSV file": best_time(
                lambda: core.find_routes(core.read(SHUTTLES, crs=CRS))
            ),
            "`processing.run`, writing styled layers": best_time(
                lambda: processing.run("trajlab:findroutes", as_file)
            ),
            "`qgis_process`, the same with QGIS's start": best_time(
                lambda: run("findroutes", **as_file)
            ),
            "`qgis_process`, from a point layer, with a project": best_time(
                lambda: run("findroutes", **as_layer)
            ),
            "`qgis_process`, first run ever, compiling": run(
                "findroutes", uncompiled, **as_file
            ).seconds,
        }
    ours = core.Comparer(core.clean(core.read(SHUTTLES, crs=CRS)).tracks)
    steps = ours.comparison.spacing, FEWEST_STEPS, MOST_STEPS
    peers, points = run_peer("chicago_pipeline.py", SHUTTLES, CRS, *steps)
    print(f"Points compared a trip: ours {ours.shapes.counts.mean():.0f}, theirs {points:.0f}.\n")
    imports = peers.pop("Imports")
    total = sum(peers.values())
    print_table(
        ["Peers' pipeline", "Seconds"],
        [(step, f"{s:.1f}") for step, s in {**peers, "In all": total}.items()],
    )
    print_table(
        ["`findroutes`", "Seconds", "Times as fast"],
        [(way, f"{s:.2f}", f"{total / s:.0f}") for way, s in seconds.items()],
    )
    print(f"The peers' times leave out their imports, {imports:.1f} s, and their compiling.")
    loading = min(
        float(subprocess.check_output([sys.executable, "-c", LOAD_PLUGIN])) for _ in range(3)
    )
    print(f"Loading the plugin adds {loading:.3f} s to QGIS's start.")
