"""Exact neighbours: the tree names candidates, more each round, and the engine measures them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...blocks import each, slices
from ...progress import Progress
from ..engine.shapes import Shapes
from ..engine.workers import Workers
from ..measures.measure import Block
from .boxes import outlines
from .rtree import Tree
from .walking import compile_walk

GROWTH = 4  # of the candidates from round to round
# A round walks the tree afresh, so it takes at least this many: the first, and later ones.
FIRST_CANDIDATES, LATER_CANDIDATES = 128, 32_768
CANDIDATES_A_STEP = 32_768
BOUNDS_A_STEP = 1_000_000
FEWEST_ROWS, SHARES = 64, 8  # that a thread walks for at a time; and such shares to a thread


class Walk:
    """Searches `tree` for the tracks within `radii` of each of `rows` of `shapes`.

    Between rounds the caller may lower `radii` (below 0 ends a row's search) and join `groups`
    (by `Tree.shared`). A row with a place in the tree, its `home`, skips its own group, which at
    first is itself; with `onward` it also skips earlier places. Candidates come nearest to home
    first or, if `ranked`, lowest bound first. `only` may rule out pairs of tracks unmeasured.
    """

    def __init__(
        self,
        workers: Workers,
        tree: Tree,
        shapes: Shapes,
        rows: Ints,
        radius: float,
        progress: Progress,
        *,
        homes: Ints | None = None,
        ranked: bool = False,
        onward: bool = False,
    ) -> None:
        self.workers, self.tree, self.shapes, self.rows = workers, tree, shapes, rows
        self.radii = np.full(len(rows), float(radius))
        self.groups = tree.entries
        self.only: Callable[[Ints, Ints], Bools] | None = None
        self._homes = np.full(len(rows), -1) if homes is None else homes
        self._flags = ranked, onward, (workers.measure.either_way, workers.measure.matches_in_order)
        self._boxes = outlines(shapes, rows, workers.measure, tree.view, progress.part(0, 0))
        self._progress, self._done = replace(progress, callback=self._report), 0.0
        self._watcher = progress
        # The key of each row's last candidate, and a bound on those to come (NaN if none are).
        self._resume = np.zeros(len(rows), np.int64)
        self._floors = np.full(len(rows), 0.0 if len(tree.tracks) else np.nan)

    def rounds(self, wanted: int) -> Iterator[Iterator[tuple[Ints, Ints, Floats]]]:
        """Each round gives blocks of the pairs within reach: place in `rows`, track, distance."""
        start = 0.0
        while len(chosen := np.flatnonzero(self._floors <= self._reach())):
            fewest = LATER_CANDIDATES if start else FIRST_CANDIDATES
            wanted = min(max(wanted, fewest // len(chosen)), len(self.tree.tracks))
            end = 1.0 if wanted == len(self.tree.tracks) else (start + 1) / 2
            yield self._measure(chosen, wanted, self._progress.part(start, end))
            start, wanted = end, wanted * GROWTH
        self._progress(1.0)

    def _report(self, done: float) -> None:
        self._done = done
        self._watcher(done)

    def standing(self) -> Progress:
        """For side work: it can be cancelled, and leaves the bar where it is."""
        return self._progress.part(self._done, self._done)

    def _reach(self) -> Floats:
        """A bound holds for the true distance, and a computed one may be a little less."""
        return self.radii * self.workers.measure.margin

    def _measure(
        self, chosen: Ints, wanted: int, progress: Progress
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        for block, distances, asker in self.workers.run(self._blocks(chosen, wanted), progress):
            inside = distances <= block.limits
            yield asker[inside], block.b[inside], distances[inside]

    def _blocks(self, chosen: Ints, wanted: int) -> Iterator[tuple[Block, float, Ints]]:
        size = max(len(chosen) // (SHARES * self.workers.threads), FEWEST_ROWS)
        shares = list(slices(len(chosen), size=min(size, CANDIDATES_A_STEP // wanted + 1)))
        tree, reach = self.tree, self._reach()
        walked = each(
            lambda share, progress: self._candidates(chosen[share], wanted, reach, progress),
            shares,
            replace(self._progress, callback=lambda _: self._watcher(self._done)),
        )
        for share, (asker, places) in zip(shares, walked, strict=True):
            if self.only:
                kept = self.only(self.rows[asker], tree.tracks[places])
                asker, places = asker[kept], places[kept]
            block = self.workers.block(
                self.shapes, tree.shapes, self.rows[asker], tree.tracks[places], self.radii[asker]
            )
            for part in self.workers.parts(block):
                done = share.start + (share.stop - share.start) * part.stop / max(len(asker), 1)
                yield block.only(part), done / len(chosen), asker[part]

    def _candidates(self, chosen: Ints, wanted: int, reach: Floats, progress: Progress) -> Ints:
        """Two rows: a place in `rows`, and one in the tree."""
        measure, tree = self.workers.measure, self.tree
        walk = compile_walk(type(measure).bound)
        heap = np.empty((2, len(tree.tracks)), np.int64)
        found, first, count = np.empty((2, wanted * len(chosen)), np.int64), 0, 0
        while first < len(chosen):
            progress(first / len(chosen))
            done, count = walk(
                *(tree.boxes, tree.spans, self.groups, self._boxes, chosen[first:], self._homes),
                *(reach, self._resume, self._floors, self._flags, measure.settings),
                *(wanted, BOUNDS_A_STEP, *heap, found, count),
            )
            first += done
        return found[:, :count]


def nearest(
    workers: Workers,
    tree: Tree,
    shapes: Shapes,
    rows: Ints,
    k: int,
    homes: Ints | None,
    progress: Progress,
    radii: Floats | None = None,
) -> tuple[Ints, Floats]:
    """The `k` tracks nearest to each row, and how near. Of equals, the lower index comes first.

    A place that no track within the row's radius fills has -1.
    """
    k = min(k, len(tree.tracks) - (homes is not None))
    best = _Best(workers, tree.shapes, shapes, rows, max(k, 0))
    if k < 1:
        return best.tracks, best.distances
    # Tracks that share nothing all tie at a measure's greatest distance, and need no measuring.
    greatest = workers.measure.greatest
    walk = Walk(
        workers, tree, shapes, rows, greatest * (1 - 1e-9), progress, homes=homes, ranked=True
    )
    if radii is not None:
        walk.radii = np.minimum(walk.radii, radii)
    for blocks in walk.rounds(k):
        for block in blocks:
            best.add(*block, walk.standing())
        walk.radii = np.minimum(walk.radii, best.distances.max(axis=1) * workers.measure.margin)

    lowest = np.sort(tree.tracks)[: k + 1] if (best.tracks < 0).any() else tree.tracks[:0]
    unfilled = (best.tracks[:, -1] < 0) & (radii is None or radii >= greatest)
    for row in np.flatnonzero(unfilled):
        missing = best.tracks[row] < 0
        taken = np.append(best.tracks[row], -1 if homes is None else rows[row])
        best.tracks[row, missing] = lowest[~np.isin(lowest, taken)][: missing.sum()]
        best.distances[row, missing] = greatest
    return best.tracks, np.sort(best.distances, axis=1)


class _Best:
    """The nearest so far. Distances too close to tell apart are ranked in double precision."""

    def __init__(self, workers: Workers, known: Shapes, shapes: Shapes, rows: Ints, k: int) -> None:
        self._workers, self._known, self._shapes, self._rows = workers, known, shapes, rows
        self.tracks = np.full((len(rows), k), -1)
        self.distances = np.full((len(rows), k), np.inf)

    def add(self, asker: Ints, tracks: Ints, distances: Floats, progress: Progress) -> None:
        k = self.tracks.shape[1]
        touched = np.unique(asker)
        asker = np.concatenate((np.repeat(touched, k), asker))
        tracks = np.concatenate((self.tracks[touched].ravel(), tracks))
        distances = np.concatenate((self.distances[touched].ravel(), distances))
        order = np.lexsort((tracks, distances, asker))
        asker, tracks, distances = asker[order], tracks[order], distances[order]
        starts = np.searchsorted(asker, touched)

        ranks = distances.copy()
        margin = self._workers.measure.margin
        if margin > 1 and not self._workers.exact:
            last = np.repeat(distances[starts + k - 1], np.diff(starts, append=len(asker)))
            tied = (distances[1:] < distances[:-1] * margin) & (asker[1:] == asker[:-1])
            tied &= distances[1:] <= last[1:] * margin
            if len(at := np.flatnonzero(np.append(tied, False) | np.append(False, tied))):
                block = self._workers.block(
                    self._shapes, self._known, self._rows[asker[at]], tracks[at]
                )
                ranks[at] = self._workers.measured(replace(block, exact=True), progress)
        kept = np.lexsort((tracks, ranks, asker))[starts[:, None] + np.arange(k)]
        self.tracks[touched], self.distances[touched] = tracks[kept], distances[kept]
