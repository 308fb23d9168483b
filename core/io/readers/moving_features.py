"""OGC Moving Features JSON in its Prism encoding. The Trajectory encoding is plain GeoJSON."""

from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import NoTracks, Recorded, numbered
from ..settings import Request
from ..tables.times import read_times
from .json_documents import load


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    """A recording for each feature that is a moving point, or a series of them."""
    try:
        return _recordings(load(entry, progress), entry.stem, progress)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            "It is not MF-JSON with a time for each position. Export it again."
        ) from None


def _recordings(document: dict[str, Any], name: str, progress: Progress) -> Recorded:
    features = document.get("features", [document])
    times: list[Any] = []
    places, counts, rows, values = [], [], [], []
    for feature in features:
        geometry, before = feature.get("temporalGeometry") or {}, len(times)
        for part in geometry.get("prisms", geometry.get("members", [geometry])):
            if part.get("type") == "MovingPoint":
                for place, time in zip(part["coordinates"], part["datetimes"], strict=True):
                    places.append([*place, np.nan][:3])
                    times.append(time)
        if len(times) > before:
            counts.append(len(times) - before)
            rows.append(feature)
            values.append(_temporal_properties(feature, times[before:]))
    if not rows:
        raise NoTracks("It holds no MovingPoint, the one kind of moving feature that is read.")
    x, y, z = np.array(places, float).T.copy()
    t = read_times(pd.Series(times, name="datetimes"), None, progress).seconds
    table = dict(pd.DataFrame([row.get("properties") or {} for row in rows]).items())
    names = numbered([name], np.zeros(len(rows), int))
    ids = [str(row.get("id", other)) for row, other in zip(rows, names, strict=True)]
    crs = (rows[0].get("crs") or document.get("crs") or {}).get("properties", {}).get("name", WGS84)
    attributes = dict(pd.concat(values, ignore_index=True).infer_objects().items())
    table = {"trajectory_id": ids} | table
    recorded = Recorded(
        x, y, t, z, np.array(counts), table, WGS84 if "CRS84" in crs else crs, attributes
    )
    recorded.left_out["features that are no moving points"] = len(features) - len(rows)
    return recorded


def _temporal_properties(feature: dict[str, Any], times: list[Any]) -> pd.DataFrame:
    """The values that were measured at the moments of the positions."""
    columns = {}
    for group in feature.get("temporalProperties") or ():
        for name, series in group.items():
            if isinstance(series, dict):
                at = dict(zip(group["datetimes"], series["values"], strict=False))
                columns[name] = [at.get(time) for time in times]
    return pd.DataFrame(columns, range(len(times)))
