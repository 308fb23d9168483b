"""Tables 1 to 4 of the cleaning paper: DBSCAN under DTW, on the same trips raw and cleaned."""

from ...core.simulation.city import simulate_city
from ...core.workflows.sweep import sweep
from .. import known_routes as known
from ..harness import DATA, print_table
from . import plots

EPS, MIN_SIZES = (25, 50, 100, 150, 200, 300), range(2, 11)
FIXED_EPS, FIXED_MIN_SIZE = 100, 3
CREDIT = "Chicago: Ahmed, Karagiorgou, Pfoser and Wenk, GeoInformatica 19(3), 2015, ODbL"


def main():
    """QMeasure in millions of square metres, raw against cleaned"""
    sets = {
        "Chicago": known.chicago(DATA),
        "Simulated faults": simulate_city(300, 12, seed=1, one_offs=0).tracks,
    }
    figure, axes = plots.panels(list(sets))
    rows = []
    for panel, (name, raw) in zip(axes, sets.items(), strict=True):
        cleaned, lines = known.cleaned(raw), {}
        for points, spacing in (("as recorded", 0), ("resampled", None)):
            table = sweep(raw, cleaned, eps=EPS, min_size=MIN_SIZES, measure="dtw", spacing=spacing)
            rows.append((f"{name}, {points}", *summary(table)))
            for side in ("raw", "cleaned"):
                by_eps = table[table["min_size"] == FIXED_MIN_SIZE]
                lines[f"{side.title()}, {points}"] = by_eps[f"{side}_qmeasure"] / 1e6
        plots.draw_lines(panel, EPS, lines)
        panel.set(xlabel=f"EPS, m, at MIN_SIZE {FIXED_MIN_SIZE}", ylabel="QMeasure, million m²")
    fixed = f"EPS {FIXED_EPS}, MIN_SIZE {FIXED_MIN_SIZE}"
    header = ["Trips", f"Raw at {fixed}", "Cleaned", "Grid: cleaned is lower", "Grid: median ratio"]
    print_table(header, rows)
    plots.save(figure, "qmeasure", CREDIT)


def summary(table):
    before, after = (table[f"{side}_qmeasure"] / 1e6 for side in ("raw", "cleaned"))
    fixed = (table["eps"] == FIXED_EPS) & (table["min_size"] == FIXED_MIN_SIZE)
    return (
        f"{before[fixed].item():.3g}",
        f"{after[fixed].item():.3g}",
        f"{sum(after < before)} of {len(table)}",
        f"{(after / before).median():.2g}",
    )
