"""The distances between all pairs of tracks."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..arrays import Floats
from ..progress import UNWATCHED, Progress
from ..tracks import Tracks
from .comparer import Comparer
from .settings import Comparison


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
    tracks = tracks if isinstance(tracks, Tracks) else Tracks.from_arrays(tracks)
    comparer = Comparer(
        tracks, measure=measure, spacing=spacing, progress=progress.part(0, 0.02), **options
    )
    return comparer.matrix(progress=progress.part(0.02, 1))
