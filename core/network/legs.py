"""From the model's states to legs along the links, and to the place of every fix on them."""

import numpy as np

from ..arrays import Floats, Ints
from ..jit import kernel
from .viterbi import OFF, PASSING, Trail

# Metres left on the odometer between two runs, so that no reading belongs to both.
BETWEEN_RUNS = 1.0


@kernel
def follow(
    trail: Trail, size: int, entry: Floats, x: Floats, y: Floats, odometer: Floats
) -> tuple[Ints, Floats, Floats, Floats, Ints, Ints]:
    """A run is a part of a trip that stays on the graph; a leg is its part on one arc.

    One odometer counts through all runs, and `odometer` gets its reading at each fix on them.
    Returns each leg's arc, its places of start and end, its first reading and its run; and each
    run's first and last fix.
    """
    arcs, runs = np.empty(size, np.int64), np.empty(size, np.int64)
    starts, ends, readings = np.empty(size), np.empty(size), np.empty(size)
    fixes = np.empty((size // 2 + 1, 2), np.int64)
    leg, run, last, reading = -1, -1, -1, 0.0
    for state in range(size):
        fix, arc, place = trail.fix[state], trail.arc[state], trail.place[state]
        if arc == OFF:
            last = -1
            continue
        if last < 0:
            run, reading = run + 1, reading + BETWEEN_RUNS
            fixes[run, 0] = fix
        else:
            # Jitter never leads backwards, and a trip turns at the farther of two fixes.
            to = entry[arcs[leg] ^ 1] if fix == PASSING else place
            ends[leg] = min(ends[leg], to) if arcs[leg] & 1 else max(ends[leg], to)
            reading = readings[leg] + abs(ends[leg] - starts[leg])
        if last < 0 or fix == PASSING or arc != arcs[leg]:
            begin = place if last < 0 or fix == PASSING else ends[leg]
            leg += 1
            arcs[leg], runs[leg], readings[leg] = arc, run, reading
            starts[leg], ends[leg] = begin, place
            reading += abs(place - begin)
        if fix != PASSING:
            odometer[fix] = reading
            if last >= 0:
                dx, dy, share = x[fix] - x[last], y[fix] - y[last], 0.0
                for i in range(last + 1, fix):  # those that the model passed over
                    ahead = (x[i] - x[last]) * dx + (y[i] - y[last]) * dy
                    share = min(max(share, ahead / (dx * dx + dy * dy + 1e-30)), 1.0)
                    odometer[i] = min(odometer[last] + share * (reading - odometer[last]), reading)
            fixes[run, 1] = last = fix
    leg += 1
    return arcs[:leg], starts[:leg], ends[:leg], readings[:leg], runs[:leg], fixes[: run + 1]
