"""Google's Timeline: Takeout's records and summaries, and the exports of Android and iOS."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import NO_POSITIONS, NoTracks, Recorded, during
from ..settings import Request
from ..tables.times import utc_times
from ..tables.values import as_numbers, as_text
from .json_documents import load

LARGEST = 2 << 30
AXES = ("latitude", "lat"), ("longitude", "lng")
# A measured fix is better than a point of Google's path, and that than the place of a visit.
MEASURED, ON_A_PATH, INFERRED = range(3)
# A point is needless within this many seconds of a better one, and would only make a zigzag.
NEEDLESS_WITHIN = 120


class Fix(NamedTuple):
    """It lies `minutes` after `time`, which is text."""

    rank: int
    lat: float
    lon: float
    time: str | None
    minutes: float = 0
    accuracy: float | None = None
    altitude: float | None = None
    device: int | None = None


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    """One recording, or one for each device."""
    document = load(entry, progress, _record, LARGEST)
    parts = document if isinstance(document, dict) else {"semanticSegments": document}
    spans: list[tuple[str, str, str]] = []
    try:
        found = [each for each in parts.get("locations", ()) if isinstance(each, Fix)]
        found += _signals(parts.get("rawSignals", ()))
        for segment in (*parts.get("semanticSegments", ()), *parts.get("timelineObjects", ())):
            progress(0.5)
            found += _segment(segment, spans)
    except (AttributeError, TypeError, ValueError):
        raise InputError("It is not laid out as Google's Timeline is. Export it again.") from None
    if not found:
        raise NoTracks(NO_POSITIONS)
    fixes = pd.DataFrame(found, columns=Fix._fields)
    del document, parts, found

    t = _times(fixes["time"], progress) + 60 * fixes["minutes"].to_numpy(float)
    lon, lat, z, accuracy = (
        as_numbers(fixes[name]) for name in ("lon", "lat", "altitude", "accuracy")
    )
    usable = np.isfinite(t + lon + lat)
    needed = usable & ~_needless(np.where(usable, t, np.nan), fixes["rank"].to_numpy())
    device, devices = pd.factorize(fixes["device"], use_na_sentinel=False)
    rows = np.flatnonzero(needed)[np.lexsort((t[needed], device[needed]))]
    table: dict[str, Any] = {"trajectory_id": [entry.stem]}
    if len(devices) > 1:
        tags = as_text(pd.Series(devices)).to_pylist()
        table = {"trajectory_id": [f"{entry.stem}/{tag}" for tag in tags], "mover_id": tags}
    attributes: dict[str, Any] = {} if np.isnan(accuracy).all() else {"accuracy": accuracy}
    if spans:
        starts, ends, modes = (pd.Series(part) for part in zip(*spans, strict=True))
        span = during(t, _times(starts, progress), _times(ends, progress))
        attributes["mode"] = pd.Categorical(modes).take(span, allow_fill=True)
    if needless := int((usable & ~needed).sum()):
        progress.info(f"{needless:,} points that Google inferred give way to better ones nearby.")
    left_out = Counter({"points with no place or time": int((~usable).sum())})
    counts = np.bincount(device[rows], minlength=len(devices))
    return Recorded(lon, lat, t, z, counts, table, WGS84, attributes, rows, left_out=left_out)


def _record(item: dict[str, Any]) -> Any:
    """One of Takeout's millions of records as a fix, so that the rest of it is let go at once."""
    if "latitudeE7" not in item or not (time := _time(item, "timestamp")):
        return item
    extras = item.get("accuracy"), item.get("altitude"), item.get("deviceTag")
    return Fix(MEASURED, *_place(item), time, 0, *extras)


def _signals(signals: list[dict[str, Any]]) -> Iterator[Fix]:
    for position in (signal["position"] for signal in signals if "position" in signal):
        extras = position.get("accuracyMeters"), position.get("altitudeMeters")
        yield Fix(MEASURED, *_place(position), position.get("timestamp"), 0, *extras)


def _segment(segment: dict[str, Any], spans: list[tuple[str, str, str]]) -> Iterator[Fix]:
    """A path, a visit or a journey. A journey's start, end and mode are added to `spans`."""
    segment = segment.get("activitySegment") or segment.get("placeVisit") or segment
    duration, journey = segment.get("duration", {}), segment.get("activity", segment)
    start, end = (
        segment.get(f"{side}Time") or _time(duration, f"{side}Timestamp")
        for side in ("start", "end")
    )
    for point in segment.get("timelinePath", ()):
        minutes = float(point.get("durationMinutesOffsetFromStartTime", 0))
        yield Fix(ON_A_PATH, *_place(point.get("point")), point.get("time", start), minutes)
    for point in segment.get("simplifiedRawPath", {}).get("points", ()):
        yield Fix(
            MEASURED, *_place(point), _time(point, "timestamp"), 0, point.get("accuracyMeters")
        )
    visited = segment.get("visit", {}).get("topCandidate", {}).get("placeLocation")
    for side, time in (("start", start), ("end", end)):
        place = journey.get(side) or journey.get(f"{side}Location") or journey.get("location")
        if place or visited:
            yield Fix(INFERRED, *_place(place or visited), time)
    mode = journey.get("topCandidate", {}).get("type") or journey.get("activityType")
    if mode and start and end:
        spans.append((start, end, mode.lower().replace(" ", "_")))


def _place(place: Any) -> tuple[float, float]:
    """Latitude and longitude, from "geo:47.3,15.2", "47.3°, 15.2°" or whole numbers."""
    if isinstance(place, dict):
        whole = [str(place.get(f"{a}E7", place.get(f"{b}E7"))) for a, b in AXES]
        if all(number.lstrip("-").isdecimal() for number in whole):
            # Some exports wrote negative numbers as unsigned.
            lat, lon = (((int(number) + 2**31) % 2**32 - 2**31) / 1e7 for number in whole)
            return lat, lon
        place = place.get("latLng") or place.get("LatLng")
    numbers = re.findall(r"-?\d+(?:\.\d+)?", place or "")
    return (float(numbers[0]), float(numbers[1])) if len(numbers) > 1 else (np.nan, np.nan)


def _time(item: dict[str, Any], key: str) -> str | None:
    """Older exports give milliseconds."""
    milliseconds = str(item.get(f"{key}Ms"))
    return f"{np.datetime64(int(milliseconds), 'ms')}Z" if milliseconds.isdigit() else item.get(key)


def _times(texts: pd.Series, progress: Progress) -> Floats:
    return utc_times(as_text(texts), progress.part(0.8, 0.8))


def _needless(t: Floats, rank: np.ndarray) -> np.ndarray:
    """Also the second of two inferred points at one moment: a visit's end, a journey's start."""
    needless = pd.DataFrame({"t": t, "rank": rank}).duplicated().to_numpy() & (rank != MEASURED)
    for worse in (ON_A_PATH, INFERRED):
        better = t[(rank < worse) & ~needless & ~np.isnan(t)]
        near = during(t, better - NEEDLESS_WITHIN, better + NEEDLESS_WITHIN) >= 0
        needless |= near & (rank == worse)
    return needless
