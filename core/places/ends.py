"""Where trips start and end, and the places at which those ends gather."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..model.ground import Ground, to_ground
from ..model.tracks import Tracks
from ..network.grid import cover

# Metres. A receiver may find its first fix this far down the street.
ONE_PLACE = 100.0
APART = 1e8  # metres on the plane between sets that are gathered separately


@dataclass(frozen=True, eq=False)
class Ends:
    """Points `given` in the tracks' CRS, and at `x` and `y` on a ground of their own."""

    given: Floats
    x: Floats
    y: Floats
    region: Ints
    ground: Ground | None

    @classmethod
    def at(cls, given: Floats, crs: str | None) -> "Ends":
        if crs is None:
            return cls(given, given[0], given[1], np.zeros(given.shape[1], np.int64), None)
        each = np.arange(given.shape[1] + 1, dtype=np.int64)
        return cls(given, *to_ground(given[0], given[1], each, crs))

    def gathered(self, radius: float, sets: Ints | int = 0) -> Ints:
        """Each end's place, from 0, the busiest first. No place joins ends of different `sets`.

        A place reaches `radius` from its busiest spot, so places never chain along a street.
        """
        x, y = self.x + APART * np.asarray(sets), self.y
        cell = pd.factorize(np.floor(2 * x / radius) + 1j * np.floor(2 * y / radius))[0]
        centre = cover(x, y, np.bincount(cell)[cell].astype(np.float64), radius)
        _, place, sizes = np.unique(centre, return_inverse=True, return_counts=True)
        return np.argsort(np.argsort(-sizes, kind="stable"))[place]

    def centres(self, place: Ints) -> Floats:
        """The median of each place's ends, as rows of x and y in the tracks' CRS."""
        x, y = (
            pd.Series(axis).groupby(place).median().to_numpy(copy=True) for axis in (self.x, self.y)
        )
        region = self.region[np.unique(place, return_index=True)[1]]
        return np.reshape(self.ground.to_crs(x, y, region) if self.ground else (x, y), (2, -1))


def end_points(tracks: Tracks) -> Floats:
    """Rows of x and y in the tracks' CRS: all the starts, then all the ends."""
    points, trip = np.append(tracks.offsets[:-1], tracks.offsets[1:] - 1), np.arange(len(tracks))
    return np.array(tracks.to_crs(tracks.x[points], tracks.y[points], np.tile(trip, 2)))
