"""What a device said of the quality of its fixes, under whichever name its format has for it."""

import numpy as np

from ...arrays import Floats
from ...columns import uniform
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


def reported_accuracy(tracks: Tracks, first: int = 0, end: int | None = None) -> Floats:
    """The radius of error in metres of each point of these tracks; NaN where none was reported."""
    return _reported(tracks, first, len(tracks) if end is None else end, ACCURACY)


def reported_hdop(tracks: Tracks, first: int = 0, end: int | None = None) -> Floats:
    """Each point's horizontal dilution of precision, or else its overall one; or NaN."""
    return _reported(tracks, first, len(tracks) if end is None else end, HDOP)


def _reported(tracks: Tracks, first: int, end: int, names: list[str]) -> Floats:
    """A value that never changes within a trajectory is in its table. Devices write 0 for none."""
    part, own = tracks.part(first, end), tracks.source.attributes if tracks.source else {}
    columns = [as_numbers(own[name].take(part.row)) for name in matching(own, names)]
    columns += [
        part.at_points(as_numbers(tracks.table[name].iloc[first:end]))
        for name in matching(tracks.table, names)
    ]
    values = uniform(np.nan, len(part.x))
    for column in reversed(columns):
        values = np.where((column > 0) & (part.row != INTERPOLATED), column, values)
    return values
