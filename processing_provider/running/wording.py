"""What a run says: parameters by the labels that a dialog shows, and its result in one line."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from qgis.core import QgsProcessingFeedback

from ..parameters.kinds import Parameter, Values
from ..parameters.outputs import CLUSTER_COUNTS, POINT_COUNTS
from ..parameters.topics import in_words

FINDINGS = "findings"  # among a job's results: phrases such as "29 routes in 745 trips"
# Not within quotes or a path, where it would be the user's own word.
NAME = re.compile(r"""(?<![\w'"“/\\.-])[A-Z][A-Z_]*(?![\w'"”/\\-]|\.\w)""")


class Labelled:
    """Stands in for a feedback, and rewords its messages."""

    def __init__(self, feedback: QgsProcessingFeedback, parameters: Sequence[Parameter]) -> None:
        self._feedback, self._parameters = feedback, parameters

    def __getattr__(self, name: str) -> Any:
        return getattr(self._feedback, name)

    def pushInfo(self, text: str) -> None:
        self._feedback.pushInfo(with_labels(text, self._parameters))

    def pushWarning(self, text: str) -> None:
        self._feedback.pushWarning(with_labels(text, self._parameters))


def with_labels(text: str, parameters: Sequence[Parameter]) -> str:
    labels: dict[str, str] = {}
    for each in parameters:
        options: list[str] = getattr(each.definition(), "options", list)()
        labels |= {name: in_words(name).partition(":")[0] for name in options}
        labels[each.name] = re.sub(r" \([^()]*\)$", "", each.label)

    def worded(found: re.Match[str]) -> str:
        name, label = found[0], labels.get(found[0])
        # These are plain words too: DTW is its own label, and a table has "no CRS".
        is_word = name == "CRS" and not text[: found.start()].lower().endswith("set ")
        return name if label in (None, name) or is_word else f"“{label}”"

    return NAME.sub(worded, text)


def conclusion(results: Values, numbers: Mapping[str, str], written: Sequence[str]) -> str:
    """`written` are the titles of the outputs, for a run that has nothing more to tell."""
    told = [
        f"{label}: {value:,.0f}" if abs(value) >= 100 else f"{label}: {value:.3g}"
        for name, label in numbers.items()
        if name not in CLUSTER_COUNTS | POINT_COUNTS and (value := results.get(name)) is not None
    ]
    phrases = [*results.get(FINDINGS, ()), *told] or [f"{', '.join(written)} written"]
    return f"Result: {'. '.join(phrases)}."
