"""The rows of a text table as cells of text, so that ids stay as typed."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...arrays import Ints
from .header import SEPARATORS, Layout, split

RAGGED = "lines that do not fit the header"


def end_to_end(documents: list[bytes], layout: Layout) -> tuple[bytes, Ints]:
    """The files' lines of data, and how many each has.

    No file has more rows than lines, so if the totals agree, each has just so many.
    """
    skipped = layout.lines_before_data
    bodies = [b"".join(each.split(b"\n", skipped)[skipped:]).rstrip(b"\r\n") for each in documents]
    breaks = [np.count_nonzero(np.frombuffer(body, np.uint8) == ord("\n")) for body in bodies]
    return b"\n".join(bodies), np.array(breaks, np.int64) + 1


def parse_as(block: bytes, layout: Layout, types: dict[str, pa.DataType]) -> pa.Table | None:
    """These columns, unless a line or a cell does not fit them."""
    options = pyarrow.csv.ConvertOptions(
        column_types=types, include_columns=list(types), null_values=[]
    )
    try:
        return _read(block, layout, options)
    except pa.ArrowInvalid:
        return None


def parse(block: bytes, layout: Layout) -> tuple[pa.Table, int]:
    """Every cell as text, and a count of the lines that do not fit."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    schema = pa.schema([(name, pa.string()) for name in layout.names])
    table = _read(block, layout, pyarrow.csv.ConvertOptions(column_types=schema), set_aside)
    total = len(table) + len(odd)
    padded, ragged = _pad(odd, None if block.endswith(b"\n") else total - 1, layout)
    if padded:
        added = pa.table(list(map(list, zip(*padded.values(), strict=True))), schema=schema)
        places = np.r_[np.delete(np.arange(total), list(odd)), list(padded)]
        table = pa.concat_tables([table, added]).take(np.argsort(places))
    return table, ragged


def _read(
    block: bytes, layout: Layout, options: pyarrow.csv.ConvertOptions, on_odd_row: Any = None
) -> pa.Table:
    owned = pa.BufferOutputStream()  # so that Arrow's threads hold nothing of Python's
    owned.write(block or b"\n")
    return pyarrow.csv.read_csv(
        pa.BufferReader(owned.getvalue()),
        pyarrow.csv.ReadOptions(column_names=layout.names, block_size=1 << 30, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=on_odd_row
        ),
        options,
    )


def _pad(
    odd: dict[int, str], unfinished: int | None, layout: Layout
) -> tuple[dict[int, list[str]], int]:
    """The odd rows that only lack, or add, empty cells at the end; and a count of the rest."""
    padded: dict[int, list[str]] = {}
    ragged, width = 0, len(layout.names)
    for place, text in odd.items():
        if text.strip(SEPARATORS + "\0\x1a"):
            cells = [] if "\n" in text else split([text], layout.separator)[0]
            cut_off = place == unfinished and len(cells) < width and not padded
            if not cells or cut_off or any(cells[width:]):
                ragged += text.strip().count("\n") + 1
            else:
                padded[place] = (cells + [""] * width)[:width]
    return padded, ragged
