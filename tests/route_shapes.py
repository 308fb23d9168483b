"""Small planar scenes for the clustering tests."""

import numpy as np

from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import Progress

EAST = [(0, 0), (2000, 0)]
WEST = EAST[::-1]
CORNER = [(0, 0), (1000, 0), (1000, 1500)]
NORTH = [(-500, 0), (-500, 2000)]


def scene(*routes, seed=0, noise=4.0, points=16):
    """Each route is (corners, trips) or (corners, trips, noise). `truth` numbers them from 1."""
    rng = np.random.default_rng(seed)
    arrays, truth = [], []
    for label, (corners, trips, *own_noise) in enumerate(routes, 1):
        corners = np.array(corners, float)
        along = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
        stations = np.linspace(0, along[-1], points)
        path = np.column_stack([np.interp(stations, along, axis) for axis in corners.T])
        arrays += list(path + rng.normal(0, (*own_noise, noise)[0], (trips, points, 2)))
        truth += [label] * trips
    return Tracks.from_arrays(arrays).with_columns(truth=truth)


def shifted(corners, east=0.0, north=0.0):
    return np.array(corners, float) + np.array([east, north])


def wanderers(count, seed=0, extent=4000):
    """Routes of one trip each, through random places."""
    return [(path, 1) for path in np.random.default_rng(seed).uniform(0, extent, (count, 4, 2))]


def truth_of(tracks):
    return tracks.table["truth"].to_numpy()


def shuffled(tracks, seed=1):
    """The tracks in another order and numbered afresh, and that order."""
    order = np.random.default_rng(seed).permutation(len(tracks))
    return Tracks.from_arrays([tracks.points(track) for track in order]), order


def listening():
    """A `Progress` and the list that its sentences go to."""
    said = []
    return Progress(log=lambda level, text: said.append(text)), said
