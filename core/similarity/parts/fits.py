"""How well whole trips fit lines, in a few numbers a pair."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...blocks import in_order
from ...jit import kernel
from ...model.polylines import Polylines
from ...progress import UNWATCHED, Progress
from ...remote.link import anywhere
from .lines import Lines
from .matching import gathered, matched_points, shares

STATIONS = 500  # along a line, at which coverage is counted


@dataclass(frozen=True, eq=False)
class Fits:
    """A row a pair of a `trip` and a `line`.

    `share` is how much of the trip's length follows the line, and `coverage` how much of the line's
    it follows, both 0 to 1. `gap` is their mean distance there.
    """

    trip: Ints
    line: Ints
    share: Floats
    coverage: Floats
    gap: Floats

    @classmethod
    def joined(cls, *parts: "Fits") -> "Fits":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def only(self, pairs: Ints | Bools | slice) -> "Fits":
        return Fits(*(column[pairs] for column in vars(self).values()))


def fit(
    tracks: Polylines,
    lines: Lines,
    trip: Ints,
    line: Ints,
    tolerance: Floats,
    directed: bool = True,
    progress: Progress = UNWATCHED,
) -> Fits:
    """The arguments are those of `match`."""
    work = anywhere(_figures, lines, directed)

    def of_share(some: slice) -> Floats:
        return work.run(*gathered(tracks, trip[some])[:3], line[some], tolerance[some])

    found = in_order(of_share, [[some] for some in shares(tracks, trip)], progress, work.threads)
    return Fits(trip, line, *np.concatenate((np.empty((0, 3)), *found)).T)


def _figures(
    lines: Lines, directed: bool, x: Floats, y: Floats, offsets: Ints, line: Ints, tolerance: Floats
) -> Floats:
    found = matched_points(x, y, np.zeros(len(x)), offsets, lines, line, tolerance, directed)
    figures = np.zeros((len(line), 3))
    _sum_up(offsets, *found, lines, line, figures)
    return figures


@kernel
def _sum_up(
    offsets: Ints,
    steps: Floats,
    along: Floats,
    gap: Floats,
    advance: Floats,
    lines: Lines,
    line: Ints,
    figures: Floats,
) -> None:
    passed = np.empty(2 * STATIONS, np.bool_)  # twice round, for a step through a loop's start
    for pair in range(len(line)):
        length = lines.along[lines.offsets[line[pair] + 1] - 1]
        lap = lines.laps[line[pair]]
        scale = STATIONS / max(lap, length)
        travelled = followed = aside = 0.0
        passed[:] = False
        for i in range(offsets[pair] + 1, offsets[pair + 1]):
            travelled += steps[i]
            if np.isnan(advance[i]):
                # The trip left or joined the line somewhere in this step.
                followed += steps[i] / 2 * (np.isnan(along[i]) != np.isnan(along[i - 1]))
                continue
            followed += steps[i]
            aside += steps[i] * (gap[i] + gap[i - 1]) / 2
            low = along[i] - max(advance[i], 0.0)
            high = low + abs(advance[i])
            if not lap:
                low, high = max(low, 0.0), min(high, length)
            first, end = int(np.rint(low * scale)), int(np.rint(high * scale))
            start = first % STATIONS
            end = start + min(end - first, STATIONS)
            for station in range(start, end):
                passed[np.uint64(station)] = True
        if followed:
            figures[pair, 0], figures[pair, 2] = followed / travelled, aside / followed
            count = 0
            for station in range(STATIONS):
                count += passed[station] | passed[station + STATIONS]
            figures[pair, 1] = count / STATIONS
