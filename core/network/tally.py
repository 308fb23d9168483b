"""Puts the result together from the matches of each area."""

import numpy as np
import pandas as pd

from ..arrays import Ints, offsets_from, ranges
from ..blocks import by_blocks, by_slices, in_order
from ..cleaning.result import Cleaned
from ..columns import stacked
from ..errors import InputError
from ..model.groups import movers
from ..model.names import make_room
from ..model.tracks import Tracks
from ..progress import Progress
from .counts import bands, count, distinct
from .lines import joined
from .matching import Match, Visits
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
    some = bands(visits.stretch, sum(sizes), progress.part(0.2, 0.25))
    used = np.concatenate([distinct(own, visits.trip[at], size) for at, own, size, _ in some])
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
    row, keys = _rows(visits, group, len(values), unused, progress.part(0.4, 0.5))
    stretch, own = np.divmod(keys, len(values))
    figures = count(row, len(keys), visits, movers(trips), progress.part(0.5, 1))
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

    def of_block(block: Match, trips: Ints, first: int) -> Visits:
        own = block.visits()
        return own._replace(trip=trips[own.trip], stretch=first + own.stretch)

    firsts = offsets_from([len(each.feature) for each in areas])
    tasks = [
        (block, each.area.trips, first)
        for each, first in zip(areas, firsts, strict=False)
        for block in each.blocks
    ]
    return Visits._make(stacked(in_order(of_block, tasks, progress)))


def _rows(
    visits: Visits, group: Ints, groups: int, unused: Ints, progress: Progress
) -> tuple[Ints, Ints]:
    """Each visit's row of the table, and each row's key: `stretch * groups + group`."""

    def key(run: slice) -> Ints:
        return visits.stretch[run] * groups + group[visits.trip[run]]

    (met,) = by_slices(len(visits.trip), lambda run: [pd.unique(key(run))], progress.part(0, 0.3))
    keys = np.union1d(pd.unique(met), unused)
    (row,) = by_slices(
        len(visits.trip), lambda run: [keys.searchsorted(key(run))], progress.part(0.3, 1)
    )
    return row, keys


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
    scales = true_scales(streets)
    # Each trip's visits follow each other, but the areas' trips are mixed.
    starts = np.flatnonzero(np.r_[len(visits.trip) > 0, visits.trip[1:] != visits.trip[:-1]])
    order = np.argsort(visits.trip[starts])
    starts, counts = starts[order], np.diff(starts, append=len(visits.trip))[order]

    def of_block(first: int, end: int) -> Visits:
        listed = ranges(starts[first:end], counts[first:end])
        some = visits.take(listed[number[visits.stretch[listed]] >= 0])
        stretch = number[some.stretch]
        return some._replace(stretch=stretch, metres=some.metres * scales[stretch])

    return Visits._make(by_blocks(offsets_from(counts), of_block, progress))
