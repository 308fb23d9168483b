"""Who made each trip, and the groups that a field sorts the trips into."""

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from .polylines import INTERPOLATED
from .tracks import Tracks


def known_movers(tracks: Tracks) -> Ints:
    """A number from 0 for each trip's `mover_id`, or -1 where the input does not tell it."""
    if "mover_id" not in tracks.table:
        return np.full(len(tracks), -1, np.int64)
    return pd.factorize(tracks.table["mover_id"])[0].astype(np.int64)


def movers(tracks: Tracks) -> Ints:
    """A number from 0 for each trip's mover. Where that is unknown, each recording is one."""
    known = known_movers(tracks)
    recording = pd.factorize(tracks.table["source_id"], use_na_sentinel=False)[0]
    return np.where(known >= 0, known, known.max(initial=-1) + 1 + recording)


def groups(tracks: Tracks, field: str | None) -> tuple[Ints, pd.DataFrame]:
    """Each trip's group, and a row a group with its value of `field`. NULL is a group too.

    A field of the points counts by its first value in the trip. With no field, all are one group.
    """
    if field is None:
        return np.zeros(len(tracks), np.int64), pd.DataFrame(index=[0])
    of_points = tracks.source.attributes if tracks.source else pd.DataFrame()
    if field in tracks.table:
        values = tracks.table[field]
    elif field in of_points:
        values = of_points[field].take(tracks.row).reset_index(drop=True)
        values = values.where(tracks.row != INTERPOLATED).groupby(tracks.owner).first()
    else:
        fields = ", ".join(map(str, [*tracks.table, *of_points]))
        raise InputError(f"The input has no field '{field}'. For GROUP_FIELD use one of {fields}.")
    group, names = pd.factorize(values, sort=True, use_na_sentinel=False)
    return group.astype(np.int64), pd.DataFrame({field: names})
