"""Finds the tracks and routes of a GPX file, with whatever values their points carry."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from ...arrays import Bools, Floats, Ints
from ...errors import InputError, TrajLabError
from ...model.ground import WGS84
from ...progress import Progress
from ..recorded import Columns, Recorded
from ..schema import IDS
from ..tables.numbers import parse_numbers
from ..tables.times import parse_times
from ..tables.values import filled, trimmed
from .gpx_elements import NOT_GPX, POINTS, Elements, flatten, parse

TRACK_FIELDS = ("name", "type", "desc", "cmt", "src")


def read_gpx(
    document: bytes, name: str, progress: Progress, numbers: Collection[int] | None = None
) -> Recorded:
    """A recording for each track and each route. Times that name no zone are UTC.

    With `numbers`, only those `trk` elements, counted from 0.
    """
    joined = re.split(rb"</gpx>(?=\s*<(?:\?xml|gpx))", document)  # files put end to end
    parts = [part + b"</gpx>" for part in joined[:-1]] + joined[-1:]
    elements = flatten([parse(part, progress) for part in parts], progress.part(0.3, 0.6))
    if not elements.named("gpx").any():
        raise InputError(NOT_GPX)
    file_of = np.zeros(len(elements.kind), np.int64)
    return _recordings(elements, file_of, [name], numbers, progress)[0]


def read_gpx_together(documents: list[bytes], names: list[str]) -> tuple[Recorded, Ints] | None:
    """Small files in one pass, with each recording's file. None if any needs a word of its own."""
    warnings: list[str] = []
    progress = Progress(log=lambda _, text: warnings.append(text))
    try:
        elements = flatten([parse(document, progress) for document in documents], progress)
        is_root = elements.named("gpx")
        if is_root.sum() != len(names):
            return None
        recorded, files = _recordings(elements, np.cumsum(is_root) - 1, names, None, progress)
    except TrajLabError:
        return None
    return None if warnings or len(set(files)) < len(names) else (recorded, files)


def _recordings(
    elements: Elements,
    file_of: Ints,
    names: list[str],
    numbers: Collection[int] | None,
    progress: Progress,
) -> tuple[Recorded, Ints]:
    is_track = elements.named("trk", "rte")
    track_of, is_tracks_own = elements.inside(is_track)
    is_point = elements.named(*POINTS) & (track_of >= 0)
    points = np.flatnonzero(is_point)
    if not len(points):
        waypoints = elements.named("wpt").sum()
        held = f"only waypoints ({waypoints:,})" if waypoints else "no points"
        raise InputError(f"It holds {held}, and a trajectory needs a track or a route.")
    progress(0.6)
    in_a_track = is_point[elements.named(*POINTS)]
    lon, lat = (parse_numbers(text)[in_a_track] for text in (elements.lon, elements.lat))
    progress(0.7)
    lon[np.abs(lon) > 360] = lat[np.abs(lat) > 90] = np.nan
    t, z, attributes = _point_values(elements, is_point, progress)

    counts = np.bincount(track_of[points], minlength=is_track.sum())
    used = np.flatnonzero(counts)
    files = file_of[is_track][used]
    in_file, places = np.bincount(files), np.arange(len(files)) - np.searchsorted(files, files)
    ids = [
        names[file] if in_file[file] == 1 else f"{names[file]}/{place + 1}"
        for file, place in zip(files, places, strict=True)
    ]
    table = {"trajectory_id": ids, **_track_values(elements, is_tracks_own, track_of, used)}

    wanted, rows = np.ones(len(counts), bool), None
    if numbers is not None:
        is_trk = elements.named("trk")[is_track]
        wanted = is_trk & np.isin(np.cumsum(is_trk) - 1, list(numbers))
        rows = np.flatnonzero(np.repeat(wanted, counts))
    left_out = Counter({"tracks with no points": int((wanted & (counts == 0)).sum())})
    counts = (counts * wanted)[used]
    recorded = Recorded(lon, lat, t, z, counts, table, WGS84, attributes, rows, left_out=left_out)
    return recorded, files


def _track_values(elements: Elements, is_own: Bools, track_of: Ints, used: Ints) -> Columns:
    """The name, type and descriptions of the `used` tracks."""
    own = np.flatnonzero(elements.named(*TRACK_FIELDS) & is_own)
    own = own[np.isin(track_of[own], used)]
    table: Columns = {}
    places, texts = np.searchsorted(used, track_of[own]), elements.text.take(own).to_pylist()
    for kind, place, text in zip(elements.kind[own], places, texts, strict=True):
        if text and text.strip():
            if elements.names[kind] not in table:
                table[elements.names[kind]] = [None] * len(used)
            table[elements.names[kind]][place] = text.strip()
    return table


def _point_values(
    elements: Elements, is_point: Bools, progress: Progress
) -> tuple[Floats | None, Floats | None, Columns]:
    """The points' times, their elevations, and their other values at any depth of extension."""
    point_of, is_child = elements.inside(is_point)
    has_text = elements.text.is_valid().to_numpy(zero_copy_only=False)
    leaves = np.flatnonzero((elements.children == 0) & has_text & (point_of >= 0))
    kinds = 2 * elements.kind[leaves] + is_child[leaves]
    t, z, attributes, count = None, None, {}, int(is_point.sum())
    for kind in pd.unique(kinds):
        progress(0.8)
        chosen, name = leaves[kinds == kind], elements.names[kind // 2]
        if (kind % 2 == 0 and name in ("time", "ele")) or name in attributes:
            name = f"extension_{name}"
        if name in ("extensions", *POINTS):  # empty ones
            continue
        if name in (*TRACK_FIELDS, *IDS):
            name = f"point_{name}"
        chosen = chosen[np.diff(point_of[chosen], prepend=-1) > 0]  # a point's first of its name
        text = elements.text.take(chosen)
        if name == "time":
            times = parse_times(trimmed(text))
            if times.unreadable:
                progress.warn(f"{times.unreadable:,} of its times could not be read.")
            t = _spread(times.seconds, point_of[chosen], count)
            continue
        numbers = parse_numbers(text)
        unread = np.isnan(numbers)
        if name == "ele":
            z = _spread(numbers, point_of[chosen], count)
        elif not name.startswith("point_") and not (unread.any() and filled(text, unread)):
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
    words = [word.strip() or None for word in encoded.dictionary.to_pylist()]
    taken = np.full(count, -1)
    taken[points] = encoded.indices.to_numpy()
    return pd.Categorical(words).take(taken, allow_fill=True)
