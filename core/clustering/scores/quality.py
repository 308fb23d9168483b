"""Scores of a clustering that need no true labels, and each cluster's medoid."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from ...arrays import Floats, Ints
from ...blocks import each
from ...progress import Progress
from ...similarity.preparing import USUAL_STEPS
from ..compared import MOST_STORED, Distances, Stored
from ..labels import NOISE, members, sample

PAIRS = 1_000_000  # compared within all clusters together, before samples take over
LEAST_SAMPLE = 64
PROBES = 500  # tracks whose silhouettes stand for all
REFERENCES = 30  # members that stand for a cluster
RIVALS = 4  # clusters, by their medoids, among which a probe's next best is sought


@dataclass(frozen=True, eq=False)
class Cohesion:
    """A medoid a cluster, and a QMeasure term for the noise and then for each cluster."""

    medoids: Ints
    terms: Floats


def cohesion(distances: Distances, labels: Ints, progress: Progress) -> Cohesion:
    """A medoid has the least summed distance to its cluster. Labels run from 1 without gaps."""
    groups = members(labels)
    most = _sample_size(distances, np.array([len(group) for group in groups]))
    if any(len(group) > most for group in groups):
        progress.info(
            f"Routes and QMeasure come from a seeded sample of {most:,} trips in each larger group."
        )

    def of_group(group: Ints, progress: Progress) -> tuple[int, float]:
        chosen = sample(group, most)
        if len(chosen) < 2:
            return int(chosen.sum()), 0.0  # the one trip, if there is any
        within = distances.matrix(chosen, progress=progress)
        medoid = chosen[squareform(within).sum(axis=1).argmin()]
        return medoid, np.mean(within**2) * (len(group) - 1) / 2

    medoids, terms = zip(*each(of_group, groups, progress), strict=True)
    return Cohesion(np.array(medoids[1:], np.int64), np.array(terms))


def scores(
    distances: Distances, labels: Ints, cohesion: Cohesion, progress: Progress
) -> dict[str, float]:
    """The silhouette leaves noise out, and is NaN with fewer than two clusters."""
    return {
        "clusters": len(cohesion.medoids),
        "noise": int(np.count_nonzero(labels == NOISE)),
        "silhouette": _silhouette(distances, labels, cohesion.medoids, progress),
        "qmeasure": float(cohesion.terms.sum()),
        "total_sse": float(cohesion.terms[1:].sum()),
        "noise_penalty": float(cohesion.terms[NOISE]),
    }


def silhouettes(own: Floats, other: Floats) -> Floats:
    """From mean distances to a track's own cluster (NaN if it is alone) and to the next best."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num((other - own) / np.maximum(own, other))


def _sample_size(distances: Distances, sizes: Ints) -> int:
    if isinstance(distances, Stored):
        return len(distances.square)
    most, pairs = int(sizes.max()), float(PAIRS)
    if len(distances) > MOST_STORED:  # a pair costs the square of its points
        pairs *= min(USUAL_STEPS / float(distances.shapes.counts.mean()), 1) ** 2
    while most > LEAST_SAMPLE and np.sum(np.minimum(sizes, most) ** 2) > 2 * pairs:
        most = max(most * 3 // 4, LEAST_SAMPLE)
    return max(most, LEAST_SAMPLE)


def _silhouette(distances: Distances, labels: Ints, medoids: Ints, progress: Progress) -> float:
    if len(medoids) < 2:
        return np.nan
    clustered = np.flatnonzero(labels != NOISE)
    groups = members(labels)
    if isinstance(distances, Stored):
        probes = clustered
        is_rival = np.ones((len(groups), len(probes)), bool)
    else:
        probes = sample(clustered, PROBES)
        closest, _ = distances.nearest(
            probes, medoids, min(RIVALS, len(medoids)), progress=progress.part(0, 0.5)
        )
        is_rival = np.zeros((len(groups), len(probes)), bool)
        is_rival[labels[closest].T, np.arange(len(probes))] = True
        groups = [sample(group, REFERENCES) for group in groups]
    if len(probes) < len(clustered) or sum(map(len, groups[1:])) < len(clustered):
        progress.info(f"The silhouette is estimated from a seeded sample of {len(probes):,} trips.")

    own, other = np.full(len(probes), np.nan), np.full(len(probes), np.inf)
    for label, group in enumerate(groups[1:], 1):
        part = progress.part(0.5, 1).part(label / len(groups), (label + 1) / len(groups))
        inside = labels[probes] == label
        asked = np.flatnonzero(inside | is_rival[label])
        if not len(asked):
            continue
        totals = distances.cross(probes[asked], group, part).sum(axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            means = totals / (len(group) - np.isin(probes[asked], group))
        own[asked] = np.where(inside[asked], means, own[asked])
        other[asked] = np.where(inside[asked], other[asked], np.minimum(other[asked], means))
    return float(silhouettes(own, other).mean())
