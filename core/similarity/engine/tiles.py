"""All pairs of two sets of tracks, in the order that suits the lanes best.

Tracks are sorted by size. Sixteen columns stay in the lanes while one row after another is run
against them, so each is prepared once for many pairs.
"""

from collections.abc import Iterator

import numpy as np

from ...arrays import Ints
from .lanes import LANES


def tiles(rows: Ints, columns: Ints | None, side: int) -> Iterator[tuple[Ints, Ints]]:
    """Places in `rows` and `columns`, which hold sizes, in tiles of about `side` by `side`.

    Without `columns`, each pair of `rows` comes once.
    """
    down = rows.argsort(kind="stable")
    across = down if columns is None else np.argsort(columns, kind="stable")
    # A narrow table gets longer tiles.
    height = side * max(side // max(len(across), 1), 1)
    width = side * max(side // max(len(down), 1), 1)
    for end in range(len(across), 0, -width):
        groups = min(width, end + LANES - 1) // LANES
        j = np.arange(end - groups * LANES, end).reshape(groups, 1, LANES)
        last = end - 1 if columns is None else len(down)
        for start in range(0, last, height):
            i = np.arange(start, min(start + height, last))[:, None]
            wanted = j > (i if columns is None else np.full_like(i, -1))
            full = wanted.all(axis=2, keepdims=True)
            # Ragged batches go last, so that they do not put the others out of step.
            at = np.concatenate([(wanted & kind).ravel().nonzero()[0] for kind in (full, ~full)])
            group, row = np.divmod(at // LANES, len(i))
            yield down[start + row], across[j.ravel()[group * LANES + at % LANES]]
