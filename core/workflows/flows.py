"""The whole job: recordings in, the trips on each street out."""

import numpy as np

from ..arrays import Ints
from ..cleaning.settings import Cleaning, CleaningOptions
from ..cleaning.trips import clean_trips
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, takes
from ..model.groups import groups
from ..network.areas import Area, areas
from ..network.graph import Network
from ..network.inferring.streets import infer_network
from ..network.matching import kept, match, noise_about
from ..network.noise import noise_among
from ..network.result import Flows, Matched
from ..network.roads import Roads, far_away
from ..network.settings import Counting
from ..network.tally import tally, too_few
from ..places.shapes import ShapesLike
from ..progress import UNWATCHED, Progress
from ..similarity.settings import Computing

MUCH_UNMATCHED = 0.25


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
    scheduler: str | None = None,
    progress: Progress = UNWATCHED,
    **cleaning: Unpack[CleaningOptions],
) -> Flows:
    """`clean`, then count the trips on each stretch of street.

    `roads` is a file or GeoDataFrame of lines in any CRS, or Shapely lines in that of the tracks.
    Without it, the streets are drawn from the trips.
    """
    tracks = as_tracks(tracks, progress)
    min_trips = None if min_trips is None else int(min_trips)
    settings, layer = Counting(oneway_field, two_way, min_trips, group_field, noise), None
    if roads is not None:
        layer = Roads.of(roads, tracks, settings, progress.part(0, 0.05))
    elif oneway_field or two_way:
        progress.warn(f"{'TWO_WAY' if two_way else 'ONEWAY_FIELD'} has no effect without ROADS.")
    cleaned = clean_trips(tracks, progress.part(0.05, 0.25), cleaning)
    trips = cleaned.tracks
    grouped = groups(trips, group_field)

    found, nearest, done = [], np.inf, 0.25
    for area in areas(trips, progress.part(done, done)):
        start, done = done, done + 0.6 * len(area.trips) / len(trips)
        here = progress.part(start, done)
        if layer is None:
            found.append(_on_own_streets(area, settings, here))
        elif isinstance(around := layer.around(area, trips, min_trips == 0, here), float):
            nearest = min(nearest, around)
        else:
            found.append(_on_roads(area, *around, settings, here.part(0.2, 1)))
    if not (matched := [each for each in found if each]):
        raise far_away(nearest) if layer else too_few(min_trips or 1)
    attributes = layer.attributes if layer else None
    result = tally(cleaned, matched, attributes, grouped, progress.part(0.85, 1))
    _tell(result, settings, layer is not None, progress)
    return result


def _on_roads(
    area: Area,
    network: Network,
    feature: Ints,
    settings: Counting,
    progress: Progress,
) -> Matched:
    noise, free = settings.noise or noise_about(network, area.fixes), not settings.oneway_field
    blocks = match(network, area.fixes, area.t, noise, walkers_free=free, progress=progress)
    return Matched(
        area, kept(blocks), feature, 1 if settings.min_trips is None else settings.min_trips
    )


def _on_own_streets(area: Area, settings: Counting, progress: Progress) -> Matched | None:
    noise = settings.noise or noise_among(area.fixes)
    progress(0)
    network, min_trips = infer_network(area, noise, settings.min_trips, progress.part(0, 0.65))
    if network is None:
        return None
    blocks = match(network, area.fixes, area.t, noise, progress=progress.part(0.65, 1))
    return Matched(area, kept(blocks), network.line, min_trips)


def _tell(result: Flows, settings: Counting, has_roads: bool, progress: Progress) -> None:
    trips, chosen = result.cleaned.tracks, result.chosen
    if settings.noise is None:
        progress.info(f"NOISE is {chosen['noise']:.3g} m, as measured from the fixes.")
    if settings.min_trips is None:
        progress.info(f"MIN_TRIPS is {chosen['min_trips']}.")
    if "mover_id" not in trips.table:
        progress.info("The input names no movers, so each recording counts as one.")
    off = float(result.unmatched_m.sum())
    share = off / max(off + float(result.visits.metres.sum()), 1)
    progress.info(
        f"Stretches: {len(result.streets):,}. "
        f"Trips on them: {np.count_nonzero(np.bincount(result.visits.trip)):,} of {len(trips):,}. "
        f"Travel left unmatched: {off / 1000:,.1f} km ({share:.1%})."
    )
    if has_roads and share > MUCH_UNMATCHED:
        progress.warn(
            f"{share:.0%} of the travel is off ROADS. The layer may lack streets or paths, its "
            "lines may not meet, or the trips may ignore one-way streets (see TWO_WAY)."
        )
