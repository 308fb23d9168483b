"""Writes the results that several algorithms share."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ...core.io.write_features import line_features, place_features
from ...core.model.tracks import Tracks
from ..maps import styles
from ..maps.basemap import basemap_from
from ..maps.legend import Legend
from ..maps.picture import write_picture
from ..maps.side_by_side import lane_offsets
from .job import Job
from .outputs import Style

if TYPE_CHECKING:
    from ...core.cleaning.result import Cleaned
    from ...core.clustering.result import Clustering


def write_lines(job: Job, tracks: Tracks, style: Style | None = None) -> None:
    job.write("OUTPUT", partial(line_features, tracks), style or styles.trajectories(len(tracks)))


def write_places(job: Job, name: str, places: pd.DataFrame, crs: str | None, style: Style) -> None:
    job.write(name, lambda _: place_features(places, crs), style)


def write_findings(job: Job, cleaned: "Cleaned") -> None:
    """What cleaning found and counted, apart from the trajectories themselves."""
    crs = cleaned.tracks.crs
    if job.wants("STOPS"):
        write_places(job, "STOPS", cleaned.stops, crs, styles.stops(cleaned.stops["duration_s"]))
    if job.wants("REMOVED"):
        write_places(
            job, "REMOVED", cleaned.removed, crs, styles.removed(cleaned.removed["reason"])
        )
    job.note(cleaned.chosen)
    counts = ("points_in", "points_removed", "points_added", "points_out")
    job.note({name: getattr(cleaned, name) for name in counts})


def write_clustering(job: Job, clustering: "Clustering") -> None:
    legend = Legend.of(clustering.tracks.table["cluster_id"])
    job.note(clustering.comparison)
    job.note({**clustering.chosen, "clusters": len(legend.entries), "noise": legend.noise})
    write_lines(job, clustering.tracks, styles.trips_by_route(legend))
    offsets = lane_offsets(clustering.routes, legend)
    style = styles.routes(legend, offsets)
    job.write("ROUTES", partial(line_features, clustering.routes), style, on_map=True)
    if job.values["REPORT"]:
        from ..report.clusters import clustering_page

        job.write_page(
            partial(clustering_page, clustering, legend, offsets, job.values["TIME_ZONE"])
        )
    if job.values["PICTURE"]:
        job.write_file("PICTURE", lambda path: _draw(job, legend, path))


def _draw(job: Job, legend: Legend, path: Path) -> None:
    layers = [layer.open() for name, layer in job.outputs.map_layers().items() if name != "STOPS"]
    # OpenStreetMap serves tiles to people who look at them, not to scripts.
    basemap = basemap_from(job.values) if job.values["TILE_URL"] else None
    write_picture(layers, legend, basemap, job.feedback, path)
