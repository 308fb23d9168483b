"""The plane of ground metres that all methods work in, and the way back to the input's CRS.

Each region of the Earth is drawn on a plane of its own. The regions are laid out around the
largest, each at its true distance and direction, so only within one region are metres true.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyproj
from pyproj.transformer import TransformerGroup

from ..arrays import Floats, Ints, run_of
from ..blocks import SLICE, by_slices, each, slices
from ..columns import stacked
from ..errors import InputError
from ..progress import UNWATCHED, Progress
from .planes import Plane
from .regions import find_regions

WGS84 = "EPSG:4326"
SAMPLES_A_TRACK = 9
LEAP = 4  # times the usual step around it
LONG_TRACK = 100 / 6371  # Earth radii
_SWITCHING_NETWORK = threading.Lock()

Transform = Callable[[Floats, Floats], tuple[Floats, Floats]]


def parse_crs(crs: str) -> pyproj.CRS:
    try:
        return pyproj.CRS.from_user_input(crs)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"The CRS {str(crs)[:60]!r} is not known. Give a code such as EPSG:4326, or WKT."
        ) from None


def degrees_transform(crs: str, direction: str = "FORWARD") -> Transform:
    """From `crs` to longitude and latitude, or the "INVERSE". It holds a pyproj object."""
    if crs == WGS84:
        return lambda x, y: (x, y)
    transformer = pyproj.Transformer.from_pipeline(_pipeline(crs))

    def transform(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        # Under numpy 1, pyproj turns an array of one number into a plain number.
        moved = transformer.transform(x, y, direction=direction)
        return np.reshape(moved[0], np.shape(x)), np.reshape(moved[1], np.shape(y))

    return transform


@lru_cache
def _pipeline(crs: str) -> str:
    """One way to WGS 84 for all points, so that the plane has no seams.

    It uses no datum grid, so results are the same on every machine and nothing is downloaded.
    """
    with _SWITCHING_NETWORK, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that a grid would be more exact
        online = pyproj.network.is_network_enabled()
        pyproj.network.set_network_enabled(False)  # even listing the ways would fetch grids
        try:
            ways = TransformerGroup(parse_crs(crs), WGS84, always_xy=True).transformers
        except (pyproj.exceptions.ProjError, IndexError):  # the second if there is no way
            ways = []
        finally:
            pyproj.network.set_network_enabled(online)
    for way in ways:
        if "grids=" not in way.definition and "file=" not in way.definition:
            return way.definition
    raise InputError(
        f"The CRS {parse_crs(crs).name} cannot be placed on the Earth. Reproject the data first."
    )


@dataclass(frozen=True, eq=False)
class Ground:
    """Holds text and numbers only: pyproj objects must not cross into QGIS's threads.

    A local CRS, which is not tied to the Earth, has no `planes`; `unit` is its unit in metres.
    """

    crs: str
    planes: tuple[Plane, ...] = ()
    unit: float = 1.0

    def to_crs(self, x: Floats, y: Floats, region: Ints) -> tuple[Floats, Floats]:
        """Ground metres to the input's CRS. `region` gives each point's region."""
        if not self.planes:
            return x / self.unit, y / self.unit
        return degrees_transform(self.crs, "INVERSE")(*self.to_degrees(x, y, region))

    def to_degrees(self, x: Floats, y: Floats, region: Ints) -> tuple[Floats, Floats]:
        """Ground metres to longitude and latitude."""
        lon, lat = np.empty(len(x)), np.empty(len(x))
        for block in slices(len(x)):
            for index, chosen in _groups(region[block]):
                metres = np.array([x[block][chosen], y[block][chosen]])
                lon[block][chosen], lat[block][chosen] = _degrees(self.planes[index].lift(metres))
        return lon, lat

    def from_centre(self, x: Floats, y: Floats, region: Ints) -> Floats:
        """Metres from each point to the centre of its region, where the plane is exact."""
        if not self.planes:
            return np.zeros(len(x))
        east, north = np.hstack([plane.origin for plane in self.planes])
        return np.sqrt((x - east[region]) ** 2 + (y - north[region]) ** 2)


def to_ground(
    x: Floats, y: Floats, offsets: Ints, crs: str, progress: Progress = UNWATCHED
) -> tuple[Floats, Floats, Ints, Ground]:
    """Tracks in `crs` as ground metres, with each track's region and the way back.

    A point that the CRS cannot place on the Earth comes back as NaN.
    """
    system = parse_crs(crs)
    if system.is_engineering or len(x) == 0:
        unit = system.axis_info[0].unit_conversion_factor
        east, north = by_slices(len(x), lambda run: (x[run] * unit, y[run] * unit))
        return east, north, np.zeros(len(offsets) - 1, np.int64), Ground(crs, unit=unit)

    anchors = _anchors(x, y, offsets, crs, progress.part(0, 0.2))
    region = find_regions(anchors)
    main, *others = (np.median(anchors[chosen], axis=0) for _, chosen in _groups(region))
    planes = [Plane.at(main)]
    planes += [Plane.at(centre, planes[0]) for centre in others]

    def flattened(run: slice) -> Floats:
        places = unit_vectors(*degrees_transform(crs)(x[run], y[run]))
        if len(planes) == 1:
            return planes[0].flatten(places)
        metres = np.empty((2, places.shape[1]))
        for index, chosen in _groups(region[run_of(offsets, np.arange(run.start, run.stop))]):
            metres[:, chosen] = planes[index].flatten(places[:, chosen])
        return metres

    runs = list(slices(len(x)))
    east, north = stacked(each(lambda run, _: list(flattened(run)), runs, progress.part(0.2, 1)))
    return east, north, region, Ground(crs, tuple(planes))


def _anchors(x: Floats, y: Floats, offsets: Ints, crs: str, progress: Progress) -> Floats:
    """A place in the middle of each track, as a unit vector. Bad fixes do not move it."""

    def places_of(points: Ints | slice) -> Floats:
        degrees = degrees_transform(crs)(x[points], y[points])
        return np.nan_to_num(unit_vectors(*degrees), nan=3**-0.5)

    counts = np.diff(offsets)
    fractions = np.linspace(0, 1, SAMPLES_A_TRACK)
    anchors = np.empty((len(counts), 3))

    def anchor(block: slice, _: Progress) -> None:
        samples = offsets[block, None] + ((counts[block, None] - 1) * fractions).astype(np.int64)
        places = places_of(samples.ravel()).reshape(3, *samples.shape)
        apart = ((places - np.median(places, axis=2, keepdims=True)) ** 2).sum(axis=0)
        anchors[block] = places[:, np.arange(len(samples)), apart.argmin(axis=1)].T
        for track in block.start + np.flatnonzero(apart.max(axis=1) > LONG_TRACK**2):
            anchors[track] = _halfway(places_of(slice(*offsets[track : track + 2])))

    list(each(anchor, list(slices(len(counts), size=SLICE // SAMPLES_A_TRACK)), progress))
    return anchors


def _halfway(places: Floats) -> Floats:
    """By length, so that sampling does not move it. Leaps, as to a bad fix, do not count."""
    steps = np.linalg.norm(np.diff(places), axis=0)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(steps, 2), 5)
    reached = np.where(steps > LEAP * np.median(around, axis=1), 0, steps).cumsum()
    return places[:, reached.searchsorted(reached[-1] / 2) if reached[-1] else len(steps) // 2]


def _groups(labels: np.ndarray) -> Iterator[tuple[int, Ints | slice]]:
    """Each label that occurs, in rising order, and where."""
    if labels.min() == labels.max():
        yield int(labels[0]), slice(None)
        return
    order = np.argsort(labels, kind="stable")
    for chosen in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        yield int(labels[chosen[0]]), chosen


def unit_vectors(lon: Floats, lat: Floats) -> Floats:
    lon, lat = np.radians(lon), np.radians(lat)
    with np.errstate(invalid="ignore"):  # pyproj marks a failure with infinity
        across = np.cos(lat)
        return np.array([across * np.cos(lon), across * np.sin(lon), np.sin(lat)])


def _degrees(places: Floats) -> tuple[Floats, Floats]:
    x, y, z = places
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))
