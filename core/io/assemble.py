"""Turns what was recorded into `Tracks`: the one place where their invariants are established."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Bools, Floats, Ints, offsets_from
from ..blocks import BLOCK_POINTS, blocks, by_blocks, by_slices
from ..columns import uniform
from ..errors import InputError
from ..model.ground import parse_crs, to_ground
from ..model.tracks import INTERPOLATED, Source, Tracks
from ..progress import UNWATCHED, Progress
from . import coordinates
from .recorded import IMPOSSIBLE, Recorded
from .schema import IDS
from .settings import Reading
from .tables.movers import with_movers
from .tables.values import as_text, codes_of
from .time_repair import settle_clocks

NO_ID = "(no id)"
LONE = "trajectories of a single point"


def assemble(recorded: Recorded, reading: Reading, progress: Progress) -> Tracks:
    """Takes over the arrays of `recorded`, and may change them."""
    x, y, crs, left_out = recorded.x, recorded.y, recorded.crs, recorded.left_out
    pa.default_memory_pool().release_unused()  # what reading the text has left behind
    progress(0)
    for sentence in reading.without_effect(recorded.applied):
        progress.warn(sentence)
    rows, counts = _usable_rows(recorded, coordinates.possible(x, y, crs), progress.part(0, 0))
    kept = np.flatnonzero(counts)
    offsets = offsets_from(counts[kept])

    def ordered(column: Floats | None) -> Floats:
        if column is not None and recorded.rows is None and len(rows) == len(x):
            return column
        return by_slices(
            len(rows),
            lambda run: [np.full(len(rows[run]), np.nan) if column is None else column[rows[run]]],
            progress.part(0, 0),
        )[0]

    east, north, t = map(ordered, (x, y, recorded.t))
    coordinates.refuse_degrees_as_metres(east, north, offsets, crs)
    coordinates.warn_if_swapped(east, north, crs, progress)
    if recorded.z is None and len(rows) > BLOCK_POINTS:
        z = uniform(np.nan, len(rows))
    else:
        z = ordered(recorded.z)
        z[(z > 1e30) | (z < -1e30)] = np.nan  # a format's mark for no value
    east, north, region, ground = to_ground(east, north, offsets, crs, progress.part(0, 0.7))
    progress(0.7)

    table = _with_ids(pd.DataFrame(recorded.table).iloc[kept].reset_index(drop=True))
    varying = {}
    for done, (name, values) in enumerate(recorded.attributes.items()):
        progress(0.7 + 0.2 * done / len(recorded.attributes))
        column = pd.Series(values, copy=False)
        if name not in table and _is_constant(column, rows, offsets):
            table[name] = column.iloc[rows[offsets[:-1]]].reset_index(drop=True)
        else:
            varying[name] = column
    table = with_movers(table, varying, rows, offsets)
    attributes = pd.DataFrame(varying, pd.RangeIndex(len(x)), copy=False)
    source = Source(x, y, attributes, ground, reading.zone_of_hours)
    tracks = Tracks(east, north, t, z, rows, offsets, _without_categories(table), region, source)

    progress(0.9)
    tracks = _on_earth(tracks, crs, left_out)
    settle_clocks(tracks, progress.part(0.9, 1))
    if recorded.interpolated is not None:
        flagged = recorded.interpolated
        (row,) = tracks.by_parts(lambda part: [np.where(flagged[part.row], INTERPOLATED, part.row)])
        tracks = replace(tracks, row=row)
    if +left_out:
        progress.warn(f"Left out: {_counted(left_out)}.")
    noun = "trajectory" if len(tracks) == 1 else "trajectories"
    progress.info(f"Read {len(tracks.x):,} points in {len(tracks):,} {noun}.")
    progress(1)
    return tracks


def _usable_rows(recorded: Recorded, usable: Bools, progress: Progress) -> tuple[Ints, Ints]:
    """The usable rows of the recordings that have at least two, and how many each has."""
    offsets, left_out = offsets_from(recorded.counts), recorded.left_out

    def of_block(first: int, end: int) -> tuple[Ints, Ints]:
        start, stop, counts = offsets[first], offsets[end], recorded.counts[first:end]
        rows = np.arange(start, stop) if recorded.rows is None else recorded.rows[start:stop]
        good = usable[rows]
        left = np.diff(offsets_from(good)[offsets_from(counts)])
        return rows[good & np.repeat(left > 1, counts)].astype(np.int64, copy=False), left

    rows, left = by_blocks(offsets, of_block, progress)
    left_out[IMPOSSIBLE] += int(offsets[-1] - left.sum())
    left_out[LONE] += int((left == 1).sum())
    if not (left > 1).any():
        found = f"only {_counted(left_out)}" if +left_out else "no points"
        remedy = " If the points belong together, check ID_FIELD." if left_out[LONE] > 2 else ""
        raise InputError(f"A trajectory needs two points, but the input has {found}.{remedy}")
    return rows, np.where(left > 1, left, 0)


def _on_earth(tracks: Tracks, crs: str, left_out: Counter[str]) -> Tracks:
    """Without the points that lie outside their projection."""
    placed = np.isfinite(tracks.x)
    if np.count_nonzero(placed) < len(placed) / 2:
        raise InputError(
            f"Most points lie outside the CRS {parse_crs(crs).name}. {coordinates.REMEDY}"
        )
    left_out[IMPOSSIBLE] += len(placed) - int(np.count_nonzero(placed))
    return tracks if placed.all() else tracks.keep(placed)


def _with_ids(table: pd.DataFrame) -> pd.DataFrame:
    """Ids as text, first. A repeat of "7" is "7#2", and its `source_id` stays "7"."""
    given = as_text(table["trajectory_id"]).fill_null(NO_ID)
    sources = given
    if "source_id" in table:
        sources = pc.coalesce(as_text(table["source_id"]), given)
    ids = given.to_pandas()
    taken = ids.duplicated()
    while taken.any():
        number = ids[taken].groupby(ids[taken]).cumcount() + 2
        ids[taken] += "#" + number.astype(str)
        # An id that the user typed has the right to its name.
        taken &= ids.duplicated(keep=False)
        taken &= ids.isin(ids[~taken]) | ids.duplicated()
    named = pd.DataFrame({"trajectory_id": ids, "source_id": sources.to_pandas()})
    return pd.concat([named, table.drop(columns=list(IDS), errors="ignore")], axis=1)


def _is_constant(column: pd.Series, rows: Ints, offsets: Ints) -> bool:
    """Whether each track has one value. A glance at the start rules out most columns."""

    def changes(start: int, stop: int) -> bool:
        codes = codes_of(column.iloc[rows[start:stop]])
        places = start + 1 + np.flatnonzero(codes[1:] != codes[:-1])
        return bool((offsets[offsets.searchsorted(places)] != places).any())

    runs = ((offsets[first], offsets[end]) for first, end in blocks(offsets, UNWATCHED))
    return not (changes(0, 1000) or any(changes(*run) for run in runs))


def _without_categories(table: pd.DataFrame) -> pd.DataFrame:
    for name in table.columns[table.dtypes == "category"]:
        table[name] = as_text(table[name]).to_pandas()
    return table


def _counted(left_out: Counter[str]) -> str:
    return "; ".join(f"{what} ({count:,})" for what, count in (+left_out).items())
