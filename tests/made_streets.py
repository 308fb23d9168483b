"""Small trips and roads in plain metres, for the tests of flows."""

import geopandas
import numpy as np
import pyproj
import shapely

import trajlab.core as tl

START = 1_700_000_000.0


def trip(*corners, speed=10.0, every=2.0, noise=2.0, seed=0, start=START):
    """x, y and t along these corners."""
    corners = np.array(corners, float)
    along = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
    at = np.append(np.arange(0, along[-1] - 1e-6, speed * every), along[-1])
    jitter = np.random.default_rng(seed).normal(0, noise, (2, len(at)))
    x, y = [np.interp(at, along, axis) for axis in corners.T] + jitter
    return np.column_stack((x, y, start + at / speed))


def trips(count, *corners, first=0, **options):
    seeds = range(first, first + count)
    return [trip(*corners, seed=seed, start=START + 3600 * seed, **options) for seed in seeds]


def roads(lines, **fields):
    """From names to corners or shapes."""
    shapes = [
        line if isinstance(line, shapely.Geometry) else shapely.LineString(line)
        for line in lines.values()
    ]
    return geopandas.GeoDataFrame({"name": list(lines), **fields}, geometry=shapes)


def plane(lon, lat):
    """The CRS of true metres around a place."""
    return pyproj.CRS(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84")


def fixes(arrays, lon=11.0, lat=48.0, **of_trips):
    """The trips as points in degrees around a place, with a value a trip of each field."""
    x, y, t = np.concatenate(arrays).T
    fields = {"trip_id": [f"t{n}" for n in range(len(arrays))], **of_trips}
    counts = [len(each) for each in arrays]
    fields = {name: np.repeat(np.array(values, object), counts) for name, values in fields.items()}
    fields["time"] = (t * 1e6).astype("datetime64[us]")
    points = geopandas.points_from_xy(x, y)
    return geopandas.GeoDataFrame(fields, geometry=points, crs=plane(lon, lat)).to_crs(4326)


def on_earth(arrays, **of_trips):
    return tl.from_geodataframe(fixes(arrays, **of_trips))


def by_name(found, field="trips"):
    return found.table.groupby("name")[field].max().to_dict()
