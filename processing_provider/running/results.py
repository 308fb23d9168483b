"""Writes the results that several algorithms share."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from ...core.io.write_features import line_blocks, line_features, place_features
from ...core.model.tracks import Tracks
from ..maps import styles
from ..maps.legend import Legend
from ..maps.routes import styles as route_styles
from ..maps.routes.side_by_side import lay_out
from .job import Job
from .outputs import Style
from .pictures import write_map_picture
from .wording import FINDINGS

if TYPE_CHECKING:
    from ...core.cleaning.result import Cleaned
    from ...core.clustering.result import Clustering


def write_lines(job: Job, tracks: Tracks, style: Style | None = None) -> None:
    make = line_blocks if job.takes_blocks("OUTPUT") else line_features
    job.write("OUTPUT", partial(make, tracks), style or styles.trajectories(len(tracks)))
    _count(job, "OUTPUT", len(tracks))


def write_places(job: Job, name: str, places: pd.DataFrame, crs: str | None, style: Style) -> None:
    job.write(name, lambda _: place_features(places, crs), style)
    _count(job, name, len(places))


def write_findings(job: Job, cleaned: "Cleaned") -> None:
    """What cleaning found and counted, apart from the trajectories themselves."""
    crs = cleaned.tracks.crs
    if job.wants("STOPS"):
        write_places(job, "STOPS", cleaned.stops, crs, styles.stops(cleaned.stops["duration_s"]))
    if job.wants("REMOVED"):
        job.write(
            "REMOVED",
            lambda progress: (
                place_features(part, crs) for part in cleaned.removals.tables(progress)
            ),
            styles.removed(cleaned.removals.counts),
        )
    job.note(cleaned.chosen)
    counts = ("points_in", "points_removed", "points_added", "points_out")
    job.note({name: getattr(cleaned, name) for name in counts})


def write_clustering(job: Job, clustering: "Clustering") -> None:
    trips, routes = clustering.tracks, clustering.routes
    sizes = routes.table.set_index("cluster_id")["cluster_size"]
    legend = Legend.of(trips.table["cluster_id"], sizes)
    job.note(clustering.comparison)
    job.note({**clustering.chosen, "clusters": len(legend.entries), "noise": legend.noise})
    write_lines(job, trips, route_styles.trips_by_route(legend))
    style = route_styles.routes(legend, lay_out(routes, legend))
    job.write("ROUTES", partial(line_features, routes), style, on_map=True)
    if job.values["REPORT"]:
        from ..report.clusters import clustering_page

        job.write_page(partial(clustering_page, clustering, legend))
    write_map_picture(job, legend)


def _count(job: Job, name: str, features: int) -> None:
    job.results.setdefault(FINDINGS, []).append(f"{job.outputs.titles[name]}: {features:,}")
