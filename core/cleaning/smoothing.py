"""The one job that moves recorded points."""

from dataclasses import replace

import numpy as np

from ..arrays import run_of
from ..blocks import blocks
from ..io.given import TracksLike, as_tracks
from ..model.jitter import without_jitter
from ..model.polylines import INTERPOLATED
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress


def smooth(tracks: TracksLike, *, progress: Progress = UNWATCHED) -> Tracks:
    """Take the jitter out of positions. Every point stays, with its time and attributes.

    Each stretch is smoothed as much as its own noise needs. Clean ones, sparse ones and lines
    without times do not move. `progress` gets the fraction done and the log's messages.
    """
    tracks = as_tracks(tracks, progress)
    x, y, source = tracks.x.copy(), tracks.y.copy(), tracks.source
    if source is not None:
        source = replace(source, x=source.x.copy(), y=source.y.copy())
    count, metres = 0, 0.0
    for first, end in blocks(tracks.offsets, progress):
        run = slice(tracks.offsets[first], tracks.offsets[end])
        x[run], y[run] = without_jitter(tracks.part(first, end))
        shifts = np.hypot(x[run] - tracks.x[run], y[run] - tracks.y[run])
        moved = run.start + np.flatnonzero((shifts > 0) & (tracks.row[run] != INTERPOLATED))
        count, metres = count + len(moved), metres + shifts[moved - run.start].sum()
        if source is not None and len(moved):
            rows, track = tracks.row[moved], run_of(tracks.offsets, moved)
            source.x[rows], source.y[rows] = tracks.to_crs(x[moved], y[moved], track)
    if untimed := np.count_nonzero(~tracks.timed):
        progress.info(f"Trajectories without times, which smoothing needs: {untimed:,}.")
    progress.info(
        f"Points moved: {count:,} of {len(x):,}, by {metres / max(count, 1):.1f} m on average."
    )
    return replace(tracks, x=x, y=y, source=source)
