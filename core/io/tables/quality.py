"""What a device said of the quality of its fixes, under whichever name its format has for it."""

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...blocks import by_blocks
from ...model.polylines import INTERPOLATED
from ...model.tracks import Tracks
from .columns import matching
from .values import as_numbers

ACCURACY = str.split(
    "accuracy accuracym horizontalaccuracy horizontalaccuracym gpsaccuracy locationaccuracy "
    "positionaccuracy accuracymeters hacc haccuracy horacc eph ehpe gpshorizontalerror "
    "horizontalerror locationerrornumerical eobshorizontalaccuracyestimate positionerror "
    "argoserrorradius"
)
HDOP = str.split("hdop gpshdop horizontaldop horizontaldilutionofprecision dop gpsdop pdop gpspdop")


def reported_accuracy(tracks: Tracks) -> Floats:
    """Each point's radius of error in metres; NaN where none was reported."""
    return _reported(tracks, ACCURACY)


def reported_hdop(tracks: Tracks) -> Floats:
    """Each point's horizontal dilution of precision, or else its overall one; or NaN."""
    return _reported(tracks, HDOP)


def _reported(tracks: Tracks, names: list[str]) -> Floats:
    """A value that never changes within a trajectory is in its table. Devices write 0 for none."""
    own = pd.DataFrame() if tracks.source is None else tracks.source.attributes
    of_points = [as_numbers(own[name]) for name in matching(own, names)]
    of_tracks = [as_numbers(tracks.table[name]) for name in matching(tracks.table, names)]
    if not of_points + of_tracks:
        return np.broadcast_to(np.nan, len(tracks.x))

    def of_block(first: int, end: int) -> list[Floats]:
        part = tracks.part(first, end)
        columns = [column[part.row] for column in of_points]
        columns += [part.at_points(column[first:end]) for column in of_tracks]
        values = np.full(len(part.x), np.nan)
        for column in reversed(columns):
            values = np.where((column > 0) & (part.row != INTERPOLATED), column, values)
        return [values]

    return by_blocks(tracks.offsets, of_block)[0]
