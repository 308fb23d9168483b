"""The whole job: recordings in, routes out."""

from dataclasses import dataclass, fields
from typing import Any

from ..cleaning.pipeline import clean
from ..cleaning.result import Cleaned
from ..cleaning.settings import Cleaning
from ..clustering.result import Clustering
from ..clustering.routes.automatic import cluster_routes
from ..errors import InputError
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress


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


def find_routes(tracks: Tracks, *, progress: Progress = UNWATCHED, **settings: Any) -> FoundRoutes:
    """`clean`, then `cluster_routes`; `settings` are those of both."""
    cleaning = {
        each.name: settings.pop(each.name) for each in fields(Cleaning) if each.name in settings
    }
    cleaned = clean(tracks, progress=progress.part(0, 0.2), **cleaning)
    if len(tracks) and not len(cleaned.tracks):
        raise InputError(
            "Cleaning left no trips: the recordings stand still or are too short. "
            "Run clean, whose layer of removed points gives the reasons."
        )
    clustering = cluster_routes(cleaned.tracks, progress=progress.part(0.2, 1), **settings)
    return FoundRoutes(cleaned, clustering)
