from functools import cache
from pathlib import Path

import geopandas
import numpy as np
import shapely

import trajlab.core as tl
from effects import Case, made
from effects.reading import PLAIN


def _file(name, make):
    def write(data):
        path = Path(data["trips"]).with_name(f"{name}.gpkg")
        if not path.exists():
            make(data).to_file(path)
        return str(path)

    return write


@cache
def _streets(trips):
    streets = tl.flows(trips, min_trips=1).to_geodataframe()[["geometry"]]
    return streets.assign(oneway="yes", direction=-1, name="street " + streets.index.astype(str))


def _squares(data):
    west, south, east, north = _streets(data["trips"]).total_bounds
    x, y = (
        each.ravel() for each in np.mgrid[west - 0.01 : east : 0.02, south - 0.01 : north : 0.02]
    )
    names = {"name": [f"square {index // 2}" for index in range(len(x))]}
    return geopandas.GeoDataFrame(names, geometry=shapely.box(x, y, x + 0.02, y + 0.02), crs=4326)


ROADS = _file("roads", lambda data: _streets(data["trips"]).to_crs(32616))
ONE_STREET = _file("street", lambda data: _streets(data["trips"]).iloc[:1])
SQUARES = _file("squares", _squares)
SOME_SQUARES = _file("some squares", lambda data: _squares(data).iloc[::3])
RAW = {"INPUT": made("raw")}
USUAL = {"flows": RAW, "odflows": RAW, "hide": RAW, "passes": RAW | {"SEGMENTS": ROADS}}
CASES = [
    Case("ROADS", ROADS, only="flows"),
    Case("ONEWAY_FIELD", "direction", only="flows", given={"ROADS": ROADS}),
    Case("TWO_WAY", True, only="flows", given={"ROADS": ROADS}),
    Case("FILL", "NONE", only="flows"),
    Case("NOISE", 60, only="flows"),
    Case("MIN_TRIPS", 5, only="flows odflows"),
    Case("GROUP_FIELD", "cluster_id", only="flows odflows", given=PLAIN),
    Case("SEGMENTS", ONE_STREET, only="passes"),
    Case("BOTH_WAYS", True, only="passes"),
    Case("SEGMENT_FIELD", "name", only="passes"),
    Case("TOLERANCE", 2, only="passes"),
    Case("ZONES", SQUARES, only="odflows"),
    Case("ZONE_FIELD", "name", only="odflows", given={"ZONES": SQUARES}),
    Case("RADIUS", 3000, only="odflows"),
    Case("ZONES", SOME_SQUARES, only="hide"),
    Case("RADIUS", 50, only="hide"),
    Case("KEEP_FIELDS", ["trajectory_id"], only="hide"),
]
