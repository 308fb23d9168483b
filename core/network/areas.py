"""The trips that can share streets, as recorded fixes on one plane."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..model.ground import unit_vectors
from ..model.polylines import INTERPOLATED
from ..model.tracks import Tracks
from ..union_find import components
from .lines import Lines

NEIGHBOURING = 100 / 6371  # Earth radii
# A step is a gap if it takes so many of the trip's usual intervals.
GAP_INTERVALS = 5


@dataclass(frozen=True, eq=False)
class Area:
    """The `points` of the tracks `trips` that are no filling, as `fixes` on `region`'s plane."""

    trips: Ints
    region: int
    points: Ints
    fixes: Lines
    t: Floats
    after_filling: Bools

    def gaps(self, shortest: float) -> Bools:
        """The fixes that follow a gap of more than `shortest` metres, whether filled or not."""
        waits, counts = np.diff(self.t, prepend=np.nan), self.fixes.counts[:, None]
        some = self.fixes.offsets[:-1, None] + np.ceil(np.linspace(0.1, 0.9, 9) * (counts - 1))
        usual = np.repeat(np.median(waits[some.astype(np.int64)], axis=1), self.fixes.counts)
        silent = self.after_filling | (waits > GAP_INTERVALS * usual)
        return silent & (self.fixes.steps() > shortest)

    def unbroken(self, shortest: float) -> Lines:
        """The fixes, cut at those gaps."""
        cuts = np.flatnonzero(self.gaps(shortest))
        return self.fixes._replace(offsets=np.union1d(self.fixes.offsets, cuts))


def areas(tracks: Tracks) -> Iterator[Area]:
    """Neighbouring regions are one area, or a street on their border would be drawn twice."""
    is_fix = recorded(tracks)
    area_of_trip = _joined_regions(tracks)
    for area in np.unique(area_of_trip):
        trips = np.flatnonzero(area_of_trip == area)
        points = np.flatnonzero(is_fix & np.repeat(area_of_trip == area, tracks.counts))
        offsets = np.append(np.searchsorted(points, tracks.offsets[trips]), len(points))
        x, y, region = tracks.x[points], tracks.y[points], int(tracks.region[trips].min())
        if tracks.source and (tracks.region[trips] != region).any():
            ground = tracks.source.ground
            degrees = ground.to_degrees(x, y, np.repeat(tracks.region[trips], np.diff(offsets)))
            x, y = ground.planes[region].flatten(unit_vectors(*degrees))
        yield Area(
            trips,
            region,
            points,
            Lines(x, y, offsets),
            tracks.t[points],
            ~np.roll(is_fix, 1)[points],
        )


def recorded(tracks: Tracks) -> Bools:
    """The points that fill no gap. A resampled line has only its ends recorded, so all count."""
    is_fix = tracks.row != INTERPOLATED
    resampled = np.add.reduceat(is_fix, tracks.offsets[:-1], dtype=np.int64) <= 2
    return is_fix | np.repeat(resampled, tracks.counts)


def _joined_regions(tracks: Tracks) -> Ints:
    """Each trip's area. Regions are joined where the boxes around their trips' middles meet."""
    if tracks.source is None or tracks.region.min() == tracks.region.max():
        return tracks.region
    middles = tracks.offsets[:-1] + tracks.counts // 2
    degrees = tracks.source.ground.to_degrees(tracks.x[middles], tracks.y[middles], tracks.region)
    regions, own = np.unique(tracks.region, return_inverse=True)
    low, high = np.full((len(regions), 3), np.inf), np.full((len(regions), 3), -np.inf)
    np.minimum.at(low, own, unit_vectors(*degrees).T)
    np.maximum.at(high, own, unit_vectors(*degrees).T)
    reaches = (low[:, None] <= high + NEIGHBOURING).all(axis=2)
    return components(len(regions), *np.nonzero(reaches & reaches.T))[own]
