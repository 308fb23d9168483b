"""GeoLife's .plt files: six lines, then latitude, longitude, 0, feet, days, date and UTC time."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import Recorded
from ..settings import Request
from ..tables.exporters import FOOT
from ..tables.numbers import parse_numbers
from ..tables.times import utc_times
from .cells import RAGGED, end_to_end, parse
from .header import Layout

LAYOUT = Layout(",", ["lat", "lon", "zero", "feet", "days", "date", "time"], 6)
NO_ALTITUDE = -777


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    document = entry.whole(progress).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return read_together([document], [entry], request, progress)


def read_together(
    documents: list[bytes], entries: Sequence[Entry], request: Request, progress: Progress
) -> Recorded:
    rows, counts = end_to_end(documents, LAYOUT)
    table, ragged = parse(rows if rows.isascii() else rows.decode("latin-1").encode(), LAYOUT)
    if len(documents) == 1:
        counts = np.array([len(table)])
    lat, lon, feet, date, time = (
        table[name].combine_chunks() for name in ("lat", "lon", "feet", "date", "time")
    )
    x, y, z = map(parse_numbers, (lon, lat, feet))
    if len(table) != counts.sum() or np.isfinite(y).sum() <= (len(y) + ragged) / 2:
        raise InputError("It is not a GeoLife file: six header lines, then rows of seven values.")
    t = utc_times(pc.binary_join_element_wise(date, time, " "), progress)
    z = np.where(z == NO_ALTITUDE, np.nan, z * FOOT)
    progress.info("Read GeoLife's columns: latitude, longitude, altitude in feet, time in UTC.")
    ids, files = {"trajectory_id": [entry.stem for entry in entries]}, np.arange(len(entries))
    return Recorded(x, y, t, z, counts, ids, WGS84, left_out=Counter({RAGGED: ragged}), files=files)
