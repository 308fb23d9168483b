"""What the map, the picture and the report all say of each cluster."""

from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from .palette import NOISE, cluster_colours

THINNEST_MM, THICKEST_MM = 0.3, 2.0
ROOMY_UP_TO = 20  # routes; with more, all are drawn thinner
LISTED = 25

Row = tuple[str, float, str]  # a colour, a width in millimetres, and words


class Key(Protocol):
    """What stands beside a picture."""

    @property
    def heading(self) -> str: ...

    @property
    def rows(self) -> list[Row]: ...


@dataclass(frozen=True)
class Entry:
    cluster_id: int | str
    size: int
    colour: str
    width_mm: float

    @property
    def label(self) -> str:
        return f"Route {self.cluster_id} ({trips(self.size)})"


@dataclass(frozen=True)
class Legend:
    entries: list[Entry]
    noise: int

    @classmethod
    def of(cls, cluster_ids: pd.Series) -> "Legend":
        counted = cluster_ids.value_counts().sort_index()
        sizes = dict(zip(counted.index.tolist(), counted.tolist(), strict=True))
        # A colour follows the id where it can, so that assigned trips match their known routes.
        is_numbered = all(isinstance(key, int) and 0 < key <= 10_000 for key in sizes)
        slots = list(sizes) if is_numbered else list(range(1, len(sizes) + 1))
        colours = cluster_colours(max(slots, default=0))
        spare = (THICKEST_MM - THINNEST_MM) * (ROOMY_UP_TO / max(len(sizes), ROOMY_UP_TO)) ** 0.25
        largest = max(sizes.values(), default=1)
        entries = [
            Entry(key, size, colours[slot - 1], THINNEST_MM + spare * (size / largest) ** 0.9)
            for slot, (key, size) in zip(slots, sizes.items(), strict=True)
        ]
        return cls(entries, int(cluster_ids.isna().sum()))

    @property
    def heading(self) -> str:
        count, total = len(self.entries), self.noise + sum(entry.size for entry in self.entries)
        return f"{count:,} route{'' if count == 1 else 's'} in {trips(total)}"

    @property
    def rows(self) -> list[Row]:
        rows = [(entry.colour, entry.width_mm, entry.label) for entry in self.entries[:LISTED]]
        if len(self.entries) > LISTED:
            rows.append(("transparent", 0, f"and {len(self.entries) - LISTED:,} smaller"))
        return [*rows, (NOISE, 0.2, self.noise_label)] if self.noise else rows

    @property
    def noise_label(self) -> str:
        return f"On no route ({trips(self.noise)})"


def trips(count: int) -> str:
    return f"{count:,} trip{'' if count == 1 else 's'}"
