"""What a job accepts in place of `Tracks`."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeGuard, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..model.polylines import Polylines, joined_arrays, polylines_from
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
    if _are_arrays(given):
        return Tracks.from_arrays(given)
    # Imported late: the readers' libraries are slow to import, and most calls need none.
    if isinstance(given, pd.DataFrame):
        from .frames import from_geodataframe

        return from_geodataframe(given, progress=progress.part(0, 0))
    from .files import read

    return read(cast("Sequence[PathLike]", given), progress=progress.part(0, 0))


def as_polylines(given: TracksLike, progress: Progress) -> Polylines:
    """For jobs that read no ids. Making those takes longer than a small job on arrays."""
    return (
        polylines_from(*joined_arrays(given)) if _are_arrays(given) else as_tracks(given, progress)
    )


def _are_arrays(given: Any) -> TypeGuard[Sequence[ArrayLike]]:
    is_list = isinstance(given, list | tuple | np.ndarray)
    return is_list and not any(isinstance(item, str | os.PathLike) for item in given[:1])
