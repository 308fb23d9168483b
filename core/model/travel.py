"""What a trip amounts to, allowing for jitter: how far, how long on the move, how much uphill."""

import numpy as np

from ..arrays import Floats, Ints
from ..jit import kernel
from ..progress import UNWATCHED, Progress
from .jitter import LONGEST_MEAN, without_jitter
from .polylines import INTERPOLATED, Polylines

FIELDS = ("travelled_m", "moving_s", "mean_speed", "climb_m", "interpolated_m")

# A mover stands while it is slower than so many metres a second, and than this share of its pace.
STANDING, SHARE_OF_PACE = 0.4, 0.3
LEAST_CLIMB = 3.0  # metres from a dip to the next top
HEIGHT_SECONDS = 10.0  # over which the jitter of elevations is averaged out


def travel_fields(
    lines: Polylines, lengths: Floats | None = None, progress: Progress = UNWATCHED
) -> dict[str, Floats]:
    """`FIELDS`, with a value a line. Those that need times or elevations are NaN without them.

    `lengths` are the lines' own on the ellipsoid, to correct for a plane that stretches them.
    """
    planar, travelled, covered, moving, climb, interpolated = lines.by_parts(_sums, progress)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 1 if lengths is None else np.where(planar > 0, lengths / planar, 1)
        speed = covered * scale / moving
    values = travelled * scale, moving, speed, climb, interpolated * scale
    return dict(zip(FIELDS, values, strict=True))


def _sums(lines: Polylines) -> list[Floats]:
    sums = np.zeros((len(lines), 6))
    if len(lines):
        _add_up(*lines.plain_columns(), lines.offsets, *without_jitter(lines), sums)
    return list(sums.T)


@kernel
def _add_up(
    x: Floats,
    y: Floats,
    t: Floats,
    z: Floats,
    row: Ints,
    offsets: Ints,
    smooth_x: Floats,
    smooth_y: Floats,
    sums: Floats,
) -> None:
    steps = np.empty(len(x))
    for line in range(len(sums)):
        first, end = offsets[line], offsets[line + 1]
        planar = interpolated = smoothed = speeds = 0.0
        for i in range(first + 1, end):
            step = np.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
            planar += step
            interpolated += step if min(row[i], row[i - 1]) == INTERPOLATED else 0.0
            dx, dy = smooth_x[i] - smooth_x[i - 1], smooth_y[i] - smooth_y[i - 1]
            steps[i] = np.sqrt(dx * dx + dy * dy)
            smoothed += steps[i]
            speeds += steps[i] ** 2 / (t[i] - t[i - 1]) if t[i] > t[i - 1] else 0.0
        slowest = min(STANDING, SHARE_OF_PACE * speeds / smoothed) if smoothed else 0.0
        covered = moving = drifted = 0.0
        for i in range(first + 1, end):
            wait = t[i] - t[i - 1]
            if steps[i] > slowest * wait:
                covered, moving = covered + steps[i], moving + wait
            elif wait <= LONGEST_MEAN and smooth_x[i] != x[i]:
                drifted += steps[i]
        moving = np.nan if np.isnan(t[first]) else moving
        climb = _climb(z, t, first, end)
        sums[line] = planar, smoothed - drifted, covered, moving, climb, interpolated


@kernel
def _climb(z: Floats, t: Floats, first: int, end: int) -> float:
    """The sum of the rises of at least `LEAST_CLIMB`, each from its dip to its top."""
    total, height, turn, when, rising = 0.0, np.nan, np.nan, np.nan, False
    for i in range(first, end):
        if np.isnan(z[i]):
            continue
        if np.isnan(height):
            height = turn = z[i]
        wait = t[i] - when
        height += (z[i] - height) * (wait / HEIGHT_SECONDS if wait < HEIGHT_SECONDS else 1.0)
        when = t[i]
        if height > turn + (0.0 if rising else LEAST_CLIMB):
            total, turn, rising = total + height - turn, height, True
        elif height < turn - (LEAST_CLIMB if rising else 0.0):
            turn, rising = height, False
    return np.nan if np.isnan(height) else total
