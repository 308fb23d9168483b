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
        "A fix that could be reached only faster than this is a spike. Empty: follows each "
        "track's own speeds, so walks and flights can be mixed.",
    )
    min_points: int | None = setting(
        None,
        "Fewest points in a trip",
        "Shorter trips are removed. Empty: only scraps go.",
    )
    max_gap: float | None = setting(
        None,
        "Longest signal gap within a trip (s)",
        "A longer silence ends the trip, and is never filled. Empty: follows each track's "
        "sampling.",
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
    min_time: float | None = setting(
        None,
        "Shortest stop (s)",
        "Standing still for less than this is part of travelling. Empty: a minute, and at least"
        " three fixes.",
    )
    stop_eps: float | None = setting(
        None,
        "Reach of a stop along the track (m)",
        "CB-SMoT's Eps, applied to the points as recorded. Empty: stops are found from each "
        "track's own noise, which suits real receivers better.",
    )
    min_gap: float | None = setting(
        None,
        "Shortest gap to fill (s)",
        "Longer silences get interpolated points. Empty: follows each track's sampling.",
    )
    fill: str = setting(
        FILLS[0],
        "Shape of filled gaps",
        "HEADINGS follows the direction of travel at both ends; STRAIGHT joins them directly.",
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
    min_time: float | None
    stop_eps: float | None
    min_gap: float | None
    fill: str
