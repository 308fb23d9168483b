"""NMEA 0183 logs. The sentences of one moment make one fix. Times are UTC."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from ...arrays import Floats
from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import NO_POSITIONS, NoTracks, Recorded
from ..settings import Request
from ..tables.numbers import parse_numbers
from ..tables.positions import from_minutes
from ..tables.stamps import DAY, midnights
from ..tables.wkt import parts_of

KNOT = 1852 / 3600
STEP = 1 << 22
# Where each sentence has what, counted from its name. "N" and "E" follow the two coordinates.
SENTENCES = {
    "RMC": {"clock": 1, "void": 2, "lat": 3, "lon": 5, "speed": 7, "course": 8, "date": 9},
    "GGA": {"clock": 1, "lat": 2, "lon": 4, "void": 6, "sat": 7, "hdop": 8, "z": 9},
    "GLL": {"lat": 1, "lon": 3, "clock": 5, "void": 6},
    "ZDA": {"clock": 1, "day": 2, "month": 3, "year": 4},
}
SENTENCE = re.compile(rb"\$(?!P)([A-Z]{2}(?:RMC|GGA|GLL|ZDA),[ -#%-)+-~]*)(?:\*([0-9A-Fa-f]{2}))?")
ATTRIBUTES = ("speed", "course", "sat", "hdop")


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    data, left_out = entry.whole(progress), Counter[str]()
    frames, at = [], 0
    while at < len(data):
        progress(at / len(data))
        end = data.find(b"$", at + STEP) % (len(data) + 1)
        if found := SENTENCE.findall(data, at, end):
            frames.append(_values(_sound(found, left_out)))
        at = end
    sentences = pd.concat(frames or [pd.DataFrame()], ignore_index=True)
    if "lat" not in sentences or sentences["lat"].isna().all():
        raise NoTracks(NO_POSITIONS)

    sentences = sentences[sentences["clock"].notna() | sentences["lat"].notna()]
    fixes = sentences.groupby((sentences["clock"].diff() != 0).cumsum().to_numpy()).first()
    t = _times(fixes, progress)
    placed = fixes["lat"].notna().to_numpy()
    left_out["moments without a fix"] = int((~placed).sum())
    columns = {name: column.to_numpy(copy=True) for name, column in fixes[placed].items()}
    attributes = {
        n: columns[n] for n in ATTRIBUTES if n in columns and np.isfinite(columns[n]).any()
    }
    counts, table = np.array([placed.sum()]), {"trajectory_id": [entry.stem]}
    place = columns["lon"], columns["lat"], t[placed], columns.get("z")
    return Recorded(*place, counts, table, WGS84, attributes, left_out=left_out)


def _sound(found: list[tuple[bytes, bytes]], left_out: Counter[str]) -> pa.Array:
    """The sentences whose checksum is right. One without counts only where that is the custom."""
    bodies, checks = zip(*found, strict=True)
    text = pa.array(bodies, pa.binary()).cast(pa.string())
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int32)[: len(text) + 1]
    sums = np.bitwise_xor.reduceat(np.frombuffer(data, np.uint8)[: starts[-1]], starts[:-1])
    stated = np.array([int(check or b"-1", 16) for check in checks])
    sound = (sums == stated) | ((stated < 0) & ((stated < 0).mean() > 0.5))
    left_out["damaged sentences"] += int((~sound).sum())
    return text.filter(sound)


def _values(text: pa.Array) -> pd.DataFrame:
    """A row a sentence, with `clock` in seconds and `date` as its midnight."""
    kinds, frames = np.array([name[2:] for name in parts_of(text, ",", 1)[0].to_pylist()]), []
    for kind, places in SENTENCES.items():
        rows = np.flatnonzero(kinds == kind)
        cells = parts_of(text.take(rows), ",", 10)
        own = {name: parse_numbers(cells[at]) for name, at in places.items() if name != "void"}
        clock = own["clock"]
        own["clock"] = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
        if kind == "ZDA":
            own["date"] = midnights(
                *np.nan_to_num([own.pop(it) for it in ("year", "month", "day")])
            )
        else:
            is_void = np.isin(cells[places["void"]].fill_null("").to_pylist(), ["V", "0"])
            for name in ("lat", "lon"):
                sides = cells[places[name] + 1].fill_null("").to_pylist()
                sign = np.isin(sides, ["N", "E"]) * 1.0 - np.isin(sides, ["S", "W"])
                own[name] = np.where(is_void | (sign == 0), np.nan, sign * from_minutes(own[name]))
        if kind == "RMC":
            # Before its first fix, a receiver's date is a default.
            date = np.nan_to_num(own["date"] * ~is_void)
            own["date"] = midnights(date % 100, date // 100 % 100, date // 10_000)
            own["speed"] *= KNOT
        frames.append(pd.DataFrame(own, rows))
    return pd.concat(frames).sort_index()


def _times(fixes: pd.DataFrame, progress: Progress) -> Floats:
    """A fix without a date takes its neighbours', a day on where the clock has passed midnight."""
    clock = fixes["clock"]
    running = clock + DAY * (clock.ffill().diff() < -DAY / 2).cumsum()
    first_midnight = (fixes["date"] + clock - running).ffill().bfill()
    if first_midnight.isna().all():
        progress.warn("It has no RMC or ZDA sentence with a date, so its first day is 1970-01-01.")
    return (running + first_midnight.fillna(0)).to_numpy(copy=True)
