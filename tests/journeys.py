"""Small made-up recordings for the tests of cleaning, as (n, 3) arrays of x, y and t."""

import numpy as np

from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import Progress

START = 1.7e9


def journey(*legs, interval=1.0, noise=0.0, seed=0):
    """Each leg is (seconds, metres a second east) or (seconds, east, north)."""
    legs = np.array([(*leg, 0)[:3] for leg in legs], float)
    times = np.cumsum([0, *legs[:, 0]])
    t = np.arange(0, times[-1] + interval / 2, interval)
    x, y = (np.interp(t, times, np.cumsum([0, *(legs[:, 0] * legs[:, k])])) for k in (1, 2))
    error = np.random.default_rng(seed).normal(0, noise, (2, len(t)))
    return np.column_stack((x + error[0], y + error[1], START + t))


def tracks_of(*arrays, ids=None):
    return Tracks.from_arrays(arrays, ids)


def without(points, start, end):
    """With no fixes strictly between these seconds."""
    elapsed = points[:, 2] - START
    return points[(elapsed <= start) | (elapsed >= end)]


def lost_rows(cleaned):
    return sorted(set(range(cleaned.points_in)) - set(cleaned.tracks.row.tolist()))


def stop_times(cleaned):
    start = cleaned.stops["start_time"].to_numpy("datetime64[ms]").astype(float) / 1000 - START
    return np.column_stack((start, start + cleaned.stops["duration_s"]))


def listening():
    lines = []
    return lines, Progress(log=lambda level, text: lines.append(text))


def merged(*arrays):
    """The fixes of several devices under one id."""
    points = np.concatenate(arrays)
    return points[np.argsort(points[:, 2], kind="stable")]


def reasons(cleaned):
    return cleaned.removed["reason"].value_counts().to_dict()


def at_anchor(hours, radius, interval, speed=0.0):
    """A ship that swings with the tide. With a speed, it sails for two hours before and after."""
    t = np.arange(0, hours * 3600.0, interval)
    angle = 1.5 * np.tanh(2 * np.sin(t / 7100 + 1)) + 0.15 * np.sin(t / 300)
    chain = radius * (1 + 0.08 * np.sin(t / 2500))
    stay = np.column_stack((chain * np.cos(angle), chain * np.sin(angle), START + t))
    away = np.arange(interval, 7200 * bool(speed), interval)[:, None]
    points = np.vstack(
        (stay[0] + away[::-1] * [speed, 0, -1], stay, stay[-1] + away * [0, speed, 1])
    )
    points[:, :2] += np.random.default_rng(0).normal(0, 3, (len(points), 2))
    return points
