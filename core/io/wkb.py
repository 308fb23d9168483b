"""ISO WKB to flat columns and back, in bulk. Shapely would drop M before version 2.1."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Bools, Floats, Ints, offsets_from
from ..blocks import blocks, by_blocks
from ..columns import Column
from ..errors import InputError
from ..jit import kernel
from ..progress import UNWATCHED, Progress

POINT, LINE, MULTIPOINT, MULTILINE = 1, 2, 4, 5
CURVES = (8, 9, 11)
NAMES = {POINT: "Point", LINE: "LineString"}
HEADER = 5  # byte order and type
COUNT = 4
LINES_A_BATCH, POINTS_A_BATCH = 2_000, 65_536  # to ask of GDAL
WITH_Z, WITH_M = 1000, 2000
NO_MEASURE = -1e38  # in a Shapefile, any M below this is NULL


@dataclass(frozen=True, eq=False)
class Vertices:
    """Feature `i` has the vertices `offsets[i]` to `offsets[i + 1]`, its parts end to end."""

    x: Floats
    y: Floats
    z: Floats | None
    m: Floats | None
    offsets: Ints
    are_lines: bool


def gathered(
    pieces: Iterable[pa.Table], column: str | None
) -> tuple[pa.LargeBinaryArray | None, pa.Table]:
    """The geometries in this column, without holding them all in memory; and the other columns."""
    sizes, data, rests = Column(np.empty(0, np.int64)), Column(np.empty(0, np.uint8)), []
    for piece in pieces:
        for batch in piece[column].chunks if column else ():
            shapes = getattr(batch, "storage", batch).cast(pa.large_binary()).fill_null(b"")
            bounds = np.frombuffer(shapes.buffers()[1], np.int64)[shapes.offset :][
                : len(shapes) + 1
            ]
            sizes.add(np.diff(bounds))
            content = np.frombuffer(shapes.buffers()[2] or b"", np.uint8)
            data.add(content[bounds[0] : bounds[-1]].copy())
        rest = piece.drop_columns(column or [])
        # Copies, as a view of any one column keeps the whole batch in memory.
        copies = [pa.concat_arrays(each.chunks) for each in rest.columns]
        rests.append(pa.table(copies, schema=rest.schema))
    return as_array(sizes.whole(), data.whole()) if column else None, pa.concat_tables(rests)


def decode(wkb: pa.LargeBinaryArray, progress: Progress = UNWATCHED) -> Vertices:
    """The vertices of points or of lines. A null geometry has none."""
    _, bounds, buffer = wkb.buffers()
    starts = np.frombuffer(bounds, np.int64)[wkb.offset :][: len(wkb) + 1]
    present = (np.diff(starts) > 0) & wkb.is_valid().to_numpy(zero_copy_only=False)
    if not present.any():
        return Vertices(np.empty(0), np.empty(0), None, None, np.zeros_like(starts), False)
    data = np.frombuffer(buffer, np.uint8)
    starts = starts[:-1][present]

    kind = _read(data, starts + 1, "u4", data[starts] == 0)
    progress(0)
    shapes = set(np.flatnonzero(np.bincount(kind % 1000)).tolist())
    are_lines = shapes <= {LINE, MULTILINE}
    if not are_lines and not shapes <= {POINT, MULTIPOINT}:
        raise InputError(
            "The layer holds polygons, curves or a mix of shapes. Give a layer of only points or "
            "only lines."
        )
    part_starts, first_part = starts, np.arange(len(starts) + 1)
    if shapes & {MULTIPOINT, MULTILINE}:
        part_starts, first_part = _find_parts(data, starts, kind, are_lines)
        kind = np.repeat(kind, np.diff(first_part))

    big_endian = data[part_starts] == 0
    part_offsets = offsets_from(_vertex_counts(data, part_starts, are_lines))
    progress(0)
    any_z, any_m = _has_z(kind).any(), _has_m(kind).any()
    numbers = _at_every_byte(data, "<f8")
    numbers.flags.writeable = False  # always, or the kernel would compile twice

    def of_block(first: int, end: int) -> list[Floats]:
        parts, counts = slice(first, end), np.diff(part_offsets[first : end + 1])
        starts, size = part_starts[parts] + HEADER + COUNT * are_lines, _vertex_size(kind[parts])
        everywhere, columns = np.ones(len(counts), bool), []
        for wanted, has, place in (
            (True, everywhere, 0),
            (True, everywhere, 8),
            (any_z, _has_z(kind[parts]), 16),
            (any_m, _has_m(kind[parts]), size - 8),
        ):
            values = np.empty(counts.sum() * wanted, "<f8")
            if wanted:
                _collect(numbers, counts, starts + place * has, size, values)
                if big_endian[parts].any():
                    values = np.where(
                        np.repeat(big_endian[parts], counts), values.byteswap(), values
                    )
                if not has.all():
                    values[np.repeat(~has, counts)] = np.nan
            columns.append(values)
        return columns

    x, y, z, m = by_blocks(part_offsets, of_block, progress)

    counts = np.zeros(len(wkb), np.int64)
    counts[present] = np.diff(part_offsets[first_part])
    return Vertices(
        x, y, z if any_z else None, m if any_m else None, offsets_from(counts), are_lines
    )


def encode(vertices: Vertices, progress: Progress = UNWATCHED) -> tuple[pa.LargeBinaryArray, str]:
    """A LineString or a Point a feature, and the name of their type."""
    kind = type_name(vertices.are_lines, vertices.z is not None, vertices.m is not None)
    return as_array(*pack(vertices, progress)), kind


def type_name(are_lines: bool, has_z: bool, has_m: bool) -> str:
    return NAMES[LINE if are_lines else POINT] + "Z" * has_z + "M" * has_m


def as_array(sizes: Ints, data: np.ndarray) -> pa.LargeBinaryArray:
    """Of what `pack` gives, without a copy. A feature of no bytes is null."""
    buffers = [
        None if sizes.all() else pa.array(sizes > 0).buffers()[1],
        pa.py_buffer(offsets_from(sizes)),
        pa.py_buffer(data),
    ]
    return pa.Array.from_buffers(pa.large_binary(), len(sizes), buffers)


def pack(vertices: Vertices, progress: Progress = UNWATCHED) -> tuple[Ints, np.ndarray]:
    """The number of bytes of each feature, and those bytes end to end."""
    has_z, has_m = vertices.z is not None, vertices.m is not None
    columns = [c for c in (vertices.x, vertices.y, vertices.z, vertices.m) if c is not None]
    shape, offsets = LINE if vertices.are_lines else POINT, vertices.offsets
    size, header = 8 * len(columns), HEADER + COUNT * vertices.are_lines
    counts = np.diff(offsets)
    bounds = offsets_from(header + size * counts)
    data, starts = np.empty(bounds[-1], np.uint8), bounds[:-1]

    data[starts] = 1  # little-endian
    _at_every_byte(data, "<u4")[starts + 1] = shape + WITH_Z * has_z + WITH_M * has_m
    if vertices.are_lines:
        _at_every_byte(data, "<u4")[starts + HEADER] = counts
    for first, end in blocks(offsets, progress):
        run, own = slice(offsets[first], offsets[end]), counts[first:end].astype(np.int64)
        for index, column in enumerate(columns):
            values = np.require(column[run], "<f8", ("C", "W"))
            places = starts[first:end] + header + 8 * index
            _spread(values, own, places, size, _at_every_byte(data, "<f8"))
    return np.diff(bounds), data


@kernel
def _spread(values: Floats, counts: Ints, places: Ints, step: int, out: Floats) -> None:
    """So many of the values from each place on, a `step` apart."""
    done = 0
    for run in range(len(counts)):
        for k in range(counts[run]):
            out[places[run] + k * step] = values[done + k]
        done += counts[run]


@kernel
def _collect(numbers: Floats, counts: Ints, places: Ints, steps: Ints, values: Floats) -> None:
    """The inverse of `_spread`, with a step for each run."""
    done = 0
    for run in range(len(counts)):
        for k in range(counts[run]):
            values[done + k] = numbers[places[run] + k * steps[run]]
        done += counts[run]


def has_curves(wkb: pa.LargeBinaryArray) -> bool:
    headers = pc.unique(pc.binary_slice(wkb, 0, HEADER)).drop_null().to_pylist()
    kinds = (int.from_bytes(header[1:], "little" if header[0] else "big") for header in headers)
    return any(kind % 1000 in CURVES for kind in kinds)


def _find_parts(data: np.ndarray, starts: Ints, kind: Ints, are_lines: bool) -> tuple[Ints, Ints]:
    """Where every part starts, and which parts each feature has."""
    multi = kind % 1000 >= MULTIPOINT
    counts = np.ones(len(starts), np.int64)
    counts[multi] = _read(data, starts[multi] + HEADER, "u4", data[starts[multi]] == 0)
    first_part = offsets_from(counts)
    part_starts = np.empty(first_part[-1], np.int64)
    cursor, size = starts + multi * (HEADER + COUNT), _vertex_size(kind)
    left = np.arange(len(starts))
    for part in range(counts.max()):  # a part's place follows from the length of the one before
        left = left[counts[left] > part]
        part_starts[first_part[left] + part] = cursor[left]
        vertices = _vertex_counts(data, cursor[left], are_lines)
        cursor[left] += HEADER + COUNT * are_lines + vertices * size[left]
    return part_starts, first_part


def _vertex_counts(data: np.ndarray, starts: Ints, are_lines: bool) -> Ints:
    if not are_lines:
        return np.ones(len(starts), np.int64)
    return _read(data, starts + HEADER, "u4", data[starts] == 0).astype(np.int64)


def _has_z(kind: Ints) -> Bools:
    return kind // WITH_Z % 2 == 1


def _has_m(kind: Ints) -> Bools:
    return kind >= WITH_M


def _vertex_size(kind: Ints) -> Ints:
    return (16 + 8 * _has_z(kind) + 8 * _has_m(kind)).astype(np.int64)


def _at_every_byte(data: np.ndarray, dtype: str) -> np.ndarray:
    """A view whose item `i` is the number that starts at byte `i`."""
    return np.ndarray(max(len(data) - np.dtype(dtype).itemsize + 1, 0), dtype, data, strides=(1,))


def _read(data: np.ndarray, at: Ints, dtype: str, big_endian: Bools) -> np.ndarray:
    values = _at_every_byte(data, "<" + dtype)[at]
    return np.where(big_endian, values.byteswap(), values) if big_endian.any() else values
