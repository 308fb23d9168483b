"""What the trips' visits add up to on each stretch."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..progress import Progress
from .matching import Visits


def distinct(group: Ints, member: Ints, groups: int) -> Ints:
    """How many different members each group has. Both are numbered from 0."""
    pairs = pd.unique(member.astype(np.int64) * groups + group)
    return np.bincount(pairs % max(groups, 1), minlength=groups).astype(np.int64)


def count(row: Ints, rows: int, visits: Visits, mover: Ints, progress: Progress) -> pd.DataFrame:
    """The figures of `rows` rows, given the `row` of each visit and the `mover` of each trip."""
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
