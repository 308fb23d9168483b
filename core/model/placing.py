"""Puts a few tracks on the ground of many, which stay where they are."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from .combine import require_same_kind
from .ground import degrees_transform, unit_vectors
from .tracks import Tracks


class Placer:
    """A track goes to the region of `known` whose tracks have their middles around its own."""

    def __init__(self, known: Tracks) -> None:
        self._known = known
        middles = np.column_stack((known.x[_middles(known)], known.y[_middles(known)]))
        self._boxes: dict[int, tuple[Floats, Floats]] = {}
        for region in np.flatnonzero(np.bincount(known.region)).tolist():
            own = middles[known.region == region]
            self._boxes[region] = own.min(axis=0), own.max(axis=0)

    def place(self, tracks: Tracks) -> Tracks:
        """`tracks` in the ground metres of `known`."""
        require_same_kind(tracks, self._known)
        if tracks.source is None or self._known.source is None or not len(tracks):
            return tracks
        ground = self._known.source.ground
        if tracks.source.ground is ground or not ground.planes:
            return tracks
        places = unit_vectors(*degrees_transform(tracks.source.ground.crs)(*tracks.coordinates()))
        gaps = []
        for region, box in self._boxes.items():
            middles = ground.planes[region].flatten(places[:, _middles(tracks)]).T
            gaps.append(np.linalg.norm(middles - np.clip(middles, *box), axis=1))
        nearest = np.array(list(self._boxes), np.int64)[np.argmin(gaps, axis=0)]
        regions = np.repeat(nearest, tracks.counts)
        metres = np.empty((2, len(tracks.x)))
        for region in np.unique(regions):
            chosen = regions == region
            metres[:, chosen] = ground.planes[region].flatten(places[:, chosen])
        source = replace(tracks.source, ground=replace(ground, crs=tracks.source.ground.crs))
        return replace(tracks, x=metres[0], y=metres[1], region=nearest, source=source)


def _middles(tracks: Tracks) -> Ints:
    return (tracks.offsets[:-1] + tracks.offsets[1:]) // 2
