"""Sections 5.3 and 5.5 of the SDTW paper: raw distances, points as recorded, true count given."""

from functools import cache

import numpy as np

from ...core.clustering.methods import dendrogram
from ...core.clustering.methods.bisect import bisect_matrix
from ...core.clustering.scores.agreement import error_rate
from ...core.similarity.comparer import Comparer
from ...core.similarity.gaussian import similarity
from .. import known_routes as known
from ..harness import DATA, print_table
from . import plots

SETS = ("cross", "labomni")
METHODS = ("Ward", "Average", "rbr")
PAPER_TOLERANCES = (1, 2, 3, 4, 5)
WIDER_TOLERANCES = (*PAPER_TOLERANCES, 10, 15, 20, 30, 40)
OMEGAS = (0.3, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 6, 10, 20)
RUNS = {
    "SDTW, omega 1": ("sdtw", "omega", (1,)),
    "SDTW, omega 1 to 10": ("sdtw", "omega", range(1, 11)),
    "DTW": ("dtw", "omega", (1,)),
    "LCSS, tolerance 1 to 5": ("lcss", "tolerance", PAPER_TOLERANCES),
    "LCSS, tolerance 1 to 40": ("lcss", "tolerance", WIDER_TOLERANCES),
    "EDR, tolerance 1 to 5": ("edr", "tolerance", PAPER_TOLERANCES),
    "EDR, tolerance 1 to 40": ("edr", "tolerance", WIDER_TOLERANCES),
}


def measures():
    """Error rate by measure; of a range of settings, the best is given"""
    header = [f"{name.upper()} {method}" for name in SETS for method in METHODS]
    print_table(["Measure", *header], ((label, *_best(*run)) for label, run in RUNS.items()))


def _best(measure, setting, values):
    for name in SETS:
        rates = np.array([error_rates(name, measure, **{setting: value}) for value in values])
        for best, rate in zip(rates.argmin(axis=0), rates.min(axis=0), strict=True):
            yield f"{rate:.3f}" + (f" ({values[best]})" if len(values) > 1 else "")


def omega():
    """Error rate of SDTW by omega"""
    rates = {
        name: np.array([error_rates(name, "sdtw", omega=w) for w in OMEGAS]).T for name in SETS
    }
    figure, axes = plots.panels([name.upper() for name in SETS])
    rows = []
    for panel, name in zip(axes, SETS, strict=True):
        lines = dict(zip(METHODS, rates[name], strict=True))
        rows += [(f"{name.upper()} {m}", *(f"{rate:.3f}" for rate in lines[m])) for m in METHODS]
        plots.draw_lines(panel, OMEGAS, lines)
        panel.set(xscale="log", xlabel="omega", ylabel="Error rate")
        panel.set_xticks([0.3, 1, 3, 10, 20], ["0.3", "1", "3", "10", "20"])
    print_table(["omega", *map(str, OMEGAS)], rows)
    plots.save(figure, "omega", plots.CVRR_CREDIT)


@cache
def error_rates(name, measure, **settings):
    """Under each of `METHODS`. Average linkage and rbr work on similarities, Ward on distances."""
    tracks = known.labelled(DATA, name)
    truth = tracks.table["truth"].to_numpy()
    comparer = raw_comparer(tracks, measure, **settings)
    distances, sigma = comparer.matrix(), comparer.sigma()
    return (
        linkage_error(distances, "ward", truth),
        linkage_error(1 - similarity(distances, sigma), "average", truth),
        error_rate(bisect_matrix(distances, sigma, len(set(truth))), truth),
    )


def raw_comparer(tracks, measure, **settings):
    return Comparer(tracks, measure=measure, spacing=0, raw=measure in ("sdtw", "dtw"), **settings)


def linkage_error(distances, linkage, truth):
    return error_rate(dendrogram.cut(dendrogram.build(distances, linkage), len(set(truth))), truth)
