"""Fixes that are off the line of their neighbours by more than noise or a turn explains."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...jit import inlined, kernel
from ..block import Block
from ..findings import Findings
from ..reach import NEIGHBOURS, SLACK
from ..sampling import DENSE, distance
from ..settings import Cleaning

LONGEST_RUN = 3
TURNS = 1.25  # a corner lies as far off the line as the turn that its neighbours show
STEADY = 4.0  # travel is steady if it gains so many times what it turns aside


def drop_spikes(block: Block, settings: Cleaning, found: Findings) -> Block:
    """These are too near to be leaps. MAX_SPEED, if given, is the only test of a fix."""
    if settings.max_speed is not None:
        return block
    bad = np.zeros(len(block.x), bool)
    _mark(block.x, block.y, block.t, block.offsets, np.zeros(len(bad)), bad)
    return found.remove(block, bad, "spike")


@inlined
def _offset(x: Floats, y: Floats, t: Floats, i: int, a: int, b: int) -> float:
    """Metres from fix `i` to where steady travel through fixes `a` and `b` would be at its time."""
    share = (t[i] - t[a]) / (t[b] - t[a])
    return distance(x[i] - x[a] - share * (x[b] - x[a]), y[i] - y[a] - share * (y[b] - y[a]))


@kernel
def _is_off(
    x: Floats, y: Floats, t: Floats, before: int, a: int, b: int, after: int, noise: float
) -> bool:
    """Whether the fixes between `a` and `b` are too far off the line. A run must be further."""
    off = np.inf
    for i in range(a + 1, b):
        off = min(off, _offset(x, y, t, i, a, b))
    turn_in = _offset(x, y, t, before, a, b) / (t[a] - t[before])
    turn_out = _offset(x, y, t, after, a, b) / (t[after] - t[b])
    turn = turn_out if before == a else turn_in if after == b else (turn_in + turn_out) / 2
    turn *= (t[b] - t[a]) / 2
    # Sparse fixes can hide a corner or a real outing, but not amid steady travel.
    sparse = min(t[a + 1] - t[a], t[b] - t[b - 1]) > DENSE
    if sparse and not off > distance(x[b] - x[a], y[b] - y[a]) > STEADY * turn:
        return False
    return off > (SLACK / 2 + 2 * noise + TURNS * turn) * (b - a - 1)


@inlined
def _median(values: Floats, start: int, end: int) -> float:
    """Counting beats sorting so few values, because it does not branch."""
    median = 0.0
    for i in range(start, end):
        below = 0
        for j in range(start, end):
            below += values[j] < values[i]
        median = max(median, values[i] if 2 * below < end - start else 0.0)
    return median


@kernel
def _outruns(x: Floats, y: Floats, t: Floats, end: int, other_end: int, bad: Bools) -> bool:
    """An end has no line to be off. It goes if its step is far faster than all that follow."""
    way, fastest = 1 if other_end > end else -1, 0.0
    step, wait = distance(x[end + way] - x[end], y[end + way] - y[end]), abs(t[end + way] - t[end])
    if step <= SLACK or wait > DENSE or bad[end + way]:
        return False
    for k in range(1, min(abs(other_end - end), 2 * NEIGHBOURS)):
        i, j = end + way * k, end + way * (k + 1)
        if not (bad[i] or bad[j]):
            fastest = max(fastest, distance(x[j] - x[i], y[j] - y[i]) / abs(t[j] - t[i]))
    return step > SLACK + TURNS * fastest * wait


@kernel
def _mark(x: Floats, y: Floats, t: Floats, offsets: Ints, bends: Floats, bad: Bools) -> None:
    for line in range(len(offsets) - 1):
        first, last = offsets[line], offsets[line + 1] - 1
        if last - first <= LONGEST_RUN or not t[last] > t[first]:
            continue
        for i in range(first + 1, last):
            bends[i] = _offset(x, y, t, i, i - 1, i + 1)

        # Fixes `a` and `b` are good, and any between them are not.
        before, a, noise, fresh_until = first, first, 0.0, first
        while a < last - 1:
            i = b = a + 1
            if bends[i] > SLACK / 2:
                if i > fresh_until:
                    fresh_until = i + NEIGHBOURS
                    low, high = max(i - NEIGHBOURS, first + 1), min(i + 2 * NEIGHBOURS, last)
                    noise = _median(bends, low, high)
                for j in range(i + 1, min(i + LONGEST_RUN, last) + 1):
                    if _is_off(x, y, t, before, a, j, min(j + 1, last), noise):
                        b = j
                        break
            for j in range(i, b):
                bad[j] = True
            before, a = a, b
        bad[first], bad[last] = (
            _outruns(x, y, t, first, last, bad),
            _outruns(x, y, t, last, first, bad),
        )
