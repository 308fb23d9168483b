"""Where to cut trips so that each is one run or one lap."""

import numpy as np

from ...arrays import Ints, ranges, run_of, united
from ...model.polylines import Polylines
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from .courses import NEAR, Courses, courses_of
from .laps import LEAST_CROSSINGS, at_laps
from .shuttles import at_turns

TURNING = 1.4  # crossings of its own ground, short of which a log has not turned back


def terminus_cuts(trips: Tracks, log: Ints, progress: Progress = UNWATCHED) -> Ints:
    """The points that start a new run or lap, in rising order.

    `log` numbers the recording that each trip was cut from, in which they follow each other.
    """
    cuts = np.empty(0, np.int64)
    if not len(trips):
        return cuts
    starts = trips.offsets[_shifts(trips, log)]
    for find, crossings, part in (
        (at_turns, TURNING, progress.part(0, 0.6)),
        (at_laps, LEAST_CROSSINGS, progress.part(0.6, 1)),
    ):
        offsets = united(starts, cuts)
        logs = Polylines(*trips.columns(slice(None)), np.append(offsets, len(trips.x)))
        region = trips.region[run_of(trips.offsets, offsets)]
        courses = courses_of(logs, region, crossings, part.part(0, 0))
        if len(courses):
            points = find(courses, part)
            cuts = np.union1d(cuts, _fixes(trips, courses, points))
    edges = united(trips.offsets, cuts)
    at = np.searchsorted(edges, cuts)
    return cuts[(cuts - edges[at - 1] > 1) & (edges[at + 1] - cuts > 1)]


def _shifts(trips: Tracks, log: Ints) -> Ints:
    """The trips that start a shift. A rest that is shorter than the trip before it ends none."""
    rests = trips.start_times[1:] - trips.end_times[:-1]
    goes_on = (np.diff(log) == 0) & (np.diff(trips.region) == 0)
    goes_on &= rests < (trips.end_times - trips.start_times)[:-1]
    return np.flatnonzero(np.append(True, ~goes_on))


def _fixes(trips: Tracks, courses: Courses, points: Ints) -> Ints:
    """For each point, the end of the step that lingers nearest to it.

    There is none where a trip starts or ends close by anyway.
    """
    fix = courses.fix[points]
    trip = run_of(trips.offsets, fix)
    first, last = trips.offsets[trip], trips.offsets[trip + 1] - 1
    needed, own = np.unique(trip, return_inverse=True)
    lines = trips.bare().take(needed)
    (travelled,) = lines.by_parts(lambda part: [np.cumsum(part.steps())])
    start, here, end = (travelled[lines.offsets[own] + at - first] for at in (first, fix, last))
    room = np.minimum(here - start, end - here)
    inside = room > 2 * courses.reach(points)
    points, first, last = points[inside], first[inside], last[inside]
    before, after = courses.fix[courses.around(points)[:, [NEAR - 2, NEAR + 2]]].T
    before, after = np.maximum(before - 1, first + 1), np.minimum(after + 1, last)
    steps, of = ranges(before, after + 1 - before), np.repeat(points, after + 1 - before)
    away = courses.spacing[courses.owner[of]] + sum(
        np.hypot(trips.x[end] - courses.x[of], trips.y[end] - courses.y[of])
        for end in (steps - 1, steps)
    )
    seconds = np.nan_to_num(trips.t[steps] - trips.t[steps - 1], nan=1)
    order = np.lexsort((-seconds / away, of))
    return steps[order[np.unique(of[order], return_index=True)[1]]]
