"""Features to a file, in the format that its suffix names."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from ...blocks import slices
from ...errors import InputError, LimitError
from ...progress import UNWATCHED, Progress
from ..features import Features
from .delimited import write_csv
from .fitting import Fitted, fit
from .formats import files_of, format_of, holds_database, table_name
from .gpx import write_gpx
from .staging import Staging

ROWS_A_STEP, BYTES_A_STEP = 20_000, 1 << 24


def save(features: Features, path: str | os.PathLike[str], table: str | None = None) -> None:
    """An earlier file stays as it was unless this succeeds. A database keeps its other tables."""
    path, staging = Path(path), Staging()
    try:
        staged = staging.beside(path)
        if holds_database(path):
            if any(journal.exists() for journal in files_of(path.resolve())[1:]):
                raise InputError(f"Another program is changing {path}. Close it there first.")
            shutil.copyfile(path, staged)
        write([features], staged, table)
        with staging.placing():
            pass
    finally:
        staging.discard()


def write(
    blocks: Iterable[Features],
    path: Path,
    table: str | None,
    progress: Progress = UNWATCHED,
    options: Mapping[str, str] | None = None,
) -> None:
    """Straight to `path`. There is at least one block, and all have the same fields.

    `options` are GDAL's for the layer, beside the format's own.
    """
    form = format_of(path)
    once = replace(progress, log=cache(progress.log))  # each block has the same to say
    fitted = (fit(block, path, once) for block in blocks)
    first = next(fitted)
    require_fit(path, has_geometry=first.wkb is not None, rows=len(first))
    parts = _parts(chain([first], fitted), path, progress)
    if form.driver == "GPX":
        write_gpx(chain([first], fitted), path, progress)
    elif form.driver == "CSV":
        write_csv(first, parts, path)
    else:
        from .gdal_files import write_with_gdal  # pyogrio imports GeoPandas

        write_with_gdal(
            first, parts, path, table_name(path, table), {**form.options, **(options or {})}
        )


def require_fit(path: Path, *, has_geometry: bool = True, rows: int = 0) -> None:
    form = format_of(path)
    if form.driver is None:
        from .gdal_files import require_driver

        require_driver(path)
    if not (has_geometry or form.holds_tables):
        raise InputError(f"{path.name} cannot hold a table. Save as CSV or a GeoPackage.")
    if form.most_rows and rows > form.most_rows:
        raise LimitError(
            f"{path.name} can hold {form.most_rows:,} rows, and there are more. Save as CSV or a "
            "GeoPackage."
        )


def _parts(blocks: Iterable[Fitted], path: Path, progress: Progress) -> Iterator[Fitted]:
    total = 0
    for block in blocks:
        total += len(block)
        require_fit(path, rows=total)
        size = block.table.nbytes + (0 if block.wkb is None else block.wkb.nbytes)
        rows = min(BYTES_A_STEP * len(block) // max(size, 1) + 1, ROWS_A_STEP)
        yield from map(block.part, slices(max(len(block), 1), progress, rows))
