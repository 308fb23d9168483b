"""The report of the passes along segments."""

from datetime import timedelta

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from ...core.model.local_time import local_starts
from ...core.progress import Progress
from ...core.workflows.passes import SegmentPasses
from .page import Html, log_section, page, section, table, tag
from .plots import BLUE, RED, embedded

MOST_PLOTTED = 20  # segments
MOST_DOTS = 2_000
TREND_PARTS, FEWEST_A_PART = 12, 5


def passes_page(found: SegmentPasses, messages: list[tuple[int, str]], progress: Progress) -> str:
    tracks = found.tracks
    passes = tracks.table[["segment_id", "forward", "trajectory_id"]].assign(
        start=local_starts(tracks), seconds=tracks.end_times - tracks.start_times
    )
    rows: list[list[str]] = []
    plots: list[Html] = []
    by_segment = passes.groupby(["segment_id", "forward"], sort=False, dropna=False, observed=True)
    for (segment, forward), own in by_segment:
        progress(len(rows) / by_segment.ngroups)
        name, timed = (
            f"{segment}{'' if forward else ', the other way'}",
            own.dropna(subset="seconds"),
        )
        figures = [""] * 4
        if len(timed):
            best, seconds = timed.loc[timed["seconds"].idxmin()], timed["seconds"]
            figures = [
                _clock(seconds.median()),
                " to ".join(map(_clock, seconds.quantile([0.1, 0.9]))),
                _clock(best["seconds"]),
                f"{best['trajectory_id']}, {best['start']:%Y-%m-%d %H:%M}",
            ]
            if len(plots) < MOST_PLOTTED:
                plots.append(section(f"Segment {name}", _plot(timed)))
        rows.append([name, f"{len(own):,}", *figures])
    unused = found.segments[~found.segments.isin(passes["segment_id"])]
    rows += [[str(segment), "0", *[""] * 4] for segment in unused]
    header = ["Segment", "Passes", "Typical time", "Eight in ten take", "Best time", "Best pass"]
    note = f"Dates and hours are local. Up to {MOST_PLOTTED} segments are plotted."
    return page(found.summary(), table(header, rows), tag("p", note), *plots, log_section(messages))


def _plot(passes: pd.DataFrame) -> Html:
    figure = Figure((10.5, 3.4), layout="constrained")
    by_date, by_hour = figure.subplots(1, 2, sharey=True)
    size, unit = (
        (3600, "h")
        if (usual := passes["seconds"].median()) > 7200
        else (60, "min")
        if usual > 120
        else (1, "s")
    )
    passes = passes.assign(taken=passes["seconds"] / size).sort_values("start")

    dots = passes.iloc[:: len(passes) // MOST_DOTS + 1]
    by_date.plot(dots["start"], dots["taken"], "o", color=BLUE, ms=3, alpha=0.5, mew=0)
    parts = min(TREND_PARTS, len(passes) // FEWEST_A_PART)
    if parts > 1:
        part = np.arange(len(passes)) * parts // len(passes)
        trend = passes[["start", "taken"]].groupby(part).median()
        by_date.plot(trend["start"], trend["taken"], color=RED, label="Median")
        by_date.legend(frameon=False)
    by_date.xaxis.set_major_formatter(ConciseDateFormatter(locator := AutoDateLocator()))
    by_date.xaxis.set_major_locator(locator)
    by_date.set(title="Trend by date", ylabel=f"Time taken ({unit})")

    hours = passes.groupby(passes["start"].dt.hour)["taken"]
    low, first, middle, third, high = (
        hours.quantile(share) for share in (0.1, 0.25, 0.5, 0.75, 0.9)
    )
    at = middle.index + 0.5
    by_hour.vlines(at, low, high, BLUE, linewidth=1, label="Eight in ten")
    by_hour.vlines(at, first, third, BLUE, linewidth=6, label="Half")
    by_hour.plot(at, middle, "_", color=RED, ms=10, mew=2, label="Median")
    by_hour.set(
        title="Spread by hour", xlim=(0, 24), xticks=range(0, 25, 3), xlabel="Hour of the day"
    )
    by_hour.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    # One long wait would flatten all the rest.
    by_hour.set_ylim(top=min(by_hour.get_ylim()[1], 2 * passes["taken"].quantile(0.9)))
    by_hour.set_ylim(bottom=0.9 * passes["taken"].min())
    return embedded(figure, "Time taken, by date and by hour")


def _clock(seconds: float) -> str:
    return (
        f"{seconds:.1f} s"
        if seconds < 60
        else str(timedelta(seconds=round(seconds))).removeprefix("0:")
    )
