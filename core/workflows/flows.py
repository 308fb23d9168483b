"""The whole job: recordings in, the trips on each street out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..cleaning.pipeline import clean
from ..cleaning.result import Cleaned
from ..cleaning.settings import Cleaning, CleaningOptions
from ..errors import InputError
from ..io.given import TracksLike, as_tracks
from ..io.write_features import lengths
from ..keywords import Unpack, takes
from ..model.groups import groups, movers
from ..model.names import make_room
from ..model.tracks import Tracks
from ..network.areas import Area, areas
from ..network.counts import count, distinct
from ..network.graph import Network
from ..network.inferring.streets import infer_network
from ..network.inferring.tidying import STUB
from ..network.lines import joined
from ..network.matching import Match, Visits, match, noise_about
from ..network.noise import noise_among
from ..network.result import Flows, drawn, true_scales
from ..network.roads import Roads, far_away
from ..network.settings import Counting
from ..places.shapes import ShapesLike, as_shapes
from ..progress import UNWATCHED, Progress
from ..similarity.settings import Computing

MUCH_UNMATCHED = 0.25


@dataclass(frozen=True, eq=False)
class _Streets:
    """Those of one area. With roads, each stretch is part of a `feature`."""

    area: Area
    network: Network
    feature: Ints
    noise: float
    min_trips: int


@takes(Counting, Cleaning, Computing)
def flows(
    tracks: TracksLike,
    roads: "ShapesLike | None" = None,
    *,
    oneway_field: str | None = None,
    two_way: bool = False,
    min_trips: int | None = None,
    group_field: str | None = None,
    noise: float | None = None,
    threads: int | None = None,
    progress: Progress = UNWATCHED,
    **cleaning: Unpack[CleaningOptions],
) -> Flows:
    """`clean`, then count the trips on each stretch of street.

    `roads` is a file or GeoDataFrame of lines in any CRS, or Shapely lines in that of the tracks.
    Without it, the streets are drawn from the trips.
    """
    tracks = as_tracks(tracks, progress)
    settings, layer = Counting(oneway_field, two_way, min_trips, group_field, noise), None
    if roads is not None:
        shapes = as_shapes(roads, "ROADS", ["lines"], tracks, progress.part(0, 0.03))
        layer = Roads.of(shapes, settings, progress.part(0.03, 0.05))
    elif oneway_field or two_way:
        progress.warn(f"{'TWO_WAY' if two_way else 'ONEWAY_FIELD'} has no effect without ROADS.")
    cleaned = clean_trips(tracks, progress.part(0.05, 0.25), cleaning)
    trips = cleaned.tracks
    grouped = groups(trips, group_field)

    found, matches, farthest, done = [], [], np.inf, 0.25
    for area in areas(trips):
        start, done = done, done + 0.6 * len(area.trips) / len(trips)
        here = progress.part(start, done)
        if layer is None:
            streets = _inferred(area, settings, threads, here.part(0, 0.65))
        elif isinstance(around := layer.around(area, trips, min_trips == 0), float):
            streets, farthest = None, min(farthest, around)
        else:
            least = 1 if min_trips is None else min_trips
            streets = _Streets(area, *around, noise or noise_about(around[0], area.fixes), least)
        if streets is not None:
            blocks = match(
                *(streets.network, area.fixes, area.t, streets.noise),
                walkers_free=not oneway_field,
                threads=threads,
                progress=here.part(0.2 if layer else 0.65, 1),
            )
            found.append(streets)
            matches.append(list(blocks))
    if not found:
        raise far_away(farthest) if layer else _too_few(min_trips or 1)
    result = _counted(cleaned, found, matches, layer, grouped, progress.part(0.85, 1))
    _tell(result, settings, layer is not None, progress)
    return result


def clean_trips(tracks: Tracks, progress: Progress, settings: CleaningOptions) -> Cleaned:
    cleaned = clean(tracks, progress=progress, **settings)
    if not len(cleaned.tracks):
        raise InputError(
            "Cleaning left no trips: the recordings stand still or are too short. "
            "Run clean, whose layer of removed points gives the reasons."
        )
    return cleaned


def _inferred(
    area: Area, settings: Counting, threads: int | None, progress: Progress
) -> _Streets | None:
    noise = settings.noise or noise_among(area.fixes)
    network, min_trips = infer_network(
        area.fixes, area.unbroken(STUB * noise), noise, settings.min_trips, threads, progress
    )
    return None if network is None else _Streets(area, network, network.line, noise, min_trips)


def _counted(
    cleaned: Cleaned,
    found: list[_Streets],
    matches: list[list[Match]],
    roads: Roads | None,
    grouped: tuple[Ints, pd.DataFrame],
    progress: Progress,
) -> Flows:
    trips, (group, values) = cleaned.tracks, grouped
    unmatched, parts, total = trips.lengths(), [], 0
    for each, blocks in zip(found, matches, strict=True):
        unmatched[each.area.trips] = np.concatenate([block.unmatched for block in blocks])
        for visits in map(Match.visits, blocks):
            trip, stretch = each.area.trips[visits.trip], total + visits.stretch
            parts.append(visits._replace(trip=trip, stretch=stretch))
            progress(0)
        total += len(each.feature)
    visits = Visits._make(map(np.concatenate, zip(*parts, strict=True)))
    del parts
    if roads and not len(visits.trip):
        raise InputError(
            "No trip runs along ROADS. Check that the layer holds the streets of their area, and "
            "that each layer has its true CRS. Or leave ROADS empty to draw the streets."
        )

    sizes = [len(each.feature) for each in found]
    used = distinct(visits.stretch, visits.trip, total)
    kept = used >= np.repeat([each.min_trips for each in found], sizes)
    if not kept.any():
        raise _too_few(found[0].min_trips)
    shapes = [
        each.network.as_given(np.flatnonzero(own))
        for each, own in zip(found, np.split(kept, np.cumsum(sizes)[:-1]), strict=True)
    ]
    region = np.repeat([each.area.region for each in found], sizes)[kept].astype(np.int64)
    order = np.argsort(-used[kept], kind="stable")
    names = pd.DataFrame(dict.fromkeys(("trajectory_id", "source_id"), np.arange(len(order)) + 1))
    streets = drawn(joined(shapes).take(order), None, names.astype(str), region[order], trips)
    order, number = np.flatnonzero(kept)[order], np.full(total, -1, np.int64)
    number[order] = np.arange(len(order))
    listed = np.flatnonzero(kept[visits.stretch])
    visits = visits.take(listed[np.argsort(visits.trip[listed], kind="stable")])
    stretch = number[visits.stretch]
    visits = visits._replace(stretch=stretch, metres=visits.metres * true_scales(streets)[stretch])
    progress(0.3)

    unused = np.flatnonzero(used[order] == 0) * len(values)
    row, keys = pd.factorize(
        np.append(stretch * len(values) + group[visits.trip], unused), sort=True
    )
    stretch, own = np.divmod(keys, len(values))
    figures = count(
        row[: len(visits.trip)], len(keys), visits, movers(trips), progress.part(0.3, 1)
    )
    figures.insert(0, "stretch_id", stretch + 1)
    columns = [figures, values.reindex(np.where(figures["trips"] > 0, own, -1))]
    if roads:
        feature = np.concatenate([each.feature for each in found])[order]
        columns.append(roads.shapes.attributes.iloc[feature[stretch]])
    table = make_room(pd.concat([each.reset_index(drop=True) for each in columns], axis=1))
    main = max(found, key=lambda each: len(each.area.trips))
    chosen = {"noise": main.noise, "min_trips": main.min_trips}
    by_area = [(each.area, blocks) for each, blocks in zip(found, matches, strict=True)]
    group_field = table.columns[figures.shape[1]] if values.shape[1] else None
    return Flows(table, group_field, streets, cleaned, unmatched, chosen, visits, by_area)


def _too_few(min_trips: int) -> InputError:
    if min_trips > 1:
        return InputError(
            f"No stretch has {min_trips:,} trips. Lower MIN_TRIPS, or leave it empty."
        )
    return InputError("The trips are too short to draw a street from. Give ROADS, or lower NOISE.")


def _tell(result: Flows, settings: Counting, has_roads: bool, progress: Progress) -> None:
    trips, chosen = result.cleaned.tracks, result.chosen
    if settings.noise is None:
        progress.info(f"NOISE is {chosen['noise']:.3g} m, as measured from the fixes.")
    if settings.min_trips is None:
        progress.info(f"MIN_TRIPS is {chosen['min_trips']}.")
    if "mover_id" not in trips.table:
        progress.info("The input names no movers, so each recording counts as one.")
    off = float(result.unmatched_m.sum())
    share = off / max(off + float(result.visits.metres.sum()), float(trips.lengths().sum()))
    progress.info(
        f"Stretches: {len(result.streets):,}, {lengths(result.streets).sum() / 1000:,.1f} km. "
        f"Trips on them: {len(np.unique(result.visits.trip)):,} of {len(trips):,}. "
        f"Travel left unmatched: {off / 1000:,.1f} km ({share:.1%})."
    )
    if has_roads and share > MUCH_UNMATCHED:
        progress.warn(
            f"{share:.0%} of the travel is off ROADS. The layer may lack streets or paths, its "
            "lines may not meet, or the trips may ignore one-way streets (see TWO_WAY)."
        )
