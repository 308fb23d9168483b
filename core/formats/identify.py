"""Guesses which columns of a table of points say what trajectory a row belongs to."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError
from ..progress import Progress
from . import columns
from .values import codes_of

# Without an id, more rows than this at the time of another row mean that several things move.
MOST_SIMULTANEOUS = 0.2
ID_WORDS = {"id", "identifier", "name", "track", "route", "plate"}


def guess_ids(frame: pd.DataFrame, t: Floats | None, progress: Progress) -> list[str]:
    """A trip's id, with its vehicle's if trip ids repeat across vehicles; else a mover's id."""
    filled = [name for name in frame.columns if frame[name].notna().any()]
    trips, movers = (columns.matching(filled, names) for names in (columns.TRIP, columns.MOVER))
    others = [
        name
        for name in filled
        if name not in trips + movers and _is_named_like_an_id(name) and _groups_rows(frame[name])
    ]
    others.sort(key=lambda name: columns.plain(name) != "id")
    candidates = trips + movers + [name for name in others if _follows_movers(frame[name], t)]
    if not candidates:
        _refuse_mixed_movers(frame, t)
        progress.warn("No column is named like an id (ID_FIELD), so all rows are one trajectory.")
        return []

    chosen = candidates[:1]
    if trips and movers and trips[0] != "trajectory_id":
        trip, mover = codes_of(frame[trips[0]]), codes_of(frame[movers[0]])
        named = frame[movers[0]].notna().to_numpy()
        if _distinct(trip[named], mover[named]) > len(pd.unique(trip[named])):
            chosen = [movers[0], trips[0]]
    rest = [name for name in candidates if name not in chosen and name != "source_id"]
    progress.info(
        f"Took the ids from {' and '.join(map(repr, chosen))}."
        + (f" {columns.listed(rest)} could also be the id: set ID_FIELD to choose." if rest else "")
    )
    return chosen


def _is_named_like_an_id(name: str) -> bool:
    last = (columns.words(name) or [""])[-1]
    return last in ID_WORDS or (last.endswith("id") and not last.endswith(("valid", "grid")))


def _groups_rows(column: pd.Series) -> bool:
    """Mostly filled, and with values that repeat, as a row's own number does not."""
    return column.notna().mean() > 0.5 and codes_of(column).max() + 1 <= len(column) / 2


def _follows_movers(column: pd.Series, t: Floats | None) -> bool:
    """False for a vaguely named column that changes along one mover's path, as a street does.

    That shows as values that keep taking turns although no two rows share a time.
    """
    if columns.plain(str(column.name)) == "id":
        return True
    codes = codes_of(column)
    runs = np.count_nonzero(np.diff(codes)) + 1
    if runs == codes.max() + 1:
        return True
    return t is not None and (runs > len(codes) / 3 or _simultaneous(t) > MOST_SIMULTANEOUS)


def _refuse_mixed_movers(frame: pd.DataFrame, t: Floats | None) -> None:
    if t is None or _simultaneous(t) <= MOST_SIMULTANEOUS:
        return
    moment = pd.factorize(t, use_na_sentinel=False)[0]
    parting = [
        name
        for name in frame.columns
        if _groups_rows(frame[name])
        and _distinct(moment, codes_of(frame[name])) > (1 - MOST_SIMULTANEOUS / 4) * len(t)
    ]
    if parting:
        raise InputError(
            "Many rows share their time, so the table seems to hold several trajectories. Set "
            f"ID_FIELD to the column that tells them apart, perhaps {columns.listed(parting)}."
        )


def _simultaneous(t: Floats) -> float:
    """The share of rows whose time an earlier row has."""
    known = t[~np.isnan(t)]
    return 1 - len(pd.unique(known)) / len(known) if len(known) else 0


def _distinct(first: Ints, second: Ints) -> int:
    return len(pd.unique(first * (second.max(initial=0) + 1) + second))
