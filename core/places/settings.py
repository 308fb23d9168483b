"""The settings of the jobs on places. Light enough to import while QGIS starts."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..keywords import require_count, setting
from ..network.settings import require_length


@dataclass(frozen=True)
class Linking:
    zone_field: str | None = setting(
        None,
        "Field that names each zone",
        "It becomes origin_id and destination_id. Polygons of one name are one zone. Empty: the "
        "zones are numbered from 1.",
    )
    radius: float | None = setting(
        None,
        "Radius of a place (m)",
        "Without zones, ends within this distance of a busy spot are one place. Empty: chosen "
        "from the data.",
    )
    min_trips: int | None = setting(
        1, "Fewest trips between two places", "Pairs with fewer trips get no line."
    )
    group_field: str | None = setting(
        None,
        "Count separately by this field",
        "Such as the mode of travel. Each pair of places gets a line for each value.",
    )

    def __post_init__(self) -> None:
        require_length("radius", self.radius)
        require_count("min_trips", self.min_trips)


@dataclass(frozen=True)
class Hiding:
    radius: float | None = setting(
        None,
        "Least distance to hide around a place (m)",
        "The cut is twice as wide and off centre, so that it does not point to the place. Empty: "
        "200 m, but polygons are cut as they are drawn.",
    )
    keep_fields: Sequence[str] = setting(
        (),
        "Fields to keep",
        "Distances, totals, addresses and names can tell what was cut, so other fields are "
        "dropped and the trips are numbered afresh.",
    )

    def __post_init__(self) -> None:
        require_length("radius", self.radius)
