"""The table of distances within one layer or between two, made as a stream."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..io.features import Features
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, takes
from ..memory import require_memory
from ..model.combine import combine
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .comparer import Comparer
from .gaussian import similarity
from .settings import Comparison, Computing, Searching, SimilarityOptions

BYTES_A_ROW = 80


@dataclass(frozen=True, eq=False, repr=False)
class Distances(Result):
    """Nothing is measured until `blocks` or `frame` is called."""

    _comparer: Comparer
    _ids: pd.Series
    _first: Ints
    _second: Ints | None
    _max_distance: float | None

    @property
    def comparison(self) -> Comparison:
        return self._comparer.comparison

    @property
    def rows(self) -> int | None:
        """How many there will be, if that is known beforehand."""
        if self._max_distance is not None:
            return None
        count = len(self._first)
        return count * (count - 1) // 2 if self._second is None else count * len(self._second)

    def summary(self) -> str:
        return (
            f"pairs within {self._max_distance:g}" if self.rows is None else f"{self.rows:,} pairs"
        )

    def layers(self) -> Layers:
        return {"distances": lambda: Features(self.frame(), None, "None", None)}

    def blocks(self, progress: Progress = UNWATCHED) -> Iterator[pd.DataFrame]:
        """At least one table of `a_id`, `b_id`, `distance` and `similarity`, in layer order."""
        found = self._comparer.within(self._first, self._second, self._max_distance, progress)
        nothing = self._first[:0], self._first[:0], np.empty(0)
        for a, b, distance in chain([next(found, nothing)], found):
            yield pd.DataFrame(
                {
                    "a_id": self._ids.array.take(a),
                    "b_id": self._ids.array.take(b),
                    "distance": distance,
                    "similarity": similarity(distance, self._comparer.sigma()),
                }
            )

    def frame(self, progress: Progress = UNWATCHED) -> pd.DataFrame:
        """All of `blocks` as one table."""
        job, remedy = "The table of distances", "Give a smaller MAX_DISTANCE, or read it in blocks."
        require_memory((self.rows or 0) * 2 * BYTES_A_ROW, job, remedy)
        blocks, rows = [], 0
        for block in self.blocks(progress):
            blocks.append(block)
            rows += len(block)
            require_memory(rows * BYTES_A_ROW, job, remedy)
        return pd.concat(blocks, ignore_index=True)


@takes(Searching, Comparison, Computing)
def distances(
    tracks: TracksLike,
    other: "TracksLike | None" = None,
    *,
    max_distance: float | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[SimilarityOptions],
) -> Distances:
    """Each pair of `tracks` once, or each with each of `other`."""
    tracks = as_tracks(tracks, progress)
    other = None if other is None else as_tracks(other, progress)
    both = tracks if other is None else combine(tracks, other, progress.part(0, 0.3))
    comparer = Comparer(both, progress=progress.part(0.3, 0.7), **options)
    comparer.sigma(progress.part(0.7, 1))
    second = None if other is None else np.arange(len(tracks), len(both))
    ids = both.table["trajectory_id"]
    return Distances(comparer, ids, np.arange(len(tracks)), second, max_distance)
