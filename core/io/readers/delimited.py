"""CSV files and GeoLife's .plt files."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import InputError
from ...model.ground import WGS84
from ...model.names import free_names
from ...progress import Progress
from ..recorded import Recorded
from ..settings import Reading
from ..tables.numbers import parse_numbers
from ..tables.points import coordinate_fields, no_coordinates, read_table
from ..tables.times import parse_times
from ..tables.values import trimmed

SEPARATORS = ",;\t| "
HEAD = 1 << 16  # the header is looked for in this many characters
BLOCK = 1 << 22
MOST_LINES_IN_A_CELL = 100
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
    blocks = _blocks(stream, reading.encoding)
    try:
        first = next(blocks, "").lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
        layout = _find_layout(first[:HEAD], reading)
        numbers = coordinate_fields(layout.names, reading) or ()
        table, ragged = _read_cells(first, blocks, size, layout, numbers, progress.part(0, 0.6))
    except UnicodeError:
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
    blocks = _blocks(stream, "latin-1")  # any bytes will do for the name in the header
    try:
        table, ragged = _read_cells(next(blocks, ""), blocks, size, layout, numbers, progress)
    except InputError:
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
    return replace(best, names=free_names(names))


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=separator not in " \t"))


def _blocks(stream: IO[bytes], encoding: str) -> Iterator[str]:
    """Whole rows, some megabytes at a time.

    Arrow's own streaming reads ahead on a thread, which aborts Python at exit after a cancel.
    """
    with io.TextIOWrapper(stream, encoding) as text:
        while block := text.read(BLOCK) + text.readline():
            more: list[str] = []
            quotes = block.count('"')
            while quotes % 2 and len(more) < MOST_LINES_IN_A_CELL:
                more.append(text.readline())
                quotes += more[-1].count('"')
            yield block + "".join(more)


def _read_cells(
    first: str,
    rest: Iterator[str],
    size: int,
    layout: Layout,
    numbers: tuple[str, ...],
    progress: Progress,
) -> tuple[pa.Table, int]:
    """The rows that are not empty, and a count of the lines that do not fit the header."""
    first = "".join(first.split("\n", layout.lines_before_data)[layout.lines_before_data :])
    batches: list[pa.RecordBatch] = []
    ragged = 0
    for block in chain([first], rest):
        progress(min(len(batches) * BLOCK / max(size, 1), 1))
        cells, unfit = _parse(block, layout)
        batches += [_compact(batch, numbers) for batch in cells.combine_chunks().to_batches()]
        ragged += unfit
    if ragged > sum(map(len, batches)):
        raise InputError(
            f"Its rows do not fit its {len(layout.names)} column names. Look for a missing name, "
            "a stray quote, or decimal commas between commas."
        )
    table = pa.Table.from_batches(batches) if batches else pa.table({})
    if batches and all(cells.null_count for cells in table.columns):
        table = table.filter(reduce(pc.or_, (cells.is_valid() for cells in table.columns)))
    if not len(table):
        raise InputError(NO_ROWS)
    return table, ragged + _swallowed(table, layout)


def _parse(block: str, layout: Layout) -> tuple[pa.Table, int]:
    """Every cell as text, and a count of the lines that do not fit."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    owned = pa.BufferOutputStream()  # so that Arrow's threads hold nothing of Python's
    owned.write(block.encode() or b"\n")
    schema = pa.schema([(name, pa.string()) for name in layout.names])
    table = pyarrow.csv.read_csv(
        pa.BufferReader(owned.getvalue()),
        pyarrow.csv.ReadOptions(column_names=layout.names, block_size=1 << 30, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=schema),
    )
    total = len(table) + len(odd)
    padded, ragged = _pad(odd, None if block.endswith("\n") else total - 1, layout)
    if padded:
        added = pa.table(list(map(list, zip(*padded.values(), strict=True))), schema=schema)
        places = np.r_[np.delete(np.arange(total), list(odd)), list(padded)]
        table = pa.concat_tables([table, added]).take(np.argsort(places))
    return table, ragged


def _pad(
    odd: dict[int, str], unfinished: int | None, layout: Layout
) -> tuple[dict[int, list[str]], int]:
    """The odd rows that only lack, or add, empty cells at the end; and a count of the rest."""
    padded: dict[int, list[str]] = {}
    ragged, width = 0, len(layout.names)
    for place, text in odd.items():
        if text.strip(SEPARATORS + "\0\x1a"):
            cells = [] if "\n" in text else _split([text], layout.separator)[0]
            cut_off = place == unfinished and len(cells) < width and not padded
            if not cells or cut_off or any(cells[width:]):
                ragged += text.strip().count("\n") + 1
            else:
                padded[place] = (cells + [""] * width)[:width]
    return padded, ragged


def _swallowed(table: pa.Table, layout: Layout) -> int:
    """The rows that a stray quote has drawn into a cell."""
    chunks = [chunk for cells in table.columns for chunk in cells.chunks]
    texts = [chunk.dictionary for chunk in chunks if pa.types.is_dictionary(chunk.type)]
    texts = [text for text in texts if len(text) and b"\n" in text.buffers()[2].to_pybytes()]
    lines = (pc.list_slice(pc.split_pattern(text, "\n"), 1).flatten() for text in texts)
    separators = (np.array(pc.count_substring(each, layout.separator)) for each in lines)
    return sum(int((counts >= len(layout.names) - 1).sum()) for counts in separators)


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
            cells = trimmed(batch[name])
            compact.append(pc.if_else(pc.equal(cells, ""), None, cells).dictionary_encode())
    return pa.record_batch(compact, batch.schema.names)
