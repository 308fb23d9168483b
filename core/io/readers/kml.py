"""KML and KMZ: tracks with their times, else points with theirs, else lines.

GDAL's drivers drop the times of a track's points.
"""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats, Ints, offsets_from
from ...errors import InputError
from ...model.datetimes import as_datetimes
from ...model.ground import WGS84
from ...model.names import free_names
from ...progress import Progress
from ..folders.sources import BROKEN, Entry, unzip
from ..lines import read_lines
from ..recorded import Columns, NoTracks, Recorded, numbered
from ..settings import Request
from ..tables.points import Table, read_points, with_types
from ..tables.times import utc_times
from ..tables.values import trimmed
from ..tables.wkt import numbers_in
from ..wkb import Vertices
from .xml_elements import Dialect, Elements, as_attribute, load

KML = Dialect("KML", "kml", ("coord",))


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    elements = load([_document(entry, progress)], KML, progress.part(0, 0.6))
    is_placemark = elements.named("Placemark")
    placemark, is_own = elements.inside(is_placemark)
    frame = _attributes(elements, placemark, is_own, int(is_placemark.sum()))
    progress(0.7)
    rest = progress.part(0.7, 1)
    if (elements.named("coord") & (placemark >= 0)).any():
        recorded = _tracks(elements, placemark, frame, entry.stem, rest)
        return _counting_others(recorded, len(frame) - len(recorded.counts))

    def times(*tags: str) -> Floats:
        texts = elements.firsts(elements.named(*tags), placemark, len(frame))
        return utc_times(texts, rest.part(0, 0))

    points, lines = (_vertices(elements, placemark, len(frame), kind) for kind in (False, True))
    is_point, is_line = np.diff(points.offsets) == 1, np.diff(lines.offsets) > 0
    when = times("when", "begin")
    # An exporter that times its points adds a line through them. Timed places lie between lines.
    if (is_timed := is_point & ~np.isnan(when)).sum() > max(2 * is_line.sum(), 1):
        is_point, frame["time"] = is_timed, as_datetimes(when)
    elif is_line.any():
        lines = replace(lines, offsets=offsets_from(np.diff(lines.offsets)[is_line]))
        recorded = _lines(frame[is_line], lines, entry.stem, request, rest)
        if recorded.t is None:
            recorded.t = _spread(when[is_line], times("end")[is_line], lines, progress)
        return _counting_others(recorded, int((~is_line).sum()))
    elif not (is_point.any() and "trajectory_id" in frame):
        raise NoTracks("It holds no track, no line, and no points with times.")

    folder = pd.factorize(elements.inside(elements.named("Folder"))[0][is_placemark][is_point])[0]
    at = points.offsets[:-1][is_point]
    z = None if points.z is None else points.z[at]
    names = numbered([entry.stem], np.zeros(folder.max() + 1, int))
    table = Table(frame[is_point].reset_index(drop=True), names, folder, is_text=True)
    points = Vertices(points.x[at], points.y[at], z, None, at, False)
    recorded = replace(read_points(table, points, WGS84, request, rest), files=None)
    return _counting_others(recorded, int((~is_point).sum()))


def _counting_others(recorded: Recorded, count: int) -> Recorded:
    recorded.left_out["placemarks of other kinds"] = count
    return recorded


def _lines(
    frame: pd.DataFrame, lines: Vertices, name: str, request: Request, progress: Progress
) -> Recorded:
    as_typed = ["name", request.id_field or ""]
    frame = with_types(frame.reset_index(drop=True), as_typed, progress.part(0, 0))
    recorded = read_lines(frame, lines, WGS84, request, progress)
    if "trajectory_id" not in frame and not request.id_field:
        recorded.table["trajectory_id"] = numbered([name], np.zeros(len(frame), int))
    return recorded


def _spread(begins: Floats, ends: Floats, lines: Vertices, progress: Progress) -> Floats | None:
    """Times for the vertices of lines that have a span of time, as if at a steady speed."""
    if np.isnan(begins + ends).all():
        progress.info("The KML's lines have no times.")
        return None
    progress.info(
        "The KML's lines have only a start and an end, so their vertices are timed evenly."
    )
    east = np.diff(lines.x, prepend=0) * np.cos(np.radians(lines.y))
    along = np.cumsum(np.nan_to_num(np.hypot(east, np.diff(lines.y, prepend=0))) + 1e-9)
    line = np.repeat(np.arange(len(begins)), np.diff(lines.offsets))
    first, last = along[lines.offsets[line]], along[lines.offsets[line + 1] - 1]
    return begins[line] + (ends - begins)[line] * (along - first) / np.maximum(last - first, 1e-12)


def _document(entry: Entry, progress: Progress) -> bytes:
    """A KMZ file is an archive, whose first KML file is the main one."""
    content = entry.whole(progress)
    if not content.startswith(b"PK"):
        return content
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        main = next(it for it in archive.infolist() if it.filename.lower().endswith(".kml"))
    except (*BROKEN, StopIteration):
        raise InputError("It is no whole KMZ archive with a KML file in it.") from None
    entry.allowance.spend(main.file_size)
    inner = replace(
        entry, name="doc.kml", size=main.file_size, open_packed=lambda: unzip(archive, main)
    )
    return inner.whole(progress)


def _attributes(elements: Elements, placemark: Ints, is_own: Bools, count: int) -> pd.DataFrame:
    """Each placemark's name, description and extended data, as text."""
    is_data = elements.named("Data", "SimpleData")
    keys = elements.attributes(np.flatnonzero(is_data), "name")[0].fill_null("").dictionary_encode()
    datum = elements.inside(is_data)[0]
    key = np.append(keys.indices.to_numpy(), -1)[datum]
    key[~elements.named("value", "SimpleData")] = -1
    chosen = {name: key == code for code, name in enumerate(keys.dictionary.to_pylist()) if name}
    for tag, name in (("name", "name"), ("description", "desc")):
        chosen.setdefault(name, elements.named(tag) & is_own)
    texts = {name: elements.firsts(each, placemark, count) for name, each in chosen.items()}
    columns = {
        name: as_attribute(text, False) for name, text in texts.items() if text.null_count < count
    }
    return pd.DataFrame(columns, range(count)).set_axis(free_names(columns), axis=1)


def _tracks(
    elements: Elements, placemark: Ints, frame: pd.DataFrame, name: str, progress: Progress
) -> Recorded:
    """The nth time and the nth value of each list in a track go with its nth position."""
    track = elements.inside(elements.named("Track"))[0]
    is_point = elements.named("coord") & (placemark >= 0)
    points = np.flatnonzero(is_point)
    sizes = np.bincount(track[points] + 1, minlength=track.max() + 2)

    def along(chosen: Bools) -> pa.Array:
        found = np.flatnonzero(chosen & (track >= 0))
        owner = track[found] + 1
        nth = np.arange(len(found)) - np.searchsorted(owner, owner)
        point = np.full(len(track), -1)
        point[found] = np.where(nth < sizes[owner], offsets_from(sizes)[owner] + nth, -1)
        return trimmed(elements.firsts(chosen, point, len(points)))

    x, y, z = numbers_in(pc.replace_substring(trimmed(elements.text(points)), ",", " "), " ", 3)
    t = utc_times(along(elements.named("when")), progress)
    is_list = elements.named("SimpleArrayData")
    names = np.array([*elements.attributes(np.flatnonzero(is_list), "name")[0].to_pylist(), None])
    lists, is_value = elements.inside(is_list)[0], elements.named("value")
    attributes: Columns = {
        key: as_attribute(along(is_value & (names == key)[lists]))
        for key in dict.fromkeys(names)
        if key
    }
    counts = np.bincount(placemark[points], minlength=len(frame))
    frame = frame[counts > 0].dropna(axis=1, how="all").reset_index(drop=True)
    table = {"trajectory_id": numbered([name], np.zeros(len(frame), int))}
    table |= dict(with_types(frame, ["name"], progress).items())
    return Recorded(x, y, t, _above_ground(z), counts[counts > 0], table, WGS84, attributes)


def _vertices(elements: Elements, placemark: Ints, count: int, of_lines: bool) -> Vertices:
    """Each placemark's points or lines."""
    within = elements.inside(elements.named("LineString" if of_lines else "Point"))[0] >= 0
    chosen = np.flatnonzero(elements.named("coordinates") & within & (placemark >= 0))
    text = pc.replace_substring(trimmed(elements.text(chosen)), ", ", ",")
    tuples = pc.ascii_split_whitespace(text)
    x, y, z = numbers_in(tuples.flatten(), ",", 3)
    counts = np.bincount(placemark[chosen], np.array(pc.list_value_length(tuples)), count)
    return Vertices(x, y, _above_ground(z), None, offsets_from(counts), of_lines)


def _above_ground(z: Floats) -> Floats | None:
    """An elevation of 0 throughout means on the ground."""
    return z if np.nan_to_num(z).any() else None
