"""How points and times are found in the input. Light enough to import while QGIS starts."""

import codecs
import zoneinfo
from dataclasses import dataclass, fields

from ..errors import InputError

# Read from folders and archives too, and each also with ".gz" after it.
PLAIN_SUFFIXES = (".gpx", ".plt", ".csv", ".tsv")
RECORDING_SUFFIXES = (*PLAIN_SUFFIXES, *(f"{suffix}.gz" for suffix in PLAIN_SUFFIXES), ".zip")


@dataclass(frozen=True)
class Reading:
    """A field left as None is guessed where that is safe.

    `crs` is for tables and for layers that have none. `time_format` is a pattern, or the unit
    of numbers: seconds, milliseconds, microseconds, nanoseconds or a spreadsheet's days.
    """

    id_field: str | None = None
    time_field: str | None = None
    order_field: str | None = None
    x_field: str | None = None
    y_field: str | None = None
    crs: str | None = None
    time_format: str | None = None
    time_zone: str = "UTC"
    encoding: str = "UTF-8"

    def __post_init__(self) -> None:
        for field in fields(self):  # an empty setting is one left out; a CRS may be 4326
            value = getattr(self, field.name)
            object.__setattr__(self, field.name, str(value) if value else field.default)
        try:
            if self.time_zone != "UTC":
                zoneinfo.ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"TIME_ZONE {self.time_zone!r} is not known. Give a name such as Europe/Berlin."
            ) from None
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise InputError(
                f"ENCODING {self.encoding!r} is not known. Give a name such as windows-1252."
            ) from None
