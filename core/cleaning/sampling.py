"""How often a track was sampled, and the limits in time that follow from it."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..jit import kernel
from ..tracks import Tracks

# Up to this many seconds between fixes, a track shows its motion. Beyond, it shows only places.
DENSE = 45.0
LONGEST_BURST = 120.0
OCTAVES = 40
SAMPLE = 25


def intervals(tracks: Tracks) -> Floats:
    """Each track's usual seconds between fixes, or 0 if it has none.

    It is about the median, except for a tag that records in bursts: there it is the wait from
    one burst to the next.
    """
    result = np.zeros(len(tracks))
    _intervals(tracks.x, tracks.y, tracks.t, tracks.offsets, np.zeros((OCTAVES, 3)), result)
    return result


def waits(tracks: Tracks) -> Floats:
    """Seconds to each point from the one before it; NaN at the start of a track."""
    result = np.empty(len(tracks.t))
    np.subtract(tracks.t[1:], tracks.t[:-1], out=result[1:])
    result[tracks.offsets[:-1]] = np.nan
    return result


def steps_around(tracks: Tracks, points: Ints, reach: int) -> tuple[Floats, Floats]:
    """Metres and seconds of the `reach` steps either side of the step to each of `points`.

    That step itself is the middle column. Past the ends of a track they are NaN.
    """
    track = np.searchsorted(tracks.offsets, points, side="right")[:, None]
    wanted = points[:, None] + np.arange(-reach - 1, reach + 1)
    near = np.minimum(np.maximum(wanted, tracks.offsets[track - 1]), tracks.offsets[track] - 1)
    dx, dy, dt = (np.diff(column[near]) for column in (tracks.x, tracks.y, tracks.t))
    missing = np.where(near[:, 1:] == near[:, :-1], np.nan, 0)
    return np.sqrt(dx * dx + dy * dy) + missing, dt + missing


@kernel
def distance(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@kernel
def quantile(values: Floats, start: int, end: int, share: float, scratch: Floats) -> float:
    """A quantile of up to `SAMPLE` of `values[start:end]`, evenly spread, or 0 of none."""
    count = end - start if end - start < SAMPLE else SAMPLE
    stride = (end - start) / count
    for k in range(count):
        value = values[start + int(k * stride)]
        while k > 0 and scratch[k - 1] > value:
            scratch[k] = scratch[k - 1]
            k -= 1
        scratch[k] = value
    return scratch[int(share * (count - 1))] if count > 0 else 0.0


@kernel
def _intervals(x: Floats, y: Floats, t: Floats, offsets: Ints, bins: Floats, out: Floats) -> None:
    for track in range(len(out)):
        steps, seconds, metres = 0.0, 0.0, 0.0
        octave, floor = 7, 1.0
        for i in range(offsets[track] + 1, offsets[track + 1]):
            wait = t[i] - t[i - 1]
            if wait > 0:
                while wait >= 2 * floor and octave < OCTAVES - 1:
                    octave, floor = octave + 1, floor * 2
                while wait < floor and octave > 0:
                    octave, floor = octave - 1, floor / 2
                step = distance(x[i] - x[i - 1], y[i] - y[i - 1])
                bins[octave, 0] += 1
                bins[octave, 1] += wait
                bins[octave, 2] += step
                steps, seconds, metres = steps + 1, seconds + wait, metres + step
        longer, covered = 0.0, 0.0
        for octave in range(OCTAVES - 1, -1, -1):
            longer += bins[octave, 0]
            seconds -= bins[octave, 1]
            covered += bins[octave, 2]
            bursts = longer >= 4 and 2 * covered > metres and seconds <= LONGEST_BURST * longer
            if out[track] == 0 and (2 * longer > steps or bursts):
                out[track] = bins[octave, 1] / bins[octave, 0]
            bins[octave, 0] = bins[octave, 1] = bins[octave, 2] = 0.0
