"""How large a track is, in the unit of the measure that compares it."""

import numpy as np

from ..arrays import Floats
from ..model.tracks import Tracks
from ..similarity.measures.measure import measure_of
from ..similarity.settings import Comparison

SHARE_SIZE = 3.0  # under LCSS and EDR, where trips with nothing in common are 1 apart
DAY_SPAN = 4 * 3600  # seconds; with times of day, an hour counts like a quarter of the extent
CORNER_CUT = 0.3  # how far a track may stray from the true path, in steps between its fixes
LEAST_SIZE = 1e-6


def worded(distance: float, comparison: Comparison) -> str:
    """A distance for a sentence."""
    measure = measure_of(comparison)
    digits = f"{distance:,.0f}" if distance >= 1000 else f"{distance:.3g}"
    return digits if measure.is_sum or measure.is_share else f"{digits} m"


def sizes(tracks: Tracks, comparison: Comparison) -> Floats:
    """What a distance from each track is large or small against. Raw sums dwarf it."""
    measure = measure_of(comparison)
    if measure.is_share:
        return np.full(len(tracks), SHARE_SIZE)
    size = tracks.extents() * measure.stretch
    if measure.weighs_time and comparison.time_origin == "day":
        # Leaving later shows as the ground covered meanwhile, which would dwarf a short trip.
        durations = np.maximum(np.nan_to_num(tracks.end_times - tracks.start_times), 1)
        size *= 1 + comparison.time_weight / (1 + comparison.time_weight) * DAY_SPAN / durations
    return np.maximum(size, LEAST_SIZE)


def blurs(tracks: Tracks, comparison: Comparison) -> Floats:
    """The distance that each track's sampling alone can put between it and its true path."""
    measure = measure_of(comparison)
    if measure.is_share:
        return np.zeros(len(tracks))
    steps = tracks.lengths() / np.maximum(tracks.counts - 1, 1)
    return CORNER_CUT * steps * measure.stretch
