"""DBSCAN's quality over a grid of settings, on raw trips beside the same trips cleaned."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ..arrays import Floats, Ints, offsets_from, ranges, run_of
from ..clustering.compared import MOST_STORED, Stored, canonical_order, require_tracks
from ..clustering.labels import sample
from ..clustering.scale import worded
from ..clustering.scores.quality import cohesion, scores
from ..clustering.settings import Grouping
from ..errors import InputError
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, among, takes
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..similarity.comparer import Comparer
from ..similarity.settings import Comparison, Computing, MeasuringOptions

MIN_SIZES = (2, 3, 5, 10)
EPS_STEPS = 7
EPS_QUANTILES = (0.25, 0.98)  # of the distance to a trip's second neighbour


@takes(Comparison, Computing)
def sweep(
    raw: TracksLike,
    cleaned: TracksLike,
    /,
    *,
    eps: Sequence[float] | None = None,
    min_size: Sequence[int] | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[MeasuringOptions],
) -> pd.DataFrame:
    """A row for each `eps` and `min_size`, with each score as `raw_...` and `cleaned_...`.

    QMeasure falls when trips or points are merely dropped, so both sides hold the same trips and
    distances are never raw sums.
    """
    for value in () if eps is None else eps:
        Grouping(eps=value)
    for value in () if min_size is None else min_size:
        Grouping(min_size=value)
    raw, cleaned = same_trips(as_tracks(raw, progress), as_tracks(cleaned, progress), progress)
    chosen = sample(canonical_order(cleaned), MOST_STORED)
    if len(chosen) < len(cleaned):
        progress.warn(f"The sweep uses a seeded sample of {len(chosen):,} trips.")

    comparer = Comparer(cleaned.take(chosen), progress=progress.part(0, 0.05), **options)
    after = squareform(comparer.matrix(progress=progress.part(0.05, 0.35)))
    options.update(among(MeasuringOptions, asdict(comparer.comparison)))
    comparer = Comparer(raw.take(chosen), progress=progress.part(0.35, 0.4), **options)
    before = squareform(comparer.matrix(progress=progress.part(0.4, 0.7)))

    if eps is None or not len(eps):
        eps = _usual_grid(after)
        low, high = (worded(value, comparer.comparison) for value in (eps[0], eps[-1]))
        progress.info(f"EPS runs from {low} to {high}, as the distances between neighbours do.")
    sizes = MIN_SIZES if min_size is None or not len(min_size) else min_size
    grid = list(product(sorted(set(eps)), sorted(set(sizes))))
    rows = []
    for index, (radius, size) in enumerate(grid):
        done = 0.7 + 0.3 * index / len(grid)
        part = progress.part(done, done)
        row = {"eps": float(radius), "min_size": int(size), "trips": len(chosen)}
        for side, square in (("raw", before), ("cleaned", after)):
            stored, labels = Stored(square), _dbscan(square, radius, size)
            found = scores(stored, labels, cohesion(stored, labels, part), part)
            row.update({f"{side}_{name}": score for name, score in found.items()})
        rows.append(row)
    return pd.DataFrame(rows)


def same_trips(raw: Tracks, cleaned: Tracks, progress: Progress) -> tuple[Tracks, Tracks]:
    """Each cleaned trip beside the raw points of its source; if that was cut, of its own times."""
    require_tracks(raw)
    require_tracks(cleaned)
    raw_source, names = pd.factorize(raw.table["source_id"].astype(str))
    source = names.get_indexer(cleaned.table["source_id"].astype(str))
    whole = ~pd.Series(source).duplicated(keep=False).to_numpy()
    # Complex numbers sort by source and then by time.
    keys = np.repeat(raw_source, raw.counts) + 1j * np.nan_to_num(raw.t)
    points = np.argsort(keys, kind="stable")
    keys, forever = keys[points], np.finfo(float).max
    begins = np.where(whole, -forever, np.nan_to_num(cleaned.start_times, nan=forever))
    ends = np.where(whole, forever, np.nan_to_num(cleaned.end_times, nan=-forever))
    firsts = np.searchsorted(keys, source + 1j * begins)
    counts = np.searchsorted(keys, source + 1j * ends, side="right") - firsts

    kept = np.flatnonzero(counts > 0)
    if not len(kept):
        raise InputError(
            "No cleaned trip has the source_id of a raw one. Give the output of cleaning these "
            "same trajectories, read with the same ID_FIELD."
        )
    lost = len(names) - len(np.unique(source[kept]))
    if lost or len(kept) < len(cleaned):
        progress.info(
            f"Left out for want of a counterpart: {lost:,} raw and "
            f"{len(cleaned) - len(kept):,} cleaned trips."
        )
    firsts, counts = firsts[kept], counts[kept]
    parents = run_of(raw.offsets, points[firsts])
    paired = raw.regroup(points[ranges(firsts, counts)], offsets_from(counts), parents)
    return paired, cleaned.take(kept)


def _usual_grid(square: Floats) -> list[float]:
    second = np.sort(square, axis=1)[:, min(2, len(square) - 1)]
    if not second.any():
        return [0.0]
    low, high = np.quantile(second[second > 0], EPS_QUANTILES)
    return [float(f"{value:.2g}") for value in np.geomspace(low, max(high, 2 * low), EPS_STEPS)]


def _dbscan(square: Floats, eps: float, min_size: int) -> Ints:
    from sklearn.cluster import DBSCAN

    method = DBSCAN(max(eps, np.finfo(float).tiny), min_samples=int(min_size), metric="precomputed")
    return method.fit_predict(square) + 1
