"""Logs that keep going round a loop, and one place on each loop to cut all their laps at."""

import numpy as np

from ...arrays import Floats, Ints
from ...jit import kernel
from ...progress import Progress
from .courses import ACROSS, PAUSE, Courses, apart

LEAST_CROSSINGS = 3.0  # two laps of any loop cross its ground more often than this
SHORTEST_LAP, LONGEST_LAP = ACROSS, 8 * ACROSS  # points
SAME = 4  # points' spacings within which a lap repeats the last
AHEAD = ACROSS // 8  # points, to tell the direction by
STEADY = 0.15  # by which the laps' lengths may differ
FEWEST_FIXES = 6  # in a lap; fewer may be a wild fix and the way back from it
CIRCLING = 0.6  # of a log before its last lap, that must come round again


def at_laps(courses: Courses, progress: Progress) -> Ints:
    """The points at which to cut, one a lap."""
    anchors, cuts = np.empty(0, np.int64), [np.empty(0, np.int64)]
    counts = np.diff(courses.offsets)
    for done, course in enumerate(np.argsort(-counts * courses.spacing, kind="stable")):
        progress(done / len(courses))
        first, end = courses.offsets[course : course + 2]
        x, y, radius = courses.x[first:end], courses.y[first:end], SAME * courses.spacing[course]
        lags = np.zeros(len(x), np.int64)
        _returns(x, y, radius, lags)
        lap = int(np.median(lags[lags > 0])) if lags.any() else len(x)
        fix = courses.fix[first:end]
        steady = np.abs(lags - lap) <= STEADY * lap
        steady &= fix[np.arange(len(x)) + lags] - fix >= FEWEST_FIXES
        if steady.sum() < CIRCLING * max(len(x) - lap, lap):
            continue
        own = first + np.flatnonzero(steady)
        away = np.linalg.norm(courses.places(anchors) - courses.places(own[:1]), axis=1)
        known = anchors[away <= lap * courses.spacing[course]]
        longest = own[np.argsort(-courses.wait[own], kind="stable")[:8]]
        options = np.concatenate((known, own[:1], longest))
        rounds = [_rounds(courses, course, anchor, lap) for anchor in options]
        waits = np.array(
            [
                PAUSE + np.median(_wait_near(courses, points))
                if len(points) >= CIRCLING * steady.sum() / lap
                else 0
                for points in rounds
            ]
        )
        # Other vehicles' place comes first, then the log's start, unless it rests longer elsewhere.
        best = int(np.argmax(waits >= waits.max() / 2))
        if best >= len(known):
            anchors = np.append(anchors, options[best])
        cuts.append(rounds[best])
    return np.concatenate(cuts)


def _wait_near(courses: Courses, points: Ints) -> Floats:
    return courses.wait[np.clip(points[:, None] + np.arange(-2, 3), 0, len(courses.x) - 1)].max(1)


def _rounds(courses: Courses, course: int, anchor: int, lap: int) -> Ints:
    """Each time that the course passes the anchor in its direction, at most once a lap."""
    first, end = courses.offsets[course : course + 2]
    ahead = anchor + round(AHEAD * courses.spacing[course] / courses.spacing[courses.owner[anchor]])
    ahead = min(ahead, courses.offsets[courses.owner[anchor] + 1] - 1)
    x, y, radius = courses.x[first:end], courses.y[first:end], SAME * courses.spacing[course]
    away, later = (np.hypot(x - courses.x[at], y - courses.y[at]) for at in (anchor, ahead))
    later = np.append(later[AHEAD:], np.zeros(AHEAD))
    near = np.flatnonzero((away <= radius) & (later <= radius))
    found: list[int] = []
    for visit in np.split(near, np.flatnonzero(np.diff(near) > AHEAD) + 1) if len(near) else ():
        if not found or visit[0] - found[-1] > lap / 2:
            found.append(visit[away[visit].argmin()])
    return first + np.array(found, np.int64)


@kernel
def _returns(x: Floats, y: Floats, radius: float, lags: Ints) -> None:
    """How many points later the course is next at each point, going the same way; 0 if never."""
    for i in range(len(x) - AHEAD):
        j = i + SHORTEST_LAP
        while j < min(i + LONGEST_LAP, len(x) - AHEAD):
            away = max(apart(x, y, i, j), apart(x, y, i + AHEAD, j + AHEAD))
            if away <= radius:
                # Jitter comes back too, but has been nowhere.
                lags[i] = j - i if apart(x, y, i, (i + j) // 2) > 2 * radius else 0
                break
            j += max(int(SAME * (away / radius - 1)), 1)
