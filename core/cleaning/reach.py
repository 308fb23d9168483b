"""How far a mover can believably get between two fixes. A step beyond that is a *leap*."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import inlined, kernel
from ..model.polylines import Polylines
from .sampling import distance

SLACK = 50.0  # metres that any fix may be off
NEIGHBOURS = 8  # fixes that vouch for a speed
# Between two fixes anything may speed up by a metre a second each second, up to a vehicle's speed.
VEHICLE = 35.0
RUNNER, SECONDS_A_GAIN = 5.0, 20.0
TURNING_BACK = -0.9  # the cosine of a turn that retraces the last step
# After a silence this long it may even have flown.
FLIGHT_SECONDS, AIRCRAFT = 1800.0, 285.0


def leaps(lines: Polylines, interval: Floats, max_speed: float | None) -> tuple[Bools, Bools]:
    """The points that a leap arrives at, and those that a leap or an unusual spurt does.

    `interval` is each line's usual wait between fixes.
    """
    leap, spurt = np.zeros((2, len(lines.x)), bool)
    _mark(lines.x, lines.y, lines.t, lines.offsets, interval, float(max_speed or 0), leap, spurt)
    return leap, spurt


def usual_limits(lines: Polylines, interval: Floats) -> Floats:
    """The speed that makes a leap of a step of each line's usual wait, at its mean pace."""
    with np.errstate(all="ignore"):
        speed = lines.lengths() / (lines.end_times - lines.start_times)
        return np.nan_to_num(reach(interval, speed, np.minimum(interval, VEHICLE)) / interval)


@kernel
def pace(x: Floats, y: Floats, t: Floats, i: int, start: int, first: int, last: int) -> float:
    """The least speed from fix `i` to any of the `NEIGHBOURS` from `start` on.

    False fixes among them cannot raise it, however many they are.
    """
    start = max(min(start, last - NEIGHBOURS), first)
    least = np.inf
    for j in range(start, min(start + NEIGHBOURS, last) + 1):
        if t[j] != t[i]:
            least = min(least, ((x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2) / (t[j] - t[i]) ** 2)
    return np.sqrt(least) if least < np.inf else 0.0


@inlined
def speeding_up(t: Floats, i: int, j: int, first: int, last: int, interval: float) -> float:
    """The speed that may be gained from fix `i` to `j`. A silence amid dense fixes earns none."""
    before = t[i] - t[i - 1] if i > first else interval
    after = t[j + 1] - t[j] if j < last else interval
    return min(t[j] - t[i], max(interval, min(before, after)), VEHICLE)


@inlined
def usual_gain(seconds: float) -> float:
    """The speed that is often gained in so long. More is a *spurt*, which is real if it is rare."""
    return min(seconds, max(RUNNER, seconds / SECONDS_A_GAIN))


@inlined
def reach(seconds: float, speed: float, gain: float) -> float:
    return SLACK + seconds * (2 * speed + gain)


@inlined
def may_fly(metres: float, seconds: float) -> bool:
    return (seconds >= FLIGHT_SECONDS) & (metres <= AIRCRAFT * seconds)


@kernel
def pace_around(x: Floats, y: Floats, t: Floats, i: int, j: int, first: int, last: int) -> float:
    """The faster of the paces up to fix `i` and from fix `j` on."""
    return max(pace(x, y, t, i, i - NEIGHBOURS, first, last), pace(x, y, t, j, j, first, last))


@kernel
def _mark(
    x: Floats,
    y: Floats,
    t: Floats,
    offsets: Ints,
    interval: Floats,
    limit: float,
    leap: Bools,
    spurt: Bools,
) -> None:
    for line in range(len(interval)):
        first, last = offsets[line], offsets[line + 1] - 1
        for j in range(first + 1, last + 1):
            i = j - 1
            dx, dy, wait = x[j] - x[i], y[j] - y[i], t[j] - t[i]
            if limit:
                leap[j] = spurt[j] = distance(dx, dy) > limit * wait
                continue
            if dx * dx + dy * dy <= SLACK * SLACK or not wait > 0:
                continue
            gain = speeding_up(t, i, j, first, last, interval[line])
            usual = min(gain, usual_gain(wait))
            step = distance(dx, dy)
            if i > first and not leap[i] and wait < 2 * (t[i] - t[i - 1]):
                # Most steps carry on at the speed of the one before, even round a tight circuit.
                last_dx, last_dy = x[i] - x[i - 1], y[i] - y[i - 1]
                before = distance(last_dx, last_dy)
                onward = dx * last_dx + dy * last_dy > TURNING_BACK * step * before
                if onward and step <= reach(wait, 0.0, before / (t[i] - t[i - 1]) + usual):
                    continue
            speed = pace_around(x, y, t, i, j, first, last)
            leap[j], spurt[j] = step > reach(wait, speed, gain), step > reach(wait, speed, usual)
