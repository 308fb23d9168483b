"""The distances between all pairs of tracks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..model.tracks import Tracks, flat_columns
from ..progress import UNWATCHED, Progress
from .comparer import Comparer
from .settings import Comparison

NO_TABLE = pd.DataFrame()  # making ids takes longer than a small matrix, and none are read


def distance_matrix(
    tracks: Tracks | Sequence[ArrayLike],
    measure: str = Comparison.measure,
    *,
    spacing: float | None = 0,
    progress: Progress = UNWATCHED,
    **options: Any,
) -> Floats:
    """In SciPy's condensed form, 8 bytes a pair. `options` are those of `Comparer`.

    `tracks` may be a list of planar `(n, 2)` or `(n, 3)` arrays of x, y and t. They are compared
    as given, unless `spacing` says otherwise.
    """
    if not isinstance(tracks, Tracks):
        (x, y, t), offsets = flat_columns(tracks)
        z, row, region = np.full(len(x), np.nan), np.arange(len(x)), np.zeros(len(tracks), np.int64)
        tracks = Tracks(x, y, t, z, row, offsets, NO_TABLE, region)
    comparer = Comparer(
        tracks, measure=measure, spacing=spacing, progress=progress.part(0, 0.02), **options
    )
    return comparer.matrix(progress=progress.part(0.02, 1))
