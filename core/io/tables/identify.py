"""Guesses which columns of a table of points say what trajectory a row belongs to."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...errors import InputError
from ...progress import Progress
from . import columns
from .values import codes_of

ID_WORDS = {"id", "identifier", "name", "track", "route", "plate"}
SAMPLE = 50_000


def guess_ids(
    frame: pd.DataFrame, x: Floats, y: Floats, t: Floats | None, progress: Progress
) -> list[str]:
    """A trip's id, with its vehicle's if trip ids repeat across vehicles; else a mover's id."""
    filled = [name for name in frame.columns if frame[name].notna().any()]
    trips, movers = (columns.matching(filled, names) for names in (columns.TRIP, columns.MOVER))
    candidates = trips + movers or _guess_from_paths(frame[filled], x, y, t)
    if not candidates:
        progress.info("No column is named like an id (ID_FIELD), so all rows are one trajectory.")
        return []

    chosen = candidates[:1]
    if trips and movers and trips[0] != "trajectory_id":
        named = frame[movers[0]].notna().to_numpy()
        trip, mover = (codes_of(frame[name])[named] for name in (trips[0], movers[0]))
        progress(0.5)
        mover_of_trip = np.zeros(trip.max() + 1, np.int64)
        mover_of_trip[trip] = mover
        if (mover_of_trip[trip] != mover).any():
            chosen = [movers[0], trips[0]]
    rest = [name for name in candidates if name not in chosen]
    progress.info(
        f"Took the ids from {' and '.join(map(repr, chosen))}."
        + (f" {columns.listed(rest)} could also be the id: set ID_FIELD to choose." if rest else "")
    )
    return chosen


def _guess_from_paths(frame: pd.DataFrame, x: Floats, y: Floats, t: Floats | None) -> list[str]:
    """Columns vaguely named like ids, best first, if parting the rows by them shortens the path.

    A true id takes out the leaps between movers. A street's name or a status adds leaps.
    """
    rows = _earliest(np.isfinite(x + y), t)
    x, y, sample = x[rows], y[rows], frame.iloc[rows]
    together = _steps(x, y, np.zeros(len(rows), np.int64))
    groups = {name: codes_of(sample[name]) for name in sample.columns if len(together)}
    parted = {name: _steps(x, y, codes) for name, codes in groups.items()}
    # A row's own number leaves no steps, but it does not repeat.
    ranked = [name for name in parted if len(parted[name]) >= len(rows) / 2]
    ranked.sort(key=lambda name: (columns.plain(name) != "id", parted[name].sum()))

    untangling = [n for n in ranked if _long_step(parted[n]) < _long_step(together) / 3]
    suitable = untangling or [n for n in ranked if parted[n].sum() <= together.sum() * 1.001]
    named = [name for name in suitable if _is_named_like_an_id(name)]
    if untangling and not named:
        raise InputError(
            "The rows leap back and forth, so the table seems to hold several trajectories. Set "
            f"ID_FIELD to the column that tells them apart, perhaps {columns.listed(untangling)}."
        )
    return named


def _earliest(usable: np.ndarray, t: Floats | None) -> Ints:
    """The first usable rows, in order of time."""
    if t is None or np.isnan(t).all():
        return np.flatnonzero(usable)[:SAMPLE]
    rows = np.flatnonzero(usable & ~np.isnan(t))
    if len(rows) > SAMPLE:
        rows = np.sort(rows[np.argpartition(t[rows], SAMPLE)[:SAMPLE]])
    return rows[np.argsort(t[rows], kind="stable")]


def _steps(x: Floats, y: Floats, group: Ints) -> Floats:
    order = np.argsort(group, kind="stable")
    return np.hypot(np.diff(x[order]), np.diff(y[order]))[np.diff(group[order]) == 0]


def _long_step(steps: Floats) -> float:
    return float(np.percentile(steps, 80))


def _is_named_like_an_id(name: str) -> bool:
    last = (columns.words(name) or [""])[-1]
    return last in ID_WORDS or (last.endswith("id") and not last.endswith(("valid", "grid")))
