"""How trajectories are compared. Light enough to import while QGIS starts."""

from dataclasses import dataclass

MEASURES = ("sdtw", "dtw", "lcss", "edr", "frechet", "hausdorff")
TIME_ORIGINS = ("start", "day", "absolute")
MATCHES = ("directed", "either_way", "same_ground")
DEFAULT_K = 15


@dataclass(frozen=True)
class Comparison:
    """Metres and seconds. A setting left as None is chosen from the data."""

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
