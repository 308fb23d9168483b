"""GPX 1.1. Lines and the points of trajectories become tracks, and other points waypoints."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Ints
from ...blocks import blocks, slices
from ...errors import InputError
from ...progress import Progress
from .. import schema
from ..point_values import read_values
from .fitting import PLACES, Fitted, true_vertices
from .texts import TEXT, decimals, joined, joined_runs, written

# GDAL reads extensions in its own namespace as fields.
HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" creator="TrajLab" '
    'xmlns="http://www.topografix.com/GPX/1/1" xmlns:ogr="http://osgeo.org/gdal">\n'
)
DESCRIPTIONS = ("name", "cmt", "desc", "src", "type")  # in the order that GPX requires
NAMED_BY = ("name", "trajectory_id", "hotspot_id")
NOT_IN_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
NOT_IN_NAME = re.compile("^(?=[0-9])|[^0-9A-Za-z_À-ÖØ-öø-\u02ff\u0386-\u1fff\u3041-\ud7ff]")

Columns = dict[str, pa.Array]


@dataclass(frozen=True, eq=False)
class _Points:
    x: Floats
    y: Floats
    z: Floats | None
    t: Floats | None
    values: Columns

    def elements(self, tag: str, rows: slice, *, are_described: bool = False) -> pa.Array:
        x = self.x[rows].round(PLACES)
        lon, lat = decimals((x + 180) % 360 - 180, PLACES), decimals(self.y[rows], PLACES)
        parts = [f'<{tag} lat="', lat, '" lon="', lon, '">']
        if self.z is not None:
            parts.append(_element("ele", decimals(self.z[rows], 3)))
        if self.t is not None:
            milliseconds = pa.array(np.rint(self.t[rows] * 1000), from_pandas=True).cast(pa.int64())
            parts.append(_element("time", written(milliseconds.cast(pa.timestamp("ms", "UTC")))))
        values = {name: column[rows] for name, column in self.values.items()}
        parts += _described(values) if are_described else _extensions(values)
        return joined(*parts, f"</{tag}>\n")


def write_gpx(layers: Iterable[Fitted], path: Path, progress: Progress) -> None:
    with path.open("wb") as file:
        file.write(HEAD.encode())
        for layer in layers:
            for elements in _elements(layer, progress):
                file.write(joined_runs(elements, np.array([0, len(elements)]), "")[0].as_buffer())
        file.write(b"</gpx>\n")


def _elements(layer: Fitted, progress: Progress) -> Iterator[pa.Array]:
    if "Polygon" in layer.geometry_type:
        raise InputError("GPX cannot hold polygons. Save as a GeoPackage.")
    if not len(layer):
        return
    at, layer = true_vertices(layer)
    fields = {name: layer.table[name].combine_chunks() for name in layer.table.column_names}
    if at.are_lines:
        texts = fields.pop(schema.POINT_VALUES, None)
        own = (
            {} if texts is None else read_values(texts.to_pandas(), at.offsets, progress.part(0, 0))
        )
        points = _Points(at.x, at.y, at.z, at.m, {name: pa.array(own[name]) for name in own})
        yield from _tracks(points, at.offsets, fields, progress)
    elif {*schema.IDS, *schema.VERTEX_FIELDS} <= fields.keys():
        starts = np.flatnonzero(fields["seq"].to_numpy() == 0)
        ids = {name: fields.pop(name).take(starts) for name in schema.IDS}
        own = {name: column for name, column in fields.items() if name not in schema.VERTEX_FIELDS}
        points = _Points(at.x, at.y, at.z, at.m, own)
        yield from _tracks(points, np.append(starts, len(layer)), ids, progress)
    else:
        places = _Points(at.x, at.y, at.z, at.m, fields)
        for rows in slices(len(layer), progress):
            yield places.elements("wpt", rows, are_described=True)


def _tracks(
    points: _Points, offsets: Ints, fields: Columns, progress: Progress
) -> Iterator[pa.Array]:
    for first, end in blocks(offsets, progress):
        elements = points.elements("trkpt", slice(offsets[first], offsets[end]))
        segments = joined_runs(elements, offsets[first : end + 1] - offsets[first], "")
        described = _described({name: column[first:end] for name, column in fields.items()})
        yield joined("<trk>", *described, "<trkseg>\n", segments, "</trkseg></trk>\n")


def _described(fields: Columns) -> list[pa.Array | str]:
    """GPX's own elements where it has them, and extensions for the rest."""
    own = {name: _text(fields[name]) for name in DESCRIPTIONS if name in fields}
    if names := [_text(fields[name]) for name in NAMED_BY if name in fields]:
        own["name"] = pc.coalesce(*names)
    others = {name: column for name, column in fields.items() if name not in DESCRIPTIONS}
    return [
        *(_element(name, own[name]) for name in DESCRIPTIONS if name in own),
        *_extensions(others),
    ]


def _extensions(fields: Columns) -> list[pa.Array | str]:
    elements = [
        _element(f"ogr:{NOT_IN_NAME.sub('_', name)}", _text(column))
        for name, column in fields.items()
    ]
    return ["<extensions>", *elements, "</extensions>"] if elements else []


def _element(tag: str, text: pa.Array) -> pa.Array:
    return joined(f"<{tag}>", text, f"</{tag}>").fill_null("")


def _text(column: pa.Array) -> pa.Array:
    if column.type not in (pa.string(), TEXT):
        return written(column)
    encoded = column.dictionary_encode()
    words = [escape(NOT_IN_TEXT.sub(" ", word), False) for word in encoded.dictionary.to_pylist()]
    return pa.array(words, TEXT).take(encoded.indices)
