"""How often a track was sampled, and the limits in time that follow from it."""

import math

import numpy as np

from ..arrays import Floats, Ints, run_of
from ..jit import kernel
from ..model.polylines import Polylines

# Up to this many seconds between fixes, a track shows its motion. Beyond, it shows only places.
DENSE = 45.0
GAP_INTERVALS = 3  # a wait of more than so many usual ones is a gap
LONGEST_BURST = 120.0
OCTAVES = 40


def intervals(lines: Polylines) -> Floats:
    """Each track's usual seconds between fixes, or 0 if it has none.

    It is about the median, except for a tag that records in bursts: there it is the wait from
    one burst to the next.
    """
    result = np.zeros(len(lines))
    _intervals(lines.x, lines.y, lines.t, lines.offsets, np.zeros((OCTAVES, 3)), result)
    return result


def waits(lines: Polylines) -> Floats:
    """Seconds to each point from the one before it; NaN at the start of a track."""
    result = np.empty(len(lines.t))
    np.subtract(lines.t[1:], lines.t[:-1], out=result[1:])
    result[lines.offsets[:-1]] = np.nan
    return result


def steps_around(lines: Polylines, points: Ints, reach: int) -> tuple[Floats, Floats]:
    """Metres and seconds of the `reach` steps either side of the step to each of `points`.

    That step itself is the middle column. Past the ends of a track they are NaN.
    """
    track = run_of(lines.offsets, points)
    steps = np.full((2, len(points), 2 * reach + 1), np.nan)
    _steps_around(lines.x, lines.y, lines.t, lines.offsets, points, track, steps)
    return steps[0], steps[1]


@kernel
def distance(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@kernel
def _steps_around(
    x: Floats, y: Floats, t: Floats, offsets: Ints, points: Ints, track: Ints, steps: Floats
) -> None:
    width = steps.shape[2]
    for k in range(len(points)):
        for column in range(width):
            i = points[k] + column - width // 2
            if offsets[track[k]] < i < offsets[track[k] + 1]:
                steps[0, k, column] = distance(x[i] - x[i - 1], y[i] - y[i - 1])
                steps[1, k, column] = t[i] - t[i - 1]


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
