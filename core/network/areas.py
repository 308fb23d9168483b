"""The trips that can share streets, as recorded fixes on one plane."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets_from, ranges
from ..blocks import by_blocks
from ..model.ground import unit_vectors
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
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

    def part(self, first: int, end: int) -> "Area":
        """Of its trips from `first` up to `end`."""
        run = slice(self.fixes.offsets[first], self.fixes.offsets[end])
        fixes, filling = self.fixes.part(first, end), self.after_filling[run]
        return Area(
            self.trips[first:end], self.region, self.points[run], fixes, self.t[run], filling
        )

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


def areas(tracks: Tracks, progress: Progress = UNWATCHED) -> Iterator[Area]:
    """Neighbouring regions are one area, or a street on their border would be drawn twice."""
    is_fix = tracks.recorded()
    area_of_trip = _joined_regions(tracks)
    for area in np.unique(area_of_trip):
        yield _area(tracks, np.flatnonzero(area_of_trip == area), is_fix, progress)


def _area(tracks: Tracks, trips: Ints, is_fix: Bools, progress: Progress) -> Area:
    starts, sizes, regions = tracks.offsets[trips], tracks.counts[trips], tracks.region[trips]
    region, is_mixed = int(regions.min()), np.ptp(regions) > 0

    def of_block(first: int, end: int) -> list[np.ndarray]:
        points = ranges(starts[first:end], sizes[first:end])
        points = points[is_fix[points]]
        counts = np.diff(np.searchsorted(points, starts[first:end]), append=len(points))
        x, y = tracks.x[points], tracks.y[points]
        if tracks.source and is_mixed:
            ground = tracks.source.ground
            degrees = ground.to_degrees(x, y, np.repeat(regions[first:end], counts))
            x, y = ground.planes[region].flatten(unit_vectors(*degrees))
        return [counts, points, x, y, tracks.t[points], ~is_fix[points - 1]]

    counts, points, x, y, t, after_filling = by_blocks(offsets_from(sizes), of_block, progress)
    return Area(trips, region, points, Lines(x, y, offsets_from(counts)), t, after_filling)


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
