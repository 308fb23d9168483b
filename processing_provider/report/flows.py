"""The report of the flows on streets."""

import numpy as np
import pandas as pd

from ...core.model.local_time import local_starts
from ...core.network.result import Flows
from ...core.progress import Progress
from ..maps import units
from ..maps.palette import FIRST
from ..maps.volumes import Volumes, group_label
from .drawings import Sheet, hours_chart
from .page import Html, log_section, page, section, table, tag

MOST_DRAWN = 20_000  # stretches
MOST_LISTED = 20
MOST_REGIONS = 6
PIXELS_A_MM = 3
SHARING = (
    "A map of someone's trips shows their door. Before you share it, run Hide private places on "
    "the recordings, and make the map from its result."
)


def flows_page(
    flows: Flows, volumes: Volumes, messages: list[tuple[int, str]], progress: Progress
) -> str:
    trips = flows.cleaned.tracks
    hours = local_starts(trips).hour.dropna().to_numpy(np.int64)
    matched = flows.visits.metres.sum()
    lead = (
        f"{flows.summary()}. They travel {units.length(matched)} along these, and "
        f"{units.length(flows.unmatched_m.sum())} elsewhere."
    )
    chart = (
        tag("div", tag("div", hours_chart(hours, FIRST[0])), class_="cards") if len(hours) else ""
    )
    return page(
        volumes.heading,
        tag("p", lead),
        *_maps(flows, volumes, progress),
        tag("p", SHARING),
        section("The busiest stretches", _busiest(flows)),
        section("Departures by local hour", chart) if chart else "",
        log_section(messages),
    )


def _maps(flows: Flows, volumes: Volumes, progress: Progress) -> list[Html]:
    """One for each part of the Earth, the busiest first, and their key. Groups are added up."""
    totals = flows.table.groupby("stretch_id")["trips"].sum().to_numpy()
    whole = Volumes.of("", pd.DataFrame({"trips": totals}), None, 0) if volumes.groups else volumes
    band = np.searchsorted([each.least for each in whole.bands], totals, "right") - 1
    maps = []
    for region in pd.unique(flows.streets.region[totals > 0])[:MOST_REGIONS]:
        here = np.flatnonzero((flows.streets.region == region) & (totals > 0))[:MOST_DRAWN]
        sheet = Sheet(flows.streets.take(here))
        for level, each in enumerate(whole.bands):
            progress(level / len(whole.bands))
            own = flows.streets.take(here[band[here] == level])
            sheet.trips(own, each.colour, width=each.width_mm * PIXELS_A_MM)
        maps.append(sheet.svg())
    key = (
        tag(
            "span",
            text,
            style=f"border-bottom: {width * PIXELS_A_MM:.1f}px solid {colour}; margin-right: 2em",
        )
        for colour, width, text in whole.rows
    )
    return [*maps, tag("p", *key)]


def _busiest(flows: Flows) -> Html:
    rows = flows.table.nlargest(MOST_LISTED, "trips")
    speeds = rows["typical_speed"] * 3.6
    columns = {
        "Stretch": rows["stretch_id"].map(str),
        "Length": [
            units.length(each) for each in flows.streets.take(rows["stretch_id"] - 1).lengths()
        ],
        "Trips": rows["trips"].map("{:,}".format),
        "Along the line": rows["trips_forward"].map("{:,}".format),
        "Against it": rows["trips_backward"].map("{:,}".format),
        "Movers": rows["movers"].map("{:,}".format),
        "Typical speed": ["" if np.isnan(each) else f"{each:.3g} km/h" for each in speeds],
    }
    for field in rows.columns[rows.columns.isin([flows.group_field, "name", "NAME"])]:
        blank = group_label(None) if field == flows.group_field else ""
        columns[field] = [blank if pd.isna(each) else str(each) for each in rows[field]]
    return table(list(columns), zip(*columns.values(), strict=True))
