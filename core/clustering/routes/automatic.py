"""Routes with nothing to tune."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints, others_than
from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, takes
from ...model.groups import groups
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from ...similarity.measures.measure import measure_of
from ...similarity.settings import Comparison, Computing, MeasuringOptions
from ..compared import MOST_STORED, Compared, canonical_order, compare, require_tracks
from ..labels import NOISE, members, sample
from ..methods.dbscan import k_distances
from ..result import Clustering, summarise
from ..settings import Grouping
from .copies import originals
from .detours import find_detours, route_widths
from .finder import ENOUGH, Finder
from .following import WHOLE, Follower, fixes_of
from .merging import RULES
from .settling import settled
from .ways import Ways, traced

FEW_TRIPS = 10  # among fewer than this, going the same way twice makes a route
PEERS = 10  # trips of each route, among which its others find close neighbours
OF_ORIGINAL = ("cluster_id", "cluster_size", "route_dist", "noise_rank")


@takes(Grouping, Comparison, Computing)
def cluster_routes(
    tracks: TracksLike,
    *,
    detail: str = Grouping.detail,
    min_size: int | None = None,
    group_field: str | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[MeasuringOptions],
) -> Clustering:
    """Routes that at least `min_size` trips follow, whole or in part; the rest is noise.

    `cut` and the chosen `threshold` are how far the median route's farthest whole trip is from its
    most typical one. Memory is linear in the tracks.
    """
    tracks = as_tracks(tracks, progress)
    require_tracks(tracks)
    group, names = groups(tracks, group_field)
    order = canonical_order(tracks)
    counted, place = np.unique(originals(tracks, order, group), return_inverse=True)
    if copies := len(tracks) - len(counted):
        progress.info(f"Copies of another trip, which count once with it: {copies:,}.")
        order = place[order[counted[place[order]] == order]]
    distinct = tracks.take(counted) if copies else tracks
    compared = compare(distinct, progress.part(0, 0.05), order, **options)
    if min_size is None:
        min_size = 2 if len(compared) < FEW_TRIPS else ENOUGH
        progress.info(f"MIN_SIZE is {min_size}: a route takes at least that many trips.")
    start = 0.05
    if len(compared) <= MOST_STORED:
        start = 0.5
        compared, _ = compared.with_matrix(progress.part(0.05, start))

    fixes, trips = fixes_of(tracks), counted[compared.order]
    # With a region for each group, no trip meets the lines of another.
    apart = replace(fixes, region=fixes.region * len(names) + group)
    follower = Follower(apart, trips, RULES[detail], compared.comparison.match == "directed")
    ways = _ways(compared, follower, group[trips], detail, int(min_size), progress.part(start, 0.8))

    own, labels, coverage = ways.own, np.full(len(trips), NOISE), np.full(len(trips), np.nan)
    labels[own.trip], coverage[own.trip] = own.line + 1, own.coverage
    whole = coverage >= WHOLE * pd.Series(coverage).groupby(labels).transform("max").to_numpy()
    peers = [sample(route, PEERS) for route in members(labels)]
    curve = k_distances(compared, int(min_size), progress.part(0.8, 0.83), peers)
    result = summarise(compared, labels, {"min_size": min_size}, progress.part(0.83, 0.95), whole)

    way = np.zeros(len(ways), np.int64)  # of each route, now that they are numbered by size
    way[result.labels[compared.order[own.trip]] - 1] = own.line
    scatter, steps = ways.usual(own.gap), ways.usual(follower.steps[own.trip])
    widths = route_widths(ways.lines, scatter, steps)[way]
    routes = _along(ways.lines.take(way), result.routes).with_columns(
        whole_trips=pd.array(ways.count(own.coverage >= WHOLE)[way], "Int64"), width_m=widths
    )
    if group_field is not None:
        routes = _with_group(routes, names.iloc[ways.lines.region[way] % len(names)])

    route, coverage = np.maximum(result.labels[place] - 1, -1), compared.as_given(coverage)[place]
    detours, metres = find_detours(fixes, routes, route, widths, tracks, progress.part(0.95, 1))
    columns = {name: result.tracks.table[name].array.take(place) for name in OF_ORIGINAL}
    tracks = tracks.with_columns(**columns, coverage=coverage, off_route_m=metres)
    result = replace(result, tracks=tracks, routes=routes, detours=detours)
    progress(1.0)
    return _reported(replace(result, k_distances=curve), compared.as_given(whole)[place], progress)


def _ways(
    compared: Compared,
    follower: Follower,
    group: Ints,
    detail: str,
    min_size: int,
    progress: Progress,
) -> Ways:
    finder, alike, done = Finder(compared, detail, min(max(min_size, 2), ENOUGH)), [], 0
    for trips in members(group):
        part = progress.part(0, 0.6).part(done / len(group), (done + len(trips)) / len(group))
        alike += finder.find(trips, part)
        done += len(trips)
    ways = traced(alike, finder, follower, progress.part(0.6, 0.8))
    if measure_of(compared.comparison).weighs_time:
        # Lines know no times, so they would join what the times have parted.
        ways = ways.only(ways.count() >= min_size)
    else:
        ways = settled(ways, follower, max(min_size, 2), progress.part(0.8, 1))
    if min_size == 1:
        ways += Ways.alone(others_than(ways.own.trip, len(group)), follower)
    return ways


def _along(lines: Tracks, typical: Tracks) -> Tracks:
    """The lines with the fields of their typical trips, and those trips' times and heights."""
    done, typical_done = _shares_done(lines), _shares_done(typical)
    t, z = (
        np.interp(done, typical_done, values) if len(lines) else values
        for values in (typical.t, typical.z)
    )
    lines = replace(lines, t=t, z=z, table=typical.table, region=typical.region)
    if lines.source is None:
        return lines
    # Their vertices are no filled gaps, so they become points in their own right.
    (x, y), row = lines.coordinates(), np.arange(len(t), dtype=np.int64)
    source = replace(lines.source, x=x, y=y, attributes=pd.DataFrame(index=row))
    return replace(lines, row=row, source=source)


def _shares_done(tracks: Tracks) -> Floats:
    """Rises from `2 * i` to `2 * i + 1` along track `i`."""
    owner, travelled = tracks.owner, np.cumsum(tracks.steps())
    first, last = travelled[tracks.offsets[:-1]], travelled[tracks.offsets[1:] - 1]
    return 2 * owner + (travelled - first[owner]) / np.maximum(last - first, 1e-9)[owner]


def _with_group(routes: Tracks, values: pd.DataFrame) -> Tracks:
    """`group_field` names the field, so that `assign` can keep the groups apart too."""
    field = str(values.columns[0])
    routes = replace(routes, table=routes.table.assign(**{field: values[field].array}))
    return routes.with_columns(group_field=pd.array([field] * len(routes), "string"))


def _reported(result: Clustering, whole: Bools, progress: Progress) -> Clustering:
    table = result.tracks.table
    if not len(result.routes):
        progress.warn(
            f"No route was found: no {result.chosen['min_size']} trips go the same way. Try a "
            "lower MIN_SIZE, a COARSER level of detail, or a MATCH that ignores direction."
        )
        return result
    progress.info(
        f"Trips that make only a part of their route: {(table['coverage'] < WHOLE).sum():,}. "
        f"Trips with a detour: {(table['off_route_m'] > 0).sum():,}."
    )
    width = float(table[whole].groupby("cluster_id")["route_dist"].max().median())
    return replace(result, chosen={**result.chosen, "threshold": width}, cut=width)
