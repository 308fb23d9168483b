"""What the tables of known exporters leave unsaid: their zone, order of date, and units."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .columns import plain

FOOT = 0.3048
SEMICIRCLE = 180 / 2**31
# Units that a column's name states, in metres or degrees.
UNITS = {r"(?<![a-z])(ft|feet)\b": FOOT, "semicircles": SEMICIRCLE, "e7$": 1e-7, "e6$": 1e-6}


@dataclass(frozen=True)
class Exporter:
    """Known by having all the columns in `marks`. `utc` and `feet` are columns too."""

    name: str = ""
    marks: str = ""
    utc: str | None = None
    date_order: str | None = None
    feet: str | None = None

    def unit_of(self, column: str) -> float:
        stated = (size for unit, size in UNITS.items() if re.search(unit, column.casefold()))
        return FOOT if plain(column) == self.feet else next(stated, 1)


EXPORTERS = (
    Exporter("Movebank", "timestamp locationlong locationlat", utc="timestamp"),
    Exporter("The US AIS archive", "mmsi basedatetime", utc="basedatetime"),
    Exporter("Danish AIS", "mmsi timestamp typeofmobile", utc="timestamp", date_order="dmy"),
    Exporter("Danish AIS", "mmsi #timestamp", utc="timestamp", date_order="dmy"),
    Exporter("Vectronic", "idposition idcollar acquisitiontime", utc="acquisitiontime"),
    Exporter("Columbus", "index tag date time latitudens", date_order="ymd"),
    Exporter("Flightradar24", "timestamp utc callsign position", feet="altitude"),
    Exporter("Garmin's avionics", "lcldate lcltime utcofst", feet="altmsl"),
)


def exporter_of(columns: Iterable[str]) -> Exporter:
    names = {name for each in columns for name in (plain(each), each.casefold().replace(" ", ""))}
    return next((each for each in EXPORTERS if names >= set(each.marks.split())), Exporter())
