"""What the map, the panel, the picture and the report all say of each route."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import pandas as pd

from .palette import NOISE, QUIET, cluster_colours

THINNEST_MM, THICKEST_MM, QUIET_MM = 0.5, 1.3, 0.35
STRONG = 10  # routes that an eye can follow on one map
ALL_STRONG_UP_TO = 12  # so that no map has just one or two quiet routes

RouteId = int | str
Row = tuple[str, float, str]  # a colour, a width in millimetres, and words


class Key(Protocol):
    """What stands beside a picture."""

    @property
    def heading(self) -> str: ...

    @property
    def rows(self) -> list[Row]: ...


@dataclass(frozen=True)
class Entry:
    """`width_mm` is for when the route is drawn strongly. `own_name` is the user's."""

    cluster_id: RouteId
    size: int
    colour: str
    width_mm: float
    is_strong: bool
    own_name: str = ""

    @property
    def name(self) -> str:
        return self.own_name or f"Route {self.cluster_id}"

    @property
    def badge(self) -> str:
        return self.own_name or str(self.cluster_id)

    @property
    def label(self) -> str:
        return f"{self.name} ({counted(self.size, 'trip')})"


@dataclass(frozen=True)
class Legend:
    entries: list[Entry]
    noise: int
    total: int

    @classmethod
    def of(cls, cluster_ids: pd.Series, sizes: pd.Series | None = None) -> "Legend":
        """From each trip's route. Give `sizes`, by route, where not every trip counts."""
        sizes = (cluster_ids.value_counts() if sizes is None else sizes).sort_index()
        keys = sizes.index.tolist()
        # A colour follows the id where it can, so that assigned trips match their known routes.
        is_numbered = all(isinstance(key, int) and 0 < key <= 10_000 for key in keys)
        slots = keys if is_numbered else list(range(1, len(keys) + 1))
        colours = cluster_colours(max(slots, default=0))
        strong = set(sizes.nlargest(STRONG).index if len(keys) > ALL_STRONG_UP_TO else keys)
        widths = THINNEST_MM + (THICKEST_MM - THINNEST_MM) * sizes / sizes.max()
        entries = [
            Entry(key, size, colours[slot - 1], width, key in strong)
            for slot, key, size, width in zip(
                slots, keys, sizes.tolist(), widths.tolist(), strict=True
            )
        ]
        return cls(entries, int(cluster_ids.isna().sum()), len(cluster_ids) or int(sizes.sum()))

    def edited(self, names: Mapping[RouteId, str], colours: Mapping[RouteId, str]) -> "Legend":
        """A route that the user has named or coloured matters to them, so it is drawn strongly."""
        entries = [
            replace(
                entry,
                own_name=names.get(key, ""),
                colour=colours.get(key, entry.colour),
                is_strong=True,
            )
            if (key := entry.cluster_id) in names or key in colours
            else entry
            for entry in self.entries
        ]
        return replace(self, entries=entries)

    def only(self, entry: Entry) -> "Legend":
        return Legend([replace(entry, is_strong=True, width_mm=THICKEST_MM)], 0, entry.size)

    @property
    def strong(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_strong]

    @property
    def quiet(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_strong]

    @property
    def heading(self) -> str:
        return f"{counted(len(self.entries), 'route')} in {counted(self.total, 'trip')}"

    @property
    def rows(self) -> list[Row]:
        rows = [(entry.colour, entry.width_mm, entry.label) for entry in self.strong]
        if self.quiet:
            rows.append((QUIET, QUIET_MM, others_label(self.quiet)))
        return [*rows, (NOISE, 0.15, self.noise_label)] if self.noise else rows

    @property
    def noise_label(self) -> str:
        return f"On no route ({counted(self.noise, 'trip')})"


def others_label(entries: list[Entry]) -> str:
    size = sum(entry.size for entry in entries)
    return f"{counted(len(entries), 'smaller route')} ({counted(size, 'trip')})"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def trips(count: int) -> str:
    return counted(count, "trip")
