"""Section 5.2 of the SDTW paper, on simulated trips."""

import numpy as np
import shapely

from ...core.similarity.comparer import Comparer
from ...core.simulation.city import simulate_short_trips
from ..harness import print_table
from . import plots

TRIPS, QUERIES, MATCHES = 50_000, 200, 15
SPARSEST = 5  # a trip keeps every fix, or down to every fifth


def main():
    """The 15 nearest trips by SDTW and by DTW"""
    simulation = simulate_short_trips(TRIPS, 0, seed=1, extent=5_000)
    rng = np.random.default_rng(0)
    tracks = thinned(simulation.tracks, rng)
    paths = simulation.paths
    paths = shapely.linestrings(paths.x, paths.y, indices=paths.owner)
    queries = rng.choice(TRIPS, QUERIES, replace=False)

    figure, axes = plots.panels(["SDTW", "DTW"], sharex=True, sharey=True)
    rows = []
    for panel, measure in zip(axes, ("sdtw", "dtw"), strict=True):
        for spacing in (0, None):
            comparer = Comparer(tracks, measure=measure, spacing=spacing)
            matches, _ = comparer.nearest(queries, None, MATCHES)
            apart = shapely.frechet_distance(
                *(shapely.segmentize(paths[i], 50) for i in (queries[:, None], matches))
            )
            points = "as recorded" if spacing == 0 else "resampled"
            rows.append(
                (
                    f"{measure.upper()}, {points}",
                    f"{apart.mean():.0f}",
                    f"{apart.max(axis=1).mean():.0f}",
                )
            )
            if spacing == 0:
                draw(panel, tracks, queries[0], matches[0])
    print_table(["Fréchet distance of the true paths, m", "Mean match", "Worst match"], rows)
    plots.save(figure, "top15", "Simulated trips, compared as recorded")


def thinned(tracks, rng):
    """Mixed sampling rates, which the paper says SDTW copes with better."""
    place = np.arange(len(tracks.x)) - tracks.offsets[tracks.owner]
    kept = place % rng.integers(1, SPARSEST + 1, len(tracks))[tracks.owner] == 0
    kept[tracks.offsets[1:] - 1] = True
    return tracks.keep(kept)


def draw(panel, tracks, query, matches):
    lines = [
        panel.plot(*tracks.points(match).T[:2], color=plots.COLOURS[0], lw=1, alpha=0.6)
        for match in matches
    ]
    lines[0][0].set_label("Matches")
    panel.plot(*tracks.points(query).T[:2], color=plots.COLOURS[1], lw=2.5, label="Query")
    panel.set(aspect="equal", xlabel="Metres")
