"""The fields of TrajLab's own layers, and how they are told from a user's when read again."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Bools, Ints, offsets_from, ranges, run_of
from ..model import travel
from ..model.names import make_room
from .tables.shapes import Shapes
from .tables.values import as_numbers, as_text, spells
from .wkb import Vertices

IDS = ("trajectory_id", "source_id")
LINE_FIELDS = ("start_time", "end_time", "duration_s", "length_m", "n_points")
# Layers of format version 1 lack these, and may have a user's field of such a name.
TRIP_FIELDS = (*travel.FIELDS, "local_hour", "weekday")
POINT_VALUES, POINT_TIMES, UNKNOWN_Z = "point_values", "point_times", "unknown_z"
VERTEX_FIELDS = ("seq", "time", "speed", "heading", "interpolated")
INTERPOLATED_RANGES = "interpolated_ranges"
# Names that a GeoPackage or a GeoDataFrame needs for itself.
RESERVED = ("geometry", "geom", "fid")
# A Shapefile cuts these to ten letters.
LONG_NAMES = (
    "trajectory_id",
    "source_file",
    "cluster_size",
    "typical_length_m",
    "typical_duration_s",
)


def restore_own_layer(frame: pd.DataFrame, are_lines: bool) -> tuple[pd.DataFrame, bool]:
    """Whether TrajLab wrote this layer; if so, with its names whole and the format's fid gone."""
    long_names = (*LONG_NAMES, INTERPOLATED_RANGES if are_lines else "interpolated")
    whole = {name[:10]: name for name in (*long_names, POINT_VALUES, POINT_TIMES)}
    if are_lines and "travelled_" in frame:
        # Two of these names start alike, and a Shapefile numbers the second.
        whole |= {name[:10]: name for name in TRIP_FIELDS} | {"interpol_1": INTERPOLATED_RANGES}
    restored = frame.rename(columns={cut: name for cut, name in whole.items() if name not in frame})
    marks = ("duration_s", "n_points") if are_lines else ("seq", "time", "interpolated")
    if all(name in restored for name in (*IDS, *marks)):
        return restored.drop(columns="fid", errors="ignore"), True
    return frame, False


def attributes_of(frame: pd.DataFrame, id_field: str | None, ours: bool) -> pd.DataFrame:
    """The columns to carry along, renamed where they clash. Our own layer keeps `source_id`."""
    if id_field and id_field.lower() == "trajectory_id":
        frame = frame.drop(columns=id_field)
        return frame if ours else make_room(frame, "source_id")
    return make_room(frame, *IDS)


def restore_unknown_z(frame: pd.DataFrame, vertices: Vertices) -> pd.DataFrame:
    """Set Z to NaN, in place, where our own layer marks it unknown, and drop that field."""
    if UNKNOWN_Z not in frame or vertices.z is None:
        return frame
    if vertices.are_lines:
        unchanged = as_numbers(frame["n_points"]) == np.diff(vertices.offsets)
        vertices.z[read_ranges(frame[UNKNOWN_Z], vertices.offsets, unchanged)] = np.nan
    else:
        vertices.z[spells(frame[UNKNOWN_Z], "true", "1", "t")] = np.nan
    return frame.drop(columns=UNKNOWN_Z)


def write_ranges(flagged: Bools, offsets: Ints) -> pd.Series:
    """Each line's flagged vertices, counted from 0, as text such as "4-9,31-31"; else NULL."""
    before, after = np.r_[False, flagged[:-1]], np.r_[flagged[1:], False]
    before[offsets[:-1]] = after[offsets[1:] - 1] = False
    first, last = np.flatnonzero(flagged & ~before), np.flatnonzero(flagged & ~after)
    line = run_of(offsets, first)
    ends = (pa.array(vertex - offsets[line]).cast(pa.string()) for vertex in (first, last))
    counts = np.bincount(line, minlength=len(offsets) - 1)
    runs = pc.binary_join_element_wise(*ends, "-")
    lists = pa.LargeListArray.from_arrays(offsets_from(counts), runs, mask=pa.array(counts == 0))
    return pc.binary_join(lists, ",").to_pandas()


def read_ranges(column: pd.Series, offsets: Ints, unchanged: Bools) -> Bools:
    """The inverse of `write_ranges`, for the lines whose vertices are `unchanged`."""
    runs = pc.split_pattern(as_text(column), ",")
    well_formed = pa.array(Shapes(runs.flatten()).match(r"0{1,9}-0{1,9}"), pa.bool_())
    line = pc.list_parent_indices(runs).filter(well_formed).to_numpy()
    ends = pc.split_pattern(runs.flatten().filter(well_formed), "-").flatten()
    first, last = ends.cast(pa.int64()).to_numpy().reshape(-1, 2).T
    sound = unchanged[line] & (first <= last) & (last < np.diff(offsets)[line])
    flagged = np.zeros(offsets[-1], bool)
    flagged[ranges((offsets[line] + first)[sound], (last - first + 1)[sound])] = True
    return flagged
