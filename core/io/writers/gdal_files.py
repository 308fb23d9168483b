"""The formats that GDAL writes, in bulk through its Arrow interface."""

import io
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyogrio
from pyogrio.util import vsi_path

from ...errors import InputError, TrajLabError
from .fitting import GEOMETRY, Fitted
from .formats import FORMATS, format_of

# GDAL reports each field of a Shapefile that it shortens or makes text, and pyogrio each M.
warnings.filterwarnings("ignore", "Normalized|Field .* created as", RuntimeWarning, "pyogrio")
warnings.filterwarnings("ignore", "Measured", UserWarning, "pyogrio")


def require_driver(path: Path) -> None:
    try:
        pyogrio.detect_write_driver(path.name)
    except ValueError:
        raise InputError(
            f"The format of {path.name} cannot be written here. Use one of {', '.join(FORMATS)}."
        ) from None


def write_with_gdal(
    first: Fitted, parts: Iterable[Fitted], path: Path, table: str, options: dict[str, str]
) -> None:
    if format_of(path).is_buffered:
        content = io.BytesIO()
        _write(first, parts, path, content, table, options)
        path.write_bytes(content.getbuffer())
    elif vsi_path(str(path)) == str(path):
        _write(first, parts, path, str(path), table, options)
    else:  # pyogrio takes a path with "!" for one into an archive
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, f"layer{path.suffix}")
            if path.exists():
                shutil.copyfile(path, plain)
            _write(first, parts, path, str(plain), table, options)
            for made in Path(folder).iterdir():
                shutil.copyfile(made, path.with_suffix(made.suffix))


def _write(
    first: Fitted,
    parts: Iterable[Fitted],
    path: Path,
    target: str | io.BytesIO,
    table: str,
    options: dict[str, str],
) -> None:
    form = format_of(path)
    stopped: list[BaseException] = []
    rows = 0

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal rows
        try:
            for part in parts:
                rows += len(part)
                yield from _with_geometry(part).to_batches()
        except Exception as error:  # on its way through GDAL it would lose its type
            stopped.append(error)
            raise

    try:
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(
                _with_geometry(first.part(slice(0))).schema, batches()
            ),
            target,
            layer=table,
            driver=form.driver,
            geometry_name=None if first.wkb is None else GEOMETRY,
            geometry_type=None if first.wkb is None else _gdal_type(first.geometry_type),
            crs=first.crs,
            layer_options=options,
        )
        if isinstance(target, str) and rows:
            _read_the_end(target, table if form.is_database else None, rows)
    except (RuntimeError, ValueError, pyogrio._err.CPLE_BaseError) as error:
        raise (*stopped, TrajLabError(f"Could not write {path.name}: {error}"))[0] from None


def _read_the_end(path: str, table: str | None, rows: int) -> None:
    """What GDAL fails to write as it closes a file is not reported."""
    _, ids, shapes, _ = pyogrio.raw.read(
        path, table, skip_features=rows - 1, return_fids=True, datetime_as_string=True
    )
    if len(ids) != 1 or (shapes is not None and shapes[0] is None):
        raise ValueError("its end is missing. Is the disk full?")


def _with_geometry(part: Fitted) -> pa.Table:
    if part.wkb is None:
        return part.table
    shapes = pa.concat_arrays([part.wkb]).cast(pa.binary())  # not every driver takes the large kind
    return pa.table([*part.table.columns, shapes], [*part.table.column_names, GEOMETRY])


def _gdal_type(kind: str) -> str:
    """In pyogrio's spelling."""
    shape = kind.rstrip("ZM")
    names = {"": "{}", "Z": "{} Z", "M": "Measured {}", "ZM": "Measured 3D {}"}
    return "PointM" if kind == "PointM" else names[kind.removeprefix(shape)].format(shape)
