"""CSV files, and other text in rows and columns."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, starmap
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Ints
from ...blocks import in_order
from ...errors import InputError
from ...progress import Progress
from ..folders.sources import Entry
from ..huge_tables import read_in_parts
from ..read_features import read_rows
from ..recorded import NoTracks, Recorded
from ..settings import Request
from ..tables.columns import UNNAMED
from ..tables.numbers import parse_numbers
from ..tables.points import Table
from ..tables.positions import named_pairs
from ..tables.shapes import Shapes
from ..tables.stamps import form_of
from ..tables.values import trimmed
from .cells import RAGGED, end_to_end, parse
from .header import NO_ROWS, Layout, aligned, find_layout

BLOCK = 1 << 22
MOST_LINES_IN_A_CELL = 100
TEXT = {pa.string(): pd.StringDtype("pyarrow")}
BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    with entry.open() as stream:
        recorded = read_text(stream, entry.size, entry.stem, request, progress)
    recorded.applied.add("encoding")
    return recorded


def read_text(
    stream: IO[bytes], size: int, name: str, request: Request, progress: Progress
) -> Recorded:
    blocks = _blocks(stream, request.encoding)
    try:
        first = next(blocks, "").lstrip(BOM)
        layout = find_layout(first, request)
        first = "".join(first.split("\n", layout.lines_before_data)[layout.lines_before_data :])
        ragged = Counter[str]()
        cells = _cells(chain([first], blocks), size, layout, request, ragged, progress.part(0, 0.5))
        read = partial(_read_table, layout, [name], None)
        recorded = read_in_parts(cells, read, request, progress.part(0.5, 1))
    except UnicodeError:
        raise InputError(
            f"It is not {request.encoding} text. Save it as CSV UTF-8, or set ENCODING: often "
            "windows-1252, or UTF-16 for a spreadsheet's Unicode text."
        ) from None
    except csv.Error as error:
        raise InputError(f"It is not a table: {error}.") from None
    recorded.left_out.update(ragged)
    return recorded


def read_together(
    documents: list[bytes], entries: Sequence[Entry], request: Request, progress: Progress
) -> Recorded:
    """Files with the same header are read as one table, so their columns are judged once."""
    try:
        texts = [document.decode(request.encoding).lstrip(BOM) for document in documents]
        layout = find_layout(texts[0].replace("\r\n", "\n").replace("\r", "\n"), request)
    except (UnicodeError, csv.Error) as error:
        raise InputError(str(error)) from None
    above = layout.lines_before_data
    if len({tuple(text.split("\n", above)[:above][-1:]) for text in texts}) > 1:
        raise InputError("The files have different headers.")
    rows, counts = end_to_end([text.encode() for text in texts], layout)
    blocks = [rows.decode().replace("\r\n", "\n")]
    ragged = Counter[str]()
    (cells,) = _cells(blocks, len(rows), layout, request, ragged, progress.part(0, 0.6))
    if +ragged or len(cells) != counts.sum():
        raise InputError("Some of the files have lines that are not rows.")
    files = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
    names = [entry.stem for entry in entries]
    recorded = _read_table(layout, names, files, cells, request, progress.part(0.6, 1))
    return replace(recorded, applied=recorded.applied | {"encoding"})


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


def _cells(
    blocks: Iterable[str],
    size: int,
    layout: Layout,
    request: Request,
    left_out: Counter[str],
    progress: Progress,
) -> Iterator[pa.Table]:
    """Each block's rows that are not empty. The lines that do not fit the header are counted."""
    pairs = [pair for pair in named_pairs(layout.names, request)[:1] if pair[0] != pair[1]]
    rows = ragged = 0

    def parsed(block: str) -> tuple[pa.Table, int, int]:
        cells, unfit = parse((aligned(block) if layout.is_aligned else block).encode(), layout)
        table = _tidied(cells, *pairs)
        if all(cells.null_count for cells in table.columns):
            table = table.filter(reduce(pc.or_, (cells.is_valid() for cells in table.columns)))
        return table, unfit, _swallowed(table, layout)

    tasks, done = ([block] for block in blocks), 0.0
    waiting = replace(progress, callback=lambda _: progress(done))
    tables = in_order(parsed, tasks, waiting) if size > BLOCK else starmap(parsed, tasks)
    for count, (table, unfit, swallowed) in enumerate(tables):
        progress(done := min(count * BLOCK / max(size, 1), 1))
        rows, ragged = rows + len(table), ragged + unfit
        left_out[RAGGED] += unfit + swallowed
        yield table
    if ragged > rows:
        raise InputError(
            f"Its rows do not fit its {len(layout.names)} column names. Look for a missing name, "
            "a stray quote, or decimal commas between commas."
        )
    if not rows:
        raise NoTracks(NO_ROWS)


def _read_table(
    layout: Layout,
    names: list[str],
    files: Ints | None,
    cells: pa.Table,
    request: Request,
    progress: Progress,
) -> Recorded:
    """Each text is kept once, unless a column's seldom repeat."""
    columns = {}
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        progress(0)
        if not name.startswith(UNNAMED) or column.null_count < len(cells):
            is_plain = column.type != pa.string() or _are_times(column[:1000].combine_chunks())
            columns[name] = column if is_plain else column.dictionary_encode()
    frame = pa.table(columns).to_pandas(split_blocks=True, types_mapper=TEXT.get, use_threads=False)
    return read_rows(Table(frame, names, files, True, layout.has_decimal_points), request, progress)


def _swallowed(table: pa.Table, layout: Layout) -> int:
    """The rows that a stray quote has drawn into a cell."""
    chunks = [chunk for cells in table.columns for chunk in cells.chunks]
    texts = [chunk for chunk in chunks if chunk.type != pa.float64()]
    texts = [text for text in texts if len(text) and b"\n" in text.buffers()[2].to_pybytes()]
    lines = (pc.list_slice(pc.split_pattern(text, "\n"), 1).flatten() for text in texts)
    separators = (np.array(pc.count_substring(each, layout.separator)) for each in lines)
    return sum(int((counts >= len(layout.names) - 1).sum()) for counts in separators)


def _tidied(table: pa.Table, numbers: tuple[str, ...] = ()) -> pa.Table:
    """Coordinates as numbers, and other text without the spaces around it."""
    parts = {}
    if numbers:  # parsed as one, so that both get the same reading of commas
        parsed = parse_numbers(pa.concat_arrays([table[name].combine_chunks() for name in numbers]))
        parts = dict(zip(numbers, np.split(parsed, len(numbers)), strict=True))
    tidy = []
    for name in table.column_names:
        if name in parts:
            tidy.append(pa.array(parts[name], from_pandas=True))
        else:
            cells = trimmed(table[name].combine_chunks())
            tidy.append(pc.if_else(pc.equal(cells, ""), None, cells))
    return pa.table(tidy, table.column_names)


def _are_times(cells: pa.Array) -> bool:
    """Whether they are date-times that seldom repeat."""
    some = cells.drop_null().unique()
    return (
        len(some) > 500
        and all(form_of(shape) for shape in Shapes(some).distinct)
        and ":" in some[0].as_py()
    )
