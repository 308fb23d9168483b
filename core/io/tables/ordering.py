"""Puts a table's rows in order: by track, then by time, then by a field, then as they stand."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...arrays import Floats, Ints, offsets_from
from ...blocks import blocks
from ...progress import Progress
from . import columns
from .values import as_numbers, as_text, spells


def ordered_rows(
    frame: pd.DataFrame,
    track: Ints,
    t: Floats | None,
    order_field: str | None,
    left_out: Counter[str],
    progress: Progress,
) -> Ints:
    """The rows to use. The others are counted in `left_out`."""
    names, rows = list(frame.columns), np.arange(len(frame))
    if visible := columns.lookup(names, "visible"):
        hidden = spells(frame[visible], "false")
        left_out["rows marked as not visible"] = int(hidden.sum())
        rows = rows[~hidden]
    if order_field:
        ranks = _ranks(frame[columns.require(names, order_field, "ORDER_FIELD")])
    progress(0.2)
    rows = rows[_stable_order(track[rows], progress.part(0.2, 0.5))]
    if order_field:
        _sort_within_tracks(rows, track, ranks, progress.part(0.5, 0.7))
    if t is None:
        return rows
    # A row without a time keeps its place among rows that are in order, and has none otherwise.
    unknown = np.isnan(t)
    if unknown.any():
        timed = rows[~unknown[rows]]
        falls = (np.diff(t[timed]) < 0) & (np.diff(track[timed]) == 0)
        lost = (np.isin(track, track[timed[1:][falls]]) & unknown)[rows]
        left_out["unsorted rows with no time"] = int(lost.sum())
        rows = rows[~lost]
    _sort_within_tracks(rows, track, t, progress.part(0.7, 1))
    return rows


def _stable_order(track: Ints, progress: Progress) -> Ints | slice:
    """Sixteen bits at a time, which numpy sorts in linear time."""
    if not (track[1:] < track[:-1]).any():
        return slice(None)
    order = np.argsort(track.astype(np.uint16), kind="stable")
    progress(0.5)
    if track.max() >> 16:
        order = order[np.argsort((track[order] >> 16).astype(np.uint16), kind="stable")]
    return order


def _sort_within_tracks(rows: Ints, track: Ints, key: Floats, progress: Progress) -> None:
    """Sort, in place, the rows of each track in which `key` falls."""
    offsets = offsets_from(np.bincount(track[rows]))
    for first, end in blocks(offsets, progress):
        part = rows[offsets[first] : offsets[end]]
        owner, keys = track[part], key[part]
        falls = (keys[1:] < keys[:-1]) & (owner[1:] == owner[:-1])
        moved = np.flatnonzero(np.isin(owner, owner[1:][falls]))
        part[moved] = part[moved[np.lexsort((keys[moved], owner[moved]))]]


def _ranks(column: pd.Series) -> Floats:
    """Numbers that sort as the column should: "10" comes after "9"."""
    numbers = as_numbers(column)
    if np.isfinite(numbers).sum() >= column.notna().sum() / 2:
        return np.nan_to_num(numbers, nan=np.inf)
    return pc.rank(as_text(column), tiebreaker="min").to_numpy().astype(np.float64)
