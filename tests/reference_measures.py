"""Each measure written plainly, cell by cell, to check the kernels against."""

import math
from itertools import pairwise, product

import numpy as np

DAY = 86_400


def distance(a, b, measure="sdtw", *, match="directed", **settings):
    if match == "same_ground":
        return max(ground(a, b, measure, **settings), ground(b, a, measure, **settings))
    ways = [(a, b)] + [(backwards(a), b), (a, backwards(b))] * (match == "either_way")
    return min(MEASURES[measure](*way, **settings) for way in ways)


def backwards(track):
    turned = np.array(track, float)[::-1]
    turned[:, 2:] = turned[-1, 2:] + (turned[0, 2:] - turned[:, 2:])
    return turned


def between(p, q):
    return math.hypot(p[0] - q[0], p[1] - q[1])


def to_segment(p, start, end):
    dx, dy = end[0] - start[0], end[1] - start[1]
    x, y = p[0] - start[0], p[1] - start[1]
    along = min(max((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1) if dx or dy else 0
    return math.hypot(x - along * dx, y - along * dy)


def warp(costs, join=lambda cost, before: cost + before):
    table = {(-1, -1): 0}
    for i, j in product(range(len(costs)), range(len(costs[0]))):
        before = min(table.get(at, math.inf) for at in ((i - 1, j - 1), (i - 1, j), (i, j - 1)))
        table[i, j] = join(costs[i][j], before)
    return table[i, j]


def gaps(a, b):
    return [[between(p, q) for q in b] for p in a]


def dtw(a, b, raw=False):
    return warp(gaps(a, b)) / (1 if raw else (len(a) + len(b)) / 2)


def frechet(a, b):
    return warp(gaps(a, b), max)


def hausdorff(a, b):
    return max(max(map(min, gaps(a, b))), max(map(min, gaps(b, a))))


def lcss(a, b, tolerance):
    table = np.zeros((len(a) + 1, len(b) + 1))
    for (i, p), (j, q) in product(enumerate(a), enumerate(b)):
        matched = table[i, j] + (between(p, q) <= tolerance)
        table[i + 1, j + 1] = max(matched, table[i, j + 1], table[i + 1, j])
    return 1 - table[-1, -1] / min(len(a), len(b))


def edr(a, b, tolerance):
    table = np.add.outer(np.arange(len(a) + 1), np.arange(len(b) + 1))
    for (i, p), (j, q) in product(enumerate(a), enumerate(b)):
        replaced = table[i, j] + (between(p, q) > tolerance)
        table[i + 1, j + 1] = min(replaced, table[i, j + 1] + 1, table[i + 1, j] + 1)
    return table[-1, -1] / max(len(a), len(b))


def on_one_clock(a, b, time_origin):
    a, b = a.copy(), b.copy()
    if time_origin == "start":
        a[:, 2] -= a[0, 2]
        b[:, 2] -= b[0, 2]
    elif time_origin == "day":
        b[:, 2] -= round((b[0, 2] - a[0, 2]) / DAY) * DAY
    return a, b


def predicted(p, track_p, q, track_q):
    if p[2] > q[2]:
        return predicted(q, track_q, p, track_p)
    if p[2] == q[2]:
        return between(p, q)
    first, last = track_p[0], track_p[-1]
    if q[2] > last[2]:
        velocity = (last - first) / (last[2] - first[2]) if last[2] > first[2] else 0
        return between(p + velocity * (q[2] - p[2]), q)
    start, end = next((s, e) for s, e in pairwise(track_p) if s[2] < q[2] <= e[2])
    return between(start + (end - start) * (q[2] - start[2]) / (end[2] - start[2]), q)


def angle(u, v):
    if not (u[:2].any() and v[:2].any()):
        return 0
    return math.atan2(abs(u[0] * v[1] - u[1] * v[0]), u[0] * v[0] + u[1] * v[1])


def sdtw(a, b, raw=False, omega=1, time_weight=0, time_origin="start"):
    a, b = (np.repeat(np.array(t, float), 2 if len(t) == 1 else 1, axis=0) for t in (a, b))
    if time_weight:
        a, b = on_one_clock(a, b, time_origin)
    # The ends stand in for the midpoints that are missing there.
    mid_a, mid_b = ([t[0], *((t[:-1] + t[1:]) / 2), t[-1]] for t in (a, b))

    def late(p, q):
        return time_weight and time_weight * predicted(p, a, q, b)

    points = [
        [
            to_segment(p, *mid_b[j : j + 2]) + to_segment(q, *mid_a[i : i + 2]) + late(p, q)
            for j, q in enumerate(b)
        ]
        for i, p in enumerate(a)
    ]
    costs = [
        [
            (points[i - 1][j - 1] + points[i][j])
            * (between(mid_a[i], mid_b[j]) + late(mid_a[i], mid_b[j]))
            * (omega + angle(a[i] - a[i - 1], b[j] - b[j - 1]))
            for j in range(1, len(b))
        ]
        for i in range(1, len(a))
    ]
    if raw:
        return np.max(points) and warp(costs) / np.max(points)
    unit = 2 * (2 + time_weight) * (1 + time_weight) * omega
    return math.sqrt(warp(costs) / (unit * (len(a) + len(b) - 2) / 2))


def ground(a, b, measure, tolerance=None):
    away = np.array([min(to_segment(p, *ends) for ends in pairwise([*b, b[-1]])) for p in a])
    if measure in ("lcss", "edr"):
        return np.mean(away > tolerance)
    return {"sdtw": np.sqrt(np.mean(away**2)), "dtw": away.mean()}.get(measure, away.max())


MEASURES = {rule.__name__: rule for rule in (sdtw, dtw, lcss, edr, frechet, hausdorff)}
