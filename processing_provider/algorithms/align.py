from typing import TYPE_CHECKING

from ..parameters import comparing, inputs
from ..parameters.kinds import sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Align(Algorithm):
    """Shows why two trajectories are close, or are not.

    Draws a line between each two places that the measure matched, coloured by what that match
    costs. Select one trajectory as the input and one as the query, or a few of each.
    """

    ID, TITLE, GROUP = "align", "Align trajectories", "compare"
    TAGS = "warping path explain match"
    PARAMETERS = (
        *inputs.INPUT,
        inputs.QUERY,
        *(each for each in comparing.MEASURING if each.name != "SCHEDULER"),
        sink("OUTPUT", "Alignment", "One line for each matched pair of places, with its cost."),
    )

    def work(self, job: "Job") -> None:
        from ...core.io.write_features import link_features
        from ...core.similarity.align import align
        from ..maps import styles

        tracks, queries = job.read(), job.read("QUERY")
        with job.phase("Aligning", 0.7) as progress:
            aligned = align(tracks, queries, progress=progress, **job.comparing())
        job.note(aligned.comparison)
        style = styles.links(aligned.links["cost"])
        job.write("OUTPUT", lambda _: link_features(aligned.links, tracks.crs), style)
