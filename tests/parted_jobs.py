"""The jobs that work by parts, and small recordings that make many parts."""

from contextlib import contextmanager
from functools import cache, partial

import numpy as np
import pytest
import shapely

from trajlab import core as tl
from trajlab.core import blocks, columns
from trajlab.core.cores import limited_to
from trajlab.core.io import huge_tables, joining
from trajlab.core.io.folders import runs
from trajlab.core.io.readers import delimited
from trajlab.core.network import counts
from trajlab.core.simulation.city import simulate_city


@contextmanager
def by_parts():
    with pytest.MonkeyPatch.context() as patch, limited_to(3):
        patch.setattr(blocks, "BLOCK_POINTS", 1500)
        patch.setattr(columns, "MOST_IN_MEMORY", 100)
        patch.setattr(runs, "MOST_FILES", 3)
        patch.setattr(counts, "BAND", 50)
        yield


@contextmanager
def in_parts(rows=1000):
    """Tables are read in parts of so many rows. Gives those parts."""
    with pytest.MonkeyPatch.context() as patch:
        sizes = {"MOST_AT_ONCE": 2 * rows, "CHUNK": rows // 2, "PART": rows, "STRETCH": rows // 5}
        for name, size in sizes.items():
            patch.setattr(huge_tables, name, size)
        patch.setattr(delimited, "BLOCK", 20 * rows)
        patch.setattr(joining, "LONG", rows)
        patch.setattr(columns, "MOST_IN_MEMORY", rows)
        dealt, deal = [], huge_tables._dealt
        patch.setattr(huge_tables, "_dealt", lambda *given: dealt.extend(deal(*given)) or dealt)
        yield dealt


@cache
def city():
    return simulate_city(40, 3, seed=16, intervals=(5, 10), gaps=0.5)


def write_recordings(folder):
    """GPX files, and tables with what only some parts have, one of them far away."""
    city().write_gpx(folder)
    points = city().tracks[:3].to_geodataframe("points")
    table = points[["trajectory_id", "time"]].assign(lon=points.geometry.x, lat=points.geometry.y)
    table.assign(hr=table.index % 90, ele=100.0).sort_values("time").to_csv(folder / "a.csv")
    table.assign(lon=table["lon"] + 90, accuracy=5).to_csv(folder / "z.csv", index=False)
    return folder


def roads():
    x, y = city().paths.coordinates()
    return list(
        shapely.linestrings(x, y, indices=city().paths.owner)[np.unique(city().route, True)[1]]
    )


JOBS = {
    "import": tl.read,
    "clean": partial(tl.clean, at_termini=True),
    "smooth": tl.smooth,
    "resample": tl.resample,
    "findroutes": tl.find_routes,
    "assign": lambda folder, **more: tl.assign(folder, city().paths[:5], **more),
    "passes": lambda folder, **more: tl.passes(folder, roads(), **more),
    "flows": lambda folder, **more: tl.flows(folder, roads(), **more),
}
