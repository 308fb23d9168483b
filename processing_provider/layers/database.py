"""Tables into a GeoPackage or SQLite file that exists, and that QGIS may have open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from osgeo import gdal, ogr
from qgis.core import QgsFeedback

from ...core.errors import Cancelled, TrajLabError
from ...core.io.writers.formats import table_name

STYLES = "layer_styles"


def tables_of(path: Path) -> list[str]:
    with _explained(path), _opened(path) as dataset:
        return [name for name in _names(dataset) if name != STYLES]


def end_logging(path: Path) -> None:
    """Saving a style turns on SQLite's write-ahead log, which needs a writable, local disk."""
    with _explained(path), _opened(path, gdal.OF_UPDATE) as dataset:
        dataset.ReleaseResultSet(dataset.ExecuteSQL("PRAGMA journal_mode = DELETE"))


def add_spatial_index(path: Path, table: str | None) -> None:
    """Unlike pyogrio, which builds it on closing, this lets QGIS's other threads run meanwhile."""
    with _explained(path), _opened(path, gdal.OF_UPDATE) as dataset:
        layer = dataset.GetLayer(table_name(path, table))
        names = ", ".join(map(_quoted, (layer.GetName(), layer.GetGeometryColumn())))
        dataset.ReleaseResultSet(dataset.ExecuteSQL(f"SELECT CreateSpatialIndex({names})"))


@contextmanager
def merging(staged: Path, path: Path, feedback: QgsFeedback) -> Iterator[None]:
    """Moves the tables of `staged` in one transaction, which counts only if the body succeeds."""
    with _explained(path):
        dataset = _opened(path, gdal.OF_UPDATE)
    try:
        with _explained(path):
            dataset.StartTransaction()
            _copy(staged, dataset, feedback)
            dataset.FlushCache()
        staged.unlink()
        yield
        with _explained(path):
            dataset.CommitTransaction()
    except BaseException:
        with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():  # one is enough
            dataset.RollbackTransaction()
            dataset.Close()
        if feedback.isCanceled():
            raise Cancelled from None
        raise
    with _explained(path):
        dataset.Close()


def _copy(staged: Path, dataset: gdal.Dataset, feedback: QgsFeedback) -> None:
    with _opened(staged) as source:
        for name in _names(source):
            if name == STYLES and dataset.GetLayerByName(STYLES) is not None:
                for style in source.GetLayer(STYLES):
                    _make_way(dataset, style["f_table_name"], style["styleName"])
            gdal.VectorTranslate(
                dataset,
                source,
                options=_options(source.GetLayer(name), dataset),
                layers=[name],
                transactionSize=0,
                callback=lambda *_: not feedback.isCanceled(),
            )


def _options(layer: ogr.Layer, dataset: gdal.Dataset) -> list[str]:
    if layer.GetName() == STYLES:
        return ["-append", "-unsetFid"]
    if dataset.GetDriver().GetDescription() == "SQLite":
        return ["-overwrite", "-lco", "LAUNDER=NO"]
    return ["-overwrite"]


def _make_way(dataset: gdal.Dataset, table: str, style: str) -> None:
    """An earlier style of its name goes. The user's others stay, but not as the default."""
    chosen = f"f_table_name = {_quoted(table)}"
    dataset.ExecuteSQL(f"DELETE FROM {STYLES} WHERE {chosen} AND styleName = {_quoted(style)}")  # nosec
    dataset.ExecuteSQL(f"UPDATE {STYLES} SET useAsDefault = 0 WHERE {chosen}")  # nosec


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _opened(path: Path, mode: int = gdal.OF_READONLY) -> gdal.Dataset:
    # QGIS's own GDAL, not pyogrio's: two SQLite libraries on one file would break its locks.
    return gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_RASTER | mode)


def _names(dataset: gdal.Dataset) -> list[str]:
    return [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        with gdal.ExceptionMgr(), ogr.ExceptionMgr():
            yield
    except RuntimeError as error:
        cause = str(error).rpartition("failed: ")[2]  # GDAL quotes each statement that failed
        raise TrajLabError(f"Could not write {path}: {cause}") from None
