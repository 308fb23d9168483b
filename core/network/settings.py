"""The settings of flows and passes. Light enough to import while QGIS starts."""

from dataclasses import dataclass

from ..errors import InputError
from ..keywords import is_size, require_count, setting


@dataclass(frozen=True)
class Counting:
    oneway_field: str | None = setting(
        None,
        "Field of one-way streets",
        "yes, 1 or F: only along the line; -1 or T: only against it. It then binds every trip. "
        "Empty: OpenStreetMap's oneway if the roads have it, which binds no trip on foot.",
    )
    two_way: bool = setting(
        False,
        "Let trips go both ways on every road",
        "For cyclists, or roads whose one-way streets are out of date.",
    )
    min_trips: int | None = setting(
        None,
        "Fewest trips on a stretch",
        "Quieter stretches are left out; 0 keeps unused roads too. Empty: 1 with roads, and "
        "without them up to 3, as long as that hides under 1% of the travel.",
    )
    group_field: str | None = setting(
        None,
        "Count separately by this field",
        "Such as the mode of travel or the line. Each stretch gets a row for each value.",
    )
    noise: float | None = setting(
        None,
        "Usual distance of a fix from its street (m)",
        "Without roads, streets closer than about six times this become one. Empty: measured "
        "from the data.",
    )

    def __post_init__(self) -> None:
        require_count("min_trips", self.min_trips or None)
        require_length("noise", self.noise)


@dataclass(frozen=True)
class Passing:
    segment_field: str | None = setting(
        None,
        "Field that names each segment",
        "It becomes segment_id. Empty: the segments are numbered from 1.",
    )
    both_ways: bool = setting(
        False,
        "Also find passes in the other direction",
        "Each direction is ranked by itself.",
    )
    tolerance: float | None = setting(
        None,
        "Farthest from the line (m)",
        "Empty: 30 m, or more where the trips keep less closely together, as ships do.",
    )

    def __post_init__(self) -> None:
        require_length("tolerance", self.tolerance)


def require_length(name: str, value: float | None) -> None:
    if value is not None and not (is_size(value) and 0.01 <= value <= 100_000):
        raise InputError(f"{name.upper()} must be from 0.01 to 100,000 metres, or empty.")
