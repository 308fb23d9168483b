"""Taking a receiver's jitter out of positions, and leaving real bends alone.

A noisy line gets straighter when its fixes are averaged in pairs, fours, eights and so on, while a
winding one gets more crooked. Each stretch is smoothed at the scale where it is straightest, by a
cubic smoothing spline (Reinsch, 1967). A stretch that is straightest as recorded is not moved.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..jit import inlined, kernel
from .polylines import Polylines

STRETCH_SECONDS, STRETCH_FIXES = 128.0, 48  # the least of each that shows a scale
LONGEST_MEAN = 40.0  # seconds
WIDEST_JITTER = 20.0  # metres of detour a fix; more is the way itself
ALL_JITTER = 0.15  # with this share of its length in detours, a line shows no way at all yet
LEVEL = 1.4  # times as many detours at the next scale may then be chance
BANDWIDTH = 0.42  # of the spline, in the seconds that the best mean spans
ROUNDING = 1e-9  # of the share of detours, which must not decide for a straight line
TICK = 1e-3  # seconds between fixes that share a time


def without_jitter(lines: Polylines) -> tuple[Floats, Floats]:
    """New x and y. Lines without times stay as they are."""
    x, y = lines.x.copy(), lines.y.copy()
    t = np.require(lines.t, requirements=("C", "W"))
    work = np.empty((5, int(lines.counts.max(initial=0))))
    _smooth(x, y, t, np.require(lines.offsets, requirements=("C", "W")), work)
    return x, y


@kernel
def _smooth(x: Floats, y: Floats, t: Floats, offsets: Ints, work: Floats) -> None:
    for line in range(len(offsets) - 1):
        first, end = offsets[line], offsets[line + 1]
        if not t[end - 1] > t[first]:
            continue
        slack, noisy, a = work[0], False, first
        while a < end:
            b = min(a + STRETCH_FIXES, end)
            while b < end and t[b] - t[a] < STRETCH_SECONDS:
                b += 1
            b = end if 2 * (end - b) < b - a else b
            interval = _interval(t, a, b)
            size = _best_size(x, y, a, b, interval, work[1], work[2])
            for i in range(a, b):
                slack[i - first] = (
                    (BANDWIDTH * size * interval) ** 4 / interval if size > 1 else 0.0
                )
            noisy, a = noisy or size > 1, b
        if noisy:
            _spline(x[first:end], y[first:end], t[first:end], work)


@inlined
def _interval(t: Floats, a: int, b: int) -> float:
    """The mean wait between fixes `a` up to `b`, less the gaps."""
    mean, seconds, count = (t[b - 1] - t[a]) / (b - a - 1), 0.0, 0
    for i in range(a + 1, b):
        if t[i] - t[i - 1] <= 2 * mean:
            seconds, count = seconds + t[i] - t[i - 1], count + 1
    return max(seconds / count, TICK)


@kernel
def _best_size(x: Floats, y: Floats, a: int, b: int, interval: float, u: Floats, v: Floats) -> int:
    """How many of the fixes `a` up to `b` to average for the straightest line."""
    count, size, best, least = b - a, 1, 1, np.inf
    for i in range(count):
        u[i], v[i] = x[a + i], y[a + i]
    while count > 3 and size * interval <= LONGEST_MEAN:
        way, direct, step = 0.0, 0.0, np.sqrt((u[1] - u[0]) ** 2 + (v[1] - v[0]) ** 2)
        for i in range(2, count):
            way += step
            step = np.sqrt((u[i] - u[i - 1]) ** 2 + (v[i] - v[i - 1]) ** 2)
            way += step
            direct += np.sqrt((u[i] - u[i - 2]) ** 2 + (v[i] - v[i - 2]) ** 2)
        detours = 1 - direct / way
        # Jitter that drifts gets no straighter at first.
        better = detours + ROUNDING < (LEVEL * least if least > ALL_JITTER else least)
        if not better or way - direct > WIDEST_JITTER * count:
            break
        best, least = size, detours
        count, size = count // 2, size * 2
        for i in range(count):
            u[i], v[i] = (u[2 * i] + u[2 * i + 1]) / 2, (v[2 * i] + v[2 * i + 1]) / 2
    return best


@kernel
def _spline(x: Floats, y: Floats, t: Floats, work: Floats) -> None:
    """Minimises the sum of squared moves, each over its `work[0]`, plus the squared acceleration.

    The accelerations at the inner fixes solve a five-diagonal system, here by LDL factors.
    """
    slack, near, far, ax, ay = work[0], work[1], work[2], work[3], work[4]
    last = len(x) - 1
    near[0] = far[0] = ax[0] = ay[0] = ax[last] = ay[last] = 0.0
    pivot = older_pivot = older_far = zx = zy = older_zx = older_zy = 0.0
    wait_in, wait_out = max(t[1] - t[0], TICK), max(t[2] - t[1], TICK)
    before, after = 1 / wait_in, 1 / wait_out
    for i in range(1, last):
        wait_on = max(t[min(i + 2, last)] - t[i + 1], TICK)
        beyond = 1 / wait_on
        own = (wait_in + wait_out) / 3 + slack[i] * (before + after) ** 2
        own += slack[i - 1] * before**2 + slack[i + 1] * after**2
        beside = wait_out / 6 - after * (
            slack[i] * (before + after) + slack[i + 1] * (after + beyond)
        )
        own -= near[i - 1] ** 2 * pivot + older_far**2 * older_pivot
        inverse = 1 / own
        near[i] = (beside - near[i - 1] * far[i - 1] * pivot) * inverse
        far[i] = slack[i + 1] * after * beyond * inverse
        bend_x = (x[i + 1] - x[i]) * after - (x[i] - x[i - 1]) * before
        bend_y = (y[i + 1] - y[i]) * after - (y[i] - y[i - 1]) * before
        zx, older_zx = bend_x - near[i - 1] * zx - older_far * older_zx, zx
        zy, older_zy = bend_y - near[i - 1] * zy - older_far * older_zy, zy
        ax[i], ay[i] = zx * inverse, zy * inverse
        pivot, older_pivot, older_far = own, pivot, far[i - 1]
        wait_in, wait_out, before, after = wait_out, wait_on, after, beyond

    jerk_x = jerk_y = 0.0
    for i in range(last - 1, -1, -1):
        two_on = min(i + 2, last)
        ax[i] -= near[i] * ax[i + 1] + far[i] * ax[two_on]
        ay[i] -= near[i] * ay[i + 1] + far[i] * ay[two_on]
        rate = 1 / max(t[i + 1] - t[i], TICK)
        into_x, into_y = (ax[i + 1] - ax[i]) * rate, (ay[i + 1] - ay[i]) * rate
        x[i + 1] -= slack[i + 1] * (jerk_x - into_x)
        y[i + 1] -= slack[i + 1] * (jerk_y - into_y)
        jerk_x, jerk_y = into_x, into_y
    x[0] -= slack[0] * jerk_x
    y[0] -= slack[0] * jerk_y
