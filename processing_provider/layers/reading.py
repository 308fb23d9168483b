"""A layer's features as arrays: straight from its file where that gives the same result."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
from osgeo import gdal
from qgis.core import Qgis, QgsFeatureRequest, QgsFields, QgsGeometry, QgsWkbTypes

from ...core.io.features import Features
from ...core.io.read_features import from_features, from_pieces
from ...core.io.wkb import LINES_A_BATCH, POINTS_A_BATCH, gathered
from ...core.model.tracks import Tracks
from ...core.progress import Progress
from .columns import Kind, from_qgis, to_pandas
from .origin import Origin

FEATURES_A_STEP = 5_000
GEOMETRY = "\ngeometry"  # which no field is called
BULK_FORMATS = (".gpkg", ".fgb")
# Before it, GDAL's Arrow interface takes times that name no zone for UTC.
GDAL_WITH_TEXT_TIMES = 3_11_00_00

# The geometries as WKB, then one array a field.
Batch = list[pa.Array]


def read_layer(origin: Origin, progress: Progress) -> Features:
    return _gatherer(origin)(_pieces(origin, progress))


def read_tracks(origin: Origin, reading: dict[str, Any], progress: Progress) -> Tracks:
    gather, pieces = _gatherer(origin), _pieces(origin, progress.part(0, 0.6))
    rest = progress.part(0.6, 1)
    if _is_points(origin) or origin.features.wkbType() == Qgis.WkbType.NoGeometry:
        return from_pieces(pieces, lambda table: gather([table]), rest, **reading)
    return from_features(gather(pieces), progress=rest, **reading)


def _pieces(origin: Origin, progress: Progress) -> Iterator[pa.Table]:
    """The geometry, then the fields. There is at least one piece."""
    fields, total, done = origin.features.fields(), max(origin.features.featureCount(), 1), 0
    names = [GEOMETRY, *fields.names()]
    for batch in _bulk_batches(origin) if can_read_in_bulk(origin) else _feature_batches(origin):
        yield pa.table(batch, names)
        done += len(batch[0])
        progress(min(done / total, 1))
    if not done:
        yield pa.table([pa.array([], pa.binary()), *(pa.nulls(0) for _ in fields)], names)


def _gatherer(origin: Origin) -> Callable[[Iterable[pa.Table]], Features]:
    """What makes features of pieces, on any thread."""
    fields, kind = list(origin.features.fields()), QgsWkbTypes.linearType(origin.features.wkbType())
    kind_name = "None" if kind == Qgis.WkbType.NoGeometry else QgsWkbTypes.displayString(kind)

    def gather(pieces: Iterable[pa.Table]) -> Features:
        shapes, table = gathered(pieces, GEOMETRY)
        columns = zip(table.columns, fields, strict=True)
        attributes = {field.name(): to_pandas(column, field) for column, field in columns}
        frame = pd.DataFrame(attributes, index=pd.RangeIndex(len(shapes or ())), copy=False)
        return Features(frame, None if kind_name == "None" else shapes, kind_name, origin.crs)

    return gather


def can_read_in_bulk(origin: Origin) -> bool:
    kind = origin.features.wkbType()
    has_times = any(Kind(int(field.type())) == Kind.QDateTime for field in origin.features.fields())
    return (
        origin.is_whole_file
        and origin.provider == "ogr"
        and origin.path is not None
        and origin.path.suffix.lower() in BULK_FORMATS
        and kind not in (Qgis.WkbType.Unknown, Qgis.WkbType.NoGeometry)
        and not QgsWkbTypes.isCurvedType(kind)
        and (not has_times or int(gdal.VersionInfo()) >= GDAL_WITH_TEXT_TIMES)
        and all(_is_plain(field.typeName()) for field in origin.features.fields())
    )


def _is_plain(type_name: str) -> bool:
    """Lists and JSON are left to QGIS, which gives them a type of its own."""
    return not type_name.endswith(("List", "JSON"))


def _bulk_batches(origin: Origin) -> Iterator[Batch]:
    # QGIS's own GDAL, not pyogrio's: two SQLite libraries on one file would break its locks.
    with gdal.ExceptionMgr(), gdal.OpenEx(str(origin.path), gdal.OF_VECTOR) as dataset:
        layer = dataset.GetLayer(origin.table or 0)
        names = [layer.GetGeometryColumn() or "wkb_geometry", *origin.features.fields().names()]
        size = POINTS_A_BATCH if _is_points(origin) else LINES_A_BATCH
        options = ["DATETIME_AS_STRING=YES", f"MAX_FEATURES_IN_BATCH={size}"]
        with layer.GetArrowStreamAsPyArrow(options) as stream:
            for batch in stream:
                yield [batch.field(name) for name in names]


def _is_points(origin: Origin) -> bool:
    return QgsWkbTypes.geometryType(origin.features.wkbType()) == Qgis.GeometryType.Point


def _feature_batches(origin: Origin) -> Iterator[Batch]:
    fields: QgsFields = origin.features.fields()
    features = origin.features.getFeatures(
        QgsFeatureRequest(), Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
    )
    is_points = _is_points(origin)
    while rows := [
        (_wkb(feature.geometry(), may_curve=not is_points), *feature.attributes())
        for feature in islice(features, FEATURES_A_STEP)
    ]:
        wkb, *columns = zip(*rows, strict=True)
        yield [pa.array(wkb, pa.binary()), *map(from_qgis, columns, fields)]


def _wkb(geometry: QgsGeometry, *, may_curve: bool) -> bytes | None:
    if may_curve and QgsWkbTypes.isCurvedType(geometry.wkbType()):
        geometry = QgsGeometry(geometry.constGet().segmentize())
    return geometry.asWkb().data() or None
