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
