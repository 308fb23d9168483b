"""Long stays that are wider than a receiver's scatter: a ship at anchor, a phone drifting indoors.

A stay is a long time without travel, spent drifting in a place that the mover would cross within
minutes if it set off. So its size follows the mover: a ship's is wider than a walker's.
"""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import kernel
from ...model.polylines import Polylines
from ..sampling import DENSE, GAP_INTERVALS, distance
from .motion import travels

# Travel gets this many metres within so many seconds, or from one fix to the next.
PLACE, CROSSING = 200.0, 300.0
WIDEST = 1500.0
SHORTEST = 1800.0  # seconds
# Drift is slower than this many metres a second, and this many times slower than the mover travels.
DRIFT, TIMES_SLOWER = 0.4, 20.0
RING = 0.2  # of its radius: how far a moored vessel strays from the circle that it swings on


def mark_stays(lines: Polylines, min_time: float, still: Bools) -> None:
    """Adds to `still`, which marks the points reached without leaving a stop."""
    shortest = max(min_time, SHORTEST)
    long = np.flatnonzero(lines.end_times - lines.start_times >= shortest)
    if len(long):
        travel = np.zeros(len(still), bool)
        _mark(lines.x, lines.y, lines.t, lines.offsets, long, shortest, travel, still)


@kernel
def _mark(
    x: Floats,
    y: Floats,
    t: Floats,
    offsets: Ints,
    lines: Ints,
    shortest: float,
    travel: Bools,
    still: Bools,
) -> None:
    for line in lines:
        first, last = offsets[line], offsets[line + 1] - 1
        speed = _mark_travel(x, y, t, first, last, travel)
        a = first
        for b in range(first, last + 1):
            if b == last or travel[b + 1]:
                if t[b] - t[a] >= shortest and _is_stay(x, y, t, a, b, still, speed):
                    start, end = _edge(x, y, t, a, first, still), _edge(x, y, t, b, last, still)
                    for i in range(start + 1, end + 1):
                        still[i] = True
                a = b + 1


@kernel
def _edge(x: Floats, y: Floats, t: Floats, edge: int, limit: int, still: Bools) -> int:
    """Travel is marked minutes early and late. A stop close by in that margin joins the stay."""
    way, result = 1 if limit > edge else -1, edge
    for i in range(edge, limit, way):
        if abs(t[i] - t[edge]) > CROSSING or distance(x[i] - x[edge], y[i] - y[edge]) > PLACE / 2:
            break
        result = i if still[i] else result
    return result


@kernel
def _mark_travel(x: Floats, y: Floats, t: Floats, first: int, last: int, travel: Bools) -> float:
    """Marks the points that travel arrives at. Gives its mean speed by distance, or 0."""
    j, marked, metres, speeds = first, first, 0.0, 0.0
    for i in range(first, last):
        while j <= i or (j < last and t[j + 1] - t[i] <= CROSSING):
            j += 1
        square = (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2
        if square > min(max(PLACE, DRIFT * (t[j] - t[i])), 2 * PLACE) ** 2 and t[j] > t[i]:
            step = distance(x[i + 1] - x[i], y[i + 1] - y[i])
            metres, speeds = metres + step, speeds + step * np.sqrt(square) / (t[j] - t[i])
            for k in range(max(marked, i) + 1, j + 1):
                travel[k] = True
            marked = j
    return speeds / metres if metres else 0.0


@kernel
def _is_stay(x: Floats, y: Floats, t: Floats, a: int, b: int, still: Bools, speed: float) -> bool:
    """Whether fixes `a` to `b`, of a mover that travels at `speed`, drift about one place."""
    west, east, south, north, path, hop = x[a], x[a], y[a], y[a], 0.0, 0.0
    for i in range(a + 1, b + 1):
        west, east, south, north = (
            min(west, x[i]),
            max(east, x[i]),
            min(south, y[i]),
            max(north, y[i]),
        )
        step = distance(x[i] - x[i - 1], y[i] - y[i - 1])
        path += step
        wait = t[i] - t[i - 1]
        silent = wait * (b - a) > GAP_INTERVALS * (t[b] - t[a])
        if (
            2 * wait > CROSSING
            and not still[i]
            and (silent or TIMES_SLOWER * step > 2 * speed * wait)
        ):
            hop = max(hop, step)
    width, seconds = max(east - west, north - south), t[b] - t[a]
    # Drift is gradual. A bird that hops across its territory between two fixes is on the move.
    if width > min(WIDEST, DRIFT * seconds / 2) or hop > max(PLACE / 2, width / 3):
        return False
    # With no faster travel to compare it to, it must be seen to go to and fro.
    seen = width <= PLACE and seconds <= CROSSING * (b - a)
    if path > 2 * width and (seen or _swings(x, y, a, b, width)):
        return _drifts(x, y, t, a, b, still, DRIFT)
    slow = min(DRIFT, speed / TIMES_SLOWER)
    return width <= speed * CROSSING and _drifts(x, y, t, a, b, still, slow)


@kernel
def _drifts(x: Floats, y: Floats, t: Floats, a: int, b: int, still: Bools, slow: float) -> bool:
    """Whether most of the way between the stops among fixes `a` to `b` is gone at under `slow`."""
    start, path, balance = a, 0.0, 0.0
    for i in range(a + 1, b + 1):
        if still[i]:
            start, path = i, 0.0
            continue
        path += distance(x[i] - x[i - 1], y[i] - y[i - 1])
        if i == b or still[i + 1]:
            brisk = path > slow * (t[i] - t[start])
            if brisk and t[i] - t[start] <= DENSE * (i - start):  # dense jitter adds up
                brisk = travels(x, y, t, start, i, slow, np.inf)
            balance += -path if brisk else path
    return balance > 0


@kernel
def _swings(x: Floats, y: Floats, a: int, b: int, width: float) -> bool:
    """Whether fixes `a` to `b` keep to the circle that fits them best, by least squares."""
    count = b - a + 1
    mean_x = mean_y = xx = xy = yy = xs = ys = 0.0
    for i in range(a, b + 1):
        mean_x, mean_y = mean_x + x[i] / count, mean_y + y[i] / count
    for i in range(a, b + 1):
        u, v = x[i] - mean_x, y[i] - mean_y
        xx, xy, yy = xx + u * u, xy + u * v, yy + v * v
        xs, ys = xs + u * (u * u + v * v) / 2, ys + v * (u * u + v * v) / 2
    u, v = (xs * yy - ys * xy) / (xx * yy - xy * xy), (ys * xx - xs * xy) / (xx * yy - xy * xy)
    radius, strays = np.sqrt(u * u + v * v + (xx + yy) / count), 0.0
    for i in range(a, b + 1):
        strays += (distance(x[i] - mean_x - u, y[i] - mean_y - v) - radius) ** 2
    return count > 1 / RING**2 and radius < width and strays < count * (RING * radius) ** 2
