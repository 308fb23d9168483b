"""The settings of clustering. The first of each list of choices is the default."""

from dataclasses import dataclass

from ..errors import InputError
from ..similarity.settings import require_count, require_distance

LINKAGES = ("ward", "average", "complete", "single")
DETAILS = ("normal", "coarser", "finer")
CLUSTER_FIELD = "cluster_id"


@dataclass(frozen=True)
class Grouping:
    """What the methods take between them. A setting left as None is chosen from the data."""

    detail: str = DETAILS[0]
    linkage: str = LINKAGES[0]
    eps: float | None = None
    threshold: float | None = None
    max_distance: float | None = None
    min_size: int | None = None
    clusters: int | None = None

    def __post_init__(self) -> None:
        for name, choices in (("detail", DETAILS), ("linkage", LINKAGES)):
            if getattr(self, name) not in choices:
                raise InputError(f"{name.upper()} must be one of {', '.join(choices)}.")
        for name in ("eps", "threshold", "max_distance"):
            require_distance(name, getattr(self, name))
        for name in ("min_size", "clusters"):
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name))
        if self.clusters is not None and self.threshold is not None:
            raise InputError("Give CLUSTERS or THRESHOLD, not both.")
