"""An R-tree of tracks, whose entries are outlines."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Ints
from ...jit import kernel
from ...progress import Progress
from ..engine.lanes import LANES, greater, lane, lesser, load, store
from ..engine.shapes import CLOCK, HEADING, Shapes
from ..measures.measure import Measure
from .boxes import Outlines, View, centres, outlines

LEAF_TRACKS = 6
# The columns of `Tree.spans`.
START, END, FIRST_CHILD, END_CHILD = range(4)


@dataclass(frozen=True, eq=False)
class Tree:
    """Entry `p` below `len(tracks)` is track `tracks[p]`; the root and the other nodes follow.

    An entry covers the places from its `START` to its `END`.
    """

    shapes: Shapes
    tracks: Ints
    view: View
    boxes: Outlines
    spans: Ints
    entries: Ints

    @classmethod
    def of(
        cls, shapes: Shapes, tracks: Ints, measure: Measure, curved: bool, progress: Progress
    ) -> "Tree":
        """`curved` unless these tracks, and all that it will be asked about, share one plane."""
        count = len(tracks)
        view = View(np.zeros(2), shapes.planes.rows[0] if curved else None)
        if count and not curved:
            starts = np.delete(
                shapes.points[:, shapes.offsets[tracks]], np.s_[HEADING:CLOCK], axis=0
            )
            view = View(np.median(starts, axis=1), None)
        own = outlines(shapes, tracks, measure, view, progress.part(0, 0.6))
        order = np.arange(count)
        # Room for the worst case; pages that are never written cost nothing.
        boxes = np.empty((3 * count + 1, *own.shape[1:]), np.float32)
        spans = np.empty((len(boxes), 4), np.int64)
        keys = centres(own)
        progress(0.7)
        entries = _build(own, keys, order, boxes, spans) if count else 0
        progress(1.0)
        return cls(
            shapes, tracks[order], view, boxes[:entries], spans[:entries], np.arange(entries)
        )

    def places(self, tracks: Ints) -> Ints:
        """Where each of these tracks is in the tree, or -1."""
        places = np.full(len(self.shapes), -1)
        places[self.tracks] = np.arange(len(self.tracks))
        return places[tracks]

    def shared(self, groups: Ints) -> Ints:
        """For each entry, the group that all its places are in, or -1."""
        changes = np.cumsum(np.diff(groups, prepend=groups[:1]) != 0)
        start, last = self.spans[:, START], self.spans[:, END] - 1
        return np.where(changes[start] == changes[last], groups[start], -1)


@kernel
def _build(own: Outlines, keys: Outlines, order: Ints, boxes: Outlines, spans: Ints) -> int:
    """Cuts through the middle of the widest spread, not the median, so that routes stay whole."""
    count = len(order)
    spans[count, START], spans[count, END] = 0, count
    node, entries = count, count + 1
    while node < entries:
        start, end = spans[node, START], spans[node, END]
        spans[node, FIRST_CHILD], spans[node, END_CHILD] = start, end
        if end - start > LEAF_TRACKS:
            low = high = load(keys, start)
            for place in range(start, end):
                low, high = lesser(load(keys, place), low), greater(load(keys, place), high)
            axis = 0
            for k in range(LANES):
                axis = k if lane(high - low, k) > lane(high - low, axis) else axis
            middle, cut = lane(low + high, axis) / 2, start
            for place in range(start, end):
                if keys[place, axis] < middle:
                    key = load(keys, place)
                    store(keys, place, load(keys, cut))
                    store(keys, cut, key)
                    order[place], order[cut] = order[cut], order[place]
                    cut += 1
            cut = cut if start < cut < end else (start + end) // 2
            spans[entries, START], spans[entries, END] = start, cut
            spans[entries + 1, START], spans[entries + 1, END] = cut, end
            spans[node, FIRST_CHILD], spans[node, END_CHILD] = entries, entries + 2
            entries += 2
        node += 1

    rows = own.shape[1]
    for place in range(count):
        spans[place, START], spans[place, END] = place, place + 1
        for row in range(rows):
            store(boxes, place * rows + row, load(own, order[place] * rows + row))
    for node in range(entries - 1, count - 1, -1):
        for row in range(rows):
            union = load(boxes, spans[node, FIRST_CHILD] * rows + row)
            for child in range(spans[node, FIRST_CHILD], spans[node, END_CHILD]):
                union = lesser(load(boxes, child * rows + row), union)
            store(boxes, node * rows + row, union)
    return entries
