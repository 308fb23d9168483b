"""The whole job: recordings in, routes out."""

from dataclasses import dataclass
from typing import Any

from ..cleaning.pipeline import clean
from ..cleaning.result import Cleaned
from ..cleaning.settings import Cleaning, CleaningOptions
from ..clustering.result import Clustering
from ..clustering.routes.automatic import cluster_routes
from ..clustering.settings import Grouping
from ..errors import InputError
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, among, takes
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..similarity.settings import Comparison, Computing, MeasuringOptions


@dataclass(frozen=True, eq=False)
class FoundRoutes:
    cleaned: Cleaned
    clustering: Clustering

    @property
    def tracks(self) -> Tracks:
        """The cleaned trips, each with its `cluster_id`."""
        return self.clustering.tracks

    @property
    def routes(self) -> Tracks:
        return self.clustering.routes


class RouteOptions(CleaningOptions, MeasuringOptions, total=False):
    detail: str
    min_size: int | None


@takes(Grouping, Cleaning, Comparison, Computing)
def find_routes(
    tracks: TracksLike, *, progress: Progress = UNWATCHED, **options: Unpack[RouteOptions]
) -> FoundRoutes:
    """`clean`, then `cluster_routes`."""
    tracks, cleaning = as_tracks(tracks, progress), among(Cleaning, options)
    grouping: Any = {name: value for name, value in options.items() if name not in cleaning}
    cleaned = clean(tracks, progress=progress.part(0, 0.2), **cleaning)
    if len(tracks) and not len(cleaned.tracks):
        raise InputError(
            "Cleaning left no trips: the recordings stand still or are too short. "
            "Run clean, whose layer of removed points gives the reasons."
        )
    clustering = cluster_routes(cleaned.tracks, progress=progress.part(0.2, 1), **grouping)
    return FoundRoutes(cleaned, clustering)
