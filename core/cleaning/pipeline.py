"""The cleaning jobs, each a row of steps."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ..arrays import Bools
from ..blocks import each_block
from ..columns import is_uniform, stacked, uniform
from ..errors import Cancelled
from ..io.given import TracksLike, as_tracks
from ..keywords import Unpack, takes
from ..model.combine import reground
from ..model.tracks import Tracks
from ..progress import UNWATCHED, Progress
from ..remote.link import anywhere
from ..similarity.settings import Computing
from . import gaps
from .block import Block
from .findings import Findings
from .fixes.accuracy import drop_inaccurate
from .fixes.frozen import drop_frozen
from .fixes.movers import keep_believable
from .fixes.null_island import drop_null_island
from .fixes.repeated_times import make_times_rise
from .fixes.spikes import drop_spikes
from .jumps import cut_at_jumps
from .leftovers import drop_repeats, drop_scraps, drop_stationary, drop_tiny
from .raw import Raw
from .removals import Removing
from .result import Cleaned, assemble, joined
from .settings import Cleaning, CleaningOptions
from .split import checked_field, cut_at_termini, cut_trips, drop_between_trips, with_field
from .stops.marks import drop_stops, mark_stops

Step = Callable[[Block, Cleaning, Findings], Block]

BAD_FIXES = (
    drop_inaccurate,
    drop_null_island,
    make_times_rise,
    drop_frozen,
    keep_believable,
    drop_spikes,
)
LEFTOVERS = (drop_stationary, drop_repeats, drop_tiny)

SENTENCES = {
    "max_speed": "MAX_SPEED follows the speeds around each fix. Typically, a jump away and back "
    "at over {:.3g} m/s is removed as a spike.",
    "min_time": "MIN_TIME is {:g} s: standing still for less is not a stop.",
    "max_gap": "MAX_GAP follows each trajectory's time between fixes: typically {:,.0f} s.",
    "max_stop": "MAX_STOP follows each trajectory's time between fixes and its length: "
    "typically {:,.0f} s.",
    "min_gap": "MIN_GAP follows each trajectory's time between fixes: typically {:,.4g} s.",
    "min_points": "MIN_POINTS is {:g}.",
}


@takes(Cleaning, Computing)
def clean(
    tracks: TracksLike,
    *,
    scheduler: str | None = None,
    progress: Progress = UNWATCHED,
    **settings: Unpack[CleaningOptions],
) -> Cleaned:
    """Remove bad fixes, cut into trips, take out stops and leftovers, and fill the gaps."""
    tracks = as_tracks(tracks, progress)
    steps: tuple[Step, ...] = (
        *BAD_FIXES,
        mark_stops,
        cut_trips,
        drop_stops,
        cut_at_jumps,
        *LEFTOVERS,
        drop_scraps,
        partial(gaps.fill, most_invented=0.5),
    )
    return run(steps, tracks, Cleaning(**settings), progress)


@takes(Cleaning)
def split(
    tracks: TracksLike,
    *,
    max_gap: float | None = None,
    max_stop: float | None = None,
    split_field: str | None = None,
    at_termini: bool = False,
    min_time: float | None = None,
    stop_eps: float | None = None,
    min_points: int | None = None,
    progress: Progress = UNWATCHED,
) -> Cleaned:
    """Cut at gaps, long stops, termini and changes of a field. Points between trips go."""
    tracks = as_tracks(tracks, progress)
    steps = (mark_stops, cut_trips, drop_between_trips, drop_tiny)
    settings = Cleaning(
        max_gap=max_gap,
        max_stop=max_stop,
        split_field=split_field,
        at_termini=at_termini,
        min_time=min_time,
        stop_eps=stop_eps,
        min_points=min_points,
    )
    return run(steps, tracks, settings, progress)


@takes(Cleaning)
def remove_outliers(
    tracks: TracksLike,
    *,
    max_speed: float | None = None,
    min_points: int | None = None,
    progress: Progress = UNWATCHED,
) -> Cleaned:
    """Remove spikes, repeats, and stationary and tiny tracks."""
    tracks = as_tracks(tracks, progress)
    settings = Cleaning(max_speed=max_speed, min_points=min_points)
    return run((*BAD_FIXES, *LEFTOVERS), tracks, settings, progress)


@takes(Cleaning)
def find_stops(
    tracks: TracksLike,
    *,
    min_time: float | None = None,
    stop_eps: float | None = None,
    progress: Progress = UNWATCHED,
) -> Cleaned:
    """Find the stops, and remove their points except those on arriving and leaving."""
    tracks = as_tracks(tracks, progress)
    settings = Cleaning(min_time=min_time, stop_eps=stop_eps)
    return run((mark_stops, drop_stops), tracks, settings, progress)


@takes(Cleaning)
def fill_gaps(
    tracks: TracksLike,
    *,
    min_gap: float | None = None,
    max_gap: float | None = None,
    fill: str = Cleaning.fill,
    progress: Progress = UNWATCHED,
) -> Cleaned:
    """Interpolate across gaps longer than `min_gap` and up to `max_gap`."""
    tracks = as_tracks(tracks, progress)
    settings = Cleaning(min_gap=min_gap, max_gap=max_gap, fill=fill)
    return run((gaps.fill,), tracks, settings, progress)


def run(steps: Sequence[Step], tracks: Tracks, settings: Cleaning, progress: Progress) -> Cleaned:
    """Take each block of tracks through all the steps while it is in the processor's cache."""
    settings = checked_field(tracks, settings, progress)
    found, removing, stop = Findings(), Removing(), np.zeros(1, bool)

    work = anywhere(_cleaned, steps, settings, stop)

    def clean_block(first: int, end: int) -> tuple[list[np.ndarray], Findings]:
        return work.run(Raw.of(tracks, first, end, settings.split_field))

    def pieces() -> Iterator[list[np.ndarray]]:
        cleaning = progress.part(0, 0.8)
        for columns, own in each_block(tracks.offsets, clean_block, cleaning, work.threads):
            found.absorb(own)
            removing.add(own.removed)
            mover, counts, x, y, t, z, row = columns
            yield [mover, counts, x, y, t, z[:0] if is_uniform(tracks.z) else z, row]

    try:
        mover, counts, *columns = stacked(pieces())
    finally:
        stop[0] = True
    if is_uniform(tracks.z):
        columns[3] = uniform(tracks.z[0], counts.sum())
    trips = joined(tracks, mover, counts, columns)
    del columns
    trips = reground(trips, progress.part(0.8, 0.85))
    if settings.at_termini:
        trips, mover = cut_at_termini(trips, mover, found, progress.part(0.85, 1))
    cleaned = assemble(tracks, with_field(trips, settings.split_field), mover, found, removing)
    _report(tracks, cleaned, found, progress)
    progress(1.0)
    return cleaned


def _cleaned(
    steps: Sequence[Step], settings: Cleaning, stop: Bools, raw: Raw
) -> tuple[list[np.ndarray], Findings]:
    """Each line's mover and number of points, and then the points."""
    part, found = Block.of(raw, stop), Findings()
    for step in steps:
        if stop[0]:
            raise Cancelled
        part = step(part, settings, found) if len(part) else part
    return [part.mover, part.counts, *part.columns(slice(None))], found


def _report(raw: Tracks, cleaned: Cleaned, found: Findings, progress: Progress) -> None:
    if untimed := np.count_nonzero(~raw.timed):
        progress.info(
            f"Trajectories without times: {untimed:,}. Spikes, stops and gaps need times, "
            "so those steps skipped them."
        )
    for name, value in cleaned.chosen.items():
        progress.info(SENTENCES[name].format(value))
    if found.stops:
        progress.info(f"Stops found: {len(cleaned.stops):,}.")
    for note, count in found.notes.items():
        if count:
            progress.info(f"{note}: {count:,}.")
    if reasons := cleaned.removals.counts:
        listed = "; ".join(f"{reason} {count:,}" for reason, count in reasons.most_common())
        progress.info(f"Points removed, by reason: {listed}.")
    progress.info(
        f"{cleaned.points_in:,} points in - {cleaned.points_removed:,} removed + "
        f"{cleaned.points_added:,} added = {cleaned.points_out:,} out. "
        f"Trajectories: {len(raw):,} in, {len(cleaned.tracks):,} out."
    )
    if len(raw) and not len(cleaned.tracks):
        progress.warn("No trajectory is left: each one stays in one place or has too few points.")
