"""What the card of a route says, in the report and in the panel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....core.arrays import Bools, Floats, Ints
from ....core.model.local_time import DAY
from ....core.model.tracks import Tracks
from .. import units
from ..legend import Entry, Legend, counted

WHOLE = 0.8  # the coverage from which a trip is whole
HOUR = 3_600
FEWEST_FOR_A_TREND = 8
STEADY = 0.05


@dataclass(frozen=True, eq=False)
class Times:
    """Of some trips: their keys, their starts by the local clock as Unix seconds, and their
    durations. A trip that is partial or has no times has NaN in `durations`.
    """

    keys: Ints
    starts: Floats
    durations: Floats

    @classmethod
    def of(cls, trips: pd.DataFrame) -> "Times":
        """`trips` has `local_start` and `duration_s`, and may have `coverage`."""
        starts = _numbers(trips, "local_start")
        is_known = ~np.isnan(starts) & ~_is_partial(trips)
        durations = np.where(is_known, _numbers(trips, "duration_s"), np.nan)
        return cls(trips.index.to_numpy(np.int64), starts, durations)

    def take(self, rows: Ints) -> "Times":
        return Times(self.keys[rows], self.starts[rows], self.durations[rows])

    @property
    def whole(self) -> "Times":
        return self.take(np.flatnonzero(~np.isnan(self.durations)))

    @property
    def typical_duration(self) -> float:
        return float(np.median(known)) if len(known := self.whole.durations) else np.nan

    @property
    def hours(self) -> Floats:
        return self.starts % DAY / HOUR

    @property
    def departures(self) -> Ints:
        """In each hour of the day."""
        return np.histogram(self.hours[~np.isnan(self.starts)], np.arange(25))[0]

    @property
    def spans_days(self) -> bool:
        starts = self.whole.starts
        return bool(len(starts) and np.ptp(starts) > 2 * DAY)

    @property
    def trend(self) -> str:
        """The typical time of the earlier half of the trips, and of the later."""
        whole = self.whole
        if len(whole.keys) < FEWEST_FOR_A_TREND or not self.spans_days:
            return ""
        halves = np.array_split(whole.durations[np.argsort(whole.starts)], 2)
        earlier, later = (float(np.median(half)) for half in halves)
        if abs(later - earlier) <= STEADY * earlier:
            return "Steady over time"
        return f"{units.duration(earlier)} at first, {units.duration(later)} lately"


@dataclass(frozen=True, eq=False)
class Card:
    """`row` is the route's place among the lines of the routes."""

    entry: Entry
    row: int
    length_m: float
    duration_s: float
    times: Times
    notes: list[str]

    @property
    def typical(self) -> str:
        length = units.length(self.length_m)
        return f"{length} in {units.duration(self.duration_s)}" if self.duration_s > 0 else length


def cards_of(legend: Legend, routes: Tracks, trips: pd.DataFrame) -> list[Card]:
    """`trips` has `cluster_id` and what `Times` needs."""
    facts = routes.table.to_dict("records")
    rows = {route["cluster_id"]: row for row, route in enumerate(facts)}
    members, times = trips.groupby("cluster_id").indices, Times.of(trips)
    is_partial, lengths = _is_partial(trips), _numbers(routes.table, "typical_length_m")
    lengths = np.where(np.isnan(lengths), routes.lengths(), lengths)
    durations = _numbers(routes.table, "typical_duration_s")
    cards = []
    for entry in legend.entries:
        if (row := rows.get(entry.cluster_id)) is not None:
            own = members.get(entry.cluster_id, np.empty(0, np.int64))
            taken, notes = times.take(own), _notes(facts[row], int(is_partial[own].sum()))
            duration = taken.typical_duration if np.isnan(durations[row]) else durations[row]
            cards.append(Card(entry, row, lengths[row], duration, taken, notes))
    return cards


def _is_partial(trips: pd.DataFrame) -> Bools:
    return _numbers(trips, "coverage") < WHOLE


def _notes(route: dict[str, Any], partial: int) -> list[str]:
    notes = []
    if isinstance(group := route.get("group_field"), str) and group in route:
        notes.append(f"{group}: {'none' if pd.isna(route[group]) else route[group]}")
    if not pd.isna(movers := route.get("movers", np.nan)):
        notes.append(counted(int(movers), "mover"))
    return [*notes, f"{partial:,} partial"] if partial else notes


def _numbers(trips: pd.DataFrame, name: str) -> Floats:
    if name not in trips:
        return np.full(len(trips), np.nan)
    return pd.to_numeric(trips[name], errors="coerce").to_numpy(np.float64, na_value=np.nan)
