"""Finds the columns of a table by the names that devices and data portals give them."""

import re
from collections.abc import Iterable, Sequence

from ...errors import InputError

# Each list is in order of preference, spelt as `plain` spells names.
LONGITUDE = str.split("longitude lon lng long locationlong decimallongitude shapeptlon längengrad")
LATITUDE = str.split("latitude lat locationlat decimallatitude shapeptlat breitengrad")
EASTING = str.split("x easting utmeasting east xcoord coordx pointx posx")
NORTHING = str.split("y northing utmnorthing north ycoord coordy pointy posy")
HEMISPHERE = str.split("ns ew latdir londir latns lonew lathemisphere lonhemisphere")
ELEVATION = str.split("ele elevation z altitude alt heightabovemsl heightaboveellipsoid")
TIME = str.split(
    "timestamp datetime basedatetime time t gpstime gpstimestamp gpsdatetime fixtime recordedat "
    "recordedattime trackedat acquisitiontime positiontime devicetime eventtime unixtime epoch ts"
)
DATE = str.split("date gpsdate day datum")
TRIP = str.split(
    "trajectoryid trajid tripid trackid trackfid routefid journeyid flightid activityid rideid "
    "voyageid shapeid trajectory traj trip journey"
)
MOVER = str.split(
    "individuallocalidentifier individualid animalid mmsi icao24 vehicleid taxiid busid vesselid "
    "shipid deviceid userid unitid assetid driverid taglocalidentifier tagid collarid imei imo "
    "vin vehicle individual animal device user unit taxi bus vessel callsign vesselname"
)


def plain(name: str) -> str:
    """A name without case, punctuation, or a unit or zone: "GPS Time (UTC)" is "gpstime"."""
    letters = re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name.casefold())
    return re.sub(r"(?<=.)(utc|gmt|wgs84|degrees|deg|dd)$|^(utc|gmt)(?=.)", "", letters)


def matching(columns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of these names, best first."""
    known = [column for column in columns if plain(column) in names]
    return sorted(known, key=lambda column: names.index(plain(column)))


def lookup(columns: Sequence[str], name: str) -> str | None:
    """The column of this name, if need be in other letter case or as a Shapefile cuts it."""
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    alike += [column for column in columns if column[:10] == name]
    return name if name in columns else next(iter(alike), None)


def require(columns: Sequence[str], name: str, parameter: str) -> str:
    found = lookup(columns, name)
    if found is None:
        raise InputError(f"{parameter} is {name!r}, but the columns are {listed(columns)}.")
    return found


def find_coordinates(
    columns: Sequence[str], x_field: str | None, y_field: str | None, projected: bool
) -> tuple[str, str] | None:
    """The x and y columns. Where both kinds are there, those that suit the CRS."""
    degrees = (_by_word(columns, LONGITUDE), _by_word(columns, LATITUDE))
    metres = (matching(columns, EASTING), matching(columns, NORTHING))
    for xs, ys in (metres, degrees) if projected else (degrees, metres):
        x = lookup(columns, x_field) if x_field else next(iter(xs), None)
        y = lookup(columns, y_field) if y_field else next(iter(ys), None)
        if x and y:
            return x, y
    return None


def name_degrees(x: str, y: str) -> bool:
    """Whether the names of these columns say that they hold longitude and latitude."""
    return bool(_by_word([x], LONGITUDE) and _by_word([y], LATITUDE))


def words(name: str) -> list[str]:
    """The words of "gps_lon" or "GpsLon"."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "") or "none"


def _by_word(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """Columns of these names, or else the only one that has such a name among its words."""
    partial = [column for column in columns if set(words(column)) & set(names)]
    return matching(columns, names) or (partial if len(partial) == 1 else [])
