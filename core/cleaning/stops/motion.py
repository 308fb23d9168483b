"""Telling travel from a receiver's jitter, at any scale."""

import numpy as np

from ...arrays import Floats
from ...jit import kernel
from ..sampling import distance

# A receiver's error can wander smoothly, but seldom faster than this many metres a second.
DRIFT_SPEED = 0.2
WALKING_SPEED = 0.7
MOST_AVERAGED = 16


@kernel
def travels(x: Floats, y: Floats, t: Floats, a: int, b: int, speed: float, reach: float) -> bool:
    """Whether fixes `a` to `b` keep their heading from step to step, as jitter does not.

    Steps between the means of 1, 2, 4... fixes are tried. They must be as fast as `speed`, or
    lead straight on: for `reach` metres, or half of that if they outpace drift.
    """
    size = 1
    while size == 1 or 5 * size <= b - a + 1:
        steps, stride = (b - a + 1) // size - 1, (size - 1) // MOST_AVERAGED + 1
        squares, persistence, path, net_x, net_y = 0.0, 0.0, 0.0, 0.0, 0.0
        last_dx, last_dy = 0.0, 0.0
        for step in range(steps):
            dx, dy = 0.0, 0.0
            for i in range(a + step * size, a + (step + 1) * size, stride):
                dx, dy = dx + x[i + size] - x[i], dy + y[i + size] - y[i]
            dx, dy = dx * stride / size, dy * stride / size
            squares += dx * dx + dy * dy
            persistence += dx * last_dx + dy * last_dy
            path += distance(dx, dy)
            net_x, net_y, last_dx, last_dy = net_x + dx, net_y + dy, dx, dy
        # Means of a random walk correlate by 0.25, and few steps may by chance.
        if persistence / (steps - 1) > (0.4 + 0.45 / np.sqrt(steps)) * squares / steps:
            net, seconds = distance(net_x, net_y), t[a + steps * size] - t[a]
            crawls = net > 0.85 * path and 2 * net > reach and net > DRIFT_SPEED * seconds
            if path > speed * seconds or crawls or (net > 0.7 * path and net > reach):
                return True
        size *= 2
    return False


@kernel
def centre(x: Floats, y: Floats, t: Floats, a: int, b: int) -> tuple[float, float, float, int]:
    """Of fixes `a` to `b`: the mean place over time, the mean distance from it, the nearest fix."""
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
