"""Every question about the distances among a set of tracks."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..keywords import Unpack, among, require_count, require_distance, takes
from ..memory import require_memory
from ..model.polylines import Polylines
from ..progress import UNWATCHED, Progress
from .engine.shapes import Shapes
from .engine.tiles import tiles
from .engine.workers import POINT_CELLS, Workers
from .gaussian import MEAN_SIMILARITY, solve_sigma
from .index.neighbours import Walk, nearest
from .index.rtree import Tree
from .measures.measure import Block, measure_of
from .preparing import prepare, settle
from .settings import Comparison, Computing, SimilarityOptions

# With no more points than this, double precision costs next to nothing.
FEW_POINTS = 400
SIGMA_PAIRS = 20_000
SIGMA_CELLS = 500_000_000
FEWEST_SIGMA_PAIRS = 500
BAND_PAIRS, TALLEST_BAND = 1_000_000, 1_024  # `within` holds one band of rows at a time
WITHOUT_MATRIX = "Use dbscan, findroutes or search, which need no matrix, or fewer trajectories."


class Comparer:
    """Resamples `tracks` once, and answers by track index.

    A pair's distance is the same to the last bit whichever method gives it, in either order, on
    any number of threads.
    """

    @takes(Comparison, Computing)
    def __init__(
        self,
        tracks: Polylines,
        *,
        progress: Progress = UNWATCHED,
        **options: Unpack[SimilarityOptions],
    ) -> None:
        comparison = Comparison(**among(Comparison, options))
        computing = Computing(**among(Computing, options))
        self.comparison = settle(tracks, comparison, progress.part(0, 0.1))
        self.shapes = prepare(tracks, self.comparison, progress.part(0.1, 1))
        self.measure = measure_of(self.comparison)
        self.workers = Workers(self.measure, computing, self.shapes.offsets[-1] <= FEW_POINTS)
        self._everyone = np.arange(len(self), dtype=np.int64)
        self._whole_tree: Tree | None = None

    def __len__(self) -> int:
        return len(self.shapes)

    def pairs(self, a: ArrayLike, b: ArrayLike, progress: Progress = UNWATCHED) -> Floats:
        """From each of `a` to the track at the same place in `b`."""
        return self.workers.measured(self.block(self._indices(a), self._indices(b)), progress)

    def matrix(self, indices: ArrayLike | None = None, progress: Progress = UNWATCHED) -> Floats:
        """All pairs in SciPy's condensed form."""
        tracks = self._indices(indices)
        count = len(tracks)
        size = count * (count - 1) // 2
        require_memory(size * 8, f"A matrix of {count:,} trajectories", WITHOUT_MATRIX)
        condensed = np.empty(size)
        for _, distances, (i, j) in self.workers.run(self._tiles(tracks, None), progress):
            i, j = np.minimum(i, j), np.maximum(i, j)
            condensed[i * (2 * count - 3 - i) // 2 + j - 1] = distances
        return condensed

    def cross(self, rows: ArrayLike, columns: ArrayLike, progress: Progress = UNWATCHED) -> Floats:
        """From each of `rows` to each of `columns`."""
        rows, columns = self._indices(rows), self._indices(columns)
        job = f"A table of {len(rows):,} by {len(columns):,} distances"
        require_memory(len(rows) * len(columns) * 8, job, WITHOUT_MATRIX)
        table = np.empty((len(rows), len(columns)))
        for _, distances, places in self.workers.run(self._tiles(rows, columns), progress):
            table[places] = distances
        return table

    def within(
        self,
        rows: ArrayLike,
        columns: ArrayLike | None = None,
        max_distance: float | None = None,
        progress: Progress = UNWATCHED,
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Blocks of `a`, `b` and distance, in the order of `rows` and then of `columns`.

        Without `columns`, each pair of `rows` comes once.
        """
        require_distance("max_distance", max_distance)
        rows = self._indices(rows)
        others = rows if columns is None else self._indices(columns)
        if max_distance is None or max_distance >= self.measure.greatest:
            return self._all_pairs(rows, others, columns is None, progress)
        return self._close_pairs(rows, others, columns is None, max_distance, progress)

    def nearest(
        self,
        rows: ArrayLike,
        columns: ArrayLike | None,
        k: int,
        progress: Progress = UNWATCHED,
        radii: Floats | None = None,
    ) -> tuple[Ints, Floats]:
        """For each row, the `k` nearest of `columns`, or of all other tracks, and their distances.

        There are fewer if there are not so many. Of equals, the lower index comes first.
        With `radii`, one a row, a place that no track so near fills has -1.
        """
        require_count("k", k)
        rows, tree = self._indices(rows), self.tree(columns, progress.part(0, 0.1))
        homes = tree.places(rows) if columns is None else None
        searching = progress.part(0.1, 1)
        return nearest(self.workers, tree, self.shapes, rows, int(k), homes, searching, radii)

    def of_shapes(self, shapes: Shapes) -> "Comparer":
        """With the same settings, for other shapes."""
        other = copy(self)
        other.shapes, other._whole_tree = shapes, None
        other._everyone = np.arange(len(shapes), dtype=np.int64)
        return other

    def sigma(self, progress: Progress = UNWATCHED) -> float:
        """The width of the similarity. Once it is chosen, `comparison` has it too."""
        if self.comparison.sigma is not None:
            return self.comparison.sigma
        count = len(self)
        cells = max(self.shapes.offsets[-1] / max(count, 1), 1) ** 2
        size = int(np.clip(SIGMA_CELLS / cells, FEWEST_SIGMA_PAIRS, SIGMA_PAIRS))
        if count * (count - 1) // 2 <= size:
            distances, basis = np.sort(self.matrix(progress=progress)), ""
        else:
            a, step = np.random.default_rng(0).integers((0, 1), count, (size, 2)).T
            order = self.shapes.content_order()
            progress(0.0)
            distances = self.pairs(order[a], order[(a + step) % count], progress)
            basis = f" in a sample of {size:,} pairs"
        sigma = solve_sigma(distances, count)
        reason = f"which makes the mean similarity {MEAN_SIMILARITY}{basis}"
        if sigma is None:
            sigma = float(np.median(distances[distances > 0])) if distances.any() else 1.0
            reason = (
                f"{'the median distance' if distances.any() else 'for want of any distance'}: the "
                f"trajectories are too few or too alike for a mean similarity of {MEAN_SIMILARITY}"
            )
        progress.info(f"SIGMA is {sigma:.4g}, {reason}.")
        self.comparison = replace(self.comparison, sigma=sigma)
        return sigma

    def tree(self, tracks: ArrayLike | None = None, progress: Progress = UNWATCHED) -> Tree:
        """The index of these tracks. That of all of them is kept."""
        if tracks is not None:
            curved = self.shapes.planes.several
            return Tree.of(self.shapes, self._indices(tracks), self.measure, curved, progress)
        self._whole_tree = self._whole_tree or self.tree(np.arange(len(self)), progress)
        return self._whole_tree

    def block(self, a: Ints, b: Ints) -> Block:
        return self.workers.block(self.shapes, self.shapes, a, b)

    def _indices(self, tracks: ArrayLike | None) -> Ints:
        return self._everyone if tracks is None else self._everyone[np.asarray(tracks, np.int64)]

    def _tiles(
        self, rows: Ints, columns: Ints | None
    ) -> Iterator[tuple[Block, float, tuple[Ints, Ints]]]:
        """Blocks that together hold every pair, with the pairs' places in `rows` and `columns`."""
        others = rows if columns is None else columns
        sizes, other_sizes = (self.shapes.counts[each] + POINT_CELLS for each in (rows, others))
        whole = int(sizes.sum()) * int(other_sizes.sum())
        whole = (whole - int(sizes @ sizes)) // 2 if columns is None else whole
        done = 0
        for i, j in tiles(sizes, None if columns is None else other_sizes, self.workers.tile_side):
            block = replace(self.block(rows[i], others[j]), arranged=True)
            for part in self.workers.parts(block, whole - done):
                done += int(sizes[i[part]] @ other_sizes[j[part]])
                yield block.only(part), done / whole, (i[part], j[part])

    def _all_pairs(
        self, rows: Ints, others: Ints, once: bool, progress: Progress
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        whole = max(len(rows) * (len(others) - once) // (1 + once), 1)
        first, done = 0, 0
        while first < len(rows):
            columns = np.arange(first + 1 if once else 0, len(others))
            band = np.arange(first, min(first + BAND_PAIRS // max(len(columns), 1) + 1, len(rows)))
            i, j = np.nonzero(columns > (band if once else np.full(len(band), -1))[:, None])
            a, b = rows[band[i]], others[columns[j]]
            yield a, b, self.pairs(a, b, progress.part(done / whole, (done + len(a)) / whole))
            first, done = first + len(band), done + len(a)

    def _close_pairs(
        self, rows: Ints, others: Ints, once: bool, radius: float, progress: Progress
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        tree = self.tree(others, progress.part(0, 0.05))
        place = np.empty(len(self), np.int64)
        place[others] = np.arange(len(others))
        first, height = 0, 16
        while first < len(rows):
            band = rows[first : first + height]
            part = progress.part(0.05, 1).part(first / len(rows), (first + len(band)) / len(rows))
            walk = Walk(self.workers, tree, self.shapes, band, radius, part)
            if once:
                walk.only = lambda a, b: place[a] < place[b]
            found = [block for blocks in walk.rounds(len(others)) for block in blocks]
            first += len(band)
            if found:
                i, b, distances = map(np.concatenate, zip(*found, strict=True))
                order = np.lexsort((place[b], i))
                yield band[i[order]], b[order], distances[order]
                height = min(2 * height, TALLEST_BAND, height * BAND_PAIRS // max(len(i), 1) + 1)
