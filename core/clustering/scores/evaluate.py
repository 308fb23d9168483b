"""Scores for a clustering that is held in a field."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import InputError
from ...io.given import TracksLike, as_tracks
from ...keywords import Unpack, takes
from ...model.tracks import Tracks
from ...progress import UNWATCHED, Progress
from ...similarity.settings import Comparison, Computing, DistanceOptions
from ..compared import MOST_STORED, compare, require_tracks
from ..labels import NOISE, numbered_by_size
from ..settings import CLUSTER_FIELD
from .agreement import agreement
from .quality import cohesion, scores


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`scores` has clusters, noise, silhouette, and qmeasure = total_sse + noise_penalty.

    Against true labels it also has error_rate, ari and nmi.
    """

    scores: dict[str, float]
    comparison: Comparison

    def __repr__(self) -> str:
        shown = [name for name in ("clusters", "noise", "silhouette", "ari") if name in self.scores]
        return f"<Evaluation: {', '.join(f'{name} {self.scores[name]:.4g}' for name in shown)}>"


@takes(Comparison, Computing)
def evaluate(
    tracks: TracksLike,
    *,
    cluster_field: str = CLUSTER_FIELD,
    truth_field: str | None = None,
    progress: Progress = UNWATCHED,
    **options: Unpack[DistanceOptions],
) -> Evaluation:
    """Scores the clusters in `cluster_field`, also against the true labels in `truth_field`.

    A cluster of NULL or -1 is noise. A truth of -1 is a one-off trip, and NULL is unknown."""
    tracks = as_tracks(tracks, progress)
    require_tracks(tracks)
    labels, _ = _read_labels(tracks, cluster_field, "CLUSTER_FIELD")
    against_truth = {}
    if truth_field:
        truth, known = _read_labels(tracks, truth_field, "TRUTH_FIELD")
        if not known.any():
            raise InputError(
                f"TRUTH_FIELD {truth_field} is empty. Choose the field of true labels."
            )
        if unknown := np.count_nonzero(~known):
            progress.warn(
                f"Error rate, ARI and NMI leave out trips with no true label: {unknown:,}."
            )
        against_truth = agreement(labels[known], truth[known])

    compared = compare(tracks, progress.part(0, 0.1), **options)
    if len(tracks) <= MOST_STORED:
        compared, _ = compared.with_matrix(progress.part(0.1, 0.7))
    labels = numbered_by_size(labels[compared.order])
    tightness = cohesion(compared.distances, labels, progress.part(0.7, 0.9))
    internal = scores(compared.distances, labels, tightness, progress.part(0.9, 1))
    return Evaluation({**internal, **against_truth}, compared.comparison)


def _read_labels(tracks: Tracks, field: str, parameter: str) -> tuple[Ints, Bools]:
    """Labels from 1 with `NOISE`, and which tracks have a value at all."""
    if field not in tracks.table:
        raise InputError(
            f"The trajectories have no field {field}. "
            f"Set {parameter} to one of: {', '.join(tracks.table.columns)}."
        )
    text = tracks.table[field].astype("string[python]").fillna("").str.strip()
    known = ~text.isin(["", "NULL"]).to_numpy(bool)
    noise = ~known | text.isin(["-1", "-1.0"]).to_numpy(bool)
    return np.where(noise, NOISE, pd.factorize(text)[0] + 1), known
