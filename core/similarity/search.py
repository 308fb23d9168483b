"""The trajectories most like a query, exactly as comparing it with all of them would find."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..errors import InputError
from ..keywords import require_count
from ..memory import require_memory
from ..model.placing import Placer
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from .comparer import Comparer
from .gaussian import similarity
from .index.neighbours import nearest
from .preparing import prepare
from .settings import DEFAULT_K, Comparison

BYTES_A_POINT = 120  # of a match, on its way to a layer


@dataclass(frozen=True, eq=False)
class Matches:
    """`matches` has a track for each query and rank; its table adds `query_id`, `rank`,
    `distance` and `similarity`."""

    matches: Tracks
    comparison: Comparison


class SearchIndex:
    """Built once, and queried many times. `options` are those of `Comparer`.

    Settings left empty come from `tracks` alone, so one query's answer never depends on another.
    """

    def __init__(
        self,
        tracks: Tracks | Sequence[ArrayLike],
        *,
        progress: Progress = UNWATCHED,
        **options: Any,
    ) -> None:
        self.tracks = _as_tracks(tracks)
        if not len(self.tracks):
            raise InputError("There are no trajectories to search. Check the input and its filter.")
        self._placer = Placer(self.tracks)
        self.comparer = Comparer(self.tracks, progress=progress.part(0, 0.6), **options)
        self._tree = self.comparer.tree(progress=progress.part(0.6, 0.9))
        self.comparer.sigma(progress.part(0.9, 1))

    def nearest(
        self,
        queries: Tracks | Sequence[ArrayLike],
        k: int = DEFAULT_K,
        progress: Progress = UNWATCHED,
    ) -> tuple[Ints, Floats]:
        """A row for each query: the indices of its matches, and their distances.

        A query that is among the tracks matches itself, at 0. Of equals, the first comes first.
        """
        require_count("k", k)
        placed = self._placer.place(_as_tracks(queries))
        require_memory(
            len(placed) * min(k, len(self.tracks)) * 64, "The search", "Use a smaller K."
        )
        shapes = prepare(placed, self.comparer.comparison, progress.part(0, 0.05))
        rows, workers = np.arange(len(shapes)), self.comparer.workers
        return nearest(workers, self._tree, shapes, rows, int(k), None, progress.part(0.05, 1))

    def search(
        self,
        queries: Tracks | Sequence[ArrayLike],
        k: int = DEFAULT_K,
        progress: Progress = UNWATCHED,
    ) -> Matches:
        """As `nearest`, with the matches as tracks."""
        queries = _as_tracks(queries)
        indices, distances = self.nearest(queries, k, progress)
        points = int(self.tracks.counts[indices].sum())
        require_memory(points * BYTES_A_POINT, "The matches", "Use a smaller K, or fewer queries.")
        if indices.shape[1] < k:
            progress.info(f"K is {k:,}, but there are only {len(self.tracks):,} trajectories.")
        query, rank = np.indices(indices.shape).reshape(2, -1)
        matches = self.tracks.take(indices.ravel()).with_columns(
            query_id=queries.table["trajectory_id"].array.take(query),
            rank=rank + 1,
            distance=distances.ravel(),
            similarity=similarity(distances.ravel(), self.comparer.sigma()),
        )
        return Matches(matches, self.comparer.comparison)


def search(
    tracks: Tracks,
    queries: Tracks,
    *,
    k: int = DEFAULT_K,
    progress: Progress = UNWATCHED,
    **options: Any,
) -> Matches:
    """The `k` of `tracks` nearest to each query. `options` are those of `Comparer`."""
    require_count("k", k)
    if not len(queries):
        raise InputError("QUERY has no trajectories. Select or draw at least one line.")
    share = len(tracks) / (len(tracks) + 20 * len(queries))
    index = SearchIndex(tracks, progress=progress.part(0, share), **options)
    return index.search(queries, k, progress.part(share, 1))


def _as_tracks(tracks: Tracks | Sequence[ArrayLike]) -> Tracks:
    return tracks if isinstance(tracks, Tracks) else Tracks.from_arrays(tracks)
