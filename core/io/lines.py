"""A line layer: one recording a feature, with M as its times where M is time."""

import re
from collections import Counter
from itertools import chain, compress

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..progress import Progress
from . import schema
from .coordinates import wrap
from .point_values import read_values
from .recorded import Recorded
from .settings import Reading
from .tables import columns
from .tables.times import EARLIEST, LATEST, UNITS, read_times, unix_unit
from .tables.values import as_numbers
from .wkb import NO_MEASURE, Vertices

# As MF-JSON and the converters from GPX to GeoJSON name them.
LISTS_OF_TIMES = ("datetimes", "coordtimes")


def read_lines(
    frame: pd.DataFrame, vertices: Vertices, crs: str, reading: Reading, progress: Progress
) -> Recorded:
    if all(name in frame for name in (*schema.IDS, "n_points", "travelled_m")):
        # GPX and KML leave out a field that is NULL throughout.
        lacking = [name for name in (*schema.LINE_FIELDS, *schema.TRIP_FIELDS) if name not in frame]
        frame = frame.assign(**dict.fromkeys(lacking, np.nan))
    frame, ours = schema.restore_own_layer(frame, are_lines=True)
    counts, names = np.diff(vertices.offsets), list(frame.columns)
    id_field = columns.lookup(names, "trajectory_id") or columns.lookup(names, "fid")
    if reading.id_field:
        id_field = columns.require(names, reading.id_field, "ID_FIELD")
    ids = frame[id_field] if id_field else pd.Series(np.arange(1, len(frame) + 1))

    t, interpolated, values = vertices.m, None, {}
    if ours:
        timed = frame["duration_s"].notna().to_numpy()
        if t is not None:
            t[(t < NO_MEASURE) | np.repeat(~timed, counts)] = np.nan
        if schema.INTERPOLATED_RANGES in frame:
            unchanged = as_numbers(frame["n_points"]) == counts
            ranges = frame[schema.INTERPOLATED_RANGES]
            interpolated = schema.read_ranges(ranges, vertices.offsets, unchanged)
        derived = {*schema.LINE_FIELDS, schema.INTERPOLATED_RANGES}
        if all(name in frame for name in schema.TRIP_FIELDS):
            derived |= {*schema.TRIP_FIELDS, schema.POINT_VALUES, schema.POINT_TIMES}
            frame = schema.restore_unknown_z(frame, vertices)
            if schema.POINT_VALUES in frame:
                values = read_values(frame[schema.POINT_VALUES], vertices.offsets, progress)
            if t is None and schema.POINT_TIMES in frame:
                times = read_values(frame[schema.POINT_TIMES], vertices.offsets, progress)
                t = as_numbers(times["t"]) if "t" in times else None
        if t is None and timed.any():
            derived -= {"start_time", "end_time"}
            progress.warn(
                "These lines had times, but their format keeps no M values. "
                "Save trajectories as a GeoPackage to keep their times."
            )
        frame = frame.drop(columns=list(derived), errors="ignore")
    elif t is None and (listing := columns.matching(names, LISTS_OF_TIMES)):
        t = _listed_times(frame[listing[0]], counts, progress)
        frame = frame if t is None else frame.drop(columns=listing[0])
    elif t is not None:
        t = _times_from_measures(t, vertices.offsets, progress)

    left_out = Counter({"features with no geometry": int((counts == 0).sum())})
    table = {"trajectory_id": ids, **dict(schema.attributes_of(frame, id_field, ours).items())}
    x = wrap(vertices.x, crs)
    return Recorded(
        x,
        vertices.y,
        t,
        vertices.z,
        counts,
        table,
        crs,
        values,
        interpolated=interpolated,
        left_out=left_out,
        applied={"id_field"},
    )


def _listed_times(column: pd.Series, counts: Ints, progress: Progress) -> Floats | None:
    """A list of times for each line, as a list or as its text, with one for each vertex."""
    texts = (cell if isinstance(cell, str) else str(np.asarray(cell).tolist()) for cell in column)
    lists = [re.findall(r"\d[-+:.\w ]*\w|\d", re.sub(r"^\(\d+:", "", text)) for text in texts]
    fits = np.array([len(times) for times in lists]) == counts
    if not fits.all():
        progress.warn(
            f"The field {column.name!r} does not hold a time for each vertex of "
            f"{(~fits).sum():,} lines, so those have no times."
        )
    if not fits.any():
        return None
    progress.info(f"Took the times from the lists in {column.name!r}.")
    t, cells = np.full(counts.sum(), np.nan), list(chain.from_iterable(compress(lists, fits)))
    t[np.repeat(fits, counts)] = read_times(pd.Series(cells, name=column.name)).seconds
    return t


def _times_from_measures(m: Floats, offsets: Ints, progress: Progress) -> Floats | None:
    """M is time on a line that starts at a recent Unix time. Chainage starts near 0."""
    counts = np.diff(offsets)
    unit = unix_unit(m[offsets[:-1][counts > 0]])
    if unit is None:
        if (m > 0).any():
            progress.info("The lines' M values are not Unix times, so the lines have no times.")
        return None
    progress.info(f"Read the lines' M values as Unix time in {unit}.")
    m /= UNITS[unit]
    m[(m < EARLIEST) | (m > LATEST)] = np.nan
    return m
