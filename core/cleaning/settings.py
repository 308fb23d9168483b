"""The settings of cleaning. Light enough to import while QGIS starts."""

import math
from dataclasses import dataclass
from numbers import Real

from ..errors import InputError

FILLS = ("headings", "straight")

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

    max_speed: float | None = None
    min_points: int | None = None
    max_gap: float | None = None
    max_stop: float | None = None
    split_field: str | None = None
    min_time: float | None = None
    stop_eps: float | None = None
    min_gap: float | None = None
    fill: str = FILLS[0]

    def __post_init__(self) -> None:
        for name, unit in _UNITS.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and float(value) > 0):
                raise InputError(f"{name.upper()} must be above 0 {unit}, or empty, not {value}.")
        if self.stop_eps == math.inf:
            raise InputError("STOP_EPS must be a finite number of metres, or empty.")
        points = self.min_points
        if points is not None and not (
            isinstance(points, Real) and 1 <= points < math.inf and points % 1 == 0
        ):
            raise InputError(f"MIN_POINTS must be a whole number from 1, or empty, not {points}.")
        if self.fill not in FILLS:
            raise InputError(f"FILL must be {' or '.join(FILLS)}, not {self.fill}.")
