"""CSV files and GeoLife's .plt files."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError
from ..ground import WGS84
from ..progress import Progress
from . import columns
from .points import coordinate_fields, no_coordinates, read_table
from .recorded import Recorded
from .settings import Reading
from .times import parse_times
from .values import parse_numbers

SEPARATORS = ",;\t| "
HEAD = 1 << 16  # the header is looked for in this many characters
BLOCK = 1 << 22
PLT_HEADER_LINES = 6
PLT_COLUMNS = ["lat", "lon", "zero", "feet", "days", "date", "time"]
PLT_NO_ALTITUDE = -777
FOOT = 0.3048
RAGGED = "rows with too few or too many cells"


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    lines_before_data: int


def read_csv(
    stream: IO[bytes], size: int, name: str, reading: Reading, progress: Progress
) -> Recorded:
    """Every cell is read as text, so that ids stay as typed, and gets its type afterwards."""
    try:
        text = io.TextIOWrapper(stream, reading.encoding)
        head = text.read(HEAD).lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
        text.detach().seek(0)
        layout = _find_layout(head, reading)
        numbers = coordinate_fields(layout.names, reading) or ()
        table, ragged = _read_cells(stream, size, layout, numbers, reading, progress.part(0, 0.6))
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, pa.ArrowInvalid) and "UTF8" not in str(error):
            raise InputError(f"It cannot be read as a table: {str(error)[:200]}") from None
        raise InputError(
            f"It is not {reading.encoding} text. Save it as CSV UTF-8, or set ENCODING: often "
            "windows-1252, or UTF-16 for a spreadsheet's Unicode text."
        ) from None
    frame = table.to_pandas(split_blocks=True, self_destruct=True)
    del table
    frame = frame.drop(
        columns=[n for n in frame if n.startswith("column_") and frame[n].isna().all()]
    )
    recorded = read_table(frame, name, reading, progress.part(0.6, 1), untyped=True)
    recorded.left_out[RAGGED] = ragged
    return recorded


def read_plt(stream: IO[bytes], size: int, name: str, progress: Progress) -> Recorded:
    """One recording: latitude, longitude, 0, feet, days, date and time in UTC."""
    layout = Layout(",", PLT_COLUMNS, PLT_HEADER_LINES)
    numbers = ("lat", "lon", "feet", "days")
    try:
        table, ragged = _read_cells(stream, size, layout, numbers, Reading(), progress)
    except (InputError, pa.ArrowInvalid):
        raise InputError(
            "It is not a GeoLife file: six header lines, then rows of seven values."
        ) from None
    date, clock = (table[part].cast(pa.string()).combine_chunks() for part in ("date", "time"))
    t = parse_times(pc.binary_join_element_wise(date, clock, " ")).seconds
    lat, lon, feet = (np.array(table[part]) for part in numbers[:3])
    z = np.where(feet == PLT_NO_ALTITUDE, np.nan, feet * FOOT)
    progress.info("Read GeoLife's columns: latitude, longitude, altitude in feet, time in UTC.")
    counts, ids = np.array([len(t)]), {"trajectory_id": [name]}
    return Recorded(lon, lat, t, z, counts, ids, WGS84, left_out=Counter({RAGGED: ragged}))


def _find_layout(head: str, reading: Reading) -> Layout:
    """The header is the first line that names the coordinates and has data of its width below."""
    lines = head.replace("\0", "").split("\n")
    widest: list[str] = []
    for number, line in enumerate(lines[:100]):
        for separator in (separator for separator in SEPARATORS if separator in line):
            header, *rows = _split(lines[number : number + 50], separator)
            names = [name.strip() for name in header]
            if separator != " " and len(names) > len(widest):
                widest = names
            fields = coordinate_fields(names, reading)
            if fields is None or fields[0] == fields[1]:
                continue
            x, y = map(names.index, fields)
            rows = [row for row in rows if len(row) > max(x, y) and (row[x] or row[y])]
            if rows and not any(character.isdigit() for row in rows for character in row[x]):
                continue
            if not rows and any(map(str.strip, lines[number + 1 : number + 3])):
                continue
            width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
            names = [*names, *[""] * width][:width]
            names = [name or f"column_{index + 1}" for index, name in enumerate(names)]
            return Layout(separator, columns.free_names(names), number + 1)
    if not head.strip():
        raise InputError("It is empty.")
    raise no_coordinates(widest or lines[:1], reading)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=separator not in " \t"))


def _read_cells(
    stream: IO[bytes],
    size: int,
    layout: Layout,
    numbers: tuple[str, ...],
    reading: Reading,
    progress: Progress,
) -> tuple[pa.Table, int]:
    """The rows that are not empty, and a count of those that have the wrong number of cells."""
    ragged = []

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(SEPARATORS):
            ragged.append(row.text.count("\n") + 1)
        return "skip"

    reader = pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(
            column_names=layout.names,
            skip_rows=layout.lines_before_data,
            encoding=reading.encoding,
            block_size=BLOCK,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=skip
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(layout.names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    batches = []
    for batch in reader:
        progress(min(len(batches) * BLOCK / max(size, 1), 1))
        if all(cells.null_count for cells in batch.columns):
            batch = batch.filter(np.any([cells.is_valid() for cells in batch.columns], axis=0))
        compact = [
            pa.array(parse_numbers(cells)) if name in numbers else _compact(cells)
            for name, cells in zip(layout.names, batch.columns, strict=True)
        ]
        batches.append(pa.record_batch(compact, layout.names))
    if not sum(map(len, batches)):
        raise InputError("It has a header but no rows that fit it.")
    return pa.Table.from_batches(batches), sum(ragged)


def _compact(cells: pa.Array) -> pa.DictionaryArray:
    """Each text once, without the spaces around it."""
    trimmed = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed).dictionary_encode()
