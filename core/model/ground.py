"""The plane of ground metres that all methods work in, and the way back to the input's CRS.

Each region of the Earth is drawn on an azimuthal equidistant plane of its own, which is finite
everywhere. The regions are laid out around the largest, each at its true distance and direction.
"""

import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pyproj
from pyproj.transformer import TransformerGroup

from ..arrays import Floats, Ints
from ..blocks import SLICE, slices
from ..errors import InputError
from ..progress import UNWATCHED, Progress
from .regions import find_regions

WGS84 = "EPSG:4326"
EQUATORIAL_RADIUS = 6378137.0
ECCENTRICITY_SQUARED = 0.00669437999014
SAMPLES_A_TRACK = 7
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
    return partial(pyproj.Transformer.from_pipeline(_pipeline(crs)).transform, direction=direction)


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
class Plane:
    """One region. `axes` has the rows east, north and up; `scale` turns radians into metres."""

    axes: Floats
    scale: Floats
    origin: Floats

    @classmethod
    def at(cls, centre: Floats, main: "Plane | None" = None) -> "Plane":
        """The plane that touches the Earth at `centre`, laid out beside `main`."""
        lon, lat = np.radians(_degrees(centre))
        up = centre / np.linalg.norm(centre)
        east = np.array([-np.sin(lon), np.cos(lon), 0])
        axes = np.array([east, np.cross(up, east), up])
        w = 1 - ECCENTRICITY_SQUARED * np.sin(lat) ** 2
        scale = EQUATORIAL_RADIUS * np.diag([w**-0.5, (1 - ECCENTRICITY_SQUARED) * w**-1.5])
        if main is None:
            return cls(axes, scale, np.zeros((2, 1)))
        # Turned so that the way back to the main region points at it.
        origin = main.flatten(up[:, None])
        back = axes @ main.axes[2]
        turn = np.arctan2(-origin[1, 0], -origin[0, 0]) - np.arctan2(back[1], back[0])
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        return cls(axes, rotation @ scale, origin)

    def flatten(self, places: Floats) -> Floats:
        """Unit vectors `(3, n)` to metres `(2, n)`."""
        east, north, up = _apply(self.axes, places)
        east[(east == 0) & (north == 0) & (up < 0)] = 1e-16  # the antipode has no direction
        sine = np.sqrt(east**2 + north**2)
        stretch = np.arctan2(sine, up) / np.maximum(sine, 1e-300)
        return _apply(self.scale, np.array([east * stretch, north * stretch])) + self.origin

    def lift(self, metres: Floats) -> Floats:
        """The inverse of `flatten`."""
        radians = _apply(np.linalg.inv(self.scale), metres - self.origin)
        angle = np.hypot(*radians)
        return _apply(self.axes.T, np.vstack((radians * np.sinc(angle / np.pi), np.cos(angle))))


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
        return x * unit, y * unit, np.zeros(len(offsets) - 1, np.int64), Ground(crs, unit=unit)

    to_degrees = degrees_transform(crs)
    anchors = _anchors(x, y, offsets, to_degrees, progress.part(0, 0.2))
    region = find_regions(anchors)
    main, *others = (np.median(anchors[chosen], axis=0) for _, chosen in _groups(region))
    planes = [Plane.at(main)]
    planes += [Plane.at(centre, planes[0]) for centre in others]

    east, north = np.empty(len(x)), np.empty(len(x))
    region_of_point = np.repeat(region.astype(np.int16), np.diff(offsets))
    for block in slices(len(x), progress.part(0.2, 1)):
        places = unit_vectors(*to_degrees(x[block], y[block]))
        for index, chosen in _groups(region_of_point[block]):
            east[block][chosen], north[block][chosen] = planes[index].flatten(places[:, chosen])
    return east, north, region, Ground(crs, tuple(planes))


def _anchors(
    x: Floats, y: Floats, offsets: Ints, to_degrees: Transform, progress: Progress
) -> Floats:
    """A place in the middle of each track, as a unit vector. Bad fixes do not move it."""
    counts = np.diff(offsets)
    fractions = (np.arange(SAMPLES_A_TRACK) + 0.5) / SAMPLES_A_TRACK
    anchors = np.empty((len(counts), 3))
    for block in slices(len(counts), progress, SLICE // SAMPLES_A_TRACK):
        samples = offsets[block, None] + (counts[block, None] * fractions).astype(np.int64)
        places = unit_vectors(*to_degrees(x[samples.ravel()], y[samples.ravel()]))
        places = np.nan_to_num(places, nan=3**-0.5).reshape(3, *samples.shape)
        apart = ((places - np.median(places, axis=2, keepdims=True)) ** 2).sum(axis=0)
        anchors[block] = places[:, np.arange(len(samples)), apart.argmin(axis=1)].T
    return anchors


def _groups(labels: np.ndarray) -> Iterator[tuple[int, Ints | slice]]:
    """Each label that occurs, in rising order, and where."""
    if labels.min() == labels.max():
        yield int(labels[0]), slice(None)
        return
    order = np.argsort(labels, kind="stable")
    for chosen in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        yield int(labels[chosen[0]]), chosen


def _apply(matrix: Floats, columns: Floats) -> Floats:
    """`matrix @ columns`, but rounded alike wherever in the array a point stands."""
    return np.array([sum(a * b for a, b in zip(row, columns, strict=True)) for row in matrix])


def unit_vectors(lon: Floats, lat: Floats) -> Floats:
    lon, lat = np.radians(lon), np.radians(lat)
    with np.errstate(invalid="ignore"):  # pyproj marks a failure with infinity
        across = np.cos(lat)
        return np.array([across * np.cos(lon), across * np.sin(lon), np.sin(lat)])


def _degrees(places: Floats) -> tuple[Floats, Floats]:
    x, y, z = places
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))
