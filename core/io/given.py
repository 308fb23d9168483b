"""What a job accepts in place of `Tracks`."""

import os
from collections.abc import Sequence
from typing import TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from ..model.tracks import Tracks
from ..progress import Progress

PathLike: TypeAlias = str | os.PathLike[str]
TracksLike: TypeAlias = (
    "Tracks | PathLike | pd.DataFrame | Sequence[PathLike] | Sequence[ArrayLike]"
)


def as_tracks(given: TracksLike, progress: Progress) -> Tracks:
    """Files and GeoDataFrames are read with the default settings; arrays are planar x, y and t."""
    if isinstance(given, Tracks):
        return given
    progress = progress.part(0, 0)
    # The readers' libraries are slow to import, and most calls need none.
    if isinstance(given, pd.DataFrame):
        from .frames import from_geodataframe

        return from_geodataframe(given, progress=progress)
    items: list = [given] if isinstance(given, str | os.PathLike) else list(given)
    if items and isinstance(items[0], str | os.PathLike):
        from .files import read

        return read(items, progress=progress)
    return Tracks.from_arrays(items)
