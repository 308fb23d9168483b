"""Which columns say what trajectory a row belongs to: names propose, and the movement decides."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...arrays import Ints
from ...errors import InputError
from ...progress import Progress
from . import columns
from .movement import Paths, median, within
from .movers import could_be_ids, is_all_zero, mover_fields, real_ids
from .values import as_text, codes_of

ID_WORDS = {"id", "identifier", "name", "track", "route", "plate", "serial"}
# The ids of what a mover passes, sees or sends.
OTHER_THINGS = re.compile(
    ".*(sat(ellite)?|cell|stop|station|street|road|zone|area|place|poi|link|edge|node|status|"
    "type|event|message|profile)(id|name)|.*(valid|grid)"
)
# A true id makes steps at least this many times shorter than the leaps that it takes out.
CLEARLY = 3

Names = tuple[str, ...]


def guess_ids(frame: pd.DataFrame, file: Ints, paths: Paths, progress: Progress) -> list[Names]:
    """The `id_column`s that together tell the trajectories apart. There may be none."""
    trips, movers = (
        [name for name in names if could_be_ids(frame[name]) and _is_borne_out(paths, frame[name])]
        for names in (columns.matching(frame.columns, columns.TRIP), mover_fields(frame.columns))
    )
    movers.sort(key=lambda name: is_all_zero(frame[name]))
    candidates = sorted(trips + movers, key=lambda name: not paths.parted(frame[name]).repeats())
    if trips[:1] == ["trajectory_id"]:
        chosen: list[Names] = [("trajectory_id",)]
    elif candidates:
        chosen = _from_names(frame, file, candidates[0], movers, paths)
    else:
        candidates = _from_paths(frame, paths)
        chosen = [(name,) for name in candidates[:1]]
    if not chosen:
        progress.info("No column is named like an id (ID_FIELD), so all rows are one trajectory.")
        return []
    names = [own[0] for own in chosen]
    rest = [name for name in candidates if name not in names]
    progress.info(
        f"Took the ids from {' and '.join(map(repr, names))}."
        + (f" {columns.listed(rest)} could also be the id: set ID_FIELD to choose." if rest else "")
    )
    return chosen


def _from_names(
    frame: pd.DataFrame, file: Ints, best: str, movers: list[str], paths: Paths
) -> list[Names]:
    """The best named column, with another if movers would otherwise share an id."""
    if best not in movers and movers:
        mover = id_column(frame, tuple(movers))
        named = mover.notna().to_numpy()
        trip, codes = within(file, frame[best])[named], codes_of(mover)[named]
        mover_of_trip = np.zeros(trip.max() + 1, np.int64)
        mover_of_trip[trip] = codes
        return [tuple(movers), (best,)] if (mover_of_trip[trip] != codes).any() else [(best,)]
    names = tuple(movers[movers.index(best) :]) if movers else (best,)
    column = id_column(frame, names)
    parted = paths.parted(column)
    is_one_value = not paths.codes(column).any()
    others = [name for name in frame if is_one_value and _is_named_like_an_id(name)]
    for other in (name for name in movers + others if name != best):
        if _untangles(parted, frame[other]):
            return [(other,)] if is_one_value else [names, (other,)]
    return [names]


def _is_borne_out(paths: Paths, column: pd.Series) -> bool:
    """A "unit" may be a measurement's, and a "device" the source of a fix."""
    is_ambiguous = columns.plain(str(column.name)) in ("unit", "device")
    return not is_ambiguous or _leaps_back(paths) or _changes_at_breaks(paths, column)


def id_column(frame: pd.DataFrame, movers: Names) -> pd.Series:
    """The first column, with the next ones' values where it says N/A: a collar for its animal."""
    column = frame[movers[0]]
    if len(movers) == 1 or not real_ids(column.drop_duplicates()).null_count:
        return column
    merged = pc.coalesce(*(real_ids(frame[name]) for name in movers), as_text(column))
    return merged.dictionary_encode().to_pandas().rename(column.name)


def _from_paths(frame: pd.DataFrame, paths: Paths) -> list[str]:
    """Columns vaguely named like ids that change where the path breaks, best first."""
    named = [name for name in frame if _is_named_like_an_id(name) and could_be_ids(frame[name])]
    parted = {name: paths.parted(frame[name]) for name in named}
    suitable = [name for name in named if parted[name].repeats()]
    suitable.sort(key=lambda name: (columns.plain(name) != "id", parted[name].length()))
    if untangling := [name for name in suitable if _untangles(paths, frame[name])]:
        return untangling
    if _leaps_back(paths) and (others := [n for n in frame if _untangles(paths, frame[n])]):
        if len(others) == 1 and others[0].startswith(columns.UNNAMED):
            return others
        raise InputError(
            "The rows leap back and forth, so the table seems to hold several trajectories. Set "
            f"ID_FIELD to the column that tells them apart, perhaps {columns.listed(others)}."
        )
    return [name for name in suitable if _changes_at_breaks(paths, frame[name])]


def _untangles(paths: Paths, column: pd.Series) -> bool:
    """Whether parting the rows by a column takes out leaps that a good share of the steps make."""
    parted = paths.parted(column)
    if not parted.repeats() or not len(after := parted.steps()[0]):
        return False
    return bool(CLEARLY * np.percentile(after, 80) < np.percentile(paths.steps()[0], 80))


def _leaps_back(paths: Paths) -> bool:
    """Whether many steps turn back, as they do between movers and not along a way."""
    steps = np.diff(paths.place[np.lexsort((paths.t, paths.group))])
    turns = (steps[1:] * steps[:-1].conj()).real
    return int((turns < 0).sum()) > len(turns) / 10 or len(turns) < 10


def _changes_at_breaks(paths: Paths, column: pd.Series) -> bool:
    """A true id changes at a leap or a pause, or between movers that report at one moment."""
    parted = paths.parted(column)
    (leaps, pauses), (steps, seconds) = paths.steps(column), parted.steps()
    if not len(leaps):
        return True
    turn = median(seconds) / len(np.unique(parted.group))
    if (pauses < turn / 10).mean() > 1 / CLEARLY:
        return True
    is_break = median(leaps) > CLEARLY * median(steps) or median(pauses) > CLEARLY * median(seconds)
    is_plain = columns.plain(str(column.name)) in ID_WORDS
    return (is_break or is_plain) and parted.length() <= 1.001 * paths.length()


def _is_named_like_an_id(name: str) -> bool:
    words = columns.words(name) or ("",)
    is_id = words[-1] in ID_WORDS or words[-1].endswith("id") or words[0] == "id"
    return is_id and not OTHER_THINGS.fullmatch(columns.plain(name))
