"""How trajectories are compared. Light enough to import while QGIS starts."""

import math
from dataclasses import dataclass
from numbers import Real

from ..errors import InputError
from ..io.settings import Reading

MEASURES = ("sdtw", "dtw", "lcss", "edr", "frechet", "hausdorff")
TIME_ORIGINS = ("start", "day", "absolute")
MATCHES = ("directed", "either_way", "same_ground")
DEFAULT_K = 15


@dataclass(frozen=True)
class Comparison:
    """Metres and seconds. A setting left as None is chosen from the data.

    `adaptive` comes with a chosen `spacing`: very short tracks get a finer one and very long
    tracks a coarser one.
    """

    measure: str = MEASURES[0]
    spacing: float | None = None
    raw: bool = False
    omega: float = 1.0
    time_weight: float = 0.0
    time_origin: str = TIME_ORIGINS[0]
    time_zone: str = "UTC"
    tolerance: float | None = None
    match: str = MATCHES[0]
    sigma: float | None = None
    adaptive: bool = False

    def __post_init__(self) -> None:
        for name, choices in (
            ("measure", MEASURES),
            ("time_origin", TIME_ORIGINS),
            ("match", MATCHES),
        ):
            if getattr(self, name) not in choices:
                raise InputError(f"{name.upper()} must be one of {', '.join(choices)}.")
        Reading(time_zone=self.time_zone)  # which checks the zone
        for name in "spacing", "tolerance":
            require_distance(name, getattr(self, name))
        if not _is_size(self.time_weight):
            raise InputError("TIME_WEIGHT must be a number, 0 or more.")
        if not (_is_size(self.omega) and self.omega):
            raise InputError("OMEGA must be a number above 0.")
        if self.sigma is not None and not (_is_size(self.sigma) and self.sigma):
            raise InputError("SIGMA must be a distance above 0, or empty.")


def require_distance(name: str, value: float | None) -> None:
    if value is not None and not _is_size(value):
        raise InputError(f"{name.upper()} must be a distance of 0 or more, or empty.")


def require_count(name: str, value: int) -> None:
    if not (_is_size(value) and value >= 1 and value % 1 == 0):
        raise InputError(f"{name.upper()} must be a whole number of 1 or more.")


def _is_size(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf
