"""Garmin's Training Center XML: a recording for each activity and each course."""

import numpy as np

from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import NO_POSITIONS, NoTracks, Recorded, numbered
from ..settings import Request
from ..tables.numbers import parse_numbers
from ..tables.times import utc_times
from .xml_elements import Dialect, load

TCX = Dialect("TCX", "TrainingCenterDatabase", ("Trackpoint",))
PLACE = ("LongitudeDegrees", "LatitudeDegrees", "AltitudeMeters")
# Under the names that Garmin's GPX extensions have, so that a folder of both gives one column.
VALUES = {
    "hr": ("Value", "HeartRateBpm"),
    "cad": ("Cadence", "RunCadence"),
    "power": ("Watts",),
    "speed": ("Speed",),
}


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    elements = load([entry.whole(progress)], TCX, progress.part(0, 0.7))
    is_activity = elements.named("Activity", "Course", "Run")
    activity_of, is_own = elements.inside(is_activity)
    is_point = elements.named(*TCX.points) & (activity_of >= 0)
    point_of, count, leaves = elements.inside(is_point)[0], int(is_point.sum()), elements.leaves()

    def numbers(*names: str) -> np.ndarray:
        progress(0.8)
        return parse_numbers(elements.firsts(elements.named(*names) & leaves, point_of, count))

    lon, lat, z = map(numbers, PLACE)
    if np.isnan(lon).all():
        raise NoTracks(NO_POSITIONS)
    t = utc_times(elements.firsts(elements.named("Time"), point_of, count), progress.part(0.8, 0.8))
    values = {name: numbers(*tags) for name, tags in VALUES.items()}
    attributes = {name: column for name, column in values.items() if not np.isnan(column).all()}

    counts = np.bincount(activity_of[is_point], minlength=is_activity.sum())
    used = np.flatnonzero(counts)
    table = {"trajectory_id": numbered([entry.stem], np.zeros_like(used))}
    described = {
        "name": elements.firsts(elements.named("Name") & is_own, activity_of, len(counts)),
        "type": elements.attributes(np.flatnonzero(is_activity), "Sport")[0],
        "desc": elements.firsts(elements.named("Notes") & is_own, activity_of, len(counts)),
    }
    for name, texts in described.items():
        if any(cells := texts.take(used).to_pylist()):
            table[name] = cells
    return Recorded(lon, lat, t, z, counts[used], table, WGS84, attributes)
