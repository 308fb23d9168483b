from typing import TYPE_CHECKING

from ..parameters.kinds import POINTS, count, layer, number, sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Hotspots(Algorithm):
    """Gathers stops into the places where many of them happen.

    Each place has its number of visits, the distinct trips that made them, and the time spent.
    """

    ID, TITLE, GROUP = "hotspots", "Find hotspots", "cluster"
    TAGS = "stops places depots visits dwell"
    PARAMETERS = (
        layer("INPUT", "Stops", "A Stops output, or any other points.", [POINTS]),
        number(
            "EPS",
            "Distance between stops of one place (m)",
            "Empty: chosen from the data, and wider for wide stops such as ships at anchor.",
        ),
        count("MIN_SIZE", "Fewest stops that make a place", "Empty: chosen from the data."),
        sink("OUTPUT", "Hotspots", "One point a place.", POINTS),
    )

    def work(self, job: "Job") -> None:
        from ...core.places.hotspots import hotspots
        from ..maps import styles
        from ..running.results import write_places

        stops, crs = job.read_places()
        with job.phase("Gathering stops", 0.7) as progress:
            found = hotspots(stops, crs, progress=progress, **job.keywords("EPS", "MIN_SIZE"))
        job.note(found.chosen)
        write_places(job, "OUTPUT", found.places, crs, styles.hotspots(found.places["visits"]))
