"""The order of the advanced parameters, and the words that a dialog has for each choice."""

from collections.abc import Sequence
from dataclasses import fields, replace

from ...core.cleaning.settings import Cleaning
from ...core.io.settings import Reading
from ...core.similarity.settings import Comparison, Computing
from .kinds import Parameter

CROWDED = 12  # advanced parameters; from here on, each label starts with its topic


def _names(*settings: type) -> list[str]:
    return [field.name.upper() for each in settings for field in fields(each)]


# An algorithm's own parameters come where `None` stands.
TOPICS: dict[str | None, list[str]] = {
    "Place and time": ["CRS", "TIME_ZONE", "LOCAL_ZONE", "TIME_FORMAT"],
    None: ["MATCH"],
    "Reading": _names(Reading),
    "Cleaning": _names(Cleaning),
    "Comparing": _names(Comparison),
    "Computing": _names(Computing),
    "Map": ["EXTENT", "BASEMAP", "TILE_URL", "TILE_CREDIT"],
}
WORDS = {
    "SDTW": "SDTW: position and heading",
    "DTW": "DTW: mean distance",
    "LCSS": "LCSS: share that does not match",
    "EDR": "EDR: share of edits",
    "FRECHET": "Fréchet: widest separation",
    "HAUSDORFF": "Hausdorff: widest separation, in any order",
    "DIRECTED": "Same direction: a return trip is another route",
    "EITHER_WAY": "Either way: a trip and its return",
    "SAME_GROUND": "Same ground: any start, direction or laps",
    "START": "Time since departure",
    "DAY": "Time of day",
    "ABSOLUTE": "Date and time",
    "HEADINGS": "Curved along the headings",
    "NONE": "Not filled",
    "COARSER": "Coarser: join the variants of a route",
    "FINER": "Finer: keep variants apart",
}


def by_topic(parameters: Sequence[Parameter]) -> list[Parameter]:
    """The plain ones keep their places among themselves, and come first."""
    topics: dict[str | None, list[Parameter]] = {topic: [] for topic in TOPICS}
    advanced = [each for each in parameters if each.is_advanced]
    for each in advanced:
        topics[next((topic for topic in TOPICS if each.name in TOPICS[topic]), None)].append(each)
    topics["Place and time"].sort(key=lambda each: TOPICS["Place and time"].index(each.name))
    ordered = [
        replace(each, label=f"{topic}: {each.label}")
        if topic and len(advanced) >= CROWDED
        else each
        for topic, members in topics.items()
        for each in members
    ]
    return [*(each for each in parameters if not each.is_advanced), *ordered]


def in_words(option: str) -> str:
    return WORDS.get(option) or option.replace("_", " ").capitalize()
