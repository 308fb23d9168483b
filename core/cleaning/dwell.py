"""Stops without a set radius: places where a track spends more time than passing through takes.

A candidate is a circle that shrinks onto the fixes' own scatter. The speeds on the way in and out
say how long crossing it should take, and the rest of the time inside is the dwell. Slow travel has
no dwell, however slow it is; jitter does not add up, however dense it is.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import kernel
from ..tracks import Tracks
from .sampling import DENSE, distance

RADIUS = 30.0  # metres: the circle to start from, which holds an ordinary receiver's jitter
SMALLEST_RADIUS = 3.0
LARGEST_RADIUS = 150.0
RADIUS_IN_SCATTERS = 2.7  # holds all but 1 in 300 fixes of Gaussian noise
USUAL_SCATTER = 2.0
DRIFT_SPEED = 0.25  # metres a second; a receiver's error can wander smoothly below this
WALKING_SPEED = 0.7
MANOEUVRE = 60.0  # seconds: no longer than this between two parts of one stop


def dwelling(tracks: Tracks, min_time: float) -> Bools:
    """Which points were reached without leaving a stop."""
    still = np.zeros(len(tracks.x), bool)
    _mark(tracks.x, tracks.y, tracks.t, tracks.offsets, min_time, still)
    return still


@kernel
def travels(x: Floats, y: Floats, t: Floats, a: int, b: int, speed: float, reach: float) -> bool:
    """Whether fixes `a` to `b` keep their heading from step to step, as jitter does not.

    Steps of 1, 2, 4... fixes are tried. They must be as fast as `speed`, or lead straight on for
    `reach` metres.
    """
    stride = 1
    while stride == 1 or 5 * stride <= b - a + 1:
        count, samples = (b - a + 1) // stride, stride if stride < 8 else 8
        squares, persistence, path, net_x, net_y = 0.0, 0.0, 0.0, 0.0, 0.0
        last_dx, last_dy = 0.0, 0.0
        for start in range(a + stride, a + count * stride, stride):
            dx, dy = 0.0, 0.0
            for i in range(start, start + stride, stride // samples):
                dx, dy = (
                    dx + (x[i] - x[i - stride]) / samples,
                    dy + (y[i] - y[i - stride]) / samples,
                )
            squares += dx * dx + dy * dy
            persistence += dx * last_dx + dy * last_dy
            path += distance(dx, dy)
            net_x, net_y, last_dx, last_dy = net_x + dx, net_y + dy, dx, dy
        net, fast = distance(net_x, net_y), path > speed * (t[a + (count - 1) * stride] - t[a])
        steady = persistence * (count - 1) > 0.6 * squares * (count - 2)
        if steady and (fast or (net > reach and net > 0.7 * path)):
            return True
        stride *= 2
    return False


@kernel
def _passage(
    x: Floats, y: Floats, t: Floats, start: int, limit: int, cx: float, cy: float, radius: float
) -> tuple[int, int]:
    """From `start` towards `limit`: the last fix in the circle before the track gets twice as far
    out, and the first that is. The latter is -1 if there is none."""
    way = 1 if limit > start else -1
    inside = start
    for i in range(start + way, limit + way, way):
        square = (x[i] - cx) * (x[i] - cx) + (y[i] - cy) * (y[i] - cy)
        if square <= radius * radius:
            inside = i
        elif square > 4 * radius * radius:
            return inside, i
    return inside, -1


@kernel
def _edge(
    x: Floats,
    y: Floats,
    t: Floats,
    inside: int,
    outside: int,
    limit: int,
    cx: float,
    cy: float,
    radius: float,
) -> tuple[float, float]:
    """The speed on one side of a circle, and the seconds from fix `inside` to its centre."""
    if outside < 0:
        return 0.0, 0.0
    way = 1 if outside > inside else -1
    near, far = distance(x[inside] - cx, y[inside] - cy), distance(x[outside] - cx, y[outside] - cy)
    between = (t[outside] - t[inside]) * way
    speed = (far - near) / (between + 20)
    i, gone = outside, 0.0
    while i != limit and gone < 3 * radius and (i - outside) * way < 200:
        i += way
        gone = distance(x[i] - x[outside], y[i] - y[outside])
    onward = gone / ((t[i] - t[outside]) * way)
    speed = onward if onward > speed else speed
    beyond = inside + way
    delay = distance(x[beyond] - cx, y[beyond] - cy) / speed - (t[beyond] - t[inside]) * way
    return speed, delay if delay < near / speed else near / speed


@kernel
def _centre(x: Floats, y: Floats, t: Floats, a: int, b: int) -> tuple[float, float, float, int]:
    """The mean place over time, the mean distance from it, and the fix nearest to it."""
    cx, cy, scatter, nearest, least = 0.0, 0.0, 0.0, a, np.inf
    for i in range(a, b):
        cx += (x[i] + x[i + 1]) * (t[i + 1] - t[i])
        cy += (y[i] + y[i + 1]) * (t[i + 1] - t[i])
    weight = 2 * (t[b] - t[a])
    cx, cy = cx / weight, cy / weight
    for i in range(a, b + 1):
        away = distance(x[i] - cx, y[i] - cy)
        scatter += away * (t[i + (i < b)] - t[i - (i > a)])
        if away < least:
            nearest, least = i, away
    return cx, cy, scatter / weight, nearest


@kernel
def _mark(x: Floats, y: Floats, t: Floats, offsets: Ints, min_time: float, still: Bools) -> None:
    for track in range(len(offsets) - 1):
        first, last = offsets[track], offsets[track + 1] - 1
        if not t[last] - t[first] >= min_time:
            continue
        seed, floor, ended, end_x, end_y = first, first, -1, 0.0, 0.0
        squares, reversals = 0.0, 0.0
        while seed < last:
            # Grow a run while it stays near its mean. Steps that keep reversing widen the circle.
            a, b, sum_x, sum_y, widest = seed, seed, x[seed], y[seed], RADIUS
            while b < last:
                count = b - a + 1
                dx, dy = x[b + 1] - x[b], y[b + 1] - y[b]
                if b > first and t[b + 1] - t[b] <= DENSE:
                    squares += (dx * dx + dy * dy - squares) / 16
                    reversals -= (dx * (x[b] - x[b - 1]) + dy * (y[b] - y[b - 1]) + reversals) / 16
                    if reversals > 0.3 * squares and widest**2 < 2 * squares < LARGEST_RADIUS**2:
                        widest = np.sqrt(2 * squares)
                dx, dy = x[b + 1] * count - sum_x, y[b + 1] * count - sum_y
                if dx * dx + dy * dy > (widest * count) * (widest * count):
                    break
                b, sum_x, sum_y = b + 1, sum_x + x[b + 1], sum_y + y[b + 1]
            seed = b + 1
            if t[b] - t[a] < 0.4 * min_time:
                continue

            started, radius, came, went = a, widest, -1, -1
            cx, cy, scatter, middle = _centre(x, y, t, a, b)
            for _ in range(6):
                a, came = _passage(x, y, t, middle, floor, cx, cy, radius)
                b, went = _passage(x, y, t, middle, last, cx, cy, radius)
                if t[b] - t[a] < min_time:
                    break
                old_x, old_y = cx, cy
                cx, cy, scatter, middle = _centre(x, y, t, a, b)
                fitted = RADIUS_IN_SCATTERS * scatter + SMALLEST_RADIUS
                fitted = fitted if fitted < 1.2 * widest else 1.2 * widest
                if fitted > 0.85 * radius and distance(cx - old_x, cy - old_y) < 0.1 * radius:
                    if fitted < 1.1 * radius:
                        break
                radius = fitted
            # Never go over the same ground more than a few times.
            seed = seed if seed > (a + b) // 2 else (a + b) // 2
            bound, floor = floor, started
            if b - a < 2 or t[b] - t[a] < min_time:
                continue

            if came < 0 and bound > first:
                _, came = _passage(
                    x, y, t, bound, bound - 200 if bound - 200 > first else first, cx, cy, radius
                )
            speed_in, late = _edge(x, y, t, a, came, first, cx, cy, radius)
            speed_out, early = _edge(x, y, t, b, went, last, cx, cy, radius)
            speed = (speed_in + speed_out) / (2 if speed_in * speed_out > 0 else 1)
            if speed > 0:
                late = late if came >= 0 else distance(x[a] - cx, y[a] - cy) / speed
                early = early if went >= 0 else distance(x[b] - cx, y[b] - cy) / speed
                dwell = t[b] - t[a] - late - early
                if (
                    dwell < min_time + scatter / speed
                    or dwell * speed < scatter * scatter / USUAL_SCATTER
                ):
                    continue
                # Where it is in doubt, a fix counts as travel.
                arrives = t[a] + late + scatter / speed if a > first else t[a]
                leaves = t[b] - early - scatter / speed if b < last else t[b]
                for _ in range(b - a):
                    wait_in, wait_out = arrives - t[a + 1], t[b - 1] - leaves
                    if wait_in > wait_out and wait_in >= 0 and t[b] - t[a + 1] >= min_time:
                        a += 1
                    elif wait_out >= 0 and t[b - 1] - t[a] >= min_time:
                        b -= 1
                    else:
                        break
            moving = speed / 2 if speed / 2 < WALKING_SPEED else WALKING_SPEED
            moving = moving if moving > DRIFT_SPEED else DRIFT_SPEED
            if travels(x, y, t, a, b, moving, RADIUS if speed > 0 else 0.0):
                continue

            if (
                ended >= 0
                and t[a] - t[ended] <= MANOEUVRE
                and distance(cx - end_x, cy - end_y) < 1.5 * widest
                and not (a - ended > 4 and travels(x, y, t, ended, a, WALKING_SPEED, np.inf))
            ):
                a = ended
            for i in range(a + 1, b + 1):
                still[i] = True
            ended, end_x, end_y = b, cx, cy
            floor = b + 1
            seed = seed if seed > floor else floor
