"""The settings of clustering. The first of each list of choices is the default."""

from dataclasses import dataclass

from ..errors import InputError
from ..keywords import require_choice, require_count, require_distance, setting

LINKAGES = ("ward", "average", "complete", "single")
DETAILS = ("normal", "coarser", "finer")
CLUSTER_FIELD = "cluster_id"


@dataclass(frozen=True)
class Grouping:
    """What the methods take between them. A setting left as None is chosen from the data."""

    detail: str = setting(
        DETAILS[0],
        "Level of detail",
        "At NORMAL a route's trips follow the same streets. COARSER also joins trips that only "
        "head the same way. FINER keeps small variants apart.",
    )
    group_field: str | None = setting(
        None,
        "Find routes apart for each value of",
        "A field such as the person, the mode of travel or a taxi's occupancy. Empty: all trips "
        "together.",
    )
    linkage: str = setting(
        LINKAGES[0],
        "Distance between groups",
        "AVERAGE, SINGLE and COMPLETE take the mean, least and greatest distance between their "
        "trips. WARD keeps groups compact.",
    )
    eps: float | None = setting(
        None,
        "Distance between neighbours, eps (measure's unit)",
        "Metres, except for LCSS, EDR and raw values. Empty: chosen from the data.",
    )
    threshold: float | None = setting(
        None,
        "Or the distance at which merging ends (measure's unit)",
        "Metres, except for LCSS, EDR and raw values.",
    )
    max_distance: float | None = setting(
        None,
        "Farthest a trip may be from its route (measure's unit)",
        "Compares each trip with the whole of a route, so partial trips get none. Empty: a limit "
        "suited to each route, and a trip may follow only a part of it.",
    )
    min_size: int | None = setting(
        None,
        "Fewest trips that make a route",
        "Smaller groups are left as noise. Empty: chosen from the data.",
    )
    clusters: int | None = setting(
        None,
        "Number of routes",
        "Empty: chosen from the data.",
    )

    def __post_init__(self) -> None:
        for name, choices in (("detail", DETAILS), ("linkage", LINKAGES)):
            require_choice(name, getattr(self, name), choices)
        for name in ("eps", "threshold", "max_distance"):
            require_distance(name, getattr(self, name))
        for name in ("min_size", "clusters"):
            require_count(name, getattr(self, name))
        if self.clusters is not None and self.threshold is not None:
            raise InputError("Give CLUSTERS or THRESHOLD, not both.")
