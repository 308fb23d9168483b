"""How far fixes lie from the line that they follow, as the data tell it."""

import numpy as np

from ..arrays import Floats, Ints, offsets_from
from ..blocks import by_blocks
from ..clustering.labels import sample
from ..jit import kernel
from .lines import Lines

# Metres. A road has a width, and its line in a map is no more exact than this.
LEAST_NOISE = 5.0
# Of a normal error within two deviations, this share is within one. Of mere passers-by, half.
PEAKED = 0.715
LADDER = LEAST_NOISE * 2 ** (np.arange(64) / 4)
DOUBLE = 4  # rungs
PROBES, PROBED = 500, 30_000  # steps, in the estimate without roads
WIDEST_LANE = 0.03  # of a trip's extent


def peak_width(distances: Floats, reach: float, least_share: float) -> float | None:
    """The deviation of the narrowest peak at 0 that holds `least_share` of the distances.

    A median would not do: most fixes may be far from any line. Distances are known up to `reach`.
    """
    within = np.searchsorted(np.sort(distances), LADDER[reach >= LADDER])
    near, wider = within[:-DOUBLE], within[DOUBLE:]
    peaked = np.flatnonzero((near >= PEAKED * wider) & (near > least_share * len(distances)))
    return float(LADDER[peaked[0]]) if len(peaked) else None


def noise_among(trips: Lines) -> float:
    """With no roads to go by: from how far apart the trips run where they run side by side."""
    trips = thinned(trips, 4 * LEAST_NOISE)
    (x, y, offsets), first = trips, trips.segments
    if not len(first):
        return LEAST_NOISE
    spans = (
        np.maximum.reduceat(v, offsets[:-1]) - np.minimum.reduceat(v, offsets[:-1]) for v in (x, y)
    )
    reach = 2 * max(5 * LEAST_NOISE, WIDEST_LANE * float(np.median(np.hypot(*spans))))
    probes, probed = (sample(first, most) for most in (PROBES, PROBED))
    apart = _sideways(x, y, probes, probed, reach)
    width = peak_width(apart, reach, 0.1)
    # Two streets side by side make a peak too, but away from 0.
    if width is None or np.sum(apart < width / 2) < np.sum(apart < width) / 4:
        width = 0.0
    # Between sparse fixes a line cannot follow the bends, however exact they are.
    step = np.median(np.hypot(x[probed + 1] - x[probed], y[probed + 1] - y[probed]))
    return float(max(LEAST_NOISE, width / 2**0.5, step / 50))


def thinned(trips: Lines, spacing: float) -> Lines:
    """The mean of each run of fixes that stays within `spacing` of its first."""

    def of_block(first: int, end: int) -> list[np.ndarray]:
        part = trips.part(first, end)
        starts = np.flatnonzero(_run_starts(*part, spacing))
        sizes = np.diff(starts, append=len(part.x))
        means = (np.add.reduceat(axis, starts) / sizes for axis in (part.x, part.y))
        return [*means, np.diff(np.searchsorted(starts, part.offsets))]

    x, y, counts = by_blocks(trips.offsets, of_block)
    return Lines(x, y, offsets_from(counts))


@kernel
def _run_starts(x: Floats, y: Floats, offsets: Ints, spacing: float) -> np.ndarray:
    starts = np.zeros(len(x), np.bool_)
    for trip in range(len(offsets) - 1):
        last = offsets[trip]
        for i in range(last, offsets[trip + 1]):
            if i == last or (x[i] - x[last]) ** 2 + (y[i] - y[last]) ** 2 > spacing * spacing:
                starts[i], last = True, i
    return starts


@kernel
def _sideways(x: Floats, y: Floats, probes: Ints, probed: Ints, reach: float) -> Floats:
    """From the start of each probing step to the steps that pass it about parallel."""
    apart, count = np.empty(1 << 20), 0
    for j in probed:
        dx, dy = x[j + 1] - x[j], y[j + 1] - y[j]
        square = dx * dx + dy * dy
        for i in probes:
            px, py = x[i] - x[j], y[i] - y[j]
            if (
                px * dy - py * dx
            ) ** 2 < reach * reach * square and 0 <= px * dx + py * dy < square:
                ex, ey = x[i + 1] - x[i], y[i + 1] - y[i]
                parallel = (ex * dx + ey * dy) ** 2 > 0.8 * square * (ex * ex + ey * ey)
                if parallel and abs(i - j) > 2 and count < len(apart):
                    apart[count], count = abs(px * dy - py * dx) / np.sqrt(square), count + 1
    return apart[:count]
