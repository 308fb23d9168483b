"""Tracks made ready for clustering: in an order of their own, with their distances at hand."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import squareform

from ..arrays import Floats, Ints
from ..errors import InputError
from ..model.polylines import Polylines
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..similarity.comparer import Comparer
from ..similarity.settings import Comparison
from .scale import blurs, sizes

MOST_STORED = 3_000  # tracks; 72 MB of distances
SKETCH_STEPS = 12
SKETCH_DOUBT = 1.5  # of those steps, within which a sketch's distance is too rough


@dataclass(frozen=True, eq=False)
class Stored:
    """Answers as a `Comparer` does, from distances that are already computed."""

    square: Floats

    def pairs(self, a: Ints, b: Ints, progress: Progress = UNWATCHED) -> Floats:
        return self.square[a, b]

    def cross(self, rows: Ints, columns: Ints, progress: Progress = UNWATCHED) -> Floats:
        progress(0)
        return self.square[np.ix_(rows, columns)]

    def matrix(self, indices: Ints, progress: Progress = UNWATCHED) -> Floats:
        return squareform(self.cross(indices, indices, progress), checks=False)

    def nearest(
        self, rows: Ints, columns: Ints | None, k: int, progress: Progress = UNWATCHED
    ) -> tuple[Ints, Floats]:
        others = np.arange(len(self.square)) if columns is None else columns
        distances = self.cross(rows, others, progress)
        if columns is None:
            distances[np.arange(len(rows)), rows] = np.inf
        closest = np.argsort(distances, axis=1, kind="stable")[:, :k]
        return others[closest], np.take_along_axis(distances, closest, axis=1)


Distances = Comparer | Stored


@dataclass(frozen=True, eq=False)
class Compared:
    """`tracks` as they were given. Index `i` of the distances is track `order[i]`."""

    tracks: Tracks
    order: Ints
    comparer: Comparer
    distances: Distances

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def sizes(self) -> Floats:
        """What each track's distances are large or small against."""
        return sizes(self.tracks, self.comparison)[self.order]

    @cached_property
    def blurs(self) -> Floats:
        """What each track's sampling adds to its distances, as a share of its size."""
        return blurs(self.tracks, self.comparison)[self.order] / self.sizes

    @property
    def comparison(self) -> Comparison:
        return self.comparer.comparison

    def relative(self, distances: Floats, rows: Ints, columns: Ints) -> Floats:
        """Distances from `rows` to `columns` as shares of the two tracks' sizes."""
        return distances / np.sqrt(self.sizes[rows, None] * self.sizes[columns])

    def sketched_matrix(self, indices: Ints, progress: Progress) -> Floats:
        """The condensed matrix of tracks that are mostly far apart.

        It is exact for the near ones. For the others a few points of each tell enough.
        """
        comparer = self.comparer
        if isinstance(self.distances, Stored) or comparer.measure.is_share:
            return self.distances.matrix(indices, progress)
        sketches = comparer.shapes.sketches(indices, SKETCH_STEPS)
        condensed = comparer.of_shapes(sketches).matrix(progress=progress.part(0, 0.5))
        a, b = np.triu_indices(len(indices), 1)
        doubt = SKETCH_DOUBT * comparer.measure.stretch * sketches.steps
        near = np.flatnonzero(condensed <= np.maximum(doubt[a], doubt[b]))
        condensed[near] = comparer.pairs(indices[a[near]], indices[b[near]], progress.part(0.5, 1))
        return condensed

    def with_matrix(self, progress: Progress) -> tuple["Compared", Floats]:
        """The condensed matrix, and this with the distances stored if they are few enough."""
        condensed = self.comparer.matrix(progress=progress)
        if len(self) > MOST_STORED:
            return self, condensed
        return replace(self, distances=Stored(squareform(condensed))), condensed

    def as_given(self, values: np.ndarray) -> np.ndarray:
        """A value for each index of the distances, put in the order of `tracks`."""
        given = np.empty_like(values)
        given[self.order] = values
        return given


def compare(
    tracks: Tracks, progress: Progress, order: Ints | None = None, **options: Any
) -> Compared:
    """`order` is the `canonical_order`, if that is known. `options` are those of `Comparer`."""
    require_tracks(tracks)
    order = canonical_order(tracks) if order is None else order
    comparer = Comparer(tracks, progress=progress, **options)
    comparer = comparer.of_shapes(comparer.shapes.reordered(order))
    return Compared(tracks, order, comparer, comparer)


def require_tracks(tracks: Tracks) -> None:
    if not len(tracks):
        raise InputError("There are no trajectories to work on. Check the input and its filter.")


def canonical_order(tracks: Tracks) -> Ints:
    """An order that follows from where and when the tracks run, whatever order they came in.

    Ties and samples are settled by index, so this makes them the same for any feature order.
    """
    firsts, lasts = tracks.offsets[:-1], tracks.offsets[1:] - 1
    keys: list[np.ndarray] = [
        column[ends] for ends in (firsts, lasts) for column in (tracks.x, tracks.y)
    ]
    keys.append(tracks.counts)
    keys += tracks.by_parts(_weighted_sums)
    order = np.argsort(keys[0], kind="stable")
    same = keys[0][order[1:]] == keys[0][order[:-1]]
    places = np.flatnonzero(np.append(same, False) | np.append(False, same))
    tied = order[places]  # only these need the other keys, which are slow to sort by
    names = tracks.table["trajectory_id"].iloc[tied].to_numpy(object).astype(str)
    order[places] = tied[np.lexsort([names, *(key[tied] for key in reversed(keys))])]
    return order


def _weighted_sums(lines: Polylines) -> list[Floats]:
    """Weighting by place in the track tells apart two orders of the same points."""
    place = np.arange(1, len(lines.x) + 1) - lines.at_points(lines.offsets[:-1])
    return [lines.sums(column * place) for column in (lines.x, lines.y, lines.t)]
