"""The places where logs keep turning back, and each visit to one."""

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Bools, Floats, Ints
from ...jit import kernel
from ...progress import Progress
from .courses import ACROSS, PAUSE, Courses, apart

ARM = ACROSS // 4  # points before and after, that show a turn
FOLDED = 0.45  # of the way between them, within which the two arms of a turn lie
RETRACED = 0.25  # the same for the far ends of the runs on either side of a terminus
RUNS = 3  # between the same two ends: there, back and there again
SHORTEST_RUN = ACROSS // 2
VOTERS = 9  # turns that judge whether a place is a terminus
SHUTTLING = 0.5  # of a log's length, that such runs must make up


def at_turns(courses: Courses, progress: Progress) -> Ints:
    """The points at which to cut, one for each time that a log turns back at a terminus."""
    openness = np.ones(len(courses.x))
    _openness(courses.x, courses.y, courses.offsets, openness)
    progress(0.3)
    turns = np.empty(len(openness), np.int64)
    turns = turns[: _turns(openness, turns)]
    course, strays = courses.owner[turns], np.empty(len(turns))
    _strays(courses.x, courses.y, courses.offsets, turns, course, strays)
    ends = strays < RETRACED
    # Of turns too close together to have a run between them, the better is the end of the line.
    close = np.flatnonzero((np.diff(turns) < SHORTEST_RUN) & (np.diff(course) == 0))
    ends[close + (strays[close + 1] > strays[close])] = False
    progress(0.6)
    if not ends.any():
        return turns[:0]
    return _visits(courses, turns, strays, ends, _shuttling(courses, turns[ends])[course])


@kernel
def _openness(x: Floats, y: Floats, offsets: Ints, openness: Floats) -> None:
    """1 where a course runs straight on, and 0 where it comes back exactly as it went."""
    for course in range(len(offsets) - 1):
        first, end = offsets[course], offsets[course + 1]
        spacing = 0.0
        for i in range(first + 1, end):
            spacing = max(spacing, apart(x, y, i - 1, i))
        for i in range(first + ARM, end - ARM):
            between = way = 0.0
            for arm in range(ARM // 4, ARM + 1, 2):
                between += apart(x, y, i - arm, i + arm)
                way += 2 * arm * spacing
            openness[i] = between / way


@kernel
def _turns(openness: Floats, turns: Ints) -> int:
    count = 0
    for i in range(ARM, len(openness) - ARM):
        sharpest = openness[i] < FOLDED
        for other in range(1, ARM + 1 if sharpest else 0):
            sharpest &= openness[i - other] > openness[i] <= openness[i + other]
        if sharpest:
            turns[count] = i
            count += 1
    return count


@kernel
def _strays(x: Floats, y: Floats, offsets: Ints, turns: Ints, of: Ints, strays: Floats) -> None:
    """How far the way back is from the way there, well on towards the next turn.

    It is a share of the distance from the turn: near 0 at a terminus, and far more after a spur.
    """
    for k in range(len(turns)):
        turn, first, last = turns[k], offsets[of[k]], offsets[of[k] + 1] - 1
        before = turns[k - 1] if k and of[k - 1] == of[k] else first
        after = turns[k + 1] if k + 1 < len(turns) and of[k + 1] == of[k] else last
        run = min(max(turn - before, after - turn, SHORTEST_RUN), turn - first, last - turn)
        between = way = 0.0
        for tenths in range(4, 9):
            out = run * tenths // 10
            nearest = np.inf
            for back in range(out * 4 // 5, out * 5 // 4 + 1):
                there, here = (
                    apart(x, y, turn - out, turn + back),
                    apart(x, y, turn + out, turn - back),
                )
                nearest = min(nearest, there, here)
            between += nearest
            way += (apart(x, y, turn - out, turn) + apart(x, y, turn + out, turn)) / 2
        strays[k] = between / way


def _shuttling(courses: Courses, ends: Ints) -> Bools:
    """The logs that are mostly made of runs which go back to where the last one began."""
    edges = np.unique(np.concatenate((ends, courses.offsets[:-1], courses.offsets[1:] - 1)))
    start, end = edges[:-1], edges[1:]
    runs = np.isin(courses.owner[start], courses.owner[ends]) & (np.diff(courses.owner[edges]) == 0)
    start, end = start[runs], end[runs]
    course, reach = courses.owner[start], courses.reach(start)
    length = (end - start) * courses.spacing[course]
    there, back = (
        np.column_stack((courses.places(a), courses.places(b), length / 2))
        for a, b in ((start, end), (end, start))
    )
    common = KDTree(np.vstack((there, back))).query(there, [RUNS], p=np.inf)[0][:, 0] <= reach
    # A log may begin and end anywhere, so a run at either end need match nothing.
    whole = np.isin(start, ends) & np.isin(end, ends)
    returns = np.abs(there[1:] - back[:-1]).max(axis=1) <= reach[1:]
    lone = np.bincount(course[whole], minlength=len(courses))[course] == 1
    regular = whole & common & (np.append(returns, False) | np.append(False, returns) | lone)
    # The leap to a wild fix and back has no fixes on the way.
    regular &= courses.fix[end - (end - start) // 5] - courses.fix[start + (end - start) // 5] >= 2
    regular &= np.linalg.norm(there[:, :2] - back[:, :2], axis=1) > 2 * reach
    made, count = (np.bincount(course, each, len(courses)) for each in (length * regular, regular))
    counted = np.where(whole, length, np.maximum(length - (made / np.maximum(count, 1))[course], 0))
    return made > SHUTTLING * np.bincount(course, counted, len(courses))


def _visits(courses: Courses, turns: Ints, strays: Floats, ends: Bools, shuttling: Bools) -> Ints:
    """The turns at a terminus, each moved to where vehicles usually wait there, or else turn.

    The turns most alike vote. At a terminus, those of shuttling logs are mostly ends of the line,
    and no rarer than those of single outings.
    """
    course, tips = courses.owner[turns], courses.places(turns)
    alone = np.bincount(course[ends], minlength=len(courses)) == 1
    outing = ends & (alone & _comes_home(courses))[course]
    shapes = np.hstack((tips, (courses.places(turns - ARM) + courses.places(turns + ARM)) / 2))
    away, others = KDTree(shapes).query(shapes, range(1, min(VOTERS, len(turns)) + 1))
    near = away <= 1.5 * courses.reach(turns)[:, None]
    regular = near & (shuttling & ends)[others]
    against = np.maximum((near & outing[others]).sum(1), (near & shuttling[others]).sum(1) / 2)
    terminus = regular.sum(axis=1) >= np.maximum(against, 1)

    def usual(values: Floats) -> Floats:
        return np.nanmedian(np.where(regular, values[others], np.nan)[terminus], axis=1)

    window = courses.around(turns)
    rests = window[np.arange(len(turns)), courses.wait[window].argmax(axis=1)]
    wait = usual(courses.wait[rests])
    x, y = (
        np.where(wait > PAUSE, usual(axis[rests]), usual(axis[turns]))[:, None]
        for axis in (courses.x, courses.y)
    )
    window = window[terminus]
    nearest = np.hypot(courses.x[window] - x, courses.y[window] - y).argmin(axis=1)
    # Another line's terminus may be the tip of this one's spur, where it does not rest.
    rested = courses.wait[rests[terminus]] > np.maximum(wait / 2, 4 * PAUSE)
    return window[np.arange(len(window)), nearest][rested | (strays[terminus] < 1.5 * RETRACED)]


def _comes_home(courses: Courses) -> Bools:
    first, last = courses.offsets[:-1], courses.offsets[1:] - 1
    away = np.linalg.norm(courses.places(first) - courses.places(last), axis=1)
    return away <= courses.reach(first)
