"""Lines that are indexed for the question: where do they come near this point?"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from ...arrays import Floats, Ints, offsets_from
from ...blocks import each, slices
from ...jit import inlined, kernel
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress

LEAF = 4  # segments in the smallest box
CLOSED = 0.05  # of its length: a line whose ends are no further apart is a loop
MOST_VISITS = 8  # of one line to one place
PROBES = 5  # points of a track that are tried before the whole of it is matched
MOST_PAIRS = 400_000  # held at a time


class Lines(NamedTuple):
    """`along` is each vertex's metres from the start of its line. `laps` are the metres once round
    each line that is a loop, and 0 for the others.

    Rows `trees[i]` to `trees[i + 1]` of `boxes` are a binary heap over line `i`, in the line's own
    order. A box is west, south, east and north.
    """

    x: Floats
    y: Floats
    along: Floats
    offsets: Ints
    region: Ints
    laps: Floats
    boxes: Floats
    trees: Ints

    @classmethod
    def of(cls, tracks: Tracks) -> "Lines":
        leaves = np.maximum(np.ceil((tracks.counts - 1) / LEAF), 1)
        trees = offsets_from(2 * 2 ** np.ceil(np.log2(leaves)))
        boxes = np.tile([np.inf, np.inf, -np.inf, -np.inf], (trees[-1], 1))
        along, laps = np.zeros(len(tracks.x)), np.zeros(len(tracks))
        lines = cls(tracks.x, tracks.y, along, tracks.offsets, tracks.region, laps, boxes, trees)
        _build(lines)
        return lines

    @property
    def lengths(self) -> Floats:
        return self.along[self.offsets[1:] - 1]

    @property
    def bounds(self) -> Floats:
        return self.boxes[self.trees[:-1] + 1]

    @property
    def extents(self) -> Floats:
        """The diagonal of each line's box."""
        west, south, east, north = self.bounds.T
        return np.hypot(east - west, north - south)

    def nearest(self, x: Floats, y: Floats, line: Ints, radius: Floats) -> Floats:
        """Two rows: the place on its `line` that each point is nearest to, and how far that is.

        Both are NaN beyond the point's `radius`. The smaller that is, the quicker.
        """
        found = np.full((2, len(x)), np.nan)
        _nearest(self, x, y, line, radius, found)
        return found

    def beside(
        self,
        parts: Tracks,
        tolerance: Floats,
        misses: int = 0,
        progress: Progress = UNWATCHED,
    ) -> tuple[Ints, Ints]:
        """The pairs of a part and a line that it may lie along, sorted by part.

        Of `PROBES` points spread over the part, at most `misses` are beyond the line's `tolerance`.
        """
        x, y = probes(parts)
        bounds = self.bounds + tolerance[:, None] * [-1, -1, 1, 1]
        index = shapely.STRtree(shapely.box(*bounds.T))
        # A line that is near all but a few probes is near one of any few more.
        some_x, some_y = x[:, : misses + 1], y[:, : misses + 1]
        around = shapely.box(some_x.min(1), some_y.min(1), some_x.max(1), some_y.max(1))

        def pairs_of(some: slice, _: Progress) -> Ints:
            pairs = index.query(around[some]).astype(np.int64)
            pairs[0] += some.start
            pairs = pairs[:, parts.region[pairs[0]] == self.region[pairs[1]]]
            missed = np.zeros(pairs.shape[1], np.int64)
            for probe in range(PROBES):
                part, line = pairs
                _, gaps = self.nearest(x[part, probe], y[part, probe], line.copy(), tolerance[line])
                missed += np.isnan(gaps)
                pairs, missed = pairs[:, missed <= misses], missed[missed <= misses]
            return pairs

        runs = list(slices(len(parts), size=MOST_PAIRS // max(len(bounds), 1) + 1))
        found = np.empty((2, 0), np.int64), *each(pairs_of, runs, progress)
        part, line = np.concatenate(found, axis=1)
        order = np.lexsort((line, part))
        return part[order], line[order]


def probes(parts: Tracks) -> tuple[Floats, Floats]:
    """A row a part, of the points that follow even shares of its length; the middle ones first."""
    shares = (np.arange(PROBES) + 0.5) / PROBES
    shares = shares[np.argsort(np.abs(shares - 0.5), kind="stable")]
    travelled = np.cumsum(parts.steps())
    first, last = parts.offsets[:-1, None], parts.offsets[1:, None] - 1
    wanted = travelled[first] + shares * (travelled[last] - travelled[first])
    points = np.clip(np.searchsorted(travelled, wanted), first, last)
    return parts.x[points], parts.y[points]


@inlined
def visits(
    lines: Lines, line: int, x: float, y: float, radius: float, along: Floats, gaps: Floats
) -> int:
    """How often the line passes within `radius`. Fills in where, and how near, for each time.

    Beyond either end of the line, `along` goes on below 0 or above its length.
    """
    first, last = lines.offsets[line], lines.offsets[line + 1] - 1
    tree = lines.trees[line]
    leaves = (lines.trees[line + 1] - tree) // 2
    count, node, foot_x, foot_y = 0, 1, 0.0, 0.0
    while node:
        box = tree + node
        inside = (
            (x + radius >= lines.boxes[box, 0])
            & (y + radius >= lines.boxes[box, 1])
            & (x - radius <= lines.boxes[box, 2])
            & (y - radius <= lines.boxes[box, 3])
        )
        if inside and node < leaves:
            node *= 2
            continue
        start = first + (node - leaves) * LEAF
        for i in range(start, min(start + LEAF, last) if inside else start):
            span = lines.along[i + 1] - lines.along[i]
            if span == 0:
                continue
            dx, dy = lines.x[i + 1] - lines.x[i], lines.y[i + 1] - lines.y[i]
            free = ((x - lines.x[i]) * dx + (y - lines.y[i]) * dy) / (span * span)
            share = min(max(free, 0.0), 1.0)
            near_x, near_y = lines.x[i] + share * dx, lines.y[i] + share * dy
            squared = (x - near_x) ** 2 + (y - near_y) ** 2
            if squared > radius * radius:
                continue
            here = lines.along[i] + share * span
            # It is another visit if the line went a long way round to get here from the last.
            around = here - along[count - 1] - radius / 2 if count else 1.0
            straight = (near_x - foot_x) ** 2 + (near_y - foot_y) ** 2 if count else 0.0
            if around > 0 and around * around > 2 * straight and count < len(along):
                count += 1
            elif squared >= gaps[count - 1] ** 2:
                continue
            beyond = (here == 0) | ((share == 1) & (lines.along[i + 1] == lines.along[last]))
            along[count - 1] = lines.along[i] + free * span if beyond else here
            gaps[count - 1], foot_x, foot_y = math.sqrt(squared), near_x, near_y
        while node & 1:
            node >>= 1
        node += node > 0
    return count


@kernel
def _build(lines: Lines) -> None:
    x, y, boxes = lines.x, lines.y, lines.boxes
    for line in range(len(lines.region)):
        first, end, tree = lines.offsets[line], lines.offsets[line + 1], lines.trees[line]
        leaves = (lines.trees[line + 1] - tree) // 2
        for i in range(first + 1, end):
            step = math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
            lines.along[i] = lines.along[i - 1] + step
        opening = math.sqrt((x[end - 1] - x[first]) ** 2 + (y[end - 1] - y[first]) ** 2)
        if opening <= CLOSED * lines.along[end - 1]:
            lines.laps[line] = lines.along[end - 1] + opening
        for leaf in range(leaves):
            box, start = tree + leaves + leaf, first + leaf * LEAF
            for i in range(start, min(start + LEAF + 1, end)):
                boxes[box, 0], boxes[box, 2] = min(boxes[box, 0], x[i]), max(boxes[box, 2], x[i])
                boxes[box, 1], boxes[box, 3] = min(boxes[box, 1], y[i]), max(boxes[box, 3], y[i])
        for node in range(leaves - 1, 0, -1):
            box, left = tree + node, tree + 2 * node
            for side in range(2):
                boxes[box, side] = min(boxes[left, side], boxes[left + 1, side])
                boxes[box, side + 2] = max(boxes[left, side + 2], boxes[left + 1, side + 2])


@kernel
def _nearest(lines: Lines, x: Floats, y: Floats, line: Ints, radius: Floats, found: Floats) -> None:
    along, gap = np.empty(1), np.empty(1)
    for i in range(len(x)):
        if visits(lines, line[i], x[i], y[i], radius[i], along, gap):
            found[0, i], found[1, i] = along[0], gap[0]
