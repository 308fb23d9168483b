"""The names that devices and data portals give columns, and how a name is compared."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ...errors import InputError

# Each list is in order of preference, spelt as `plain` spells names.
LONGITUDE = str.split(
    "longitude lon lng long locationlong decimallongitude shapeptlon längengrad longitud "
    "longitudine lengtegraad долгота 经度 経度"
)
LATITUDE = str.split(
    "latitude lat locationlat decimallatitude shapeptlat breitengrad latitud latitudine "
    "breedtegraad широта 纬度 緯度"
)
EASTING = str.split("x easting utmeasting east xcoord coordx pointx posx")
NORTHING = str.split("y northing utmnorthing north ycoord coordy pointy posy")
HEMISPHERE = str.split("ns ew latdir londir latns lonew lathemisphere lonhemisphere")
ELEVATION = str.split(
    "ele elevation z altitude alt heightabovemsl altmsl gpsaltitude altitudem altitudeft "
    "elevationm elevationft heightaboveellipsoid height"
)
TIME = str.split(
    "timestamp datetime basedatetime time t gpstime gpstimestamp gpsdatetime fixtime recordedat "
    "recordedattime trackedat acquisitiontime positiontime devicetime eventtime unixtime epoch ts"
)
TRIP = str.split(
    "trajectoryid trajid tripid trackid trackfid routefid journeyid flightid activityid rideid "
    "voyageid shapeid trajectory traj trip journey"
)
MOVER = str.split(
    "moverid individuallocalidentifier individualid animalid mmsi icao24 vehicleid taxiid busid "
    "vesselid shipid deviceid userid unitid assetid driverid taglocalidentifier tagid collarid "
    "imei imo vin vehicle individual animal device user unit taxi bus vessel callsign vesselname"
)
# The columns of a table with no header are column_1, column_2 and so on.
UNNAMED = "column_"


@lru_cache(4096)
def plain(name: str) -> str:
    """A name without case, punctuation, or a unit or zone: "GPS Time (UTC)" is "gpstime"."""
    letters = re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name.casefold())
    return re.sub(r"(?<=.)(utc|gmt|wgs84|degrees|deg|dd)$|^(utc|gmt)(?=.)", "", letters)


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    """The words of "gps_lon" or "GpsLon"."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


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


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "") or "none"
