"""The positions in FIT files, from watches and bike computers.

Decoded here because the libraries are slow or refuse files that devices write: see the
benchmark. A file is a series of messages, each laid out by an earlier definition.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Floats, Ints
from ...errors import InputError
from ...model.ground import WGS84
from ...progress import Progress
from ..folders.sources import Entry
from ..recorded import NO_POSITIONS, NoTracks, Recorded
from ..settings import Request
from ..tables.exporters import SEMICIRCLE

EPOCH = 631_065_600  # 1989-12-31 in Unix seconds
STEP = 1 << 20
# Bits of a message's first byte.
SHORT_TIME, DEFINITION, HAS_DEVELOPER_FIELDS = 0x80, 0x40, 0x20
# Messages, then fields as their number and type, from the FIT profile.
SPORT, SESSION, RECORD, COURSE = 12, 18, 20, 31
TIMESTAMP, LATITUDE, LONGITUDE = (253, "u4"), (0, "i4"), (1, "i4")
ALTITUDE = (78, "u4"), (2, "u2")
COURSE_NAME = 5
SPORT_FIELDS = {SESSION: (5, "u1"), SPORT: (0, "u1"), COURSE: (4, "u1")}
# Under the names that Garmin's GPX extensions have: a scale, and fields in order of preference.
VALUES = {
    "hr": (1, [(3, "u1")]),
    "cad": (1, [(4, "u1")]),
    "power": (1, [(7, "u2")]),
    "atemp": (1, [(13, "i1")]),
    "speed": (1000, [(73, "u4"), (6, "u2")]),
    "accuracy": (1, [(31, "u1")]),
}
SPORTS = str.split(
    "generic running cycling transition fitness_equipment swimming basketball soccer tennis "
    "american_football training walking cross_country_skiing alpine_skiing snowboarding rowing "
    "mountaineering hiking multisport paddling flying e_biking motorcycling boating driving golf "
    "hang_gliding horseback_riding hunting fishing inline_skating rock_climbing sailing "
    "ice_skating sky_diving snowshoeing snowmobiling stand_up_paddleboarding surfing wakeboarding "
    "water_skiing kayaking rafting windsurfing kitesurfing"
)


@dataclass
class Definition:
    """`fields` maps a field's number to its place and size. `starts` are its messages'."""

    message: int
    byte_order: str
    fields: dict[int, tuple[int, int]]
    size: int
    starts: list[int] = field(default_factory=list)


class Messages:
    """Those of some definitions, in the order of the file."""

    def __init__(self, data: bytes, definitions: list[Definition]) -> None:
        self._data, self._definitions = np.frombuffer(data, np.uint8), definitions
        self._own = [np.array(each.starts, np.int64) for each in definitions]
        starts = np.concatenate([np.empty(0, np.int64), *self._own])
        self._order = np.argsort(starts, kind="stable")
        self.starts: Ints = starts[self._order]

    def values(self, *fields: tuple[int, str]) -> Floats:
        """The first of these fields that each message has; NaN where it has none."""
        values = np.full(len(self.starts), np.nan)
        for number, kind in reversed(fields):
            done = 0
            for definition, starts in zip(self._definitions, self._own, strict=True):
                place, size = definition.fields.get(number, (0, 0))
                if size == int(kind[1]):
                    cells = sliding_window_view(self._data, size)[starts + place]
                    found = cells.view(definition.byte_order + kind)[:, 0]
                    own = values[done : done + len(starts)]
                    np.copyto(own, found, where=found != np.iinfo(kind).max)
                done += len(starts)
        return values[self._order]


def read(entry: Entry, request: Request, progress: Progress) -> Recorded:
    data = entry.whole(progress)
    definitions, damage = _scan(data, progress)
    by_kind = {
        kind: [it for it in definitions if it.message == kind] for kind in (RECORD, *SPORT_FIELDS)
    }
    records = Messages(data, by_kind[RECORD])
    lon, lat = (records.values(each) * SEMICIRCLE for each in (LONGITUDE, LATITUDE))
    if np.isnan(lon).all():
        raise InputError(f"{damage}, before any position.") if damage else NoTracks(NO_POSITIONS)
    if damage:
        progress.warn(f"{damage}. The points before that were read.")
    t = records.values(TIMESTAMP)
    if np.isnan(t).any():
        every = Messages(data, definitions)
        t = _with_short_times(data, every)[np.searchsorted(every.starts, records.starts)]
    values = {name: records.values(*fields) / scale for name, (scale, fields) in VALUES.items()}
    attributes = {name: column for name, column in values.items() if not np.isnan(column).all()}

    table = {"trajectory_id": [entry.stem]}
    for course in by_kind[COURSE][:1]:
        place, size = course.fields.get(COURSE_NAME, (0, 0))
        name = data[course.starts[0] + place :][:size].partition(b"\0")[0]
        table["name"] = [name.decode(errors="replace")]
    for kind, sport in SPORT_FIELDS.items():
        codes = set(Messages(data, by_kind[kind]).values(sport).tolist())
        if names := [name for code, name in enumerate(SPORTS) if code in codes]:
            table.setdefault("type", names if len(names) == 1 else ["multisport"])
    z = records.values(*ALTITUDE) / 5 - 500
    return Recorded(lon, lat, t + EPOCH, z, np.array([len(t)]), table, WGS84, attributes)


def _scan(data: bytes, progress: Progress) -> tuple[list[Definition], str | None]:
    """The definitions that have messages, and what was wrong with the file if anything.

    Checksums are passed over: devices write wrong ones on sound data.
    """
    if data[8:12] != b".FIT":
        raise InputError("It is not a FIT file. Export it again.")
    known: dict[bytes, Definition] = {}
    at, damage = 0, None
    while not damage and data[at + 8 : at + 12] == b".FIT":  # files may be put end to end
        size = int.from_bytes(data[at + 4 : at + 8], "little")  # 0 if it was never finished
        end = at + data[at] + size if size else len(data)
        at = _walk(data, at + max(data[at], 12), min(end, len(data)), known, progress)
        if at != end:
            damage = (
                "It is cut off" if end > len(data) or not size else f"It is damaged at byte {at:,}"
            )
        at += 2
    return [each for each in known.values() if each.starts], damage


def _walk(
    data: bytes, at: int, end: int, known: dict[bytes, Definition], progress: Progress
) -> int:
    """Notes where each message starts. Returns where the last sound one ends."""
    # By a message's first byte: the list of its definition's messages, and its size.
    slots: list[tuple[list[int], int] | None] = [None] * 256
    while at < end:
        progress(at / len(data))
        stop = min(at + STEP, end)
        while at < stop:
            if slot := slots[data[at]]:
                starts, size = slot
                if at + size > end:
                    return at
                starts.append(at)
                at += size
                continue
            head = data[at]
            size = 6 + 3 * data[min(at + 5, end - 1)]
            if head & HAS_DEVELOPER_FIELDS:
                size += 1 + 3 * data[min(at + size, end - 1)]
            if (
                head & (SHORT_TIME | DEFINITION) != DEFINITION
                or at + size > end
                or data[at + 2] > 1
            ):
                return at
            text, local = data[at + 2 : at + size], head & 15
            definition = known.get(text) or known.setdefault(text, _define(text))
            slot = slots[local] = slots[local | HAS_DEVELOPER_FIELDS] = (
                definition.starts,
                definition.size,
            )
            if local < 4:
                first = SHORT_TIME + 32 * local
                slots[first : first + 32] = [slot] * 32
            at += size
    return at


def _define(text: bytes) -> Definition:
    """From the byte order, the message's number, and three bytes a field."""
    order, end = "<>"[text[0]], 4 + 3 * text[3]
    fields, place = {}, 1
    for number, size in zip(text[4:end:3], text[5:end:3], strict=True):
        fields[number] = place, size
        place += size
    message = int.from_bytes(text[1:3], "big" if text[0] else "little")
    return Definition(message, order, fields, place + sum(text[end + 2 :: 3]))


def _with_short_times(data: bytes, messages: Messages) -> Floats:
    """A message's first byte may hold five bits of its time, counted on from the time before."""
    t, heads = messages.values(TIMESTAMP), np.frombuffer(data, np.uint8)[messages.starts]
    timed = np.flatnonzero(~np.isnan(t) | (heads >= SHORT_TIME))
    full, is_full = t[timed], ~np.isnan(t[timed])
    bits = np.where(is_full, full, heads[timed]) % 32
    elapsed = np.cumsum(np.diff(bits, prepend=0) % 32)
    latest = np.maximum.accumulate(np.where(is_full, np.arange(len(timed)), 0))
    t[timed] = full[latest] + elapsed - elapsed[latest]
    return t
