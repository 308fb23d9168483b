"""Whole exports, in which some files tell about the recordings in others."""

import csv
import io
import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ...arrays import offsets_from
from ...errors import TrajLabError
from ...progress import Progress
from ..recorded import Recorded, during
from ..tables.times import parse_times
from .sources import Entry

Describe = Callable[[Recorded, Sequence[Entry]], None]
# An activity's first fix may come this many seconds before its stated start.
EARLY_FIX = 60


@dataclass(frozen=True)
class Export:
    """Of its `own` files, those `beside` the recordings are not read as such.

    `describe` adds what they tell to a batch, given the batch's files.
    """

    own: list[Entry]
    beside: list[Entry]
    describe: Describe = lambda recorded, run: None


def recognise(entries: list[Entry], progress: Progress) -> list[Export]:
    exports: list[Export] = []
    for find in (_strava, _garmin, _takeout, _geolife):
        try:
            exports += find(entries, progress)
        except (TrajLabError, ValueError, LookupError, TypeError, csv.Error) as error:
            progress.warn(f"The export's list of activities or labels cannot be read: {error}")
    return exports


def _strava(entries: list[Entry], progress: Progress) -> Iterator[Export]:
    """The headers of activities.csv are in the athlete's language, but its columns keep places."""
    for index in (entry for entry in entries if entry.place.endswith("/activities.csv")):
        root, told = index.place.removesuffix("activities.csv"), {}
        for row in csv.reader(io.StringIO(index.whole(progress).decode(errors="replace"), "")):
            for cell in row[4:]:
                if cell.startswith("activities/"):
                    told[root + cell.removesuffix(".gz")] = row[2], row[3]
        if told:
            own = [entry for entry in entries if entry.place.startswith(root)]
            planned = [entry for entry in own if entry.place.startswith(f"{root}routes/")]
            beside = planned + [entry for entry in own if entry.kind in (".csv", ".json")]
            progress.info("Took the activities' names and types from Strava's activities.csv.")
            yield Export(own, beside, partial(_name_by_file, told))


def _name_by_file(
    told: dict[str, tuple[str, str]], recorded: Recorded, run: Sequence[Entry]
) -> None:
    _name(recorded, [told.get(run[n].place.removesuffix(".gz")) for n in recorded.file_numbers()])


def _garmin(entries: list[Entry], progress: Progress) -> Iterator[Export]:
    """Its recordings are named by their uploads, so they meet their activities by time."""
    roots = {e.place.partition("/DI_CONNECT/")[0] for e in entries if "/DI_CONNECT/" in e.place}
    for root in sorted(roots):
        own = [entry for entry in entries if entry.place.startswith(f"{root}/")]
        activities = [
            activity
            for entry in own
            if entry.place.endswith("summarizedActivities.json")
            for part in json.loads(entry.whole(progress))
            for activity in part["summarizedActivitiesExport"]
        ]
        known = ["beginTimestamp", "elapsedDuration", "duration", "name", "activityType"]
        frame = pd.DataFrame(activities, columns=known).dropna(subset="beginTimestamp")
        beside = [entry for entry in own if entry.kind in (".csv", ".json", ".txt")]
        yield Export(own, beside, partial(_name_by_time, frame, set(own)))


def _name_by_time(
    activities: pd.DataFrame, own: set[Entry], recorded: Recorded, run: Sequence[Entry]
) -> None:
    if recorded.t is None or recorded.rows is not None or run[0] not in own:
        return
    milliseconds = activities[["beginTimestamp", "elapsedDuration", "duration"]].to_numpy(float)
    starts, lasting = milliseconds[:, 0] / 1000, np.fmax(*milliseconds[:, 1:].T) / 1000
    first_times = np.fmin.reduceat(recorded.t, offsets_from(recorded.counts)[:-1])
    found = during(first_times, starts - EARLY_FIX, starts + lasting)
    told = activities[["name", "activityType"]].to_numpy()
    _name(recorded, [tuple(told[index]) if index >= 0 else None for index in found])


def _name(recorded: Recorded, told: list[tuple[str, str] | None]) -> None:
    """A recording that the export says nothing of keeps its own name and type."""
    for place, field in enumerate(("name", "type") * any(told)):
        own = recorded.table.get(field, [None] * len(told))
        recorded.table[field] = [
            new[place] if new else old for new, old in zip(told, own, strict=True)
        ]


def _takeout(entries: list[Entry], progress: Progress) -> Iterator[Export]:
    """Google's monthly summaries and its edits repeat the movement in Records.json."""
    for records in (entry for entry in entries if entry.place.endswith("/Records.json")):
        root = records.place.removesuffix("Records.json")
        own = [entry for entry in entries if entry.place.startswith(root)]
        repeating = re.compile(r"/(\d{4}_[^/]+\.json|Timeline Edits\.json|Tombstones\.csv)$")
        yield Export(own, [entry for entry in own if repeating.search(entry.place)])


def _geolife(entries: list[Entry], progress: Progress) -> Iterator[Export]:
    """A user's folder holds Trajectory/*.plt, and perhaps labels.txt with the modes of travel."""
    users = {_geolife_user(entry) for entry in entries if entry.kind == ".plt"} - {None}
    lists = [entry for entry in entries if entry.place.endswith("/labels.txt")]
    labels = {user: e for e in lists if (user := posixpath.dirname(e.place)) in users}
    modes = {}
    for user, entry in labels.items():
        rows = [line.split("\t") for line in entry.whole(progress).decode().splitlines()[1:]]
        if cells := list(zip(*(row[:3] for row in rows if len(row) >= 3), strict=True)):
            starts, ends = (parse_times(pa.array(part)).seconds for part in cells[:2])
            modes[user] = starts, ends, np.array([mode.strip() for mode in cells[2]])
    if users:
        names = np.unique([name for _, _, each in modes.values() for name in set(each)])
        coded = {
            user: (*times, np.searchsorted(names, each)) for user, (*times, each) in modes.items()
        }
        yield Export([*labels.values()], [*labels.values()], partial(_label, coded, names))


def _geolife_user(entry: Entry) -> str | None:
    user, folder = posixpath.split(posixpath.dirname(entry.place))
    return user if folder.lower() == "trajectory" and entry.kind == ".plt" else None


def _label(modes: dict, names: np.ndarray, recorded: Recorded, run: Sequence[Entry]) -> None:
    users = [_geolife_user(run[number]) for number in recorded.file_numbers()]
    if recorded.t is None or not any(users):
        return
    recorded.table["mover_id"] = [user and posixpath.basename(user) for user in users]
    if modes:
        codes, offsets = np.full(len(recorded.t), -1, np.int16), offsets_from(recorded.counts)
        for user, first, end in zip(users, offsets, offsets[1:], strict=False):
            if user in modes:
                starts, ends, mode = modes[user]
                codes[first:end] = np.append(mode, -1)[during(recorded.t[first:end], starts, ends)]
        recorded.attributes["mode"] = pd.Categorical.from_codes(codes, names)
