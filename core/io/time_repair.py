"""Makes each track's times rise, or be unknown throughout."""

import time

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..columns import is_uniform
from ..model.polylines import Polylines
from ..model.tracks import Tracks
from ..progress import Progress
from .tables import columns

FASTEST_SAMPLING = 1e-3  # seconds
WEEK = 7 * 86400
# GPS counts weeks in ten bits, and old receivers fall back by that many.
ROLLOVER = 1024 * WEEK
LEAP = 260 * WEEK  # five years

FILLED = "Points without a usable time were timed from their neighbours in {}."
UNTIMED = "Most points have no time in {}, so no times are used there."
FROZEN = "The clock stands still in {}, so no times are used there."
SORTED = "Points were put in order of time in {}."
SHIFTED = "The clock steps back in {}. The order was kept and the later times moved forward."
ROLLED_OVER = (
    "The clock is out by 1,024 weeks in part of {}, a known fault of GPS. It was put right."
)
UNSET = "The clock leaps years while the path runs on in {}. The odd times were dropped."
LEAPS = "The times leap five years or more in {}. They were kept, so check them."


def settle_clocks(tracks: Tracks, progress: Progress) -> None:
    """Mend, in place, the tracks whose times have holes or fall, and say what was done."""
    (faulty,) = tracks.by_parts(_faulty, progress.part(0, 0))
    mended: dict[str, list[int]] = {}
    for track in np.flatnonzero(faulty).tolist():
        progress(track / len(tracks))
        for repair in _mend(tracks, slice(*tracks.offsets[track : track + 2])):
            mended.setdefault(repair, []).append(track)
    for repair, chosen in mended.items():
        names = columns.listed(tracks.table["trajectory_id"].iloc[chosen].tolist(), most=3)
        progress.warn(repair.format(f"{len(chosen):,} of the trajectories ({names})"))


def _faulty(lines: Polylines) -> list[Bools]:
    t, starts = lines.t, lines.offsets[:-1]
    unknown = lines.sums(np.isnan(t))
    falls = np.r_[False, t[1:] < t[:-1]]
    falls[starts] = False
    faulty = np.logical_or.reduceat(falls, starts) | (unknown > 0) & (unknown < lines.counts)
    faulty |= np.logical_or.reduceat(_leaps(t, starts), starts)
    return [faulty | _is_frozen(lines.end_times - lines.start_times, lines.counts)]


def _mend(tracks: Tracks, run: slice) -> set[str]:
    t, repairs = tracks.t[run], _mend_leaps(tracks, run)
    known = np.flatnonzero(~np.isnan(t))
    if len(known) < max(len(t) / 2, 2):
        t[:] = np.nan
        return {UNTIMED}
    if _is_frozen(np.ptp(t[known]), len(known)):
        if not np.ptp(tracks.x[run]) + np.ptp(tracks.y[run]):
            t[:] = t[known[0]]
            return set()
        t[:] = np.nan
        return {FROZEN}

    if (np.diff(t[known]) < 0).any():
        # Either the order or the clock is wrong. The wrong order makes the longer path.
        order = known[np.argsort(t[known], kind="stable")]
        if _length(tracks, run, order) <= 1.001 * _length(tracks, run, known):
            _reorder(tracks, run, known, order)
            repairs.add(SORTED)
        else:
            known = known[~_strays(t[known])]
            steps = np.diff(t[known])
            if (steps < 0).any():
                t[known[1:]] += np.cumsum(np.where(steps < 0, _usual(steps) - steps, 0))
                repairs.add(SHIFTED)

    if len(known) < len(t):
        index = np.arange(len(t))
        outside = index - np.clip(index, known[0], known[-1])
        t[:] = np.interp(index, known, t[known]) + outside * _usual(np.diff(t[known]))
        repairs.add(FILLED)
    return repairs


def _leaps(t: Floats, starts: Ints) -> Bools:
    leaps = np.r_[False, np.diff(t) > LEAP]
    leaps[starts] = False
    return leaps


def _mend_leaps(tracks: Tracks, run: slice) -> set[str]:
    """Times that lie years from the latest possible ones are moved to them, or made unknown."""
    t, repairs = tracks.t[run], set[str]()
    moments = np.sort(t[~np.isnan(t)])
    eras = np.split(moments, np.flatnonzero(np.diff(moments) > LEAP) + 1)
    if len(eras) == 1:
        return repairs
    true = next((era for era in reversed(eras) if era[0] < time.time() + WEEK), eras[0])
    as_recorded = np.argsort(tracks.row[run])
    steps = np.hypot(*(np.diff(axis[run][as_recorded]) for axis in (tracks.x, tracks.y)))
    is_leap = np.abs(np.diff(t[as_recorded])) > LEAP
    runs_on = steps[is_leap].max(initial=0) <= 2 * steps[~is_leap].max(initial=0)
    for era in (era for era in eras if era is not true):
        own = (t >= era[0]) & (t <= era[-1])
        shift = round((true[0] - era[0]) / ROLLOVER) * ROLLOVER
        if true[0] - WEEK < era[-1] + shift and era[0] + shift < true[-1] + WEEK:
            t[own] += shift
            repairs.add(ROLLED_OVER)
        elif runs_on and era[-1] - era[0] < WEEK and len(era) <= len(true):
            t[own] = np.nan
            repairs.add(UNSET)
        else:
            repairs.add(LEAPS)
    if repairs != {LEAPS}:  # a table's rows were sorted by the wrong times
        order = as_recorded if UNSET in repairs else np.argsort(t, kind="stable")
        _reorder(tracks, run, np.arange(len(t)), order)
    return repairs


def _reorder(tracks: Tracks, run: slice, places: Ints, order: Ints) -> None:
    for column in (tracks.x, tracks.y, tracks.t, tracks.z, tracks.row):
        if not is_uniform(column):
            column[run][places] = column[run][order]


def _strays(t: Floats) -> Bools:
    """Single times that are out of line with the times on both sides."""
    before, after = np.r_[-np.inf, t[:-1]], np.r_[t[1:], np.inf]
    ahead = (t > after) & (before <= after) & (t > np.r_[t[2:], np.inf, np.inf])
    behind = (t < before) & (before <= after)
    return ahead | behind & ~np.r_[False, ahead[:-1]]


def _usual(steps: Floats) -> float:
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0


def _is_frozen(duration: Floats | float, count: Ints | int) -> Bools | bool:
    """Planners and converters stamp every point with the moment of export."""
    return (count > 2) & (duration < FASTEST_SAMPLING * (count - 1) / 2)


def _length(tracks: Tracks, run: slice, order: Ints) -> float:
    return np.hypot(np.diff(tracks.x[run][order]), np.diff(tracks.y[run][order])).sum()
