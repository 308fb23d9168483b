"""The most believable path through the fixes.

Leaving a fix out has a price, and a leap costs more the further it is beyond reach. The path of
least cost is found by dynamic programming over the fixes next to leaps. So a detour that is out of
reach goes, while a jump with no way back stays: nothing that could be left out would undo it.
"""

import numpy as np

from ...arrays import Bools, Floats, Ints, run_of
from ...jit import inlined, kernel
from ..block import Block
from ..reach import NEIGHBOURS, leaps, may_fly, pace, reach, speeding_up
from ..sampling import DENSE, distance
from ..stops.motion import DRIFT_SPEED

LEAP = 8.0  # the fixes that it is worth leaving out to shorten a leap e times
LOOK_BACK = 64  # of the fixes next to leaps
CROWD = 10  # spurts close together, which show that false fixes are about
IDLE = 0.25  # the price of a fix that goes nowhere: of two paths, that which travels is kept
NO_NEWS = 0.01  # the price of a fix that repeats a recent position exactly


def off_path(block: Block, max_speed: float | None) -> Bools:
    """The fixes that the path leaves out."""
    interval = block.interval
    leap, spurt = leaps(block, interval, max_speed)
    off = np.zeros(len(leap), bool)
    lines = np.flatnonzero(np.logical_or.reduceat(spurt, block.offsets[:-1]))
    if len(lines):
        limit = float(max_speed or 0)
        fixes = block.x, block.y, block.t, block.offsets
        _mark(*fixes, lines, interval, leap, spurt, limit, block.stop, off)
        off[_echoes(block, np.flatnonzero(off))] = True
    return off


def _echoes(block: Block, false: Ints) -> Ints:
    """Nearby fixes at exactly a false position. They are stale too, though they were in reach."""
    line = run_of(block.offsets, false)[:, None]
    near = false[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    near = np.clip(near, block.offsets[line], block.offsets[line + 1] - 1)
    return near[(block.x[near] == block.x[false, None]) & (block.y[near] == block.y[false, None])]


@kernel
def _mark(
    x: Floats,
    y: Floats,
    t: Floats,
    offsets: Ints,
    lines: Ints,
    interval: Floats,
    leap: Bools,
    spurt: Bools,
    limit: float,
    stop: Bools,
    off: Bools,
) -> None:
    nodes, crowded = np.empty(len(x), np.int64), np.empty(len(x), np.bool_)
    for line in lines:
        run = slice(offsets[line], offsets[line + 1])
        count = _candidates(leap[run], spurt[run], nodes, crowded)
        if count > 2 or leap[run].any():
            _search(
                x[run],
                y[run],
                t[run],
                nodes[:count],
                crowded,
                interval[line],
                limit,
                stop,
                off[run],
            )


@kernel
def _candidates(leap: Bools, spurt: Bools, nodes: Ints, crowded: Bools) -> int:
    """Lists the fixes at which the path may leave the recording or rejoin it, and counts them."""
    last, window, count, near = len(leap) - 1, 2 * NEIGHBOURS, 0, 0
    for i in range(-window, last + 1):
        near += (i + window <= last and spurt[i + window]) - (i > window and spurt[i - window - 1])
        if i >= 0:
            crowded[i] = near >= CROWD
            beside = leap[max(i - 1, 0)] | leap[i] | leap[min(i + 1, last)] | leap[min(i + 2, last)]
            if beside or crowded[i] or i == 0 or i == last:
                nodes[count] = i
                count += 1
    return count


@inlined
def _price(x: Floats, y: Floats, i: int) -> float:
    for j in range(max(i - NEIGHBOURS, 0), i):
        if x[j] == x[i] and y[j] == y[i]:
            return NO_NEWS
    return 1.0


@inlined
def _way_round(x: Floats, y: Floats, h: int, j: int) -> float:
    """Metres from fix `h` to `j` by way of the first and the last fix between them."""
    out = distance(x[h + 1] - x[h], y[h + 1] - y[h])
    back = distance(x[j] - x[j - 1], y[j] - y[j - 1])
    return out + distance(x[j - 1] - x[h + 1], y[j - 1] - y[h + 1]) + back


@kernel
def _search(
    x: Floats,
    y: Floats,
    t: Floats,
    nodes: Ints,
    crowded: Bools,
    interval: float,
    limit: float,
    stop: Bools,
    off: Bools,
) -> None:
    last, count = len(x) - 1, len(nodes)
    # Of each node: the least cost of a path to it, and that of the recorded step to it; the prices
    # of the fixes before it, and up to it; and its pace on either side.
    cost, direct, before, through, behind, ahead = np.zeros((6, count))
    previous = np.full(count, -1, np.int64)
    # Fixes close in time share their error, so each is less of a witness.
    weight = min(np.sqrt(interval / DENSE), 1.0)
    prices = 0.0
    for b in range(count):
        if stop[0]:
            return
        j = nodes[b]
        behind[b] = pace(x, y, t, j, j - NEIGHBOURS, 0, last)
        ahead[b] = pace(x, y, t, j, j, 0, last)
        for i in range(nodes[b - 1] + 1 if b else 0, j):
            prices += _price(x, y, i)
        before[b] = prices
        prices += _price(x, y, j) * (IDLE if min(behind[b], ahead[b]) < DRIFT_SPEED else 1.0)
        through[b], cost[b] = prices, np.inf if b else 0.0
        for a in range(b - 1, max(b - LOOK_BACK, 0) - 1, -1):
            h, skips = nodes[a], a < b - 1
            total = cost[a] + (weight * (before[b] - through[a]) if skips else 0.0)
            if skips and total >= cost[b]:
                continue
            step, wait, excess = distance(x[j] - x[h], y[j] - y[h]), t[j] - t[h], 0.0
            too_fast = j == h + 2 and step <= limit * wait
            if skips and _way_round(x, y, h, j) < 2 * step and not too_fast:
                continue  # no detour
            if limit:
                most = limit * wait
            elif crowded[h] and crowded[j]:
                most = reach(wait, min(behind[a], ahead[b]), 0.0)
            else:
                gain = speeding_up(t, h, j, 0, last, interval)
                most = reach(wait, max(behind[a], ahead[b]), gain)
            if step > most and (skips or h == j - 1):
                if skips:  # a leap that remains is not lessened by the time left out
                    most *= (t[h + 1] - t[h] + t[j] - t[j - 1]) / wait
                excess = LEAP * np.log(step / most) + (LEAP if limit else 0.0)
                excess = min(excess, 1.0) if may_fly(step, wait) and not limit else excess
            if not skips:
                direct[b] = excess
            if not skips or total + excess < cost[b]:
                cost[b], previous[b] = total + excess, a
        if previous[b] < b - 1:  # then the fixes just before it do not vouch for its pace
            h = nodes[previous[b]]
            behind[b] = min(behind[b], distance(x[j] - x[h], y[j] - y[h]) / (t[j] - t[h]))
        # An end has no way back to give it away, so one leap must outweigh all its fixes.
        if before[b] < min(direct[b], cost[b], last + 1 - j):
            cost[b], previous[b] = before[b], -1

    b = count - 1
    for a in range(count - 1):
        rest = prices - through[a]
        if rest < min(direct[a + 1], through[a]) and cost[a] + rest < cost[b] + prices - through[b]:
            b = a
    end = last + 1
    while b >= 0:
        off[nodes[b] + 1 : end] = True
        while b > 0 and previous[b] == b - 1:
            b -= 1
        end, b = nodes[b], previous[b]
    off[:end] = True
