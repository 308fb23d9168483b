"""Finding stops, and taking their points out."""

import numpy as np

from ..arrays import Bools, Ints, offsets_from, ranges
from ..model.tracks import Tracks
from .cbsmot import cbsmot
from .dwell import RADIUS, dwelling
from .findings import Findings, Points, Stops
from .sampling import steps_around, waits
from .settings import Cleaning

MIN_TIME = 60.0
SILENCE_IN_INTERVALS = 3.0
FARTHEST_WAKING = 500.0  # metres


def mark_stops(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """Write down the stops for the steps that follow. The tracks are not changed."""
    found.settle(tracks, "min_time", settings.min_time, MIN_TIME)
    min_time = float(settings.min_time or MIN_TIME)
    if settings.stop_eps is None:
        found.still = dwelling(tracks, min_time)
        found.still[_silent_stops(tracks, min_time)] = True
    else:
        found.still = cbsmot(tracks, settings.stop_eps, min_time)
    first, last = stop_ends(found.still)
    if len(first):
        place = Points.of(tracks, _most_central(tracks, first, last - first + 1))
        found.stops.append(Stops(place, tracks.t[first], tracks.t[last], last - first + 1))
    return tracks


def drop_stops(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    return found.remove(tracks, inside_stops(tracks, found.still), "stop")


def inside_stops(tracks: Tracks, still: Bools) -> Bools:
    """A stop's points, less those on arriving and leaving, which show that the track went there."""
    moved = ~still
    moved[tracks.offsets[:-1]] = False
    return (still | np.append(still[1:], False)) & ~(moved | np.append(moved[1:], False))


def stop_ends(still: Bools) -> tuple[Ints, Ints]:
    """The first and the last point of each stop."""
    changes = np.flatnonzero(still != np.append(still[1:], False))
    return changes[::2], changes[1::2]


def _silent_stops(tracks: Tracks, min_time: float) -> Ints:
    """Points at which a logger woke up no further on than it gets in a step or two."""
    points = np.flatnonzero(waits(tracks) >= min_time)
    if not len(points):
        return points
    metres, seconds = steps_around(tracks, points, 3)
    step, wait = metres[:, 3].copy(), seconds[:, 3].copy()
    metres[:, 3] = seconds[:, 3] = np.nan
    usual_wait = np.fmax(np.fmin.reduce(seconds[:, :3], 1), np.fmin.reduce(seconds[:, 4:], 1))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        travelling = np.nan_to_num(step / np.fmax.reduce(metres / seconds, axis=1))
    near = step <= np.clip(2 * np.fmax.reduce(metres, axis=1), RADIUS, FARTHEST_WAKING)
    waited = (wait - travelling >= min_time) & (travelling < wait / 4)
    return points[near & waited & (wait > SILENCE_IN_INTERVALS * usual_wait)]


def _most_central(tracks: Tracks, first: Ints, counts: Ints) -> Ints:
    points, starts = ranges(first, counts), offsets_from(counts)[:-1]
    squares = np.zeros(len(points))
    for column in (tracks.x, tracks.y):
        away = column[points] - np.repeat(column[first], counts)
        squares += (away - np.repeat(np.add.reduceat(away, starts) / counts, counts)) ** 2
    least = np.flatnonzero(squares == np.repeat(np.minimum.reduceat(squares, starts), counts))
    return points[least[np.searchsorted(least, starts)]]
