"""What the map, the picture and the report all say of a flow's colour and width."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from .legend import Row, trips
from .palette import cluster_colours
from .styles import LOW_TO_HIGH

THINNEST_MM, THICKEST_MM = 0.3, 2.8
HEAVY = 30  # trips; with fewer at most, all are drawn thinner
ROUND = np.outer(10 ** np.arange(10, dtype=np.int64), [1, 2, 3, 5]).ravel()
MOST_LISTED = 20  # groups


@dataclass(frozen=True)
class Band:
    """The flows of `least` to `most` trips."""

    least: int
    most: int
    colour: str
    width_mm: float

    @property
    def label(self) -> str:
        return (
            trips(self.most) if self.least == self.most else f"{self.least:,} to {trips(self.most)}"
        )


@dataclass(frozen=True)
class Volumes:
    """Bands run from quiet to busy. With `groups`, the colours are those of the field's values."""

    heading: str
    bands: list[Band]
    group_field: str | None
    groups: dict[object, str]

    @classmethod
    def of(cls, heading: str, table: pd.DataFrame, field: str | None, crowding: float) -> "Volumes":
        """Above a `crowding` of 1, all are drawn thinner."""
        least, most = max(int(table["trips"].min()), 1), int(table["trips"].max())
        wanted = np.linspace(least**0.5, (most + 1) ** 0.5, len(LOW_TO_HIGH) + 1)[1:-1] ** 2
        rounded = ROUND[np.abs(np.log(ROUND / wanted[:, None])).argmin(axis=1)]
        # Round numbers are too far apart for a narrow range.
        breaks = rounded if most > 8 * least else wanted.round()
        edges = sorted({least, most + 1, *(int(each) for each in breaks if least < each <= most)})
        widest = THICKEST_MM * min(1, 1 / max(crowding, 1), most / HEAVY) ** 0.3
        levels = np.linspace(len(LOW_TO_HIGH) - 1, 0, len(edges) - 1).round().astype(int)[::-1]
        bands = [
            Band(
                low,
                end - 1,
                LOW_TO_HIGH[level],
                THINNEST_MM + (widest - THINNEST_MM) * (low + end - 1) / 2 / most,
            )
            for level, (low, end) in zip(levels, pairwise(edges), strict=True)
        ]
        values = [] if field is None else _busiest_first(table, field)
        return cls(
            heading, bands, field, dict(zip(values, cluster_colours(len(values)), strict=True))
        )

    @property
    def rows(self) -> list[Row]:
        widths = [("#555555" if self.groups else b.colour, b.width_mm, b.label) for b in self.bands]
        groups = [(colour, 1.2, group_label(value)) for value, colour in self.groups.items()]
        return widths[::-1] + groups[:MOST_LISTED]


def group_label(value: object) -> str:
    return "No value" if value is None else str(value)


def _busiest_first(table: pd.DataFrame, field: str) -> list[object]:
    totals = table.groupby(field, dropna=False, observed=True)["trips"].sum()
    values = totals[totals > 0].sort_values(ascending=False, kind="stable").index.tolist()
    return [None if pd.isna(value) else value for value in values]
