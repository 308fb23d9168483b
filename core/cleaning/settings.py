"""The settings of cleaning. Light enough to import while QGIS starts."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TypedDict

from ..errors import InputError
from ..keywords import require_choice, require_count, setting

FILLS = ("headings", "straight", "none")

_UNITS = {
    "max_speed": "metres a second",
    "max_gap": "seconds",
    "max_stop": "seconds",
    "min_time": "seconds",
    "stop_eps": "metres",
    "min_gap": "seconds",
}


@dataclass(frozen=True)
class Cleaning:
    """Metres and seconds. A setting left as None follows each track's own sampling and speeds."""

    max_speed: float | None = setting(
        None,
        "Highest believable speed (m/s)",
        "A fix that could be reached only faster than this is removed as a spike. Empty: follows "
        "the speeds around each fix, so walks and flights can be mixed.",
    )
    min_points: int | None = setting(
        None,
        "Fewest points in a trip",
        "Trips with fewer points are removed. Empty: lone points are removed, and so are pieces "
        "of a long recording that span under 100 m or hold under a minute of fixes.",
    )
    max_gap: float | None = setting(
        None,
        "Longest signal gap within a trip (s)",
        "A longer time without a fix ends the trip, and is never filled. Empty: 10 minutes, or "
        "15 times the usual time between fixes if that is longer.",
    )
    max_stop: float | None = setting(
        None,
        "Longest stop within a trip (s)",
        "A longer stop ends the trip, which cuts a continuous log into trips. Empty: 20 to 45 "
        "minutes, by the length of the legs between stops, and more for sparse recordings.",
    )
    split_field: str | None = setting(
        None,
        "Also cut where this field changes",
        "A point attribute such as a taxi's occupancy or a bus's line.",
    )
    at_termini: bool = setting(
        False,
        "Also cut at termini",
        "Cuts a log that keeps shuttling or circling into its runs or laps, at the same places "
        "for all vehicles. A single out-and-back outing stays whole.",
    )
    min_time: float | None = setting(
        None,
        "Shortest stop (s)",
        "Standing still for less than this is part of travelling. Empty: one minute.",
    )
    stop_eps: float | None = setting(
        None,
        "Reach of a stop along the track (m)",
        "CB-SMoT's Eps, applied to the points as recorded. Empty: the size of a stop follows each "
        "track's own noise and speed, which suits real receivers better.",
    )
    min_gap: float | None = setting(
        None,
        "Shortest gap to fill (s)",
        "A longer time without a fix gets interpolated points. Empty: three times the usual time "
        "between fixes.",
    )
    fill: str = setting(
        FILLS[0],
        "Shape of filled gaps",
        "HEADINGS curves along the direction of travel at both ends, in gaps of up to 1.5 km. "
        "STRAIGHT joins the ends directly. NONE adds no points.",
    )

    def __post_init__(self) -> None:
        for name, unit in _UNITS.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and float(value) > 0):
                raise InputError(f"{name.upper()} must be above 0 {unit}, or empty, not {value}.")
        if self.stop_eps == math.inf:
            raise InputError("STOP_EPS must be a finite number of metres, or empty.")
        require_count("min_points", self.min_points)
        require_choice("fill", self.fill, FILLS)


class CleaningOptions(TypedDict, total=False):
    """The fields of `Cleaning`, as keywords."""

    max_speed: float | None
    min_points: int | None
    max_gap: float | None
    max_stop: float | None
    split_field: str | None
    at_termini: bool
    min_time: float | None
    stop_eps: float | None
    min_gap: float | None
    fill: str
