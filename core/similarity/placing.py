"""Puts a few tracks on the ground of many, which stay where they are."""

from dataclasses import replace

import numpy as np

from ..combine import require_same_kind
from ..ground import degrees_transform, unit_vectors
from ..tracks import Tracks


def onto(tracks: Tracks, known: Tracks) -> Tracks:
    """`tracks` in the ground metres of `known`. Only their x, y and t are then to be read."""
    if tracks.source is None or known.source is None or not len(tracks):
        return tracks
    ground = known.source.ground
    require_same_kind(tracks, known)
    if tracks.source.ground is ground or not ground.planes:
        return tracks
    places = unit_vectors(*degrees_transform(tracks.source.ground.crs)(*tracks.coordinates()))
    region = np.zeros(len(tracks), np.int64)
    if len(ground.planes) > 1:
        # The region whose tracks have their middles around this one's.
        middles = places[:, (tracks.offsets[:-1] + tracks.offsets[1:]) // 2]
        at = (known.offsets[:-1] + known.offsets[1:]) // 2
        least = np.full(len(tracks), np.inf)
        for index in np.flatnonzero(np.bincount(known.region)):
            own, flat = at[known.region == index], ground.planes[index].flatten(middles)
            around = np.array([known.x[own], known.y[own]])
            inside = np.clip(flat.T, around.min(axis=1), around.max(axis=1))
            gap = np.hypot(*(flat - inside.T))
            region[gap < least], least = index, np.minimum(gap, least)
    metres = np.empty((2, len(tracks.x)))
    for index in np.unique(region):
        chosen = np.repeat(region == index, tracks.counts)
        metres[:, chosen] = ground.planes[index].flatten(places[:, chosen])
    return replace(tracks, x=metres[0], y=metres[1])
