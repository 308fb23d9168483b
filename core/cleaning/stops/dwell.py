"""Stops without a set radius: places where a track spends more time than passing through takes.

A candidate is a circle that shrinks onto the fixes' own scatter. The speeds on the way in and out
say how long crossing it should take, and the rest of the time inside is the dwell. Slow travel has
no dwell, however slow it is, and jitter does not add up, however dense it is.
"""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import kernel
from ...model.polylines import Polylines
from ..sampling import DENSE, distance
from .motion import DRIFT_SPEED, WALKING_SPEED, centre, travels

RADIUS = 30.0  # metres: the circle to start from, which holds an ordinary receiver's jitter
SMALLEST_RADIUS = 2.0
LARGEST_RADIUS = 150.0
RADIUS_IN_SCATTERS = 2.7  # holds all but 1 in 300 fixes of Gaussian noise
MEMORY = 16  # steps
MOST_FITS = 6
CONTEXT, ONWARD = 2000, 200  # the most fixes to the way out, and from there to tell the speed
LONG_STAY = 600.0

Circle = tuple[float, float, float]  # x, y and radius
Jitter = tuple[float, float]  # running means of steps squared, and of how far each undid the last


def dwelling(lines: Polylines, min_time: float) -> Bools:
    """Which points were reached without leaving a stop."""
    still = np.zeros(len(lines.x), bool)
    _mark(lines.x, lines.y, lines.t, lines.offsets, min_time, still)
    return still


@kernel
def _mark(x: Floats, y: Floats, t: Floats, offsets: Ints, min_time: float, still: Bools) -> None:
    for track in range(len(offsets) - 1):
        first, last = offsets[track], offsets[track + 1] - 1
        if not t[last] - t[first] >= min_time:
            continue
        # Candidates grow from `seed` on, and reach no further back than `floor`.
        seed, floor, jitter = first, first, (0.0, 0.0)
        closer, closer_until = 0.0, first
        ended, ended_at = first - 1, (0.0, 0.0, 0.0)
        while seed < last:
            a, widest = seed, RADIUS if seed >= closer_until else closer
            b, widest, jitter = _grow(x, y, t, a, first, last, widest, jitter)
            seed = b + 1
            if 2 * (t[b] - t[a]) < min_time:
                continue

            # Moving `floor` and `seed` on keeps the work linear: no fix is in many candidates.
            bound, floor = floor, a
            a, b, circle, scatter = _fit(x, y, t, a, b, bound, last, widest, min_time)
            seed = seed if seed > (a + b) // 2 else (a + b) // 2
            if b - a < 2 or t[b] - t[a] < min_time:
                continue
            start, end = a, b
            a, b = _dwell(x, y, t, a, b, first, last, circle, scatter, min_time)
            if a == b:
                # Long milling about, as in a room or a feeding ground, may hold a tighter stop.
                if floor >= closer_until and end - start > 8 and t[end] - t[start] > 3 * min_time:
                    seed, floor, closer_until = start, start, end if end > seed else seed
                    closer = scatter / 3
                continue

            apart = distance(circle[0] - ended_at[0], circle[1] - ended_at[1])
            if ended >= first and apart < 2 * widest and _manoeuvres(x, y, t, ended, a):
                a = ended
            for i in range(a + 1, b + 1):
                still[i] = True
            seed = max(seed, end + 1)
            ended, ended_at, floor = b, circle, b + 1


@kernel
def _grow(
    x: Floats, y: Floats, t: Floats, a: int, first: int, last: int, radius: float, jitter: Jitter
) -> tuple[int, float, Jitter]:
    """The end of the run from `a` that stays within `radius` of its mean, and that radius.

    Steps that keep reversing are noise, and widen the radius to hold them.
    """
    squares, reversals = jitter
    b, sum_x, sum_y = a, x[a], y[a]
    while b < last:
        dx, dy = x[b + 1] - x[b], y[b + 1] - y[b]
        if b > first and t[b + 1] - t[b] <= DENSE:
            squares += (dx * dx + dy * dy - squares) / MEMORY
            reversals -= (dx * (x[b] - x[b - 1]) + dy * (y[b] - y[b - 1]) + reversals) / MEMORY
            if reversals > 0.3 * squares and radius < np.sqrt(2 * squares) < LARGEST_RADIUS:
                radius = np.sqrt(2 * squares)
        count = b - a + 1
        if distance(x[b + 1] * count - sum_x, y[b + 1] * count - sum_y) > radius * count:
            break
        b, sum_x, sum_y = b + 1, sum_x + x[b + 1], sum_y + y[b + 1]
    return b, radius, (squares, reversals)


@kernel
def _manoeuvres(x: Floats, y: Floats, t: Floats, a: int, b: int) -> bool:
    """Whether the fixes between two nearby stops are too few or too aimless to part them."""
    if t[b] - t[a] > DENSE:
        return False
    return not travels(x, y, t, a, b, WALKING_SPEED, np.inf)


@kernel
def _fit(
    x: Floats, y: Floats, t: Floats, a: int, b: int, low: int, high: int, widest: float, span: float
) -> tuple[int, int, Circle, float]:
    """From the run `a` to `b`, the circle that fits its scatter, and the run within that.

    It keeps between fixes `low` and `high`, and gives up on a run of under `span` seconds.
    """
    cx, cy, scatter, middle = centre(x, y, t, a, b)
    radius = widest
    for _ in range(MOST_FITS):
        a = _leave(x, y, middle, low, (cx, cy, radius))[0]
        b = _leave(x, y, middle, high, (cx, cy, radius))[0]
        if t[b] - t[a] < span:
            break
        old_x, old_y, old_radius = cx, cy, radius
        cx, cy, scatter, middle = centre(x, y, t, a, b)
        radius = RADIUS_IN_SCATTERS * scatter + SMALLEST_RADIUS
        radius = min(radius, 1.2 * widest)
        if abs(radius - old_radius) + distance(cx - old_x, cy - old_y) < radius / 5:
            break
    return a, b, (cx, cy, radius), scatter


@kernel
def _leave(x: Floats, y: Floats, start: int, limit: int, circle: Circle) -> tuple[int, int]:
    """From `start` towards `limit`, the last fix in the circle and the first twice as far out.

    The latter is -1 if there is none.
    """
    cx, cy, radius = circle
    way = 1 if limit > start else -1
    inside = i = start
    while i != limit:
        i += way
        square = (x[i] - cx) * (x[i] - cx) + (y[i] - cy) * (y[i] - cy)
        if square <= radius * radius:
            inside = i
        elif square > 4 * radius * radius:
            return inside, i
    return inside, -1


@kernel
def _speed_beyond(x: Floats, y: Floats, t: Floats, edge: int, limit: int, circle: Circle) -> float:
    """The track's speed outside the circle, on the side of fix `edge`; 0 if it never gets out."""
    way = 1 if limit > edge else -1
    limit = limit if (limit - edge) * way < CONTEXT else edge + way * CONTEXT
    out = _leave(x, y, edge, limit, circle)[1]
    if out < 0:
        return 0.0
    i, gone = out, 0.0
    while i != limit and gone < 2 * circle[2] + RADIUS and (i - out) * way < ONWARD:
        i += way
        gone = distance(x[i] - x[out], y[i] - y[out])
    onward = gone / (t[i] - t[out]) * way
    # It may halt again or end just outside. Then the way out itself must do, less its noise.
    far = distance(x[out] - circle[0], y[out] - circle[1]) - circle[2]
    leaving = far / (t[out] - t[edge] + 10 * (out - edge)) * way
    return onward if onward > leaving else leaving


@kernel
def _delay(x: Floats, y: Floats, t: Floats, i: int, j: int, circle: Circle, speed: float) -> float:
    """Seconds from the edge fix `i` to the centre. From its outer neighbour `j` it may be less."""
    direct = distance(x[i] - circle[0], y[i] - circle[1]) / speed
    wait = t[j] - t[i] if j > i else t[i] - t[j]
    outer = distance(x[j] - circle[0], y[j] - circle[1]) / speed - wait
    return outer if outer < direct else direct


@kernel
def _dwell(
    x: Floats,
    y: Floats,
    t: Floats,
    a: int,
    b: int,
    first: int,
    last: int,
    circle: Circle,
    scatter: float,
    min_time: float,
) -> tuple[int, int]:
    """The first and last fix of the stop within `a` to `b`; the same fix twice if it is none."""
    # Fixes that fill their circle, as a line through it does, must stay long to count.
    if 2 * scatter > circle[2] and t[b] - t[a] < LONG_STAY:
        return a, a
    speed_in = _speed_beyond(x, y, t, a, first, circle)
    speed_out = _speed_beyond(x, y, t, b, last, circle)
    speed = (speed_in + speed_out) / (2 if speed_in * speed_out > 0 else 1)
    if speed > 0:
        arrives = t[a] + _delay(x, y, t, a, a - (a > first), circle, speed)
        leaves = t[b] - _delay(x, y, t, b, b + (b < last), circle, speed)
        dwell, doubt = leaves - arrives, scatter / speed
        if dwell < min_time + doubt:
            return a, a
        # A fix that is in doubt counts as travel.
        arrives = arrives + doubt if a > first else -np.inf
        leaves = leaves - doubt if b < last else np.inf
        while b - a > 2:
            early, late = arrives - t[a + 1], t[b - 1] - leaves
            if early > late and early >= 0 and t[b] - t[a + 1] >= min_time:
                a += 1
            elif late >= 0 and t[b - 1] - t[a] >= min_time:
                b -= 1
            else:
                break
    slower = speed_in if 0 < speed_in < speed else speed_out if 0 < speed_out < speed else speed
    if travels(x, y, t, a, b, max(DRIFT_SPEED, slower / 2), 1.5 * RADIUS if speed > 0 else 0.0):
        return a, a
    if t[b] - t[a] > DENSE * (b - a):
        # Sparse steps show no heading. They must be far slower than those outside, or else many
        # and each as long as the scatter is wide, which a wander's are not.
        step = 0.0
        for i in range(a, b):
            step += distance(x[i + 1] - x[i], y[i + 1] - y[i]) / (b - a)
        jitter = (b - a > 6 or speed == 0) and (scatter < 5 or 1.1 * scatter < step < RADIUS)
        if step * (b - a) > 0.25 * speed * (t[b] - t[a]) and not jitter:
            return a, a
    return a, b
