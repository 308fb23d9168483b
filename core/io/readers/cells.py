"""The rows of a text table as cells of text, so that ids stay as typed."""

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
    counts = np.array([body.count(b"\n") + 1 for body in bodies], np.int64)
    return b"\n".join(bodies), counts


def parse(block: bytes, layout: Layout) -> tuple[pa.Table, int]:
    """Every cell as text, and a count of the lines that do not fit."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    owned = pa.BufferOutputStream()  # so that Arrow's threads hold nothing of Python's
    owned.write(block or b"\n")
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
    padded, ragged = _pad(odd, None if block.endswith(b"\n") else total - 1, layout)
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
            cells = [] if "\n" in text else split([text], layout.separator)[0]
            cut_off = place == unfinished and len(cells) < width and not padded
            if not cells or cut_off or any(cells[width:]):
                ragged += text.strip().count("\n") + 1
            else:
                padded[place] = (cells + [""] * width)[:width]
    return padded, ragged
