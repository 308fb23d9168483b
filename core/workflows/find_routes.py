"""The whole job: recordings in, routes out."""

from dataclasses import dataclass
from typing import Any

from ..cleaning.result import Cleaned
from ..cleaning.settings import Cleaning, CleaningOptions
from ..cleaning.trips import clean_trips
from ..clustering.result import Clustering
from ..clustering.routes.automatic import cluster_routes
from ..clustering.settings import Grouping
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, among, takes
from ..model.groups import groups
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from ..similarity.settings import Comparison, Computing, MeasuringOptions


@dataclass(frozen=True, eq=False, repr=False)
class FoundRoutes(Result):
    """The layers are "trips", "routes" and "detours"."""

    cleaned: Cleaned
    clustering: Clustering

    @property
    def tracks(self) -> Tracks:
        """The cleaned trips, each with its `cluster_id`."""
        return self.clustering.tracks

    @property
    def routes(self) -> Tracks:
        return self.clustering.routes

    @property
    def detours(self) -> Tracks | None:
        return self.clustering.detours

    def layers(self) -> Layers:
        return self.clustering.layers()

    def summary(self) -> str:
        return self.clustering.summary()


class RouteOptions(CleaningOptions, MeasuringOptions, total=False):
    detail: str
    min_size: int | None
    group_field: str | None


@takes(Grouping, Cleaning, Comparison, Computing)
def find_routes(  # type: ignore[misc]  # `at_termini` has another default here
    tracks: TracksLike,
    *,
    at_termini: bool = True,
    progress: Progress = UNWATCHED,
    **options: Unpack[RouteOptions],
) -> FoundRoutes:
    """`clean`, cutting at termini too, then `cluster_routes`.

    A `group_field` that changes within a recording also cuts it there, unless `split_field` is set.
    """
    tracks, cleaning = as_tracks(tracks, progress), among(Cleaning, options)
    grouping: Any = {name: value for name, value in options.items() if name not in cleaning}
    field = options.get("group_field")
    if field is not None and field not in tracks.table:
        groups(tracks[:1], field)  # which refuses an unknown field by its right name
        cleaning["split_field"] = cleaning.get("split_field") or field
    cleaned = clean_trips(tracks, progress.part(0, 0.2), {**cleaning, "at_termini": at_termini})
    clustering = cluster_routes(cleaned.tracks, progress=progress.part(0.2, 1), **grouping)
    return FoundRoutes(cleaned, clustering)
