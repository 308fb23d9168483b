"""Azimuthal equidistant planes, which touch the Earth at their centre and are finite everywhere.

A place on the Earth is a unit vector. A plane is a row of `PLANE_NUMBERS` numbers, so that kernels
can make one for each pair of tracks.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..jit import inlined, kernel

EQUATORIAL_RADIUS = 6378137.0
ECCENTRICITY_SQUARED = 0.00669437999014
# No plane has fewer metres to the radian than this.
LEAST_RADIUS = EQUATORIAL_RADIUS * (1 - ECCENTRICITY_SQUARED)
# Within this many metres of its centre, a plane is true to 0.6%.
TRUE_WITHIN = 1_200_000

# Three unit vectors; the matrix from radians east and north to metres; where the centre is drawn.
EAST, NORTH, UP, SCALE, ORIGIN, PLANE_NUMBERS = 0, 3, 6, 9, 13, 15

Place = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Plane:
    numbers: Floats

    @classmethod
    def at(cls, centre: Floats, main: "Plane | None" = None) -> "Plane":
        """The plane around `centre`, laid out at its true distance and direction from `main`."""
        numbers = np.empty(PLANE_NUMBERS)
        touch(numbers, (centre[0], centre[1], centre[2]))
        if main is not None:
            x, y = numbers[ORIGIN:] = main.flatten(numbers[UP:SCALE, None])[:, 0]
            # Turned so that the way back to the main plane points at it.
            east, north = numbers[:UP].reshape(2, 3) @ main.numbers[UP:SCALE]
            turn = np.arctan2(-y, -x) - np.arctan2(north, east)
            rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
            numbers[SCALE:ORIGIN] = (rotation @ numbers[SCALE:ORIGIN].reshape(2, 2)).ravel()
        return cls(numbers)

    @property
    def origin(self) -> Floats:
        return self.numbers[ORIGIN:, None]

    def flatten(self, places: Floats) -> Floats:
        """Unit vectors `(3, n)` to metres `(2, n)`."""
        metres = np.empty((2, places.shape[1]))
        _flatten_all(self.numbers, np.require(places, np.float64, ("C", "W")), metres)
        return metres

    def lift(self, metres: Floats) -> Floats:
        """The inverse of `flatten`."""
        places = np.empty((3, metres.shape[1]))
        _lift_all(self.numbers, np.require(metres, np.float64, ("C", "W")), places)
        return places


@inlined
def touch(plane: Floats, centre: Place) -> None:
    """Make `plane` the one around `centre`, a vector of any length, with north up."""
    x, y, z = centre
    lon, lat = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
    sin_lon, cos_lon, sin_lat, cos_lat = math.sin(lon), math.cos(lon), math.sin(lat), math.cos(lat)
    plane[EAST], plane[EAST + 1], plane[EAST + 2] = -sin_lon, cos_lon, 0.0
    plane[NORTH], plane[NORTH + 1] = -sin_lat * cos_lon, -sin_lat * sin_lon
    plane[NORTH + 2] = cos_lat
    plane[UP], plane[UP + 1], plane[UP + 2] = cos_lat * cos_lon, cos_lat * sin_lon, sin_lat
    w = 1 - ECCENTRICITY_SQUARED * sin_lat * sin_lat
    plane[SCALE], plane[SCALE + 1] = EQUATORIAL_RADIUS / math.sqrt(w), 0.0
    plane[SCALE + 2], plane[SCALE + 3] = 0.0, LEAST_RADIUS / (w * math.sqrt(w))
    plane[ORIGIN] = plane[ORIGIN + 1] = 0.0


@inlined
def along(plane: Floats, axis: int, place: Place) -> float:
    return plane[axis] * place[0] + plane[axis + 1] * place[1] + plane[axis + 2] * place[2]


@inlined
def flatten(plane: Floats, place: Place) -> tuple[float, float]:
    east, north = along(plane, EAST, place), along(plane, NORTH, place)
    sine = math.sqrt(east * east + north * north)
    angle = math.atan2(sine, along(plane, UP, place))
    # The centre and its antipode have no direction.
    east, north = (angle, 0.0) if sine == 0 else (east * (angle / sine), north * (angle / sine))
    return (
        plane[SCALE] * east + plane[SCALE + 1] * north + plane[ORIGIN],
        plane[SCALE + 2] * east + plane[SCALE + 3] * north + plane[ORIGIN + 1],
    )


@inlined
def lift(plane: Floats, x: float, y: float) -> Place:
    x, y = x - plane[ORIGIN], y - plane[ORIGIN + 1]
    determinant = plane[SCALE] * plane[SCALE + 3] - plane[SCALE + 1] * plane[SCALE + 2]
    east = (plane[SCALE + 3] * x - plane[SCALE + 1] * y) / determinant
    north = (plane[SCALE] * y - plane[SCALE + 2] * x) / determinant
    angle = math.sqrt(east * east + north * north)
    shrink, up = math.sin(angle) / angle if angle else 1.0, math.cos(angle)
    east, north = east * shrink, north * shrink
    return (
        plane[EAST] * east + plane[NORTH] * north + plane[UP] * up,
        plane[EAST + 1] * east + plane[NORTH + 1] * north + plane[UP + 1] * up,
        plane[EAST + 2] * east + plane[NORTH + 2] * north + plane[UP + 2] * up,
    )


@kernel
def _flatten_all(plane: Floats, places: Floats, metres: Floats) -> None:
    for i in range(places.shape[1]):
        metres[0, i], metres[1, i] = flatten(plane, (places[0, i], places[1, i], places[2, i]))


@kernel
def _lift_all(plane: Floats, metres: Floats, places: Floats) -> None:
    for i in range(metres.shape[1]):
        places[0, i], places[1, i], places[2, i] = lift(plane, metres[0, i], metres[1, i])
