"""Attribute values between QGIS, Arrow and pandas."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, QMetaType, Qt, QTime, QVariant

Kind = QMetaType.Type
ISO = Qt.DateFormat.ISODateWithMs
ARROW_TYPES = {
    Kind.Bool: pa.bool_(),
    Kind.Int: pa.int64(),
    Kind.LongLong: pa.int64(),
    Kind.Double: pa.float64(),
    Kind.QDate: pa.date32(),
    Kind.QTime: pa.time32("ms"),
    Kind.QByteArray: pa.binary(),
}
_as_json = partial(json.dumps, ensure_ascii=False, default=str)
FROM_QT: dict[type, Callable[[Any], Any]] = {
    QVariant: lambda null: None,
    QDate: lambda date: date.toPyDate() if date.isValid() else None,
    QTime: lambda time: time.toPyTime() if time.isValid() else None,
    # As text, so that a time which names no zone is not taken for this computer's local time.
    QDateTime: lambda moment: moment.toString(ISO) or None,
    QByteArray: bytes,
    # QGIS unpacks text that is JSON, such as the settings on routes in a GeoJSON file.
    list: _as_json,
    dict: _as_json,
}


def arrow_type(field: QgsField) -> pa.DataType:
    return ARROW_TYPES.get(Kind(int(field.type())), pa.string())


def from_qgis(values: tuple[Any, ...], field: QgsField) -> pa.Array:
    plain = [FROM_QT[type(value)](value) if type(value) in FROM_QT else value for value in values]
    return pa.array(plain).cast(arrow_type(field))


def to_pandas(column: pa.ChunkedArray, field: QgsField) -> pd.Series:
    """A column as read, with date-times as text, in the type that its field declares."""
    column = column.cast(arrow_type(field))
    if Kind(int(field.type())) == Kind.QDateTime:
        # Text that mixes times with and without a zone fails both casts; the core can read it.
        for moments in (pa.timestamp("ms", "UTC"), pa.timestamp("ms")):
            with suppress(pa.ArrowInvalid):
                return column.cast(moments).to_pandas()
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return column.to_pandas(types_mapper=nullable.get if column.null_count else None)


def fields_of(table: pa.Table) -> QgsFields:
    kinds = {arrow: qt for qt, arrow in ARROW_TYPES.items()}
    fields = QgsFields()
    for column in table.schema:
        other = Kind.QDateTime if pa.types.is_timestamp(column.type) else Kind.QString
        fields.append(QgsField(column.name, kinds.get(column.type, other)))
    return fields


def to_qgis(column: pa.ChunkedArray) -> list[Any]:
    convert: Any
    if pa.types.is_timestamp(column.type) and column.type.tz:
        column = column.cast(pa.int64())

        def convert(milliseconds: int) -> QDateTime:
            return QDateTime.fromMSecsSinceEpoch(milliseconds, Qt.TimeSpec.UTC)
    elif pa.types.is_timestamp(column.type):
        convert = QDateTime
    else:
        convert = {pa.date32(): QDate, pa.time32("ms"): QTime, pa.binary(): QByteArray}.get(
            column.type
        )
    values = column.to_pylist()
    return [None if value is None else convert(value) for value in values] if convert else values
