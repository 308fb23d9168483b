"""The report of a clustering."""

import numpy as np
import pandas as pd

from ...core.arrays import Ints
from ...core.clustering.labels import members, sample
from ...core.clustering.result import Clustering
from ...core.progress import Progress
from ...core.similarity.measures.measure import measure_of
from ..maps import units
from ..maps.legend import Entry, Legend
from ..maps.palette import NOISE
from ..maps.side_by_side import Offsets
from . import plots
from .drawings import Sheet, hours_chart
from .page import Html, log_section, page, section, tag
from .scores import scores_section

MOST_ROUTES = 1_000
MOST_REGIONS = 6
NOISE_DRAWN = 500
TRIPS_A_CARD = 15
PIXELS_A_MM = 3


def clustering_page(
    clustering: Clustering,
    legend: Legend,
    offsets: Offsets,
    time_zone: str,
    messages: list[tuple[int, str]],
    progress: Progress,
) -> str:
    noise, *groups = members(clustering.labels)
    entries = legend.entries[:MOST_ROUTES]
    cards = []
    for route, entry in enumerate(entries):
        cards.append(_card(clustering, route, entry, groups[route], time_zone))
        progress(route / len(entries))
    notes = ["Each map shows the route, from ring to arrow, over some of its trips."]
    if clustering.tracks.timed.any():
        notes.append(f"The bars count departures by hour, in {time_zone}.")
    if len(entries) < len(legend.entries):
        notes.append(f"These are the largest {MOST_ROUTES:,}; the Routes layer has them all.")
    share = 1 - len(noise) / len(clustering.labels)
    return page(
        legend.heading,
        tag("p", f"{share:.0%} of the trips follow a route. Those that follow none are grey."),
        *_overviews(clustering, entries, offsets, noise),
        log_section(messages),
        scores_section(clustering.quality),
        *_cut(clustering),
        *(
            [section("Routes", tag("p", " ".join(notes)), tag("div", *cards, class_="cards"))]
            if cards
            else []
        ),
    )


def _overviews(
    clustering: Clustering, entries: list[Entry], offsets: Offsets, noise: Ints
) -> list[Html]:
    """One for each part of the Earth, the busiest first."""
    tracks, routes, maps = clustering.tracks, clustering.routes, []
    for region in pd.Series(tracks.region).value_counts().index[:MOST_REGIONS]:
        here = np.flatnonzero(routes.region[: len(entries)] == region)
        others = tracks.take(sample(noise[tracks.region[noise] == region], NOISE_DRAWN))
        if not len(here) and not len(others):
            continue
        sheet = Sheet(routes.take(here) if len(here) else others, 1080, 680)
        sheet.trips(others, NOISE, 0.25)
        for route in here[::-1].tolist():
            entry = entries[route]
            width, offset = entry.width_mm, offsets.get(entry.cluster_id, 0)
            sheet.route(routes, route, entry, width * PIXELS_A_MM, offset * PIXELS_A_MM)
        maps.append(sheet.svg())
    return maps


def _card(clustering: Clustering, route: int, entry: Entry, group: Ints, time_zone: str) -> Html:
    facts = clustering.routes.table.iloc[route]
    drawn = clustering.tracks.take(sample(group, TRIPS_A_CARD))
    sheet = Sheet(drawn, 240, 200)
    sheet.trips(drawn, entry.colour, 0.3)
    sheet.route(clustering.routes, route, entry, 2.5)
    typical = [units.length(facts["typical_length_m"])]
    starts = clustering.tracks.t[clustering.tracks.offsets[group]]
    starts = pd.to_datetime(starts[~np.isnan(starts)], unit="s", utc=True).tz_convert(time_zone)
    if len(starts):
        typical.append(units.duration(facts["typical_duration_s"]))
    return tag(
        "div",
        sheet.svg(),
        tag("h3", entry.label),
        tag("p", f"Typically {' in '.join(typical)}"),
        tag("p", f"Most central trip: {facts['trajectory_id']}"),
        hours_chart(starts.hour.to_numpy(), entry.colour) if len(starts) else "",
        class_="card",
    )


def _cut(clustering: Clustering) -> list[Html]:
    measure = measure_of(clustering.comparison)
    unit = "" if measure.is_sum or measure.is_share else " (m)"
    if clustering.linkage is not None and len(clustering.linkage):
        plot = plots.dendrogram(clustering.linkage, clustering.cut, unit)
        words = "Trips that join low down are alike. Long stems above the cut mean distinct routes."
    elif clustering.k_distances is not None and np.isfinite(clustering.k_distances).any():
        plot = plots.k_distance_curve(clustering.k_distances, clustering.cut, unit)
        words = "Trips below the cut have close company. The steep end holds the one-off trips."
    else:
        return []
    return [section("Where the routes were cut", tag("p", words), plot)]
