from functools import partial
from typing import TYPE_CHECKING

from ...core.keywords import described
from ...core.network.settings import Passing
from ..parameters import inputs, outputs
from ..parameters.kinds import LINES, advanced, field, layer, number, sink, switch
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Passes(Algorithm):
    """Times every pass along the lines that you draw or pick, each lap too.

    That is a runner's segment times, a canal's transits or a corridor's travel time. A pass runs
    from a line's start to its end, and its times are interpolated at both. Rank 1 is the quickest.

    The report shows the trend by date and the spread by hour.
    """

    ID, TITLE, GROUP = "passes", "Time passes along lines", "compare"
    TAGS = "segment laps travel time corridor transit leaderboard"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        layer(
            "SEGMENTS", "Segments", "Lines in any CRS, drawn in the direction of travel.", [LINES]
        ),
        switch(*described(Passing, "both_ways"), False),
        *advanced(
            field(*described(Passing, "segment_field"), parent="SEGMENTS"),
            number(*described(Passing, "tolerance")),
        ),
        inputs.SCHEDULER,
        sink("OUTPUT", "Passes", "The piece of the trip for each pass, with its time and rank."),
        outputs.OFFERED_REPORT,
    )
    NUMBERS = {"PASSES": "Number of passes"}

    def work(self, job: "Job") -> None:
        from ...core.workflows.passes import passes
        from ..maps import styles

        segments, tracks = job.read_features("SEGMENTS"), job.read()
        with job.phase("Finding passes", 0.7) as progress:
            found = passes(tracks, segments, progress=progress, **job.keywords(Passing))
        job.note({**found.chosen, "passes": len(found.tracks)})
        ranks = found.tracks.table["rank"]
        style = styles.trajectories(len(ranks)) if ranks.isna().any() else styles.matches(ranks)
        job.write("OUTPUT", lambda _: found.features(), style)
        if job.values["REPORT"]:
            from ..report.passes import passes_page

            job.write_page(partial(passes_page, found))
