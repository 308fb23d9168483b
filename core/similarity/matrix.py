"""The distances between all pairs of tracks."""

from ..arrays import Floats
from ..io.given import TracksLike, as_polylines
from ..keywords import Unpack, takes
from ..progress import UNWATCHED, Progress
from .comparer import Comparer
from .settings import Comparison, Computing, MatrixOptions


@takes(Comparison, Computing)
def distance_matrix(
    tracks: TracksLike,
    measure: str = Comparison.measure,
    *,
    spacing: float | None = 0,
    progress: Progress = UNWATCHED,
    **options: Unpack[MatrixOptions],
) -> Floats:
    """In SciPy's condensed form, 8 bytes a pair.

    `tracks` may be a list of planar `(n, 2)` or `(n, 3)` arrays of x, y and t. They are compared
    as given, unless `spacing` says otherwise.
    """
    lines, preparing = as_polylines(tracks, progress), progress.part(0, 0.02)
    comparer = Comparer(lines, measure=measure, spacing=spacing, progress=preparing, **options)
    return comparer.matrix(progress=progress.part(0.02, 1))
