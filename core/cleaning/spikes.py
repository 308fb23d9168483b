"""Fixes that are off the line of their neighbours by more than noise or a turn explains."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import kernel
from ..tracks import Tracks
from .findings import Findings
from .sampling import DENSE, SAMPLE, distance, quantile
from .settings import Cleaning

LEAST = 20.0  # metres
TIMES_NOISE = 4.0
TIMES_TURN = 1.5
LONGEST_RUN = 3


def drop_spikes(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """These are too near to be jumps. MAX_SPEED, if given, is the only test of a fix."""
    if settings.max_speed is not None:
        return tracks
    bad = np.zeros(len(tracks.x), bool)
    _mark(tracks.x, tracks.y, tracks.t, tracks.offsets, np.zeros(len(bad)), np.empty(SAMPLE), bad)
    return found.remove(tracks, bad, "spike")


@kernel
def _offset(x: Floats, y: Floats, t: Floats, i: int, a: int, b: int) -> float:
    """Metres from fix `i` to where steady travel through fixes `a` and `b` would be at its time."""
    share = (t[i] - t[a]) / (t[b] - t[a])
    return distance(x[i] - x[a] - share * (x[b] - x[a]), y[i] - y[a] - share * (y[b] - y[a]))


@kernel
def _mark(
    x: Floats, y: Floats, t: Floats, offsets: Ints, bends: Floats, scratch: Floats, bad: Bools
) -> None:
    for track in range(len(offsets) - 1):
        first, last = offsets[track], offsets[track + 1] - 1
        if last - first < 4 or not t[last] > t[first]:
            continue
        for i in range(first + 1, last):
            bends[i] = _offset(x, y, t, i, i - 1, i + 1)

        before, a, noise, stale = first, first, 0.0, first
        while a < last - 1:
            i, b = a + 1, a + 1
            if bends[i] > LEAST / 2:
                if i > stale:
                    low = i - SAMPLE // 2 if i - SAMPLE // 2 > first else first + 1
                    high = low + SAMPLE if low + SAMPLE < last else last
                    noise, stale = quantile(bends, low, high, 0.45, scratch), i + SAMPLE // 2
                least = TIMES_NOISE * noise if TIMES_NOISE * noise > LEAST else LEAST
                for j in range(i + 1, i + LONGEST_RUN + 1):
                    if j > last or bends[i] < least / 2:
                        break
                    off, off_last = _offset(x, y, t, i, a, j), _offset(x, y, t, j - 1, a, j)
                    off = off if off < off_last else off_last
                    if off < least:
                        continue
                    # A real turn or change of speed also shows in the steps on either side.
                    after = j + 1 if j < last else j
                    into = _offset(x, y, t, before, a, j) / (t[a] - t[before])
                    out_of = _offset(x, y, t, after, a, j) / (t[after] - t[j])
                    into = into if before < a else out_of
                    out_of = out_of if after > j else into
                    seconds = t[j] - t[a]
                    wait = seconds / (j - a)
                    turn = (into + out_of) / 2 * (t[i] - t[a]) * (t[j] - t[i]) / seconds * 2
                    if not off > TIMES_TURN * turn + least / 4:
                        continue
                    # Sparse fixes can hide a real outing, but not amid steady travel.
                    if wait > DENSE and (t[i] - t[a] > DENSE and t[j] - t[j - 1] > DENSE):
                        bypass = distance(x[j] - x[a], y[j] - y[a])
                        if bypass < 4 * turn + 2 * LEAST or off < bypass:
                            continue
                    b = j
                    break
            for j in range(i, b):
                bad[j] = True
            before, a = a, b
