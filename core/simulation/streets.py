"""Simulated paths on a street grid, and where that grid lies in Chicago.

A path is five corners, in blocks west and north of State and Madison; legs may have no length.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError

BLOCK = 811.0  # metres between main streets: half a mile, as it was surveyed
CORNERS = 5
# Halsted and Irving Park: south and west of here is dry land, however large the city grows.
NORTH_EAST = np.array([2, 10])
MOST_SHARED = 0.5
ATTEMPTS = 2000


def to_degrees(west: Floats, north: Floats) -> tuple[Floats, Floats]:
    """Blocks to longitude and latitude. The real grid is turned about a degree from north."""
    return -87.6278 - 0.0098 * west - 0.00021 * north, 41.8820 + 0.00729 * north - 0.00013 * west


def random_paths(rng: np.random.Generator, lengths: Ints, size: int) -> Floats:
    """Paths of up to three turns and about these lengths, in a square of `size` blocks."""
    count = len(lengths)
    weights = rng.random((count, CORNERS - 1)) * (rng.random((count, CORNERS - 1)) < 0.8) + 1e-9
    done = np.rint(np.cumsum(weights, axis=1) / weights.sum(axis=1)[:, None] * lengths[:, None])
    legs = np.diff(done, axis=1, prepend=0)
    northward = (np.arange(CORNERS - 1) + rng.integers(0, 2, (count, 1))) % 2
    corners = np.zeros((count, CORNERS, 2))
    corners[:, 1:] = np.cumsum(np.stack((legs * (1 - northward), legs * northward), 2), axis=1)
    corners = np.minimum(corners, size)
    corners += np.floor(rng.random((count, 1, 2)) * (size - corners[:, -1:] + 1))
    return np.where(rng.random((count, 1, 2)) < 0.5, corners, size - corners)


def distinct_routes(
    rng: np.random.Generator, lengths: Ints, modes: Ints, size: int
) -> tuple[Floats, Ints]:
    """Routes and their modes. Some are another's return and some branch off another.

    No two share more than `MOST_SHARED` of the longer one's blocks in the same direction.
    """
    routes: list[Floats] = []
    used: list[set[tuple[float, ...]]] = []
    modes = modes.copy()
    for index in range(len(lengths)):
        for attempt in range(ATTEMPTS):
            route = random_paths(rng, lengths[index : index + 1], size)[0]
            if index % 5 == 1 and attempt == 0:
                route, modes[index] = routes[-1][::-1], modes[index - 1]
            elif index % 5 == 3 and attempt < ATTEMPTS // 10:
                route = _branch(routes[-1], route, size)
            streets = _streets(route)
            if streets and all(
                len(streets & other) <= MOST_SHARED * max(len(streets), len(other))
                and not (streets <= other or other <= streets)
                for other in used
            ):
                break
        else:
            raise InputError("There is no room for so many routes. Ask for fewer or a larger area.")
        routes.append(route)
        used.append(streets)
    return np.array(routes).reshape(-1, CORNERS, 2), modes


def place(paths: Floats) -> Floats:
    """From a square's own corner to blocks west and north of State and Madison."""
    return NORTH_EAST + paths * [1, -1]


def _branch(trunk: Floats, route: Floats, size: int) -> Floats:
    """`route` moved to where `trunk` starts, or nothing unless they set off along one street."""
    moved = route - route[0] + trunk[0]
    fits = moved.min() >= 0 and moved.max() <= size and _streets(moved) & _streets(trunk)
    return moved if fits else np.zeros_like(route)


def _streets(route: Floats) -> set[tuple[float, ...]]:
    """Each block that a route travels along, with its direction."""
    streets: set[tuple[float, ...]] = set()
    for (x, y), leg in zip(route.tolist(), np.diff(route, axis=0), strict=False):
        dx, dy = np.sign(leg).tolist()
        streets |= {(x + k * dx, y + k * dy, dx, dy) for k in range(int(np.abs(leg).sum()))}
    return streets
