from typing import TYPE_CHECKING

from ...core.cleaning.settings import Cleaning
from ...core.clustering.settings import DETAILS
from .. import groups
from ..algorithm import Algorithm
from ..parameters import POINTS, advanced, choice, sink

if TYPE_CHECKING:
    from ..job import Job


class FindRoutes(Algorithm):
    """Turns GPS recordings into the routes that people take, with nothing to tune.

    Reads a layer, files or a folder, removes bad fixes, cuts continuous logs into trips, takes out
    stops and fills gaps. Then it groups the trips that follow the same route, and draws each
    route over a basemap. One-off trips are left as noise, in grey.

    The log says what was read, dropped and chosen. If the routes are too few or too many, change
    the level of detail.
    """

    ID, TITLE, GROUP = "findroutes", "Find routes", "start"
    TAGS = "cluster routes automatic clean commute popular"
    PARAMETERS = (
        *groups.INPUT_OR_FILES,
        choice(
            "DETAIL",
            "Level of detail",
            "COARSER joins the variants of a route. FINER keeps them apart.",
            DETAILS,
        ),
        *advanced(groups.MATCH, groups.MIN_SIZE, groups.MEASURE),
        *groups.CLEANING,
        *groups.FINE_COMPARISON,
        *groups.CLUSTER_OUTPUTS[:2],
        sink("STOPS", groups.STOPS.label, groups.STOPS.help, POINTS, ticked=False),
        *groups.CLUSTER_OUTPUTS[2:],
    )
    NUMBERS = groups.CLUSTER_COUNTS | groups.POINT_COUNTS

    def work(self, job: "Job") -> None:
        from ...core.routes import find_routes
        from ..results import write_clustering, write_findings

        tracks = job.read()
        with job.phase("Cleaning and finding routes", 0.75) as progress:
            found = find_routes(
                tracks, progress=progress, **job.comparing(Cleaning, "DETAIL", "MIN_SIZE")
            )
        del tracks  # frees the raw points
        write_findings(job, found.cleaned)
        write_clustering(job, found.clustering)
