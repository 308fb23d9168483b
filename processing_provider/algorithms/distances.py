from typing import TYPE_CHECKING

from ...core.keywords import described
from ...core.similarity.settings import Searching
from ..parameters import comparing, inputs
from ..parameters.kinds import TABLE, number, sink, source
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Distances(Algorithm):
    """Lists how different each pair of trajectories is.

    Compares the trajectories of one layer with each other, each pair once, or with those of a
    second layer. The table grows with the square of their number, so for many trajectories give a
    largest distance: the pairs beyond it are skipped without being measured in full.
    """

    ID, TITLE, GROUP = "distances", "Distances between trajectories", "compare"
    TAGS = "matrix similarity sdtw dtw lcss edr frechet hausdorff"
    PARAMETERS = (
        *inputs.INPUT,
        source(
            "OTHER",
            "Second layer to compare with",
            "Empty: the input is compared with itself.",
            optional=True,
        ),
        number(*described(Searching, "max_distance")),
        *comparing.COMPARISON,
        comparing.SIGMA,
        sink("OUTPUT", "Distances", "One row a pair, with its distance and similarity.", TABLE),
    )

    def work(self, job: "Job") -> None:
        from ...core.io.features import Features
        from ...core.similarity.distances import distances

        tracks = job.read()
        other = job.read("OTHER") if job.values["OTHER"] else None
        with job.phase("Preparing", 0.1) as progress:
            table = distances(tracks, other, progress=progress, **job.comparing("MAX_DISTANCE"))
        job.note(table.comparison)
        job.write_stream(
            lambda progress: (
                Features(rows, None, "None", None) for rows in table.blocks(progress)
            ),
            table.rows,
            "Give MAX_DISTANCE, or use search to list only the nearest.",
        )
