"""The removed points, which may be most of the input, as columns until a table is wanted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..blocks import BLOCK_POINTS, slices
from ..columns import Column
from ..model.datetimes import as_datetimes
from ..progress import Progress
from .findings import Points
from .places import Places


class Removing:
    """Gathers them. A reason's number is its place in `counts`."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        kinds = np.int64, np.float64, np.float64, np.float64, np.int64, np.int8
        self._columns = [Column(np.empty(0, kind)) for kind in kinds]

    def add(self, removed: list[tuple[str, Points]]) -> None:
        """Those of a block. They are put in order of mover, so that the blocks do not show."""
        if not removed:
            return
        for reason, points in removed:
            self.counts[reason] += len(points.row)
        numbers = np.array([list(self.counts).index(reason) for reason, _ in removed], np.int8)
        reasons = np.repeat(numbers, [len(points.row) for _, points in removed])
        points = Points.joined([points for _, points in removed])
        order = np.argsort(points.mover, kind="stable")
        pieces: list[np.ndarray] = [*points, reasons]
        for column, piece in zip(self._columns, pieces, strict=True):
            column.add(piece[order])

    def whole(self) -> tuple[Points, np.ndarray]:
        *points, reason = (column.whole() for column in self._columns)
        return Points(*points), reason


@dataclass(frozen=True, eq=False)
class Removals:
    """`reason` indexes the keys of `counts`."""

    points: Points
    reason: np.ndarray
    counts: Counter[str]
    places: Places

    def __len__(self) -> int:
        return len(self.reason)

    def tables(self, progress: Progress) -> Iterator[pd.DataFrame]:
        """Some rows at a time, and at least one table."""
        return map(self.table, slices(max(len(self), 1), progress, BLOCK_POINTS))

    def table(self, rows: slice) -> pd.DataFrame:
        some = Points._make(column[rows] for column in self.points)
        columns = {
            "trajectory_id": self.places.ids(some.mover, some.t),
            "time": as_datetimes(some.t),
            "reason": pd.Index([*self.counts, ""]).array.take(self.reason[rows]),
        }
        return pd.DataFrame(columns | self.places.coordinates(some), copy=False)
