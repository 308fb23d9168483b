"""The zone of a table's times, where they name none themselves."""

import re
import zoneinfo
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...blocks import slices
from ...errors import InputError
from ...progress import UNWATCHED, Progress
from ..settings import Reading
from . import columns
from .exporters import Exporter
from .stamps import DAY, ZONES, Times

ZONE_COLUMNS = re.compile(r"(utc|gmt|tz|timezone|zone|time)(offset|ofst).*|timezone|tz|offset")
OFFSET = r"(?P<sign>[-+])\s*(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?::00)?"


def offset_in_name(name: str) -> float | None:
    """Seconds ahead of UTC, for a name such as "time_utc" or "Time (GMT+2)"."""
    if found := re.search(rf"(?i)(utc|gmt)\s*{OFFSET}(?!\d)", name):
        return _seconds(found)
    says_utc = {"utc", "gmt"} & set(columns.words(name)) or re.search("(?i)^utc|utc$", name)
    return 0 if says_utc else None


def as_instants(
    times: Times,
    fields: tuple[str, ...],
    frame: pd.DataFrame,
    track: Ints,
    exporter: Exporter,
    reading: Reading,
    progress: Progress,
) -> tuple[Floats, bool]:
    """Unix seconds, and whether any needed TIME_ZONE because the table says nothing of it."""
    if not (times.zoneless & ~np.isnan(times.seconds)).any():
        return times.seconds, False
    named = next((it for it in map(offset_in_name, fields) if it is not None), None)
    if named is None and exporter.utc == columns.plain(fields[-1]):
        progress.info(f"{exporter.name} gives its times in UTC.")
        named = 0
    if named is not None:
        return times.seconds - named * times.zoneless, False
    for name in frame.columns:
        if ZONE_COLUMNS.fullmatch(re.sub(r"[\W_]", "", name.casefold())):
            times = _by_column(times, frame[name], track, progress)
    if not (times.zoneless & ~np.isnan(times.seconds)).any():
        return times.seconds, False
    if times.zone_name and not reading.time_zone:
        raise InputError(
            f"The times' zone {times.zone_name!r} is not known, or stands for several. Set "
            "TIME_ZONE to a name such as America/Chicago."
        )
    zone = reading.time_zone or "UTC"
    progress.info(f"The times name no zone, so they were read in {zone} (TIME_ZONE).")
    return in_zone(times, zone, track, progress), True


def in_zone(times: Times, zone: str, track: Ints, progress: Progress = UNWATCHED) -> Floats:
    """Unix seconds, with the times that name no zone read in `zone`.

    An hour that the clocks repeat is the first one until the track's rows step back in it.
    """
    if zone == "UTC":
        return times.seconds
    seconds = times.seconds.copy()
    rows = np.flatnonzero(times.zoneless & np.isfinite(seconds))
    repeat = np.empty(len(rows))
    for block in slices(len(rows), progress):
        clock = pd.DatetimeIndex(np.floor(seconds[rows[block]]).astype("datetime64[s]"))
        skipped = pd.Timedelta(hours=1)
        instants = [
            clock.tz_localize(zone, np.full(len(clock), summer), skipped).as_unit("s").asi8
            for summer in (True, False)
        ]
        seconds[rows[block]] += np.minimum(*instants) - clock.asi8
        repeat[block] = np.ptp(instants, axis=0)
    twice = rows[repeat > 0]
    if len(twice):
        hour = [track[twice], times.seconds[twice] // (30 * DAY)]
        stepped_back = pd.Series(seconds[twice]).groupby(hour).diff() < 0
        seconds[twice] += stepped_back.groupby(hour).cummax().to_numpy() * repeat[repeat > 0]
    return seconds


def _by_column(times: Times, column: pd.Series, track: Ints, progress: Progress) -> Times:
    """With the times placed whose row holds an offset from UTC or the name of a zone."""
    codes, values = pd.factorize(column)
    cells = [str(value).strip() for value in values]
    numbers_count = str(column.name).casefold() not in ("offset", "tz")
    offsets = np.array([_offset(cell, numbers_count) for cell in cells] + [np.nan])[codes]
    placed = times.zoneless & ~np.isnan(offsets)
    seconds = np.where(placed, times.seconds - offsets, times.seconds)
    for code, zone in enumerate(cells):
        if "/" in zone and zone in _known_zones():
            own = times.zoneless & (codes == code)
            seconds[own] = in_zone(replace(times, zoneless=own), zone, track)[own]
            placed |= own
    if placed.any():
        progress.info(f"Took the zone of the times from {column.name!r}.")
    return replace(times, seconds=seconds, zoneless=times.zoneless & ~placed)


_known_zones = cache(zoneinfo.available_timezones)


def _offset(cell: str, numbers_count: bool) -> float:
    """Seconds ahead of UTC. A bare number is hours, minutes or seconds, as its size shows."""
    if cell.upper() in ZONES:
        return 3600 * ZONES[cell.upper()]
    if re.fullmatch(r"[-+]?\d+(\.\d+)?", cell) and not re.fullmatch(r"[-+][01]\d[034][05]", cell):
        hours = (float(cell) / size for size in (1, 60, 3600) if numbers_count)
        return next((3600 * it for it in hours if abs(it) <= 14 and it % 0.25 == 0), np.nan)
    found = re.fullmatch(rf"(?i)(utc|gmt)?\s*{OFFSET}", "+" * cell[:1].isdigit() + cell)
    return _seconds(found) if found else np.nan


def _seconds(offset: re.Match[str]) -> float:
    minutes = 60 * int(offset["hours"]) + int(offset["minutes"] or 0)
    return 60 * minutes * (-1 if offset["sign"] == "-" else 1)
