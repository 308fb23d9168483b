"""Where trips leave their routes."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...blocks import by_blocks
from ...jit import kernel
from ...model.polylines import Polylines
from ...model.tracks import Tracks
from ...progress import Progress
from ...remote.link import anywhere
from ...similarity.parts.lines import Lines
from ..scale import CORNER_CUT
from .following import LEAP, WIDEST_FOR_NEWCOMERS, mean_steps, recorded
from .merging import RULES

if TYPE_CHECKING:
    from ...io.features import Features

SCATTERS = 5  # times its trips' usual distance from a route, within which they are still on it
OVERRUN = 0.15  # of a route's length: half of its own trips go on past each end of its line
FIELDS = ("trajectory_id", "cluster_id", "start_time", "end_time", "length_m", "farthest_m")


def route_widths(lines: Tracks, scatter: Floats, steps: Floats) -> Floats:
    """How far from each line a trip must get to have left it.

    `steps` are those between the fixes that drew the line, which cuts corners by a part of them.
    """
    street = np.minimum(RULES["normal"].street, WIDEST_FOR_NEWCOMERS * lines.extents())
    return np.maximum.reduce([street, SCATTERS * scatter, CORNER_CUT * steps + 1e-9])


def find_detours(
    fixes: Tracks, lines: Tracks, line: Ints, width: Floats, shown: Tracks, progress: Progress
) -> tuple[Tracks, Floats]:
    """The detours, and each trip's metres of them: NaN where its `line` is -1.

    A detour gets further from the line than its `width`, and is long enough to get there and back.
    It lasts while the trip is half as far.
    `fixes` are on the ground of `lines`; the detours are cut from the same fixes in `shown`.
    """
    work = anywhere(_detours, Lines.of(lines), width)

    def of_block(start: int, end: int) -> list[np.ndarray]:
        part = fixes.part(start, end)
        trip, first, *rest = work.run(part, line[start:end])
        return [start + trip, first - part.offsets[trip], *rest]

    trip, first, counts, farthest, length = by_blocks(
        fixes.offsets, of_block, progress, work.threads
    )
    straying, own = np.unique(trip, return_inverse=True)
    shown = recorded(shown.take(straying))
    detours = shown.pieces(shown.offsets[own] + first, counts, own)
    table = detours.table[["trajectory_id", "source_id"]].assign(
        cluster_id=pd.array(lines.table["cluster_id"].to_numpy()[line[trip]], "Int64"),
        farthest_m=farthest,
    )
    metres = np.bincount(trip, length, len(fixes))
    return replace(detours, table=table), np.where(line < 0, np.nan, metres)


def _detours(index: Lines, width: Floats, fixes: Polylines, line: Ints) -> list[np.ndarray]:
    """Each one's trip, first fix, number of fixes, greatest distance and length."""
    owner, limit = fixes.owner, np.append(width, np.inf)[line]
    is_in_doubt = np.zeros(len(fixes), bool)
    _find_strays(index, fixes.x, fixes.y, fixes.offsets, line, limit, is_in_doubt)
    if not is_in_doubt.any():
        return [line[:0], line[:0], line[:0], limit[:0], limit[:0]]
    along, gaps = _nearest(fixes, index, np.where(is_in_doubt, line, -1)[owner], width)
    away = np.flatnonzero(gaps > limit[owner] / 2)
    starts = np.flatnonzero(
        (np.diff(away, prepend=-2) > 1) | (np.diff(owner[away], prepend=-1) > 0)
    )
    count, first = np.diff(starts, append=len(away)), away[starts]
    trip, farthest = owner[first], np.maximum.reduceat(gaps[away], starts)
    last = np.minimum(first + count, fixes.offsets[trip + 1] - 1)
    first = np.maximum(first - 1, fixes.offsets[trip])
    travelled, steps = np.cumsum(fixes.steps()), mean_steps(fixes)
    length = travelled[last] - travelled[first]
    wild = (count == 1) & (length > (last - first) * LEAP * steps[trip])
    whole, slack = index.lengths[line[trip]], limit[trip] + 2 * steps[trip]
    overrun = (gaps[first] > limit[trip] / 2) & (along[last] <= slack)
    overrun |= (gaps[last] > limit[trip] / 2) & (along[first] >= whole - slack)
    overrun &= farthest <= OVERRUN * whole
    real = (farthest > limit[trip]) & (length > 2 * limit[trip]) & ~wild & ~overrun
    return [column[real] for column in (trip, first, last - first + 1, farthest, length)]


@kernel
def _find_strays(
    lines: Lines, x: Floats, y: Floats, offsets: Ints, line: Ints, limit: Floats, strays: Bools
) -> None:
    """Marks each trip with a fix that is not within its `limit` of the line's segments in turn.

    That is many times quicker than seeking the nearest, and most trips need no more.
    """
    for trip in range(len(line)):
        if line[trip] < 0:
            continue
        at, last = lines.offsets[line[trip]], lines.offsets[line[trip] + 1] - 1
        for i in range(offsets[trip], offsets[trip + 1]):
            while at < last:
                dx, dy = lines.x[at + 1] - lines.x[at], lines.y[at + 1] - lines.y[at]
                east, north = x[i] - lines.x[at], y[i] - lines.y[at]
                share = min(max((east * dx + north * dy) / (dx * dx + dy * dy + 1e-18), 0.0), 1.0)
                if (east - share * dx) ** 2 + (north - share * dy) ** 2 < limit[trip] ** 2:
                    break
                at += 1
        strays[trip] = at == last


def detour_features(detours: Tracks) -> "Features":
    features = detours.as_lines()
    return replace(features, attributes=features.attributes[list(FIELDS)])


def _nearest(fixes: Polylines, lines: Lines, line: Ints, width: Floats) -> Floats:
    """Each fix's place on its line, and its distance from it; both 0 without a line."""
    found, radius = np.zeros((2, len(line))), width / 4
    on = np.flatnonzero(np.append(lines.lengths, 0)[line] > 0)
    while len(on):
        found[:, on] = lines.nearest(fixes.x[on], fixes.y[on], line[on], radius[line[on]])
        on, radius = on[np.isnan(found[1, on])], 4 * radius
    return found
