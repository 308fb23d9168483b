"""Quality scores in plain words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from .page import Html, section, table


@dataclass(frozen=True)
class Score:
    title: str
    meaning: str
    verdicts: tuple[tuple[float, str], ...] = ()  # the first whose floor is reached applies

    def explain(self, value: float) -> str:
        verdict = next((words for floor, words in self.verdicts if value >= floor), "")
        return f"{verdict} {self.meaning}".strip()


RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
AGREEMENT = ((0.9, "Very close to the truth."), (0.7, "Mostly right."), (-1, "Far from the truth."))
SCORES = {
    "clusters": Score("Routes", "The number of clusters."),
    "noise": Score("Noise", "Trips that are on no route."),
    "silhouette": Score(
        "Silhouette",
        "From -1 to 1: how much closer trips are to their own route than to the next.",
        (
            (0.7, "The routes are clearly separate."),
            (0.5, "The routes are reasonably separate."),
            (0.25, "Some routes blur into each other."),
            (-1, "The routes are hardly separate."),
        ),
    ),
    "qmeasure": Score(
        "QMeasure",
        "The sum of the next two. Its size means nothing alone. Of two runs on the same trips the "
        "lower is tighter, though it also falls as clusters get smaller.",
    ),
    "total_sse": Score("Scatter within routes", "From the squared distances within each cluster."),
    "noise_penalty": Score("Scatter of the noise", "The same, for the noise as one group."),
    "error_rate": Score(
        "Error rate",
        "The share of trips that are not with their true class. Noise counts as wrong.",
    ),
    "ari": Score("Adjusted Rand index", "1 is full agreement and 0 is chance.", AGREEMENT),
    "nmi": Score(
        "Normalised mutual information",
        "From 0 to 1: how much the clusters tell of the true labels.",
    ),
}


def figure(value: float) -> str:
    if math.isnan(value):
        return "none"
    if 1e6 <= abs(value) < math.inf:
        digits, power = f"{value:.1e}".split("e")
        return f"{digits} \N{MULTIPLICATION SIGN} 10{str(int(power)).translate(RAISED)}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def scores_section(scores: Mapping[str, float]) -> Html:
    rows = [
        (score.title, figure(scores[name]), score.explain(scores[name]))
        for name, score in SCORES.items()
        if name in scores
    ]
    return section("Quality", table(("Score", "Value", "What it says"), rows))
