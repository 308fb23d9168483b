"""What the trips' visits add up to on each stretch."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, offsets_from
from ..progress import Progress
from .matching import Visits

BAND = 2_000_000  # visits


def distinct(group: Ints, member: Ints, groups: int) -> Ints:
    """How many different members each group has. Both are numbered from 0."""
    pairs = pd.unique(member.astype(np.int64) * groups + group)
    return np.bincount(pairs % max(groups, 1), minlength=groups).astype(np.int64)


def bands(row: Ints, rows: int, progress: Progress) -> Iterator[tuple[Ints, Ints, int, Progress]]:
    """A few rows at a time: their visits, the row of each among them, and their number."""
    offsets = offsets_from(np.bincount(row, minlength=rows))
    starts = offsets.searchsorted(np.arange(BAND, len(row), BAND)).tolist()
    cuts = [0, *sorted({*starts, rows})]
    for done, (first, end) in enumerate(pairwise(cuts)):
        progress(done / (len(cuts) - 1))
        chosen = np.flatnonzero((row >= first) & (row < end))
        part = progress.part(done / (len(cuts) - 1), (done + 1) / (len(cuts) - 1))
        yield chosen, row[chosen] - first, end - first, part


def count(row: Ints, rows: int, visits: Visits, mover: Ints, progress: Progress) -> pd.DataFrame:
    """The figures of `rows` rows, given the `row` of each visit and the `mover` of each trip."""
    tables = [
        _figures(own, size, visits.take(chosen), mover, part)
        for chosen, own, size, part in bands(row, rows, progress)
    ]
    return pd.concat(tables, ignore_index=True)


def _figures(row: Ints, rows: int, visits: Visits, mover: Ints, progress: Progress) -> pd.DataFrame:
    trip, forward, seconds = visits.trip, visits.forward, visits.end_time - visits.start_time
    speed = visits.metres / np.where(seconds > 0, seconds, np.nan)
    figures = {
        "trips": lambda: distinct(row, trip, rows),
        "trips_forward": lambda: distinct(row[forward], trip[forward], rows),
        "trips_backward": lambda: distinct(row[~forward], trip[~forward], rows),
        "passes": lambda: np.bincount(row, minlength=rows).astype(np.int64),
        "movers": lambda: distinct(row, mover[trip], rows),
        "typical_speed": lambda: _medians(row, speed, rows),
        "speed_forward": lambda: _medians(row[forward], speed[forward], rows),
        "speed_backward": lambda: _medians(row[~forward], speed[~forward], rows),
    }
    table = {}
    for done, (name, figure) in enumerate(figures.items()):
        progress(done / len(figures))
        table[name] = figure()
    return pd.DataFrame(table)


def _medians(group: Ints, values: Floats, groups: int) -> Floats:
    return pd.Series(values).groupby(group).median().reindex(range(groups)).to_numpy()
