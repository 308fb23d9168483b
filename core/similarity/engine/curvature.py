"""Measures a pair of tracks alike whatever else is in the layer, although the Earth is round.

Two tracks that both lie where one region's plane is true are measured on it. Any other pair is
drawn afresh, on the plane that touches the Earth between the two.
"""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints, offsets_from, ranges
from ...jit import kernel
from ...model.planes import (
    EAST,
    LEAST_RADIUS,
    NORTH,
    ORIGIN,
    PLANE_NUMBERS,
    TRUE_WITHIN,
    along,
    flatten,
    lift,
    touch,
)
from ...model.polylines import Polylines
from .shapes import CLOCK, HEADING, Planes, Shapes, X, Y


def on_true_planes(lines: Polylines, planes: Planes) -> tuple[Polylines, Planes]:
    """With each line that leaves the true part of its plane moved to a plane of its own."""
    starts, reach = lines.offsets[:-1], np.zeros(len(lines))
    for column, centre in zip((lines.x, lines.y), planes.rows[planes.of, ORIGIN:].T, strict=True):
        low, high = np.minimum.reduceat(column, starts), np.maximum.reduceat(column, starts)
        reach += np.maximum(high - centre, centre - low) ** 2
    if not len(far := np.flatnonzero(reach > TRUE_WITHIN**2)):
        return lines, planes
    metres = np.array([lines.x, lines.y])
    places, offsets, centres = _lifted(metres, lines, far, planes)
    redrawn, own = _drawn(places, offsets, np.arange(len(far), dtype=np.int64), centres)
    metres[:, ranges(starts[far], lines.counts[far])] = redrawn
    of = planes.of.copy()
    of[far] = len(planes.rows) + np.arange(len(far))
    return replace(lines, x=metres[X], y=metres[Y]), Planes(np.vstack((planes.rows, own)), of)


def on_pair_planes(first: Shapes, second: Shapes, a: Ints, b: Ints) -> tuple[Shapes, Shapes]:
    """A copy of both tracks of each pair, on the plane between them."""
    sides = []
    for shapes, tracks in (first, a), (second, b):
        needed, chosen = np.unique(tracks, return_inverse=True)
        lifted = _lifted(shapes.points, shapes, needed, shapes.planes)
        sides.append((shapes, tracks, chosen.astype(np.int64), *lifted))
    between = np.add(*(centres[chosen] for _, _, chosen, _, _, centres in sides))
    copies = []
    for shapes, tracks, chosen, places, offsets, _ in sides:
        (x, y), planes = _drawn(places, offsets, chosen, between)
        counts, rows = shapes.counts[tracks], len(shapes.points)
        points = ranges(shapes.offsets[tracks], counts) if rows > CLOCK else None
        clock = None if points is None else shapes.points[CLOCK, points]
        copy = Shapes.of(x, y, offsets_from(counts), rows > HEADING, clock)
        copies.append(replace(copy, planes=Planes(planes, np.arange(len(copy), dtype=np.int64))))
    return copies[0], copies[1]


def seen_from_above(shapes: Shapes, tracks: Ints, plane: Floats) -> tuple[Floats, Ints, Floats]:
    """The tracks as the globe shows them from far above `plane`, and their offsets.

    No two places are further apart in that view than on any plane, so bounds that hold in it hold
    for every pair. The last array is how far each track's steps may bend in it, in metres.
    """
    places, offsets, _ = _lifted(shapes.points, shapes, tracks, shapes.planes)
    squares = np.append(0, (np.diff(places) ** 2).sum(axis=0))
    squares[offsets[:-1]] = 0
    view = np.array([along(plane, axis, tuple(places)) for axis in (EAST, NORTH)])
    return view * LEAST_RADIUS, offsets, np.maximum.reduceat(squares, offsets[:-1]) * LEAST_RADIUS


def _lifted(
    metres: Floats, among: Polylines | Shapes, tracks: Ints, planes: Planes
) -> tuple[Floats, Ints, Floats]:
    """The places `(3, n)` of these tracks, their offsets, and each one's centre by length."""
    lifted = offsets_from(among.counts[tracks])
    places, centres = np.empty((3, lifted[-1])), np.zeros((len(tracks), 3))
    _lift(metres, among.offsets[tracks], planes.rows[planes.of[tracks]], lifted, places, centres)
    return places, lifted, centres / np.linalg.norm(centres, axis=1, keepdims=True)


def _drawn(places: Floats, offsets: Ints, tracks: Ints, centres: Floats) -> tuple[Floats, Floats]:
    """The metres `(2, n)` of each of `tracks` on the plane around its centre, and those planes."""
    metres = np.empty((2, np.diff(offsets)[tracks].sum()))
    planes = np.empty((len(tracks), PLANE_NUMBERS))
    _draw(places, offsets, tracks, centres, planes, metres)
    return metres, planes


@kernel
def _lift(
    metres: Floats, firsts: Ints, planes: Floats, offsets: Ints, places: Floats, centres: Floats
) -> None:
    for track in range(len(firsts)):
        plane, first = planes[track], firsts[track]
        before = lift(plane, metres[X, first], metres[Y, first])
        for k in range(offsets[track + 1] - offsets[track]):
            here = lift(plane, metres[X, first + k], metres[Y, first + k])
            dx, dy, dz = here[0] - before[0], here[1] - before[1], here[2] - before[2]
            weight = math.sqrt(dx * dx + dy * dy + dz * dz) + 1e-15  # a lone point has a centre too
            for axis in range(3):
                places[axis, offsets[track] + k] = here[axis]
                centres[track, axis] += (here[axis] + before[axis]) * weight
            before = here


@kernel
def _draw(
    places: Floats, offsets: Ints, tracks: Ints, centres: Floats, planes: Floats, metres: Floats
) -> None:
    at = 0
    for copy, track in enumerate(tracks):
        plane = planes[copy]
        touch(plane, (centres[copy, 0], centres[copy, 1], centres[copy, 2]))
        for i in range(offsets[track], offsets[track + 1]):
            metres[X, at], metres[Y, at] = flatten(
                plane, (places[0, i], places[1, i], places[2, i])
            )
            at += 1
