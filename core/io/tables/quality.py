"""What a device said of the quality of its fixes, under whichever name its format has for it."""

import numpy as np

from ...arrays import Floats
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
    columns = []
    if tracks.source is not None:
        own = tracks.source.attributes
        columns += [as_numbers(own[name])[tracks.row] for name in matching(own, names)]
    for name in matching(tracks.table, names):
        columns.append(np.repeat(as_numbers(tracks.table[name]), tracks.counts))
    values = np.full(len(tracks.x), np.nan)
    for column in reversed(columns):
        values = np.where((column > 0) & (tracks.row != INTERPOLATED), column, values)
    return values
