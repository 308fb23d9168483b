"""The reports of `evaluate` and `sweep`."""

from collections.abc import Mapping

import pandas as pd

from ...core.progress import Progress
from .page import log_section, page, section, table, tag
from .scores import SCORES, figure, scores_section

SWEPT = ("clusters", "noise", "qmeasure", "silhouette")


def evaluation_page(
    scores: Mapping[str, float], messages: list[tuple[int, str]], progress: Progress
) -> str:
    return page("Quality of the clusters", scores_section(scores), log_section(messages))


def sweep_page(scores: pd.DataFrame, messages: list[tuple[int, str]], progress: Progress) -> str:
    from .plots import raw_against_cleaned

    tighter = int((scores["cleaned_qmeasure"] < scores["raw_qmeasure"]).sum())
    rows = [
        [
            figure(row["eps"]),
            figure(row["min_size"]),
            *(f"{figure(row[f'raw_{name}'])} → {figure(row[f'cleaned_{name}'])}" for name in SWEPT),
        ]
        for row in scores.to_dict("records")
    ]
    header = ["eps", "Fewest trips", *(SCORES[name].title for name in SWEPT)]
    return page(
        "Raw against cleaned",
        tag("p", f"Cleaning gave a lower QMeasure for {tighter} of the {len(scores)} settings."),
        raw_against_cleaned(scores),
        section("Scores, raw → cleaned", table(header, rows)),
        log_section(messages),
    )
