"""CSV files, and other text in rows and columns."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...progress import Progress
from ..folders.sources import Entry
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
        rows = chain([first], blocks)
        frame, ragged = _read_cells(rows, size, layout, request, progress.part(0, 0.6))
    except UnicodeError:
        raise InputError(
            f"It is not {request.encoding} text. Save it as CSV UTF-8, or set ENCODING: often "
            "windows-1252, or UTF-16 for a spreadsheet's Unicode text."
        ) from None
    except csv.Error as error:
        raise InputError(f"It is not a table: {error}.") from None
    table = Table(frame, [name], None, True, layout.has_decimal_points)
    recorded = read_rows(table, request, progress.part(0.6, 1))
    recorded.left_out[RAGGED] = ragged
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
    blocks = iter([rows.decode().replace("\r\n", "\n")])
    frame, ragged = _read_cells(blocks, len(rows), layout, request, progress.part(0, 0.6))
    if ragged or len(frame) != counts.sum():
        raise InputError("Some of the files have lines that are not rows.")
    files = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
    table = Table(frame, [entry.stem for entry in entries], files, True, layout.has_decimal_points)
    recorded = read_rows(table, request, progress.part(0.6, 1))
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


def _read_cells(
    blocks: Iterator[str], size: int, layout: Layout, request: Request, progress: Progress
) -> tuple[pd.DataFrame, int]:
    """The rows that are not empty, and a count of the lines that do not fit the header."""
    pairs = [pair for pair in named_pairs(layout.names, request)[:1] if pair[0] != pair[1]]
    batches: list[pa.RecordBatch] = []
    ragged = 0
    for block in blocks:
        progress(min(len(batches) * BLOCK / max(size, 1), 1))
        cells, unfit = parse((aligned(block) if layout.is_aligned else block).encode(), layout)
        for batch in cells.combine_chunks().to_batches():
            batches.append(_compact(batch, batches[0].schema if batches else None, *pairs))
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
        raise NoTracks(NO_ROWS)
    ragged += _swallowed(table, layout)
    unnamed = [name for name in layout.names if name.startswith(UNNAMED)]
    table = table.drop_columns([name for name in unnamed if table[name].null_count == len(table)])
    del batches
    return table.to_pandas(split_blocks=True, self_destruct=True, types_mapper=TEXT.get), ragged


def _swallowed(table: pa.Table, layout: Layout) -> int:
    """The rows that a stray quote has drawn into a cell."""
    chunks = [chunk for cells in table.columns for chunk in cells.chunks]
    texts = [getattr(chunk, "dictionary", chunk) for chunk in chunks if chunk.type != pa.float64()]
    texts = [text for text in texts if len(text) and b"\n" in text.buffers()[2].to_pybytes()]
    lines = (pc.list_slice(pc.split_pattern(text, "\n"), 1).flatten() for text in texts)
    separators = (np.array(pc.count_substring(each, layout.separator)) for each in lines)
    return sum(int((counts >= len(layout.names) - 1).sum()) for counts in separators)


def _compact(
    batch: pa.RecordBatch, first: pa.Schema | None, numbers: tuple[str, ...] = ()
) -> pa.RecordBatch:
    """Coordinates as numbers, and other text without the spaces around it.

    Each text is kept once, unless the `first` batch showed that a column's seldom repeat.
    """
    parts = {}
    if numbers:  # parsed as one, so that both get the same reading of commas
        parsed = parse_numbers(pa.concat_arrays([batch[name] for name in numbers]))
        parts = dict(zip(numbers, np.split(parsed, len(numbers)), strict=True))
    compact = []
    for name in batch.schema.names:
        if name in parts:
            compact.append(pa.array(parts[name], from_pandas=True))
        else:
            cells = trimmed(batch[name])
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
            is_plain = first.field(name).type == pa.string() if first else _are_times(cells)
            compact.append(cells if is_plain else cells.dictionary_encode())
    return pa.record_batch(compact, batch.schema.names)


def _are_times(cells: pa.Array) -> bool:
    """Whether they are date-times that seldom repeat."""
    some = cells[:1000].drop_null().unique()
    return (
        len(some) > 500
        and all(form_of(shape) for shape in Shapes(some).distinct)
        and ":" in some[0].as_py()
    )
