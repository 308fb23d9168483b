"""The one job that moves recorded points."""

from dataclasses import replace

import numpy as np

from ..arrays import run_of
from ..blocks import by_blocks, by_slices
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
    source = given = tracks.source
    if given is not None:
        east, north = by_slices(
            len(given.x), lambda run: (given.x[run].copy(), given.y[run].copy())
        )
        source = replace(given, x=east, y=north)

    def smoothed(first: int, end: int) -> list[np.ndarray]:
        part = tracks.part(first, end)
        x, y = without_jitter(part) if len(part) else (part.x, part.y)
        shifts = np.hypot(x - part.x, y - part.y)
        moved = np.flatnonzero((shifts > 0) & (part.row != INTERPOLATED))
        if source is not None and len(moved):
            rows, track = part.row[moved], first + run_of(part.offsets, moved)
            source.x[rows], source.y[rows] = tracks.to_crs(x[moved], y[moved], track)
        return [x, y, shifts[moved]]

    x, y, shifts = by_blocks(tracks.offsets, smoothed, progress)
    count, metres = len(shifts), shifts.sum()
    if untimed := np.count_nonzero(~tracks.timed):
        progress.info(f"Trajectories without times, which smoothing needs: {untimed:,}.")
    progress.info(
        f"Points moved: {count:,} of {len(x):,}, by {metres / max(count, 1):.1f} m on average."
    )
    return replace(tracks, x=x, y=y, source=source)
