"""GeoLife's .plt files: six lines, then latitude, longitude, 0, feet, days, date and UTC time."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats
from ...errors import InputError
from ...model.ground import WGS84
from ...model.local_time import DAY
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import Recorded
from ..settings import Request
from ..tables.exporters import FOOT
from ..tables.numbers import parse_numbers
from ..tables.times import utc_times
from .cells import RAGGED, end_to_end, parse, parse_as
from .header import Layout

LAYOUT = Layout(",", ["lat", "lon", "zero", "feet", "days", "date", "time"], 6)
TYPES = dict.fromkeys(("lon", "lat", "feet"), pa.float64()) | {
    "date": pa.date32(),
    "time": pa.time32("s"),
}
NO_ALTITUDE = -777

Fixes = tuple[Floats, Floats, Floats, Floats, int]  # x, y, feet, times, and the lines left out


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    document = entry.whole(progress).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return read_together([document], [entry], request, progress)


def read_together(
    documents: list[bytes], entries: Sequence[Entry], request: Request, progress: Progress
) -> Recorded:
    rows, counts = end_to_end(documents, LAYOUT)
    x, y, z, t, ragged = _regular(rows) or _irregular(rows, progress)
    if len(documents) == 1:
        counts = np.array([len(x)])
    if len(x) != counts.sum() or np.isfinite(y).sum() <= (len(y) + ragged) / 2:
        raise InputError("It is not a GeoLife file: six header lines, then rows of seven values.")
    z = np.where(z == NO_ALTITUDE, np.nan, z * FOOT)
    progress.info("Read GeoLife's columns: latitude, longitude, altitude in feet, time in UTC.")
    ids, files = {"trajectory_id": [entry.stem for entry in entries]}, np.arange(len(entries))
    return Recorded(x, y, t, z, counts, ids, WGS84, left_out=Counter({RAGGED: ragged}), files=files)


def _regular(rows: bytes) -> Fixes | None:
    """Twice as quick, where every cell is as GeoLife wrote it."""
    if (table := parse_as(rows, LAYOUT, TYPES)) is None:
        return None
    x, y, z = (np.array(column) for column in table.columns[:3])
    days, seconds = (np.asarray(column.cast(pa.int32())) for column in table.columns[3:])
    return x, y, z, days * float(DAY) + seconds, 0


def _irregular(rows: bytes, progress: Progress) -> Fixes:
    table, ragged = parse(rows if rows.isascii() else rows.decode("latin-1").encode(), LAYOUT)
    lon, lat, feet, date, time = (table[name].combine_chunks() for name in TYPES)
    t = utc_times(pc.binary_join_element_wise(date, time, " "), progress)
    return parse_numbers(lon), parse_numbers(lat), parse_numbers(feet), t, ragged
