"""Gives single points the id of their trip, and the input's coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..model.polylines import INTERPOLATED
from ..model.tracks import Tracks
from .block import MOST_MOVERS
from .findings import Points


@dataclass(frozen=True)
class Places:
    """`tracks` were cut from `raw`, and have these numbers of `Block.mover`."""

    raw: Tracks
    tracks: Tracks
    mover: Ints

    @cached_property
    def names(self) -> pd.api.extensions.ExtensionArray:
        """The ids of the output and then those of the input."""
        ids = self.tracks.table["trajectory_id"]
        return pd.concat((ids, self.raw.table["trajectory_id"])).array

    @cached_property
    def starts(self) -> np.ndarray:
        """Complex numbers sort by their real part, then by their imaginary part."""
        return self.mover + 1j * np.nan_to_num(self.tracks.start_times)

    def ids(self, mover: Ints, t: Floats) -> pd.api.extensions.ExtensionArray:
        """Of the piece that had begun by then, or else the first, or else the input."""
        first = np.searchsorted(self.mover, mover)
        end = np.searchsorted(self.mover, mover, side="right")
        piece = np.where(end > first, first, len(self.mover) + mover // MOST_MOVERS)
        several = np.flatnonzero(end - first > 1)
        if len(several):
            moments = mover[several] + 1j * np.nan_to_num(t[several])
            piece[several] = np.maximum(
                np.searchsorted(self.starts, moments, "right") - 1, first[several]
            )
        return self.names.take(piece)

    def coordinates(self, points: Points) -> dict[str, Floats]:
        mover, x, y, _, row = points
        if self.raw.source is None:
            return {"x": x, "y": y}
        east, north = self.raw.source.x[row], self.raw.source.y[row]
        if len(made := np.flatnonzero(row == INTERPOLATED)):
            east[made], north[made] = self.raw.to_crs(x[made], y[made], mover[made] // MOST_MOVERS)
        return {"x": east, "y": north}
