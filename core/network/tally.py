"""Puts the result together from the matches of each area."""

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..cleaning.result import Cleaned
from ..errors import InputError
from ..model.groups import movers
from ..model.names import make_room
from ..model.tracks import Tracks
from ..progress import Progress
from .counts import count, distinct
from .lines import joined
from .matching import Visits
from .result import Flows, Matched, drawn, true_scales


def tally(
    cleaned: Cleaned,
    areas: list[Matched],
    roads: pd.DataFrame | None,
    grouped: tuple[Ints, pd.DataFrame],
    progress: Progress,
) -> Flows:
    """`roads` are the attributes of the road layer, and `grouped` is what `groups` gives."""
    trips, (group, values) = cleaned.tracks, grouped
    sizes = [len(each.feature) for each in areas]
    visits = _all_visits(areas, progress.part(0, 0.2))
    used = distinct(visits.stretch, visits.trip, sum(sizes))
    if roads is not None and not used.any():
        raise InputError(
            "No trip runs along ROADS. Check that the layer holds the streets of their area, and "
            "that each layer has its true CRS. Or leave ROADS empty to draw the streets."
        )
    kept = np.flatnonzero(used >= np.repeat([each.min_trips for each in areas], sizes))
    if not len(kept):
        raise too_few(areas[0].min_trips)
    kept = kept[np.argsort(-used[kept], kind="stable")]
    progress(0.25)
    streets = _streets(areas, kept, trips, progress.part(0.25, 0.3))
    visits = _on_streets(visits, kept, sum(sizes), streets, progress.part(0.3, 0.4))

    unused = np.flatnonzero(used[kept] == 0) * len(values)
    keys = np.append(visits.stretch * len(values) + group[visits.trip], unused)
    row, keys = pd.factorize(keys, sort=True)
    stretch, own = np.divmod(keys, len(values))
    figures = count(
        row[: len(visits.trip)], len(keys), visits, movers(trips), progress.part(0.4, 1)
    )
    figures.insert(0, "stretch_id", stretch + 1)
    columns = [figures, values.reindex(np.where(figures["trips"] > 0, own, -1))]
    if roads is not None:
        columns.append(roads.iloc[np.concatenate([each.feature for each in areas])[kept[stretch]]])
    table = make_room(pd.concat([each.reset_index(drop=True) for each in columns], axis=1))
    group_field = table.columns[figures.shape[1]] if values.shape[1] else None

    # Trips in an area without streets are unmatched from end to end.
    unmatched = trips.lengths()
    for each in areas:
        unmatched[each.area.trips] = np.concatenate([block.unmatched for block in each.blocks])
    main = max(areas, key=lambda each: len(each.area.trips))
    chosen = {"noise": main.blocks[0].noise, "min_trips": main.min_trips}
    return Flows(table, group_field, streets, cleaned, unmatched, chosen, visits, areas)


def too_few(min_trips: int) -> InputError:
    if min_trips > 1:
        return InputError(f"No stretch has {min_trips:,} trips. Lower MIN_TRIPS, or empty it.")
    return InputError("The trips are too short to draw a street from. Give ROADS, or lower NOISE.")


def _all_visits(areas: list[Matched], progress: Progress) -> Visits:
    """With the stretches numbered on through the areas."""
    parts, first = [], 0
    for done, each in enumerate(areas):
        for block in each.blocks:
            progress(done / len(areas))
            own = block.visits()
            parts.append(own._replace(trip=each.area.trips[own.trip], stretch=first + own.stretch))
        first += len(each.feature)
    return Visits._make(map(np.concatenate, zip(*parts, strict=True)))


def _streets(areas: list[Matched], kept: Ints, like: Tracks, progress: Progress) -> Tracks:
    lines = joined([each.blocks[0].network.as_given() for each in areas]).take(kept)
    region = np.concatenate(
        [np.full(len(each.feature), each.area.region, np.int64) for each in areas]
    )
    progress(0.5)
    ids = pd.Series(np.arange(1, len(kept) + 1)).astype(str)
    names = pd.DataFrame({"trajectory_id": ids, "source_id": ids})
    return drawn(lines, None, names, region[kept], like)


def _on_streets(
    visits: Visits, kept: Ints, stretches: int, streets: Tracks, progress: Progress
) -> Visits:
    """The visits to the `kept` stretches, under their new numbers, in the order of the trips."""
    number = np.full(stretches, -1, np.int64)
    number[kept] = np.arange(len(kept))
    progress(0)
    listed = np.flatnonzero(number[visits.stretch] >= 0)
    visits = visits.take(listed[np.argsort(visits.trip[listed], kind="stable")])
    progress(0.5)
    stretch = number[visits.stretch]
    return visits._replace(stretch=stretch, metres=visits.metres * true_scales(streets)[stretch])
