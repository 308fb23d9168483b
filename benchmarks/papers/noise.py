"""Section 5.4 of the SDTW paper."""

from dataclasses import replace

import numpy as np

from .. import known_routes as known
from ..harness import DATA, print_table
from . import plots
from .errors import SETS, WIDER_TOLERANCES, linkage_error, raw_comparer

RATES = np.arange(1, 11) / 10
REPEATS = 20
FARTHEST = 30  # five in six moved points then pass the paper's largest tolerance
CLASS_SIZE = 40  # at most; all of CROSS would take six times as long


def main():
    """Mean error rate under Ward, by the share of points moved"""
    figure, axes = plots.panels([name.upper() for name in SETS])
    rows = []
    for panel, name in zip(axes, SETS, strict=True):
        lines = error_curves(name)
        rows += [(f"{name.upper()} {m}", *(f"{rate:.3f}" for rate in lines[m])) for m in lines]
        plots.draw_lines(panel, [0, *RATES], {label.split(",")[0]: lines[label] for label in lines})
        panel.set(xlabel="Share of points moved", ylabel="Error rate")
    print_table(["Share moved", "0", *(f"{rate:g}" for rate in RATES)], rows)
    plots.save(figure, "noise", plots.CVRR_CREDIT)


def error_curves(name):
    tracks = known.labelled(DATA, name)
    tracks = tracks.take(tracks.table.groupby("truth").cumcount() < CLASS_SIZE)
    runs = {"SDTW": {"measure": "sdtw"}, "DTW": {"measure": "dtw"}}
    for measure in ("lcss", "edr"):
        best = min(WIDER_TOLERANCES, key=lambda value: error(tracks, measure, tolerance=value))
        runs[f"{measure.upper()}, tolerance {best}"] = {"measure": measure, "tolerance": best}
    curves = {label: [error(tracks, **run)] for label, run in runs.items()}
    rng = np.random.default_rng(0)
    for rate in RATES:
        repeats = [disturbed(tracks, rate, rng) for _ in range(REPEATS)]
        for label, run in runs.items():
            curves[label].append(np.mean([error(repeat, **run) for repeat in repeats]))
    return curves


def error(tracks, measure, **settings):
    truth = tracks.table["truth"].to_numpy()
    return linkage_error(raw_comparer(tracks, measure, **settings).matrix(), "ward", truth)


def disturbed(tracks, rate, rng):
    count = len(tracks.x)
    moves = rng.uniform(0, FARTHEST, count) * np.exp(2j * np.pi * rng.random(count))
    moves *= rng.random(count) < rate
    return replace(tracks, x=tracks.x + moves.real, y=tracks.y + moves.imag)
