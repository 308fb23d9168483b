"""Fixes that are off the line of their neighbours by more than noise or a turn explains."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..jit import kernel
from ..model.tracks import Tracks
from .findings import Findings
from .jumps import FAST
from .sampling import DENSE, SAMPLE, distance, quantile
from .settings import Cleaning

LEAST = 20.0  # metres off the line
PAD = 10.0  # metres added to each length in a ratio, so that tiny ones prove nothing
EVIDENCE = 120.0
LONGEST_RUN = 3


def drop_spikes(tracks: Tracks, settings: Cleaning, found: Findings) -> Tracks:
    """These are too near to be jumps. MAX_SPEED, if given, is the only test of a fix."""
    if settings.max_speed is not None:
        return tracks
    bad, (bends, speeds) = np.zeros(len(tracks.x), bool), np.zeros((2, len(tracks.x)))
    _mark(tracks.x, tracks.y, tracks.t, tracks.offsets, bends, speeds, np.empty(SAMPLE), bad)
    return found.remove(tracks, bad, "spike")


@kernel
def _offset(x: Floats, y: Floats, t: Floats, i: int, a: int, b: int) -> float:
    """Metres from fix `i` to where steady travel through fixes `a` and `b` would be at its time."""
    share = (t[i] - t[a]) / (t[b] - t[a])
    return distance(x[i] - x[a] - share * (x[b] - x[a]), y[i] - y[a] - share * (y[b] - y[a]))


@kernel
def _evidence(
    x: Floats, y: Floats, t: Floats, before: int, a: int, b: int, after: int, fast: float
) -> float:
    """How strongly the fixes between `a` and `b` look thrown off, before allowing for noise.

    It grows with their offset from the line, against the turn that the steps on either side show,
    with the detour that they make, and with the metres by which they outrun the speed `fast`.
    """
    off = np.inf
    for i in range(a + 1, b):
        offset = _offset(x, y, t, i, a, b)
        off = offset if offset < off else off
    if off < LEAST:
        return 0.0
    half, wait_in, wait_out = (t[b] - t[a]) / 2, t[a + 1] - t[a], t[b] - t[b - 1]
    turn_in = _offset(x, y, t, before, a, b) / (t[a] - t[before]) * half + PAD
    turn_out = _offset(x, y, t, after, a, b) / (t[after] - t[b]) * half + PAD
    turn = np.sqrt((turn_in if before < a else turn_out) * (turn_out if after > b else turn_in))
    bypass = distance(x[b] - x[a], y[b] - y[a])
    # Sparse fixes can hide a real outing, but not amid steady travel.
    if wait_in > DENSE and wait_out > DENSE and not off > bypass > 4 * turn:
        return 0.0
    way_in = distance(x[a + 1] - x[a], y[a + 1] - y[a])
    way_out = distance(x[b] - x[b - 1], y[b] - y[b - 1])
    detour = way_in + distance(x[b - 1] - x[a + 1], y[b - 1] - y[a + 1]) + way_out - bypass
    # Travel that is as fast on both sides is no outrunning, however slow the rest of the track is.
    into = distance(x[a] - x[before], y[a] - y[before]) / (t[a] - t[before])
    out_of = distance(x[after] - x[b], y[after] - y[b]) / (t[after] - t[b])
    if into > fast and out_of > fast:
        fast = into if into < out_of else out_of
    over_in, over_out = way_in - fast * wait_in, way_out - fast * wait_out
    # One fix needs one such step; a run must both begin and end with one.
    over = over_in if (over_in > over_out) == (b == a + 2) else over_out
    if over < LEAST and b > a + 2:
        return 0.0
    ratio = (off + PAD) / turn
    return ratio * ratio * ratio * (detour + PAD) * (over / PAD + 1 if over > 0 else 1.0)


@kernel
def _mark(
    x: Floats,
    y: Floats,
    t: Floats,
    offsets: Ints,
    bends: Floats,
    speeds: Floats,
    scratch: Floats,
    bad: Bools,
) -> None:
    for track in range(len(offsets) - 1):
        first, last = offsets[track], offsets[track + 1] - 1
        if last - first < 4 or not t[last] > t[first]:
            continue
        for i in range(first + 1, last + 1):
            bends[i] = _offset(x, y, t, i, i - 1, i + 1) if i < last else 0.0
            speeds[i] = distance(x[i] - x[i - 1], y[i] - y[i - 1]) / (t[i] - t[i - 1])

        # Fixes `a` and `b` are good, and any between them are not.
        before, a, noise, fast, stale = first, first, 0.0, 0.0, first
        while a < last - 1:
            i = b = a + 1
            if bends[i] > LEAST / 2:
                if i > stale:
                    high = i + SAMPLE * 3 // 4 if i + SAMPLE * 3 // 4 < last else last
                    low = high - SAMPLE if high - SAMPLE > first else first + 1
                    noise, stale = quantile(bends, low, high, 0.5, scratch), i + SAMPLE * 3 // 4
                    fast = quantile(speeds, low, high, FAST, scratch)
                needed = EVIDENCE * (noise + PAD)
                for j in range(i + 1, i + LONGEST_RUN + 1):
                    if j > last or bends[i] < 1.2 * noise:
                        break
                    evidence = _evidence(x, y, t, before, a, j, j + (j < last), fast)
                    # A spike makes the fix before it look bad too, but less so.
                    if evidence > needed and not (
                        j == i + 1 < last
                        and _evidence(x, y, t, a, i, j + 1, j + 1 + (j + 1 < last), fast) > evidence
                    ):
                        b = j
                        break
                    needed *= 4
            for j in range(i, b):
                bad[j] = True
            before, a = a, b
