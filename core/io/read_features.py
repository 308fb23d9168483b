"""Features of a layer to `Tracks`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..model.names import free_names
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from . import wkb
from .assemble import assemble
from .coordinates import NO_CRS, possible
from .features import Features
from .lines import read_lines
from .recorded import Recorded
from .settings import Reading
from .tables.points import read_points, read_table


def from_features(features: Features, *, progress: Progress = UNWATCHED, **reading: Any) -> Tracks:
    """Lines, points or rows with coordinates as trajectories. `reading` is as in `Reading`."""
    settings = Reading(**reading)
    recorded = read_layer(features, "1", settings, progress.part(0, 0.5))
    return assemble(recorded, settings, progress.part(0.5, 1))


def places_from(features: Features, *, progress: Progress = UNWATCHED) -> pd.DataFrame:
    """The attributes of a point layer, with `x` and `y` in its CRS."""
    vertices = wkb.decode(features.wkb, progress) if features.wkb is not None else None
    if vertices is None or vertices.are_lines:
        raise InputError("The input is not a point layer. Give a layer of stops.")
    if not features.crs:
        raise InputError(NO_CRS)
    counts, frame = np.diff(vertices.offsets), _attributes(features)
    if "trajectory_id" not in frame:  # as a Shapefile cuts it
        frame = frame.rename(columns={"trajectory": "trajectory_id"})
    frame = frame.set_axis(free_names(frame.columns, "xy"), axis=1)
    frame = frame.iloc[np.repeat(np.arange(len(frame)), counts)].assign(x=vertices.x, y=vertices.y)
    usable = possible(vertices.x, vertices.y, features.crs)
    if lost := (counts == 0).sum() + (~usable).sum():
        progress.warn(f"Left out: points with missing or impossible coordinates ({lost:,}).")
    return frame[usable].reset_index(drop=True)


def read_layer(features: Features, name: str, reading: Reading, progress: Progress) -> Recorded:
    """`name` becomes the id of points that have no id column."""
    if not len(features):
        raise InputError("The input has no features. Check its filter and its selection.")
    frame = _attributes(features)
    if features.wkb is None:
        return read_table(frame, name, replace(reading, crs=reading.crs or features.crs), progress)

    crs = features.crs or reading.crs
    if not crs:
        raise InputError(NO_CRS)
    vertices = wkb.decode(features.wkb, progress.part(0, 0.4))
    if not len(vertices.x):
        raise InputError(f"None of the input's {len(features):,} features has a geometry.")
    if vertices.are_lines:
        return read_lines(frame, vertices, crs, reading, progress.part(0.4, 1))
    counts = np.diff(vertices.offsets)
    if (counts != 1).any():
        frame = frame.iloc[np.repeat(np.arange(len(frame)), counts)].reset_index(drop=True)
    recorded = read_points(frame, vertices, crs, name, reading, progress.part(0.4, 1))
    recorded.left_out["features with no geometry"] = int((counts == 0).sum())
    return recorded


def _attributes(features: Features) -> pd.DataFrame:
    if features.attributes.columns.empty:
        return pd.DataFrame(index=range(len(features)))
    names = free_names(map(str, features.attributes.columns))
    return features.attributes.set_axis(names, axis=1).reset_index(drop=True)
