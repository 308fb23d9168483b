"""The trajectories most like a query, exactly as comparing it with all of them would find."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, require_count, takes
from ..memory import require_memory
from ..model.placing import Placer
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .comparer import Comparer
from .gaussian import similarity
from .index.neighbours import nearest
from .index.rtree import Tree
from .preparing import prepare
from .settings import Comparison, Computing, Searching, SimilarityOptions

BYTES_A_POINT = 120  # of a match, on its way to a layer


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Result):
    """`matches` has a track for each query and rank; its table adds `query_id`, `rank`,
    `distance` and `similarity`."""

    matches: Tracks
    comparison: Comparison

    COLOURED_BY = "rank"

    def summary(self) -> str:
        return (
            f"{len(self.matches):,} matches of {self.matches.table['query_id'].nunique():,} queries"
        )

    def layers(self) -> Layers:
        return {"matches": self.matches.as_lines}


class SearchIndex:
    """Built once, and queried many times.

    Settings left empty come from `tracks` alone, so one query's answer never depends on another.
    """

    @takes(Comparison, Computing)
    def __init__(
        self,
        tracks: TracksLike,
        *,
        progress: Progress = UNWATCHED,
        **options: Unpack[SimilarityOptions],
    ) -> None:
        self.tracks = as_tracks(tracks, progress)
        if not len(self.tracks):
            raise InputError("There are no trajectories to search. Check the input and its filter.")
        self._placer = Placer(self.tracks)
        self.comparer = Comparer(self.tracks, progress=progress.part(0, 0.6), **options)
        self._tree = self.comparer.tree(progress=progress.part(0.6, 0.9))
        self.comparer.sigma(progress.part(0.9, 1))

    def nearest(
        self,
        queries: TracksLike,
        k: int = Searching.k,
        progress: Progress = UNWATCHED,
    ) -> tuple[Ints, Floats]:
        """A row for each query: the indices of its matches, and their distances.

        A query that is among the tracks matches itself, at 0. Of equals, the first comes first.
        """
        require_count("k", k)
        placed = self._placer.place(as_tracks(queries, progress))
        require_memory(
            len(placed) * min(k, len(self.tracks)) * 64, "The search", "Use a smaller K."
        )
        shapes = prepare(placed, self.comparer.comparison, progress.part(0, 0.05))
        rows, workers = np.arange(len(shapes)), self.comparer.workers
        if shapes.planes.several and self._tree.view.above is None:  # a query from far away
            known, measure = self.comparer.shapes, self.comparer.measure
            everyone = np.arange(len(known), dtype=np.int64)
            self._tree = Tree.of(known, everyone, measure, True, progress.part(0.05, 0.05))
        return nearest(workers, self._tree, shapes, rows, int(k), None, progress.part(0.05, 1))

    def search(
        self,
        queries: TracksLike,
        k: int = Searching.k,
        progress: Progress = UNWATCHED,
    ) -> Matches:
        """As `nearest`, with the matches as tracks."""
        queries = as_tracks(queries, progress)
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


@takes(Searching, Comparison, Computing)
def search(
    tracks: TracksLike,
    queries: TracksLike,
    *,
    k: int = Searching.k,
    progress: Progress = UNWATCHED,
    **options: Unpack[SimilarityOptions],
) -> Matches:
    """The `k` of `tracks` nearest to each query."""
    tracks, queries = as_tracks(tracks, progress), as_tracks(queries, progress)
    if not len(queries):
        raise InputError("QUERY has no trajectories. Select or draw at least one line.")
    share = len(tracks) / (len(tracks) + 20 * len(queries))
    index = SearchIndex(tracks, progress=progress.part(0, share), **options)
    return index.search(queries, k, progress.part(share, 1))
