from typing import TYPE_CHECKING

from ...core.clustering.settings import Grouping
from ...core.keywords import described
from ...core.similarity.settings import Comparison
from ..parameters import comparing, inputs
from ..parameters.kinds import LINES, advanced, number, sink, source
from ..running.algorithm import Algorithm
from .find_routes import DETOURS, write_detours

if TYPE_CHECKING:
    from ..running.job import Job


class Assign(Algorithm):
    """Labels new trips with the known route that each follows, and finds their detours.

    A trip may follow only a part of its route. It is an anomaly if it leaves the route or has none.

    Routes found by TrajLab carry the settings that they were compared with, and those are used
    again. Any other lines serve as routes too. Clean raw recordings first.
    """

    ID, TITLE, GROUP = "assign", "Assign trips to known routes", "cluster"
    TAGS = "classify match anomaly unusual detour diversion deviation"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        source("KNOWN_ROUTES", "Known routes", "A Routes output, or lines of your own.", [LINES]),
        *advanced(comparing.MATCH),
        number(*described(Grouping, "max_distance")),
        inputs.SCHEDULER,
        sink(
            "OUTPUT",
            "Assigned trips",
            "Every trip with cluster_id, coverage, off_route_m and anomaly.",
        ),
        DETOURS,
    )
    NUMBERS = {"ANOMALIES": "Number of trips that leave their route or have none"}

    def work(self, job: "Job") -> None:
        from ...core.clustering.routes.assign import assign
        from ..maps import styles
        from ..maps.legend import Legend
        from ..running.results import write_lines

        tracks, routes = job.read(), job.read("KNOWN_ROUTES")
        with job.phase("Assigning", 0.7) as progress:
            keywords = job.keywords("MAX_DISTANCE", "SCHEDULER", "THREADS", "MATCH")
            if keywords["match"] == Comparison.match:
                del keywords["match"]  # the dialog's default must not set aside the routes' own
            assigned = assign(tracks, routes, progress=progress, **keywords)
        table = assigned.tracks.table
        job.note({**assigned.chosen, "anomalies": table["anomaly"].sum()})
        write_lines(job, assigned.tracks, styles.assigned(Legend.of(table["cluster_id"])))
        write_detours(job, assigned)
