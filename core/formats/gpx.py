"""Finds the tracks and routes of a GPX file, with whatever values their points carry."""

import html
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..ground import WGS84
from ..progress import Progress
from .columns import free_names
from .recorded import Columns, Recorded
from .schema import IDS
from .times import parse_times
from .values import is_blank, parse_numbers
from .xml_tags import NOT_GPX, POINTS, Elements, index_elements

TRACK_FIELDS = ("name", "type", "desc", "cmt", "src")


def read_gpx(
    document: bytes, name: str, progress: Progress, numbers: Collection[int] | None = None
) -> Recorded:
    """A recording for each track and each route. Times that name no zone are UTC.

    With `numbers`, only those `trk` elements, counted from 0.
    """
    elements = index_elements(document, progress)
    if not elements.named("gpx").any():
        raise InputError(NOT_GPX)
    is_track = elements.named("trk", "rte")
    track_of = _container(elements, is_track)
    is_point = elements.named(*POINTS) & (track_of >= 0)
    points = np.flatnonzero(is_point)
    if not len(points):
        waypoints = elements.named("wpt").sum()
        held = f"only waypoints ({waypoints:,})" if waypoints else "no points"
        raise InputError(f"It holds {held}, and a trajectory needs a track or a route.")
    progress(0.6)

    lon, lat = map(parse_numbers, elements.attributes(points, "lon", "lat"))
    point_of = _container(elements, is_point)
    t, z, attributes = _point_values(elements, points, point_of, progress)

    counts = np.bincount(track_of[points], minlength=is_track.sum())
    filled = np.flatnonzero(counts)
    ids = [name] if len(filled) == 1 else [f"{name}/{n + 1}" for n in range(len(filled))]
    table: Columns = {"trajectory_id": ids}
    track_level = elements.level[is_track][track_of]
    own = np.flatnonzero(elements.is_leaf & (track_of >= 0) & (elements.level == track_level + 1))
    for element, text in zip(own, elements.text(own).to_pylist(), strict=True):
        field, track = elements.names[elements.kind[element]], track_of[element]
        if field in TRACK_FIELDS and counts[track] and text.strip():
            values = table.setdefault(field, [None] * len(filled))
            values[np.searchsorted(filled, track)] = html.unescape(text.strip())

    names = free_names(attributes, (*IDS, "source_file"))
    names = [f"point_{field}" if field in TRACK_FIELDS else field for field in names]
    attributes = dict(zip(names, attributes.values(), strict=True))
    lon[np.abs(lon) > 360] = lat[np.abs(lat) > 90] = np.nan
    wanted, rows = np.ones(len(counts), bool), None
    if numbers is not None:
        is_trk = elements.named("trk")[is_track]
        wanted = is_trk & np.isin(np.cumsum(is_trk) - 1, list(numbers))
        rows = np.flatnonzero(np.repeat(wanted, counts))
    left_out = Counter({"tracks with no points": int((wanted & (counts == 0)).sum())})
    counts = (counts * wanted)[filled]
    return Recorded(lon, lat, t, z, counts, table, WGS84, attributes, rows, left_out=left_out)


def _container(elements: Elements, chosen: Bools) -> Ints:
    """Which of the chosen elements, counted from 0, each element is or is inside; else -1."""
    if not chosen.any():
        return np.full(len(chosen), -1)
    latest = np.cumsum(chosen) - 1
    left = np.cumsum((elements.level <= elements.level[chosen][latest]) & ~chosen)
    return np.where(left == left[chosen][latest], latest, -1)


def _point_values(
    elements: Elements, points: Ints, point_of: Ints, progress: Progress
) -> tuple[Floats | None, Floats | None, Columns]:
    """The points' times, their elevations, and their other values at any depth of extension."""
    leaves = np.flatnonzero(elements.is_leaf & (point_of >= 0))
    is_child = elements.level[leaves] == elements.level[points][point_of[leaves]] + 1
    kinds = 2 * elements.kind[leaves] + is_child
    t, z, attributes, count = None, None, {}, len(points)
    for kind in pd.unique(kinds):
        progress(0.8)
        chosen, name = leaves[kinds == kind], elements.names[kind // 2]
        if (kind % 2 == 0 and name in ("time", "ele")) or name in attributes:
            name = f"extension_{name}"
        if name in ("extensions", *POINTS):  # empty ones
            continue
        chosen = chosen[np.diff(point_of[chosen], prepend=-1) > 0]  # a point's first of its name
        text = elements.text(chosen)
        if name == "time":
            times = parse_times(pc.utf8_trim_whitespace(text))
            if times.unreadable:
                progress.warn(f"{times.unreadable:,} of its times could not be read.")
            t = _spread(times.seconds, point_of[chosen], count)
            continue
        numbers = parse_numbers(text)
        unread = np.isnan(numbers)
        if name == "ele":
            z = _spread(numbers, point_of[chosen], count)
        elif name not in TRACK_FIELDS and (not unread.any() or is_blank(text.filter(unread)).all()):
            attributes[name] = _spread(numbers, point_of[chosen], count)
        else:
            attributes[name] = _spread_text(text, point_of[chosen], count)
    return t, z, attributes


def _spread(values: Floats, points: Ints, count: int) -> Floats:
    column = np.full(count, np.nan)
    column[points] = values
    return column


def _spread_text(text: pa.Array, points: Ints, count: int) -> pd.Categorical:
    encoded = text.dictionary_encode()
    words = [html.unescape(word.strip()) or None for word in encoded.dictionary.to_pylist()]
    taken = np.full(count, -1)
    taken[points] = encoded.indices.to_numpy()
    return pd.Categorical(words).take(taken, allow_fill=True)
