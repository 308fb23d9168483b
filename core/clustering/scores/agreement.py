"""How well clusters agree with true labels."""

import numpy as np

from ...arrays import Ints
from ...memory import require_memory
from ..labels import NOISE


def agreement(labels: Ints, truth: Ints) -> dict[str, float]:
    """Error rate, ARI and NMI. For the last two, each noise track is a cluster of its own."""
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    found, true = (
        np.where(side == NOISE, -1 - np.arange(len(side)), side) for side in (labels, truth)
    )
    return {
        "error_rate": error_rate(labels, truth),
        "ari": float(adjusted_rand_score(true, found)),
        "nmi": float(normalized_mutual_info_score(true, found)),
    }


def error_rate(labels: Ints, truth: Ints) -> float:
    """The share wrong after the best one-to-one matching. Noise is right only if truly noise."""
    from scipy.optimize import linear_sum_assignment

    shape = int(labels.max()) + 1, int(truth.max()) + 1
    require_memory(
        shape[0] * shape[1] * 24,
        f"Matching {shape[0] - 1:,} clusters to {shape[1] - 1:,} classes",
        "Check that CLUSTER_FIELD and TRUTH_FIELD hold groups, not ids.",
    )
    counts = np.zeros(shape, np.int64)
    np.add.at(counts, (labels, truth), 1)
    matched = counts[1:, 1:][linear_sum_assignment(counts[1:, 1:], maximize=True)].sum()
    return float(1 - (matched + counts[NOISE, NOISE]) / len(labels))
