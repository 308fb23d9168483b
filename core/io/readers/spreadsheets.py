"""XLSX and ODS workbooks. Each sheet is read as the CSV file that it would be saved as."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from ...errors import InputError, TrajLabError
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import NoTracks, Recorded, join
from ..settings import Request
from ..tables.columns import listed
from .delimited import read_text


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    sheets = dict(_sheets(entry, progress))
    parts, skipped = {}, {}
    for done, (sheet, text) in enumerate(sheets.items()):
        share = progress.part(0.5 + done / len(sheets) / 2, 0.5 + (done + 1) / len(sheets) / 2)
        try:
            as_saved = replace(request, encoding="UTF-8")
            parts[sheet] = read_text(io.BytesIO(text), len(text), entry.stem, as_saved, share)
        except NoTracks as error:
            skipped[sheet] = error
        except TrajLabError as error:
            raise type(error)(f"Sheet {sheet!r}: {error}") from None
    if not parts:
        raise next(iter(skipped.values()), NoTracks("It is empty."))
    if skipped:
        progress.info(f"Sheets with no coordinates were passed over: {listed(list(skipped))}.")
    for sheet, part in parts.items():
        if len(parts) > 1 and list(part.table["trajectory_id"]) == [entry.stem]:
            part.table["trajectory_id"] = [f"{entry.stem}/{sheet}"]
    return join(enumerate(parts.values()))


def _sheets(entry: Entry, progress: Progress) -> Iterator[tuple[str, bytes]]:
    import pyogrio

    content = entry.whole(progress)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entry.allowance.spend(sum(member.file_size for member in archive.infolist()))
            books = (archive.read(name) for name in archive.namelist() if name == "xl/workbook.xml")
            if any(re.search(rb"date1904=.(1|true)", book) for book in books):
                raise ValueError("it counts its dates from 1904. Save it as CSV.")  # GDAL misreads
        # GDAL tells a workbook from an archive only by its name.
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"workbook{entry.kind}")
            path.write_bytes(content)
            for sheet, _ in pyogrio.list_layers(path):
                progress(0.25)
                _, table = pyogrio.read_arrow(path, sheet, FIELD_TYPES="STRING")
                # Where GDAL sees no header, as under a title, it numbers the columns itself.
                has_header = not all(name.startswith("Field") for name in table.column_names)
                text = pa.BufferOutputStream()
                pyarrow.csv.write_csv(
                    table, text, pyarrow.csv.WriteOptions(include_header=has_header)
                )
                yield sheet, text.getvalue().to_pybytes()
    except (RuntimeError, ValueError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"It cannot be read as a workbook: {error}") from None
