"""The settings of cleaning. Light enough to import while QGIS starts."""

from dataclasses import dataclass

FILLS = ("headings", "straight")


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
