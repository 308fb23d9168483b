"""Runs of fixes that the track jumps away to and back from, and bad first and last fixes."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import kernel
from ..model.tracks import Tracks
from .findings import Findings
from .sampling import DENSE, SAMPLE, distance, quantile
from .settings import Cleaning

FAST = 0.8  # the quantile of a track's speeds that counts as fast for it
TIMES_FAST = 2.0
TIMES_FAST_AT_END = 1.3
SLACK = 30.0  # metres that any fix may be off
LONGEST_RUN = 100
LONGEST_DOUBTFUL_RUN = 4  # if the jump to it was slight, or no faster than town traffic
TOWN_SPEED = 14.0
LONGEST_AT_END = 10


def drop_jumps(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """A jump that the track does not come back from is real, and stays."""
    given = settings.max_speed is not None
    limits = np.full(len(tracks), float(settings.max_speed or 0))
    speeds, bad = np.zeros(len(tracks.x)), np.zeros(len(tracks.x), bool)
    scratch = np.empty(SAMPLE)
    for mark in (_mark_runs, _mark_ends):
        mark(tracks.x, tracks.y, tracks.t, tracks.offsets, speeds, given, limits, scratch, bad)
    found.settle(tracks, "max_speed", settings.max_speed, limits)
    if given:
        real = (speeds > limits[0]) & ~bad & ~np.roll(bad, 1)
        found.notes["Steps over MAX_SPEED, kept as the track goes on from there"] += real.sum()
    return found.remove(tracks, bad, "spike")


@kernel
def _reach(seconds: float, speed: float, given: bool) -> float:
    """The most metres that are believable in this time."""
    if given:
        return speed * seconds
    if seconds > DENSE:
        # Unseen for so long, anything may have taken a car, or in the end an aircraft.
        vehicle = 35 + seconds / 8 if seconds < 2000 else 285.0
        speed = vehicle if vehicle > speed else speed
    return speed * seconds + SLACK


@kernel
def _returns(x: Floats, y: Floats, t: Floats, i: int, first: int, limit: float) -> bool:
    """Whether a jump to fix `i` only comes back from a lesser spike that was let through."""
    for j in range(i - 1 - LONGEST_DOUBTFUL_RUN, i - 1):
        if j >= first and 2 * distance(x[i] - x[j], y[i] - y[j]) <= limit * (t[i] - t[j]) + SLACK:
            return True
    return False


@kernel
def _way_back(x: Floats, y: Floats, t: Floats, i: int, last: int, limit: float, given: bool) -> int:
    """After a jump to fix `i`, the fix at which later jumps have undone it, or 0."""
    shift_x, shift_y, leaping = x[i] - x[i - 1], y[i] - y[i - 1], t[i] - t[i - 1]
    away = distance(shift_x, shift_y)
    squares, persistence, calm = away * away, 0.0, False
    plain = away > TOWN_SPEED * leaping and away > 2 * _reach(leaping, limit, given)
    longest = LONGEST_RUN if given or plain else LONGEST_DOUBTFUL_RUN
    for j in range(i + 1, last + 1):
        dx, dy, wait = x[j] - x[j - 1], y[j] - y[j - 1], t[j] - t[j - 1]
        step = distance(dx, dy)
        squares += step * step
        persistence += dx * (x[j - 1] - x[j - 2]) + dy * (y[j - 1] - y[j - 2])
        if j - i > longest or (persistence > 0.3 * squares and not given):
            break  # it is travelling
        if step > _reach(wait, limit, given):
            shift_x, shift_y, leaping = shift_x + dx, shift_y + dy, leaping + wait
            # Spikes within a run that is calm otherwise must not widen the allowance.
            leaping = t[i] - t[i - 1] + wait if calm else leaping
            shift = distance(shift_x, shift_y)
            undone = given or 2 * shift < limit * leaping + (away if away < step else step)
            if undone and shift <= _reach(leaping, limit, given):
                # A spike may undo a real jump by chance, but only for a moment.
                k = j + (j < last)
                if j - i <= LONGEST_DOUBTFUL_RUN or 2 * distance(x[k] - x[j], y[k] - y[j]) < step:
                    return j
            continue
        calm = True
        if j == i + 1 and (2 * step > away or given):
            # Back within reach at once, though by no jump: a lesser spike.
            bypass = distance(x[j] - x[i - 1], y[j] - y[i - 1])
            if bypass <= limit * (leaping + wait):
                return j if given else 0
    return 0


@kernel
def _mark_runs(
    x: Floats,
    y: Floats,
    t: Floats,
    offsets: Ints,
    speeds: Floats,
    given: bool,
    limits: Floats,
    scratch: Floats,
    bad: Bools,
) -> None:
    """Also fills in `speeds` and, unless they are given, `limits`."""
    for track in range(len(limits)):
        first, last = offsets[track], offsets[track + 1] - 1
        if not t[last] > t[first]:
            continue
        for i in range(first + 1, last + 1):
            speeds[i] = distance(x[i] - x[i - 1], y[i] - y[i - 1]) / (t[i] - t[i - 1])
        if not given:
            limits[track] = TIMES_FAST * quantile(speeds, first + 1, last + 1, FAST, scratch)
        i, lately = first + 1, 0.0
        while i < last:
            limit = limits[track] if given or limits[track] > lately else lately
            wait = t[i] - t[i - 1]
            if speeds[i] * wait <= _reach(wait, limit, given):
                lately += 0.3 * (TIMES_FAST * speeds[i] - lately)
            elif given or not _returns(x, y, t, i, first, limit):
                back = _way_back(x, y, t, i, last, limit, given)
                for j in range(i, back):
                    bad[j] = True
                if back:
                    i = back
                else:  # if the next step is as fast, this is the new pace
                    lately = TIMES_FAST * (
                        speeds[i] if speeds[i] < speeds[i + 1] else speeds[i + 1]
                    )
            i += 1


@kernel
def _mark_ends(
    x: Floats,
    y: Floats,
    t: Floats,
    offsets: Ints,
    speeds: Floats,
    given: bool,
    limits: Floats,
    scratch: Floats,
    bad: Bools,
) -> None:
    """An end has nothing to come back to. It goes if it is short and is not itself travel."""
    for side in range(2 * len(limits)):
        track, way = side // 2, 1 - side % 2 * 2
        first, last = offsets[track], offsets[track + 1] - 1
        end = first if way > 0 else last
        squares, persistence, places, cut = 0.0, 0.0, 0, 0
        for k in range(1, last - first):
            i = end + way * k
            j = i - way
            dx, dy, wait = x[i] - x[j], y[i] - y[j], (t[i] - t[j]) * way
            step = distance(dx, dy)
            # A receiver may repeat a stale position for long before its first true fix.
            places += step > 0
            if places > LONGEST_AT_END or 2 * places > last - first + 1 - k:
                break
            squares += step * step
            if k > 1:
                persistence += dx * (x[j] - x[j - way]) + dy * (y[j] - y[j - way])
            limit = limits[track] if given else limits[track] / TIMES_FAST
            if bad[i] or bad[j] or not step > _reach(wait, limit, given):
                continue
            if not given:
                # The longer the run, the plainer the jump must be; and it must lead to calm.
                low, high = (i + 1, last + 1) if way > 0 else (first + 1, i + 1)
                fast = quantile(speeds, low, high, 0.9, scratch)
                onward = speeds[low if way > 0 else i]
                limit = TIMES_FAST_AT_END * places * (fast if fast > onward else onward)
            whole = distance(x[i] - x[end], y[i] - y[end])
            if (
                step > _reach(wait, limit, given)
                and whole > (limit if given else limit / places) * (t[i] - t[end]) * way
                and (given or (2 * whole > step and persistence < 0.2 * squares))
            ):
                cut = k
        for k in range(cut):
            bad[end + way * k] = True
