"""Small planar tracks, and the settings that every test of comparing runs through."""

import numpy as np
import pytest

from trajlab.core.similarity.settings import MEASURES

TOLERANCE = {"tolerance": 35.0}
PLAIN = [{"measure": name, **(TOLERANCE if name in ("lcss", "edr") else {})} for name in MEASURES]
VARIED = [
    *PLAIN,
    *({**plain, "match": match} for plain in PLAIN for match in ("either_way", "same_ground")),
    {"measure": "dtw", "raw": True},
    {"measure": "sdtw", "raw": True, "omega": 2.5},
    {"measure": "sdtw", "time_weight": 0.5},
    {"measure": "sdtw", "time_weight": 2, "time_origin": "absolute", "raw": True},
    {"measure": "sdtw", "time_weight": 0.3, "time_origin": "day", "match": "either_way"},
]


def each(cases):
    return pytest.mark.parametrize("settings", cases, ids=lambda s: "-".join(map(str, s.values())))


def wander(rng, count):
    """Some steps take no time, and some go nowhere."""
    steps = rng.normal(8, 25, (count, 2)) * (rng.random((count, 1)) > 0.1)
    times = rng.integers(0, 3) * 86_380 + np.cumsum(rng.integers(0, 9, count))
    return np.column_stack((np.cumsum(steps, axis=0), times))


def traffic(count, seed=0):
    """Noisy trips on a few routes, some reversed, cut short or repeated exactly, and one-offs."""
    rng = np.random.default_rng(seed)
    routes = [wander(rng, 40) * [3, 3, 1] + [*rng.uniform(0, 900, 2), 0] for _ in range(7)]
    trips = []
    while len(trips) < count:
        kind, trip = rng.random(), routes[rng.integers(len(routes))].copy()
        if kind < 0.15:
            trip = wander(rng, rng.integers(1, 60)) + np.array([*rng.uniform(0, 2000, 2), 0])
        elif kind < 0.3:
            trip[:, :2] = trip[::-1, :2].copy()
        elif kind < 0.4:
            trip = trip[: rng.integers(1, 40)]
        trip = trip[np.append(True, rng.random(len(trip) - 1) > 0.1)]
        trip[:, :2] += rng.normal(0, rng.choice([3, 10, 25]), (len(trip), 2))
        trips += [trip] * (1 + (rng.random() < 0.05))
    return trips[:count]


def line(length, y=0.0, points=5, start=0.0, speed=10.0):
    x = np.linspace(0, length, points)
    return np.column_stack((x, np.full(points, y), start + x / speed))
