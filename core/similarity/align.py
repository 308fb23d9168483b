"""Which places on two trajectories a measure matched, and at what cost."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError, LimitError
from ..io.given import TracksLike, as_tracks
from ..io.write_features import link_features
from ..keywords import Unpack, takes
from ..memory import require_memory
from ..model.combine import combine
from ..model.planes import Plane
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..result import Layers, Result
from .comparer import Comparer
from .engine.curvature import on_pair_planes
from .settings import Comparison, Computing, DistanceOptions

MOST_PAIRS = 10_000
BYTES_A_CELL = 32


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(Result):
    """`links` has `query_id`, `trajectory_id`, `step` from 1, `cost` in metres, and the place on
    the query (`x0`, `y0`) and on the trajectory (`x1`, `y1`) in the trajectories' CRS."""

    links: pd.DataFrame
    comparison: Comparison
    crs: str | None

    COLOURED_BY = "cost"

    def summary(self) -> str:
        return f"{len(self.links):,} links"

    def layers(self) -> Layers:
        return {"links": lambda: link_features(self.links, self.crs)}


@takes(Comparison, Computing)
def align(
    tracks: TracksLike,
    queries: TracksLike,
    *,
    progress: Progress = UNWATCHED,
    **options: Unpack[DistanceOptions],
) -> Alignment:
    """Each query with each of `tracks`.

    Unlike a distance, an alignment keeps the pair's whole table in memory.
    """
    tracks = as_tracks(tracks, progress)
    queries = as_tracks(queries, progress)
    count = len(tracks) * len(queries)
    if not count:
        raise InputError("INPUT and QUERY each need a trajectory. Check them and their filters.")
    if count > MOST_PAIRS:
        raise LimitError(
            f"That is {count:,} pairs to align, and at most {MOST_PAIRS:,} can be. Select a few "
            "trajectories, or use search to find the ones worth aligning."
        )
    both = combine(tracks, queries)
    comparer = Comparer(both, progress=progress.part(0, 0.1), **options)
    sizes = comparer.shapes.counts
    cells = int(sizes[: len(tracks)].max() * sizes[len(tracks) :].max())
    require_memory(cells * BYTES_A_CELL, "Aligning the longest pair", "Use a larger SPACING.")

    pairs = np.array(list(product(range(len(tracks), len(both)), range(len(tracks)))))
    found = []
    for done, pair in enumerate(pairs):
        progress(0.1 + 0.9 * done / count)
        found.append(_links(comparer, both, pair))
    starts, ends, costs = (np.hstack(part) for part in zip(*found, strict=True))
    counts = [len(cost) for *_, cost in found]
    if unmatched := counts.count(0):
        progress.warn(f"Pairs with no points within TOLERANCE, and so no links: {unmatched:,}.")
    query, track = np.repeat(pairs, counts, axis=0).T
    ids = both.table["trajectory_id"].array
    links = pd.DataFrame({"query_id": ids.take(query), "trajectory_id": ids.take(track)})
    links["step"], links["cost"] = np.concatenate([np.arange(n) + 1 for n in counts]), costs
    links["x0"], links["y0"] = both.to_crs(starts[0], starts[1], query)
    links["x1"], links["y1"] = both.to_crs(ends[0], ends[1], track)
    return Alignment(links, comparer.comparison, both.crs)


def _links(comparer: Comparer, both: Tracks, pair: Ints) -> tuple[Floats, Floats, Floats]:
    """The linked places, each in its own track's ground metres, and the costs."""
    measure, shapes, block = comparer.measure, comparer.shapes, comparer.block(pair[:1], pair[1:])
    if shapes.planes.several:
        first, second = on_pair_planes(shapes, shapes, block.a, block.b)
        block = replace(block, first=first, second=second, a=first.planes.of, b=second.planes.of)
    ways = measure.directions(block)
    if len(ways) > 1:
        ways.sort(key=lambda way: measure.directed(way)[0])
    starts, ends, costs = measure.links(ways[0])
    if shapes.planes.several:
        query, track = map(Plane, shapes.planes.rows[both.region[pair]])
        between = Plane(first.planes.rows[0])
        starts, ends = query.flatten(between.lift(starts)), track.flatten(between.lift(ends))
    return starts, ends, costs
