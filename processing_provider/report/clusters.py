"""The report of a clustering: the answer first, and how it was reached last."""

from collections.abc import Sequence

import numpy as np

from ...core.clustering.labels import sample
from ...core.clustering.result import Clustering
from ...core.model.datetimes import as_seconds
from ...core.model.local_time import local_starts, local_zones
from ...core.model.tracks import Tracks
from ...core.progress import Progress
from ...core.similarity.measures.measure import measure_of
from ..maps import units
from ..maps.legend import STRONG, Legend, counted
from ..maps.palette import NOISE, QUIET
from ..maps.routes.cards import Card, cards_of
from ..maps.routes.side_by_side import lay_out
from .drawings import PIXELS_A_MM, Sheet, hours_chart, times_chart
from .page import Html, log_section, page, section, tag
from .scores import scores_section

MOST_ROUTES = 1_000
NOISE_DRAWN = 500
TRIPS_A_CARD = 15
PRIVACY = (
    "A map of someone's trips shows where they live and work. Before you share one, run "
    "“Hide private places” on the recordings."
)


def clustering_page(
    clustering: Clustering, legend: Legend, messages: list[tuple[int, str]], progress: Progress
) -> str:
    appendix = [log_section(messages), scores_section(clustering.quality), *_cut(clustering)]
    detours = clustering.detours
    detoured = [] if detours is None else detours.table["trajectory_id"].tolist()
    return routes_page(clustering.tracks, clustering.routes, legend, detoured, appendix, progress)


def routes_page(
    trips: Tracks,
    routes: Tracks,
    legend: Legend,
    detoured: Sequence[str],
    appendix: list[Html],
    progress: Progress,
) -> str:
    """`detoured` holds the ids of the trips that leave their route."""
    starts = as_seconds(local_starts(trips))
    table = trips.table.assign(local_start=starts, duration_s=trips.end_times - trips.start_times)
    cards = cards_of(legend, routes, table.reset_index(drop=True))
    has_detour = trips.table["trajectory_id"].isin(detoured).to_numpy(bool)
    drawn = []
    for card in cards[:MOST_ROUTES]:
        drawn.append(_card(card, trips, routes, int(has_detour[card.times.keys].sum())))
        progress(len(drawn) / min(len(cards), MOST_ROUTES))
    notes = ["Each map shows the route, from ring to arrow, over some of its trips."]
    if trips.timed.any():
        zones = ", ".join(sorted(set(local_zones(trips)))[:4])
        notes.append(
            f"Bars count departures by the local hour ({zones}). Dots are the travel times of "
            "whole trips."
        )
    if len(cards) > MOST_ROUTES:
        notes.append(f"These are the largest {MOST_ROUTES:,}; the Routes layer has them all.")
    listed = section("Routes", tag("p", " ".join(notes)), tag("div", *drawn, class_="cards"))
    return page(
        legend.heading,
        tag("p", " ".join(_summary(legend, cards, starts, has_detour.sum())), class_="lead"),
        *_overview(trips, routes, legend, cards),
        *([listed] if cards else []),
        tag("p", PRIVACY),
        *appendix,
    )


def _summary(legend: Legend, cards: list[Card], starts: np.ndarray, detoured: int) -> list[str]:
    if not cards:
        return ["No route was taken often enough to stand out."]
    by_size = sorted(cards, key=lambda card: -card.entry.size)
    busiest, words = (
        by_size[0],
        [f"{1 - legend.noise / legend.total:.0%} of the trips follow a route."],
    )
    if len(cards) > STRONG:
        share = sum(card.entry.size for card in by_size[:STRONG]) / legend.total
        words.append(f"The {STRONG} busiest routes carry {share:.0%}.")
    words.append(f"{busiest.entry.label} is the busiest: typically {busiest.typical}.")
    if detoured:
        words.append(f"{counted(detoured, 'trip')} made a detour.")
    if not np.isnan(starts).all():
        first, last = units.date(np.nanmin(starts)), units.date(np.nanmax(starts))
        words.append(f"Recorded on {first}." if first == last else f"Recorded {first} to {last}.")
    return words


def _overview(trips: Tracks, routes: Tracks, legend: Legend, cards: list[Card]) -> list[Html]:
    """One map, of where most trips are."""
    noise = trips.take(sample(np.flatnonzero(trips.table["cluster_id"].isna()), NOISE_DRAWN))
    lines = routes.take([card.row for card in cards]) if cards else noise
    weights = np.array([card.entry.size for card in cards] or [1] * len(noise), np.float64)
    region = np.bincount(lines.region, weights).argmax()
    is_here = lines.region == region
    sheet = Sheet(lines.take(is_here), weights=weights[is_here])
    is_shown = is_here & sheet.shows(lines)
    shown = [card for card, has in zip(cards, is_shown, strict=False) if has]
    noise = noise.take((noise.region == region) & sheet.shows(noise))
    sheet.trips(noise, NOISE, 0.15 if cards else 0.6)
    quiet = [card.row for card in shown if not card.entry.is_strong][:MOST_ROUTES]
    sheet.trips(routes.take(np.array(quiet, np.int64)), QUIET, 0.8, 1.2)
    strong, layout = [card for card in shown if card.entry.is_strong], lay_out(routes, legend)
    for card in strong:
        width, offset = card.entry.width_mm, layout[card.entry.cluster_id].offset_mm
        sheet.route(routes, card.row, card.entry, width * PIXELS_A_MM, offset * PIXELS_A_MM)
    for card in strong:
        sheet.badge(routes, card.row, card.entry, layout[card.entry.cluster_id].badge_at)
    key = [
        tag("li", tag("svg", tag("path", d="M0 4h24", stroke=colour, stroke_width=pixels)), text)
        for colour, width_mm, text in legend.rows
        for pixels in [f"{width_mm * PIXELS_A_MM:.1f}"]
    ]
    if beyond := int((~is_shown).sum()):
        key.append(tag("li", f"Beyond this map: {counted(beyond, 'route' if cards else 'trip')}"))
    return [sheet.svg(), tag("ul", *key, class_="key")]


def _card(card: Card, trips: Tracks, routes: Tracks, detoured: int) -> Html:
    entry, route = card.entry, routes.take([card.row])
    drawn = trips.take(sample(card.times.keys, TRIPS_A_CARD))
    sheet = Sheet(route, 240, 200)
    sheet.trips(drawn.take(drawn.region == route.region[0]), entry.colour, 0.3)
    sheet.route(route, 0, entry, 2.5)
    notes = [*card.notes, *([f"{detoured:,} with a detour"] if detoured else [])]
    lines = (
        f"Typically {card.typical}",
        card.times.trend,
        ", ".join(notes),
        f"Most typical trip: {route.ids[0]}",
    )
    hours = card.times.hours[~np.isnan(card.times.starts)].astype(np.int64)
    return tag(
        "div",
        sheet.svg(),
        tag("h3", entry.label),
        *(tag("p", line) for line in lines if line),
        hours_chart(hours, entry.colour) if len(hours) else "",
        times_chart(card.times.whole, entry.colour) if len(card.times.whole.keys) else "",
        class_="card",
    )


def _cut(clustering: Clustering) -> list[Html]:
    from . import plots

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
