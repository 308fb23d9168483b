"""How points and times are found in the input. Light enough to import while QGIS starts."""

import codecs
import zoneinfo
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import TypedDict

from ..errors import InputError
from ..keywords import setting
from .readers import PACKINGS, SUFFIXES

# For a file dialog's filter.
RECORDING_SUFFIXES = (*SUFFIXES, *PACKINGS, ".zip")
# What each setting is for, to say so when it has no effect.
PURPOSES = {
    "id_field": "tables and layers",
    "time_field": "tables and layers of points",
    "order_field": "tables and layers of points",
    "x_field": "tables without geometry",
    "y_field": "tables without geometry",
    "crs": "layers that have none, and tables of x and y",
    "time_format": "a table's times, as text or numbers",
    "time_zone": "times that name no zone, in formats that define none",
    "encoding": "CSV files that are read from their path",
}


@dataclass(frozen=True)
class Reading:
    """A field left as None is guessed where that is safe.

    `crs` is for tables and for layers that have none. `time_format` is a pattern, or the unit
    of numbers: seconds, milliseconds, microseconds, nanoseconds or a spreadsheet's days.
    """

    id_field: str | None = setting(
        None,
        "Field that names the trip or vehicle",
        "Points with the same value form one trajectory. Empty: found by its name, such as "
        "trajectory_id or trip_id. The log says which field was used.",
    )
    time_field: str | None = setting(
        None,
        "Field with each point's time",
        "A date-time field, date and time as text, or Unix seconds or milliseconds. Empty: "
        "found by its name. Lines carry their times as M values and need no field.",
    )
    order_field: str | None = setting(
        None,
        "Field that orders points without times",
        "Empty: points without times keep the order of the layer.",
    )
    x_field: str | None = setting(
        None,
        "Table column with x or longitude",
        "Empty: found by its name.",
    )
    y_field: str | None = setting(
        None,
        "Table column with y or latitude",
        "Empty: found by its name.",
    )
    crs: str | None = setting(
        None,
        "Coordinate system of a table",
        "Needed where the coordinates are not longitude and latitude and the input names none.",
    )
    time_format: str | None = setting(
        None,
        "Format of dates and times",
        "Needed only where day and month cannot be told apart, for example %d/%m/%Y %H:%M. For "
        "numbers: seconds, milliseconds or days.",
    )
    time_zone: str | None = setting(
        None,
        "Time zone of times that name none",
        "For example Europe/Paris. Empty: UTC. Formats that define their zone, such as GPX, "
        "Movebank and AIS, keep it. This computer's own zone is never used.",
    )
    local_zone: str | None = setting(
        None,
        "Time zone of hours of the day in results",
        "For example Europe/Paris. Empty: TIME_ZONE if that is given, and otherwise the zone "
        "where each trip is.",
    )
    encoding: str = setting(
        "UTF-8",
        "Text encoding of CSV files",
        "For example windows-1252, or UTF-16 for a spreadsheet's Unicode text.",
    )

    def __post_init__(self) -> None:
        for field in fields(Reading):  # an empty setting is one left out; a CRS may be 4326
            value = getattr(self, field.name)
            object.__setattr__(self, field.name, str(value) if value else field.default)
        for name in ("time_zone", "local_zone"):
            require_zone(name, getattr(self, name))
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise InputError(
                f"ENCODING {self.encoding!r} is not known. Give a name such as windows-1252."
            ) from None

    @property
    def zone_of_hours(self) -> str | None:
        """The zone of hours of the day. None is the zone where each trip is."""
        return self.local_zone or self.time_zone

    def without_effect(self, applied: Collection[str]) -> list[str]:
        """A sentence for each setting that was given, but is not among those `applied`."""
        given = (name for name in PURPOSES if getattr(self, name) != getattr(Reading, name))
        is_hours_zone = self.time_zone and not self.local_zone
        return [
            f"{name.upper()} has no effect on this input. It is for {PURPOSES[name]}."
            for name in given
            if name not in applied and not (name == "time_zone" and is_hours_zone)
        ]


@dataclass(frozen=True)
class Judged:
    """Which of a table's columns were taken for what.

    Each of `ids` is a column, and those that fill its blanks. `texts` hold more than numbers.
    """

    ids: tuple[tuple[str, ...], ...]
    times: tuple[str, ...]
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Request(Reading):
    """The settings, and what else a reader is told.

    `date_order`, such as "dmy", settles unclear dates. `gpx_tracks` are the only ones wanted.
    A part of a table follows what was `judged` of the whole.
    """

    date_order: str | None = None
    gpx_tracks: Collection[int] | None = None
    judged: Judged | None = None


def require_zone(name: str, zone: str | None) -> None:
    try:
        if zone not in (None, "UTC"):
            zoneinfo.ZoneInfo(str(zone))
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"{name.upper()} {zone!r} is not known. Give a name such as Europe/Berlin."
        ) from None


class ReadingOptions(TypedDict, total=False):
    """The fields of `Reading`, as keywords."""

    id_field: str | None
    time_field: str | None
    order_field: str | None
    x_field: str | None
    y_field: str | None
    crs: str | None
    time_format: str | None
    time_zone: str | None
    local_zone: str | None
    encoding: str
