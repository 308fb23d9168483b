"""All that the steps know of a few recordings, so that they can run on any computer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..io.tables.quality import reported_accuracy, reported_hdop
from ..model.polylines import INTERPOLATED, Polylines
from ..model.tracks import Tracks

METRES_AN_HDOP = 10.0


@dataclass(frozen=True, eq=False)
class Raw:
    """`lines` are the input's tracks from `first` on.

    `errors` are the metres that the receiver reported for each point, or NaN. `null_rows` are the
    rows at (0, 0). `values` numbers each point's value of SPLIT_FIELD, if there is one, or is -1.
    """

    lines: Polylines
    first: int
    errors: Floats
    null_rows: Ints
    values: Ints | None

    @classmethod
    def of(cls, tracks: Tracks, first: int, end: int, split_field: str | None) -> "Raw":
        lines, source = tracks.part(first, end), tracks.source
        accuracy, hdop = reported_accuracy(tracks, first, end), reported_hdop(tracks, first, end)
        errors = np.where(np.isnan(accuracy), METRES_AN_HDOP * hdop, accuracy)
        null_rows, values = lines.row[:0], None
        if source is not None:
            null_rows = lines.row[source.x[lines.row] == 0]
            null_rows = null_rows[(source.y[null_rows] == 0) & (null_rows != INTERPOLATED)]
            if split_field is not None:
                codes, _ = pd.factorize(source.attributes[split_field].take(lines.row))
                values = np.where(lines.row == INTERPOLATED, -1, codes)
        return cls(lines, first, errors, null_rows, values)

    def points_of(self, rows: Ints) -> Ints:
        order = np.argsort(self.lines.row, kind="stable")
        return order[np.searchsorted(self.lines.row, rows, sorter=order)]
