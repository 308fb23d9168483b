from typing import TYPE_CHECKING

from ...core.cleaning.settings import Cleaning
from ...core.clustering.settings import DETAILS, Grouping
from ...core.keywords import described
from ..parameters import cleaning, comparing, inputs, outputs
from ..parameters.kinds import POINTS, advanced, choice, field, sink, switch
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ...core.result import Result
    from ..running.job import Job

DETOURS = sink(
    "DETOURS",
    "Detours",
    "Each stretch where a trip leaves its route, with its length and how far away it gets.",
    ticked=False,
    level=3,
)


def write_detours(job: "Job", result: "Result") -> None:
    from ..maps.routes.detours import detours

    job.write("DETOURS", lambda _: result.features("detours"), detours())


class FindRoutes(Algorithm):
    """Turns GPS recordings into the routes that people take, with nothing to tune.

    Reads a layer, files or a folder, removes bad fixes, cuts continuous logs into trips at long
    stops and at termini, takes out stops and fills gaps. Then it groups the trips that follow the
    same route, whole or in part, and draws each route's centre line over a basemap. One-off trips
    are left as noise, in grey.

    The log says what was read, dropped and chosen. If the routes are too few or too many, change
    the level of detail.
    """

    ID, TITLE, GROUP = "findroutes", "Find routes", "start"
    TAGS = "cluster routes automatic clean commute popular bus lines laps detours"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        choice(*described(Grouping, "detail"), DETAILS),
        field(*described(Grouping, "group_field")),
        *advanced(comparing.MATCH, comparing.MIN_SIZE, comparing.MEASURE),
        *cleaning.CLEANING,
        *advanced(switch(*described(Cleaning, "at_termini"), True)),
        *comparing.FINE_COMPARISON,
        *outputs.CLUSTER_OUTPUTS[:2],
        DETOURS,
        sink("STOPS", outputs.STOPS.label, outputs.STOPS.help, POINTS, ticked=False),
        *outputs.CLUSTER_OUTPUTS[2:],
    )
    NUMBERS = outputs.CLUSTER_COUNTS | outputs.POINT_COUNTS

    def work(self, job: "Job") -> None:
        from ...core.workflows.find_routes import find_routes
        from ..running.results import write_clustering, write_findings

        tracks = job.read()
        with job.phase("Cleaning and finding routes", 0.75) as progress:
            keywords = job.comparing(Cleaning, "DETAIL", "MIN_SIZE", "GROUP_FIELD")
            found = find_routes(tracks, progress=progress, **keywords)
        del tracks  # frees the raw points
        write_findings(job, found.cleaned)
        write_detours(job, found)
        write_clustering(job, found.clustering)
