"""CSV files and GeoLife's .plt files."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, replace
from functools import reduce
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
RAGGED = "lines that do not fit the header"
UNNAMED = "column_"
NO_ROWS = "It has a header but no rows."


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
        table, ragged = _read_cells(
            stream, size, layout, numbers, reading.encoding, progress.part(0, 0.6)
        )
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, pa.ArrowInvalid) and "UTF8" not in str(error):
            raise InputError(f"It cannot be read as a table: {str(error)[:200]}") from None
        raise InputError(
            f"It is not {reading.encoding} text. Save it as CSV UTF-8, or set ENCODING: often "
            "windows-1252, or UTF-16 for a spreadsheet's Unicode text."
        ) from None
    progress(0.6)
    frame = table.to_pandas(split_blocks=True, self_destruct=True)
    del table
    frame = frame.drop(
        columns=[n for n in frame if n.startswith(UNNAMED) and frame[n].isna().all()]
    )
    recorded = read_table(frame, name, reading, progress.part(0.6, 1), untyped=True)
    recorded.left_out[RAGGED] = ragged
    return recorded


def read_plt(stream: IO[bytes], size: int, name: str, progress: Progress) -> Recorded:
    """One recording: latitude, longitude, 0, feet, days, date and time in UTC."""
    layout = Layout(",", PLT_COLUMNS, PLT_HEADER_LINES)
    numbers = ("lat", "lon", "feet", "days")
    try:
        table, ragged = _read_cells(stream, size, layout, numbers, "UTF-8", progress)
    except (InputError, pa.ArrowInvalid):
        table = None
    if table is None or table["lat"].null_count > len(table) / 2:
        raise InputError("It is not a GeoLife file: six header lines, then rows of seven values.")
    date, clock = (table[part].cast(pa.string()).combine_chunks() for part in ("date", "time"))
    t = parse_times(pc.binary_join_element_wise(date, clock, " ")).seconds
    lat, lon, feet = (np.array(table[part]) for part in numbers[:3])
    z = np.where(feet == PLT_NO_ALTITUDE, np.nan, feet * FOOT)
    progress.info("Read GeoLife's columns: latitude, longitude, altitude in feet, time in UTC.")
    counts, ids = np.array([len(t)]), {"trajectory_id": [name]}
    return Recorded(lon, lat, t, z, counts, ids, WGS84, left_out=Counter({RAGGED: ragged}))


def _find_layout(head: str, reading: Reading) -> Layout:
    """The header is the line that names the coordinates; of several near each other, the widest."""
    if not head.strip():
        raise InputError("It is empty.")
    lines = head.replace("\0", "").split("\n")
    headers: list[Layout] = []
    widest = lines[:1]
    for number, line in enumerate(lines[:100]):
        if headers and number > headers[0].lines_before_data + 10:
            break
        for separator in (separator for separator in SEPARATORS if separator in line):
            names = [name.strip() for name in _split([line], separator)[0]]
            fields = coordinate_fields(names, reading)
            if fields and fields[0] != fields[1]:
                headers.append(Layout(separator, names, number + 1))
            elif separator != " " and len(names) > len(widest):
                widest = names
    if not headers:
        raise no_coordinates(widest, reading)
    best = max(headers, key=lambda header: (header.separator != " ", len(header.names)))
    rows = _split(lines[best.lines_before_data :][:50], best.separator)
    if not any(rows):
        raise InputError(NO_ROWS)
    # A separator at the end of every row is common, and costs nothing as a column.
    extra = min(0 if row[-1] else len(row) - len(best.names) for row in rows if row)
    names = [name or f"{UNNAMED}{i + 1}" for i, name in enumerate(best.names + [""] * extra)]
    return replace(best, names=columns.free_names(names))


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=separator not in " \t"))


def _read_cells(
    stream: IO[bytes],
    size: int,
    layout: Layout,
    numbers: tuple[str, ...],
    encoding: str,
    progress: Progress,
) -> tuple[pa.Table, int]:
    """The rows that are not empty, and a count of the lines that do not fit the header."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - layout.lines_before_data - 1] = row.text
        return "skip"

    reader = pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(
            column_names=layout.names,
            skip_rows=layout.lines_before_data,
            encoding=encoding,
            block_size=BLOCK,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(layout.names, pa.string())),
    )
    batches: list[pa.RecordBatch] = []
    for batch in reader:
        progress(min(len(batches) * BLOCK / max(size, 1), 1))
        batches.append(_compact(batch, numbers))
    fitting = sum(map(len, batches))
    padded, ragged = _pad(odd, fitting + len(odd), layout, progress)
    if ragged > fitting + len(padded) or not fitting + len(padded):
        raise InputError(
            f"Its rows do not fit its {len(layout.names)} column names. Look for a missing name, "
            "a stray quote, or decimal commas between commas."
            if ragged
            else NO_ROWS
        )
    if padded:
        cells = [pa.array(column, pa.string()) for column in zip(*padded.values(), strict=True)]
        batches.append(_compact(pa.record_batch(cells, layout.names), numbers))
    table = pa.Table.from_batches(batches)
    if padded:
        places = np.r_[np.delete(np.arange(fitting + len(odd)), list(odd)), list(padded)]
        table = table.unify_dictionaries().take(np.argsort(places, kind="stable"))
    if all(cells.null_count for cells in table.columns):
        table = table.filter(reduce(pc.or_, (cells.is_valid() for cells in table.columns)))
    return table, ragged + _swallowed(table, layout)


def _pad(
    odd: dict[int, str], total: int, layout: Layout, progress: Progress
) -> tuple[dict[int, list[str]], int]:
    """The odd rows that only lack, or add, empty cells at the end; and a count of the rest."""
    padded: dict[int, list[str]] = {}
    ragged, width = 0, len(layout.names)
    for place, text in odd.items():
        progress(1)
        if text.strip(SEPARATORS + "\0\x1a"):
            cells = [] if "\n" in text else _split([text], layout.separator)[0]
            cut_off = place == total - 1 and len(cells) < width and not padded
            if not cells or cut_off or any(cells[width:]):
                ragged += text.strip().count("\n") + 1
            else:
                padded[place] = (cells + [""] * width)[:width]
    return padded, ragged


def _swallowed(table: pa.Table, layout: Layout) -> int:
    """The rows that a stray quote has drawn into a cell."""
    row = rf"\n([^\n{layout.separator}]*[{layout.separator}]){{{len(layout.names) - 1}}}"
    chunks = [chunk for cells in table.columns for chunk in cells.chunks]
    texts = [chunk.dictionary for chunk in chunks if pa.types.is_dictionary(chunk.type)]
    texts = [text for text in texts if len(text) and b"\n" in text.buffers()[2].to_pybytes()]
    return sum(pc.sum(pc.count_substring_regex(text, row)).as_py() for text in texts)


def _compact(batch: pa.RecordBatch, numbers: tuple[str, ...]) -> pa.RecordBatch:
    """Coordinates as numbers; other text once each, without the spaces around it."""
    # Parsed as one, so that all get the same reading of commas.
    parsed = parse_numbers(pa.concat_arrays([batch[name] for name in numbers]))
    parts = dict(zip(numbers, np.split(parsed, len(numbers)), strict=True))
    compact = []
    for name in batch.schema.names:
        if name in parts:
            compact.append(pa.array(parts[name], from_pandas=True))
        else:
            cells = pc.utf8_trim(batch[name], " \t\0\N{NO-BREAK SPACE}")
            compact.append(pc.if_else(pc.equal(cells, ""), None, cells).dictionary_encode())
    return pa.record_batch(compact, batch.schema.names)
