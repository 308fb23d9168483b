from typing import TYPE_CHECKING

from ...core.clustering.settings import Grouping
from ...core.keywords import described
from ..parameters import comparing, inputs
from ..parameters.kinds import LINES, number, sink, source
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Assign(Algorithm):
    """Labels new trips with the known route that each follows, and flags those that follow none.

    Routes found by TrajLab carry the settings that they were compared with, and those are used
    again. Any other lines serve as routes too. Clean raw recordings first.
    """

    ID, TITLE, GROUP = "assign", "Assign trips to known routes", "cluster"
    TAGS = "classify match anomaly unusual"
    PARAMETERS = (
        *inputs.INPUT,
        source("KNOWN_ROUTES", "Known routes", "A Routes output, or lines of your own.", [LINES]),
        number(*described(Grouping, "max_distance")),
        comparing.SCHEDULER,
        sink("OUTPUT", "Assigned trips", "Every trip with cluster_id, route_dist and anomaly."),
    )
    NUMBERS = {"ANOMALIES": "Number of trips that fit no route"}

    def work(self, job: "Job") -> None:
        from ...core.clustering.routes.assign import assign
        from ..maps import styles
        from ..maps.legend import Legend
        from ..running.results import write_lines

        tracks, routes = job.read(), job.read("KNOWN_ROUTES")
        with job.phase("Assigning", 0.7) as progress:
            keywords = job.keywords("MAX_DISTANCE", "SCHEDULER", "THREADS")
            assigned = assign(tracks, routes, progress=progress, **keywords)
        table = assigned.tracks.table
        job.note({**assigned.chosen, "anomalies": table["anomaly"].sum()})
        write_lines(job, assigned.tracks, styles.assigned(Legend.of(table["cluster_id"])))
