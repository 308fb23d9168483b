from typing import TYPE_CHECKING

from ...core.keywords import described
from ...core.similarity.settings import Searching
from ..parameters import comparing, inputs
from ..parameters.kinds import count, sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Search(Algorithm):
    """Finds the trajectories most like each query.

    A query can be a selected feature, or a line that you drew from its start to its end. An index
    skips most of the layer, and the answer is exactly what comparing everything would give.
    """

    ID, TITLE, GROUP = "search", "Search for similar trajectories", "compare"
    TAGS = "nearest neighbours knn query similarity"
    PARAMETERS = (
        *inputs.INPUT,
        inputs.QUERY,
        count(*described(Searching, "k"), Searching.k),
        *comparing.COMPARISON,
        comparing.SIGMA,
        sink("OUTPUT", "Matches", "Each match's line, with its query, rank and distance."),
    )

    def work(self, job: "Job") -> None:
        from ...core.similarity.search import search
        from ..maps import styles
        from ..running.results import write_lines

        tracks, queries = job.read(), job.read("QUERY")
        with job.phase("Searching", 0.9) as progress:
            found = search(tracks, queries, progress=progress, **job.comparing("K"))
        job.note(found.comparison)
        write_lines(job, found.matches, styles.matches(found.matches.table["rank"]))
