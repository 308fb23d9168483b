"""Finding stops, and taking their points out."""

import numpy as np

from ...arrays import Bools, Floats, Ints, offsets_from, ranges
from ..block import Block
from ..findings import Findings, Points, Stops
from ..sampling import GAP_INTERVALS, steps_around
from ..settings import Cleaning
from .cbsmot import cbsmot
from .dwell import RADIUS, dwelling
from .stays import mark_stays

MIN_TIME = 60.0
FARTHEST_WAKING = 500.0  # metres


def mark_stops(block: Block, settings: Cleaning, found: Findings) -> Block:
    """Marks and writes down the stops. No point goes."""
    found.settle(block, "min_time", settings.min_time, MIN_TIME)
    min_time = float(settings.min_time or MIN_TIME)
    if settings.stop_eps is None:
        still = dwelling(block, min_time)
        still[_silent_stops(block, min_time)] = True
        mark_stays(block, min_time, still)
    else:
        still = cbsmot(block, settings.stop_eps, min_time)
    first, last = stop_ends(still)
    if len(first):
        central, radius = _centres(block, first, last - first + 1)
        place = Points.of(block, central)
        found.stops.append(Stops(place, block.t[first], block.t[last], last - first + 1, radius))
    block.still[:] = still
    return block


def drop_stops(block: Block, settings: Cleaning, found: Findings) -> Block:
    return found.remove(block, inside_stops(block), "stop")


def inside_stops(block: Block) -> Bools:
    """A stop's points, less those on arriving and leaving, which show that the track went there."""
    still, moved = block.still, ~block.still
    moved[block.offsets[:-1]] = False
    return (still | np.append(still[1:], False)) & ~(moved | np.append(moved[1:], False))


def stop_ends(still: Bools) -> tuple[Ints, Ints]:
    """The first and the last point of each stop."""
    changes = np.flatnonzero(still != np.append(still[1:], False))
    return changes[::2], changes[1::2]


def _silent_stops(block: Block, min_time: float) -> Ints:
    """Points at which a logger woke up no further on than it gets in a step or two."""
    points = np.flatnonzero(block.wait >= min_time)
    if not len(points):
        return points
    metres, seconds = steps_around(block, points, 3)
    step, wait = metres[:, 3].copy(), seconds[:, 3].copy()
    metres[:, 3] = seconds[:, 3] = np.nan
    usual_wait = np.fmax(np.fmin.reduce(seconds[:, :3], 1), np.fmin.reduce(seconds[:, 4:], 1))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        travelling = np.nan_to_num(step / np.fmax.reduce(metres / seconds, axis=1))
    near = step <= np.clip(2 * np.fmax.reduce(metres, axis=1), RADIUS, FARTHEST_WAKING)
    waited = (wait - travelling >= min_time) & (travelling < wait / 4)
    return points[near & waited & (wait > GAP_INTERVALS * usual_wait)]


def _centres(block: Block, first: Ints, counts: Ints) -> tuple[Ints, Floats]:
    """Each stop's most central fix, and the root mean square distance from its centre."""
    points, starts = ranges(first, counts), offsets_from(counts)[:-1]
    squares = np.zeros(len(points))
    for column in (block.x, block.y):
        away = column[points] - np.repeat(column[first], counts)
        squares += (away - np.repeat(np.add.reduceat(away, starts) / counts, counts)) ** 2
    least = np.flatnonzero(squares == np.repeat(np.minimum.reduceat(squares, starts), counts))
    radius = np.sqrt(np.add.reduceat(squares, starts) / counts)
    return points[least[np.searchsorted(least, starts)]], radius
