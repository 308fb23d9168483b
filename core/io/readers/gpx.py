"""Finds the tracks and routes of a GPX file, with whatever values their points carry."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints, offsets_from
from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..lines import read_lines
from ..recorded import Columns, NoTracks, Recorded, numbered
from ..schema import IDS
from ..settings import Request
from ..tables.numbers import parse_numbers
from ..tables.points import with_types
from ..tables.times import utc_times
from ..wkb import Vertices
from .xml_elements import Dialect, Elements, as_attribute, load

GPX = Dialect("GPX", "gpx", ("trkpt", "rtept"))
TRACK_FIELDS = ("name", "type", "desc", "cmt", "src")


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    """A recording for each track and each route. Times that name no zone are UTC."""
    document = entry.whole(progress)
    joined = re.split(rb"</gpx>(?=\s*<(?:\?xml|gpx))", document)  # files put end to end
    parts = [part + b"</gpx>" for part in joined[:-1]] + joined[-1:]
    elements = load(parts, GPX, progress.part(0, 0.6))
    return _recordings(elements, np.zeros(len(elements.kind), np.int64), [entry], request, progress)


def read_together(
    documents: list[bytes], entries: Sequence[Entry], request: Request, progress: Progress
) -> Recorded:
    elements = load(documents, GPX, progress.part(0, 0.6))
    if (elements.named(GPX.root) != (elements.depth == 1)).any():
        raise InputError("Some of the files hold another within them.")
    return _recordings(elements, np.cumsum(elements.depth == 1) - 1, entries, request, progress)


def _recordings(
    elements: Elements,
    file_of: Ints,
    entries: Sequence[Entry],
    request: Request,
    progress: Progress,
) -> Recorded:
    is_track = elements.named("trk", "rte")
    track_of, is_tracks_own = elements.inside(is_track)
    is_point = elements.named(*GPX.points) & (track_of >= 0)
    points = np.flatnonzero(is_point)
    if not len(points):
        waypoints = elements.named("wpt").sum()
        held = f"only waypoints ({waypoints:,})" if waypoints else "no points"
        raise NoTracks(f"It holds {held}, and a trajectory needs a track or a route.")
    progress(0.6)
    lon, lat = map(parse_numbers, elements.attributes(points, "lon", "lat"))
    progress(0.7)
    lon[np.abs(lon) > 360] = lat[np.abs(lat) > 90] = np.nan
    point_of, is_points_own = elements.inside(is_point)
    t, z, attributes = _point_values(elements, point_of, is_points_own, len(points), progress)

    counts = np.bincount(track_of[points], minlength=is_track.sum())
    used = np.flatnonzero(counts)
    files = file_of[is_track][used]
    table: Columns = {"trajectory_id": numbered([entry.stem for entry in entries], files)}
    own = {name: elements.named(name) & is_tracks_own for name in TRACK_FIELDS}
    if is_ours := (elements.named("source_id") & (point_of < 0)).any():
        if len(entries) > 1:
            raise InputError("Some of the files are TrajLab's own.")
        kinds = np.where(elements.leaves() & (point_of < 0) & ~is_tracks_own, elements.kind, -1)
        own |= {elements.names[kind]: kinds == kind for kind in pd.unique(kinds[kinds >= 0])}
    for name, chosen in own.items():
        texts = elements.firsts(chosen, track_of, len(counts)).take(used).to_pylist()
        if any(values := [(text or "").strip() or None for text in texts]):
            table[name] = values
    interpolated = None
    if is_ours:  # its tracks' extensions are the fields of a layer of lines
        frame = with_types(pd.DataFrame(table, dtype="category"), ["name"], progress.part(0.8, 0.8))
        m = t if "n_points" in frame else None
        vertices = Vertices(lon, lat, z, m, offsets_from(counts[used]), are_lines=True)
        lines = read_lines(frame, vertices, WGS84, Request(), progress.part(0.8, 0.8))
        table, interpolated = lines.table, lines.interpolated

    wanted, rows = np.ones(len(counts), bool), None
    if request.gpx_tracks is not None:
        is_trk = elements.named("trk")[is_track]
        wanted = is_trk & np.isin(np.cumsum(is_trk) - 1, list(request.gpx_tracks))
        rows = np.flatnonzero(np.repeat(wanted, counts))
    left_out = Counter({"tracks with no points": int((wanted & (counts == 0)).sum())})
    counts = (counts * wanted)[used]
    return Recorded(
        lon, lat, t, z, counts, table, WGS84, attributes, rows, interpolated, left_out, files
    )


def _point_values(
    elements: Elements, point_of: Ints, is_child: Bools, count: int, progress: Progress
) -> tuple[Floats | None, Floats | None, Columns]:
    """The points' times, their elevations, and their other values at any depth of extension."""
    kinds = np.where(elements.leaves() & (point_of >= 0), 2 * elements.kind + is_child, -1)
    t, z, attributes = None, None, {}
    for kind in pd.unique(kinds[kinds >= 0]):
        progress(0.8)
        name = elements.names[kind // 2]
        if (kind % 2 == 0 and name in ("time", "ele")) or name in attributes:
            name = f"extension_{name}"
        if name in ("extensions", *GPX.points):  # empty ones
            continue
        text = elements.firsts(kinds == kind, point_of, count)
        if name == "time":
            t = utc_times(text, progress.part(0.8, 0.8))
        elif name == "ele":
            z = parse_numbers(text)
        elif name in (*TRACK_FIELDS, *IDS):
            attributes[f"point_{name}"] = as_attribute(text, may_be_numbers=False)
        else:
            attributes[name] = as_attribute(text)
    return t, z, attributes
