"""Which parts of two tracks a measure matched, read back from its table."""

import numpy as np

from ...arrays import Floats, Ints
from ..engine.recurrence import Rule
from .measure import Block


def warping_path(table: Floats) -> tuple[Ints, Ints]:
    """Rows and columns from the first cell to the last, found by stepping back to the least."""
    i, j = len(table) - 1, table.shape[1] - 1
    path = [(i, j)]
    while i or j:
        moves = [(i - 1, j - 1), (i - 1, j), (i, j - 1)]
        i, j = min((move for move in moves if min(move) >= 0), key=table.__getitem__)
        path.append((i, j))
    rows, columns = np.array(path[::-1]).T
    return rows, columns


def matched_points(pair: Block, table: Floats, rule: Rule, square: float) -> tuple[Ints, Ints]:
    """The points that a table of edits matched, being within the root of `square`."""
    a, b = pair.places()

    def value(i: int, j: int) -> float:
        return table[i, j] if min(i, j) >= 0 else (i + 1) * rule.down + (j + 1) * rule.across

    i, j = len(table) - 1, table.shape[1] - 1
    path = []
    while min(i, j) >= 0:
        if ((a[:, i] - b[:, j]) ** 2).sum() <= square:
            path.append((i, j))
            i, j = i - 1, j - 1
        elif value(i, j) == value(i - 1, j) + rule.down:
            i -= 1
        elif value(i, j) == value(i, j - 1) + rule.across:
            j -= 1
        else:
            i, j = i - 1, j - 1
    rows, columns = np.array(path[::-1], np.int64).reshape(-1, 2).T
    return rows, columns


def point_links(pair: Block, rows: Ints, columns: Ints) -> tuple[Floats, Floats, Floats]:
    a, b = pair.places()
    return a[:, rows], b[:, columns], np.hypot(*(a[:, rows] - b[:, columns]))


def nearest_links(pair: Block, to_line: bool) -> tuple[Floats, Floats, Floats]:
    """From each point of the first track to the nearest place on the second, and then back."""
    import shapely

    def nearest(places: Floats, other: Floats) -> Floats:
        points, parts = shapely.points(places.T), shapely.points(other.T)
        if to_line and len(parts) > 1:
            parts = shapely.linestrings(np.stack((other.T[:-1], other.T[1:]), axis=1))
        links = shapely.shortest_line(points, parts[shapely.STRtree(parts).nearest(points)])
        return shapely.get_coordinates(links)[1::2].T

    a, b = pair.places()
    starts, ends = np.hstack((a, nearest(b, a))), np.hstack((nearest(a, b), b))
    return starts, ends, np.hypot(*(starts - ends))
