"""The report's plots, as images inside the page."""

import base64
import io

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...core.arrays import Floats
from ..maps.palette import FIRST, cluster_colours
from .page import Html, tag

BLUE, RED = FIRST[:2]
MOST_BRANCHES = 150
MOST_CURVE_POINTS = 2_000


def k_distance_curve(distances: Floats, cut: float | None, unit: str) -> Html:
    figure = Figure((9, 3.4), layout="constrained")
    axes = figure.subplots()
    shares = np.linspace(0, 100, min(len(distances), MOST_CURVE_POINTS))
    axes.plot(shares, np.percentile(distances[np.isfinite(distances)], shares), color=BLUE)
    axes.set(xlabel="Share of trips (%)", ylabel=f"Distance to enough neighbours{unit}")
    return _with_cut(figure, cut, "k-distance curve")


def dendrogram(linkage: Floats, cut: float | None, unit: str) -> Html:
    from scipy.cluster import hierarchy

    figure = Figure((9, 3.8), layout="constrained")
    axes = figure.subplots()
    tree = hierarchy.dendrogram(linkage, MOST_BRANCHES, "lastp", no_plot=True)
    axes.plot(np.transpose(tree["icoord"]), np.transpose(tree["dcoord"]), color=BLUE, linewidth=0.8)
    axes.set(xticks=[], xlabel="Trips, or groups of them", ylabel=f"Distance at merging{unit}")
    return _with_cut(figure, cut, "Dendrogram")


def raw_against_cleaned(scores: pd.DataFrame) -> Html:
    figure = Figure((10.5, 3.6), layout="constrained")
    titles = {
        "qmeasure": "QMeasure (lower is tighter)",
        "silhouette": "Silhouette",
        "noise": "Trips left as noise",
    }
    by_size = scores.groupby("min_size")
    for axes, (name, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for (size, rows), colour in zip(by_size, cluster_colours(len(by_size)), strict=True):
            for side, line in (("cleaned", "o-"), ("raw", "x:")):
                label = f"{side}, at least {size}"
                axes.plot(
                    rows["eps"], rows[f"{side}_{name}"], line, color=colour, ms=4, label=label
                )
        axes.set(title=title, xlabel="eps", xscale="log" if scores["eps"].min() > 0 else "linear")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return embedded(figure, "Scores by eps, raw beside cleaned")


def _with_cut(figure: Figure, cut: float | None, description: str) -> Html:
    axes = figure.axes[0]
    if cut:
        axes.axhline(cut, color=RED, linestyle="--", label=f"Cut at {cut:,.4g}")
        axes.legend(loc="upper left")
        # The largest distances would flatten everything near the cut.
        axes.set_yscale("symlog", linthresh=cut)
        axes.yaxis.set_major_formatter("{x:,.6g}")
    axes.set_ylim(bottom=0)
    return embedded(figure, description)


def embedded(figure: Figure, description: str) -> Html:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    data = base64.b64encode(image.getvalue()).decode()
    return tag("img", src=f"data:image/svg+xml;base64,{data}", alt=description)
