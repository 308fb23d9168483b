"""Puts tracks on a new ground: two layers on a common one, or cut tracks each on their own."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from ..arrays import Floats, offsets_from
from ..blocks import by_slices, each_block, slices
from ..columns import stacked
from ..errors import InputError
from ..progress import UNWATCHED, Progress
from .ground import WGS84, Ground, to_ground
from .planes import TRUE_WITHIN
from .tracks import INTERPOLATED, Source, Tracks


def combine(first: Tracks, second: Tracks, progress: Progress = UNWATCHED) -> Tracks:
    """`first` then `second` on one ground, which leads back to the CRS of `first`.

    Geometry, times and ids are kept; an id may now occur twice.
    """
    both = (first, second)
    require_same_kind(first, second)
    x, y, t, z = stacked(
        side.columns(run)[:4] for side in both for run in [slice(0), *slices(len(side.x))]
    )
    offsets = offsets_from(np.concatenate([part.counts for part in both]))
    ids = [part.table[["trajectory_id", "source_id"]] for part in both]
    region = np.zeros(len(offsets) - 1, np.int64)
    ground = first.source.ground if first.source else None
    if ground and ground.planes:
        x, y = stacked(chain(*(_degrees(side, progress.part(0, 0)) for side in both)))
        x, y, region, common = to_ground(x, y, offsets, WGS84, progress)
        ground = replace(common, crs=ground.crs)
    # No point refers to a row of a source, so each is placed through the ground.
    source = None
    if first.source and ground:
        source = Source(
            np.zeros(1), np.zeros(1), pd.DataFrame(index=[0]), ground, first.source.local_zone
        )
    (row,) = by_slices(len(x), lambda run: [np.full(len(x[run]), INTERPOLATED, np.int64)])
    return Tracks(x, y, t, z, row, offsets, pd.concat(ids, ignore_index=True), region, source)


def require_same_kind(first: Tracks, second: Tracks) -> None:
    if len(first) and len(second) and _on_earth(first) != _on_earth(second):
        raise InputError(
            "One layer has a CRS that is tied to the Earth and the other has not, so they cannot "
            "be compared. Give both a CRS of the same kind."
        )


def reground(tracks: Tracks, progress: Progress = UNWATCHED) -> Tracks:
    """Choose the regions afresh if cutting has left a track far from its region's centre.

    A year's log may hold trips on several continents, yet as one track it had one region.
    """
    if tracks.source is None or not len(tracks):
        return tracks
    ground, middle = tracks.source.ground, tracks.offsets[:-1] + tracks.counts // 2
    if ground.from_centre(tracks.x[middle], tracks.y[middle], tracks.region).max() < TRUE_WITHIN:
        return tracks
    lon, lat = stacked(_degrees(tracks, progress.part(0, 0.5)))
    x, y, region, fresh = to_ground(lon, lat, tracks.offsets, WGS84, progress.part(0.5, 1))
    source = replace(tracks.source, ground=replace(fresh, crs=ground.crs))
    return replace(tracks, x=x, y=y, region=region, source=source)


def _ground(tracks: Tracks) -> Ground:
    return tracks.source.ground if tracks.source else Ground("")


def _on_earth(tracks: Tracks) -> bool:
    return bool(_ground(tracks).planes)


def _degrees(tracks: Tracks, progress: Progress) -> Iterator[tuple[Floats, Floats]]:
    def of_block(first: int, end: int) -> tuple[Floats, Floats]:
        part = tracks.part(first, end)
        return _ground(tracks).to_degrees(part.x, part.y, part.at_points(tracks.region[first:end]))

    return each_block(tracks.offsets, of_block, progress)
