"""Runs of fixes that the track jumps away to and back from, and bad first and last fixes."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import kernel
from ..tracks import Tracks
from .findings import Findings
from .sampling import DENSE, SAMPLE, distance, quantile, waits
from .settings import Cleaning

TIMES_USUAL = 3.0
TIMES_FAST_AT_END = 1.6
SLACK = 30.0  # metres that any fix may be off
LONGEST_RUN = 100
LONGEST_AT_END = 10


def drop_jumps(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """A jump that the track does not come back from is real, and stays."""
    steps, seconds = tracks.steps(), waits(tracks)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        speeds = steps / seconds
    limits = np.full(len(tracks), float(settings.max_speed or 0))
    bad = np.zeros(len(speeds), bool)
    given = settings.max_speed is not None
    _mark(
        tracks.x, tracks.y, tracks.t, tracks.offsets, speeds, given, limits, np.empty(SAMPLE), bad
    )
    found.settle(tracks, "max_speed", settings.max_speed, limits)
    if given:
        found.notes["Steps faster than MAX_SPEED, kept because the track goes on from there"] += (
            (speeds > settings.max_speed) & ~bad & ~np.roll(bad, 1)
        ).sum()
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
def _mark(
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
    for track in range(len(limits)):
        first, last = offsets[track], offsets[track + 1] - 1
        if not t[last] > t[first]:
            continue
        usual = limits[track] / TIMES_USUAL
        if not given:
            usual = quantile(speeds, first + 1, last + 1, 0.5, scratch)
            limits[track] = TIMES_USUAL * usual

        # `good` is the last fix kept, and `lately` the speed that led to it.
        good, lately = first, usual
        while good < last:
            i = good + 1
            limit = TIMES_USUAL * lately if lately > usual and not given else limits[track]
            wait = t[i] - t[good]
            away = speeds[i] * wait
            if away <= _reach(wait, limit, given):
                good, lately = i, 0.6 * lately + 0.4 * speeds[i]
                continue
            squares, persistence, back_at = away * away, 0.0, 0
            for j in range(i + 1, last + 1):
                dx, dy = x[j] - x[j - 1], y[j] - y[j - 1]
                back = distance(dx, dy)
                squares += back * back
                persistence += dx * (x[j - 1] - x[j - 2]) + dy * (y[j - 1] - y[j - 2])
                if j - i > LONGEST_RUN or (persistence > 0.3 * squares and not given):
                    break  # it is travelling
                if back > _reach(t[j] - t[j - 1], limit, given):
                    bypass, seconds = distance(x[j] - x[good], y[j] - y[good]), t[j] - t[good]
                    detour = 0.5 * (away if away < back else back) + limit * seconds / 2
                    if bypass <= _reach(seconds, limit, given) and (given or bypass < detour):
                        back_at = j
                        break
            for j in range(i, back_at):
                bad[j] = True
            good = back_at if back_at else i
            if not back_at and away < 1e3 * wait:
                lately = 0.6 * lately + 0.4 * (limit + SLACK / wait)

        # An end has nothing to come back to. It goes if it is short and leads nowhere itself.
        for inward in range(1, -2, -2):
            end = first if inward > 0 else last
            squares, persistence, cut = 0.0, 0.0, 0
            for k in range(1, LONGEST_AT_END + 1):
                i = end + inward * k
                if 3 * k > last - first + 1:
                    break
                before = i - inward
                dx, dy, wait = x[i] - x[before], y[i] - y[before], (t[i] - t[before]) * inward
                step = distance(dx, dy)
                squares += step * step
                if k > 1:
                    older = before - inward
                    persistence += dx * (x[before] - x[older]) + dy * (y[before] - y[older])
                if bad[i] or bad[before] or step <= _reach(wait, limits[track] / 2, given):
                    continue
                limit = limits[track]
                if not given:
                    low, high = (i + 1, last + 1) if inward > 0 else (first + 1, i + 1)
                    limit = TIMES_FAST_AT_END * quantile(speeds, low, high, 0.85, scratch)
                    onward = speeds[i + 1] if inward > 0 else speeds[i]
                    limit = limit if limit > TIMES_FAST_AT_END * onward else 2 * onward
                    if k > 1:
                        limit *= k
                if step > _reach(wait, limit, given) and (given or persistence < 0.2 * squares):
                    cut = k
            for k in range(cut):
                bad[end + inward * k] = True
