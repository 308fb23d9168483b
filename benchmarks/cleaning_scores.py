"""How well cleaning did against a known truth. The tests hold it to the same scores."""

from collections import Counter

import numpy as np
import pandas as pd
import shapely

from ..core.cleaning.pipeline import clean, fill_gaps
from ..core.model.tracks import INTERPOLATED, Tracks
from ..core.simulation.city import Simulation

LEAST_OVERLAP = 0.5
MARGIN = 6  # fixes left either side of a hidden stretch


def tally(simulation: Simulation) -> Counter[str]:
    """Counts from cleaning with default settings, to be added up and given to `scores`."""
    cleaned = clean(simulation.tracks)
    kept = np.isin(simulation.tracks.row, cleaned.tracks.row)
    good = ~simulation.spike & ~simulation.stopped
    source = dict(cleaned.tracks.table[["trajectory_id", "source_id"]].to_numpy())
    found = cleaned.stops.assign(trajectory_id=cleaned.stops["trajectory_id"].map(source))
    pairs = found.merge(simulation.stops, on="trajectory_id")
    start = pairs["start_time"].to_numpy("datetime64[ms]").astype(float) / 1000
    end = start + pairs["duration_s"]
    both = np.minimum(end, pairs["end"]) - np.maximum(start, pairs["start"])
    either = np.maximum(end, pairs["end"]) - np.minimum(start, pairs["start"])
    # Sharing more than half of their joint time makes the matching one to one.
    return Counter(
        matched=int((both > LEAST_OVERLAP * either).sum()),
        stops=len(found) + len(simulation.stops),
        spikes=int(simulation.spike.sum()),
        spikes_removed=int((simulation.spike & ~kept).sum()),
        good=int(good.sum()),
        good_removed=int((good & ~kept).sum()),
    )


def scores(counts: Counter[str]) -> tuple[float, float, float]:
    """Stop F1, the share of spikes removed, and the share of good moving fixes removed."""
    return (
        2 * counts["matched"] / counts["stops"],
        counts["spikes_removed"] / counts["spikes"],
        counts["good_removed"] / counts["good"],
    )


def fill_errors(tracks: Tracks, hidden: int) -> pd.DataFrame:
    """Hide this many fixes of each trip and fill the gap.

    A row has the gap's `length` and, for each fill, the hidden fixes' mean metres from the line.
    """
    tracks = tracks.take(tracks.counts > hidden + 2 * MARGIN)
    starts = np.random.default_rng(0).integers(MARGIN, tracks.counts - hidden - MARGIN)
    points = (tracks.offsets[:-1] + starts)[:, None] + np.arange(hidden)
    shown = np.ones(len(tracks.x), bool)
    shown[points] = False
    before, gappy = np.cumsum(shown)[points[:, 0]] - 1, tracks.keep(shown)
    truth = shapely.points(tracks.x[points], tracks.y[points])
    errors = {"length": gappy.steps()[before + 1]}
    for fill in ("headings", "straight"):
        filled = fill_gaps(gappy, min_gap=1, max_gap=np.inf, fill=fill).tracks
        recorded = np.flatnonzero(filled.row != INTERPOLATED)
        bridges = [
            shapely.linestrings(filled.x[a : b + 1], filled.y[a : b + 1])
            for a, b in zip(recorded[before], recorded[before + 1], strict=True)
        ]
        errors[fill] = shapely.distance(truth, np.array(bridges)[:, None]).mean(axis=1)
    return pd.DataFrame(errors)
