from typing import TYPE_CHECKING

from ..parameters.kinds import sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Sample(Algorithm):
    """Makes simulated GPS recordings to try TrajLab on.

    They are walks, rides and drives along Chicago's street grid, with the stops, gaps and spikes
    that real receivers give. The field true_route holds the route that each really followed, or
    -1 for a one-off trip.
    """

    ID, TITLE, GROUP = "sample", "Make sample recordings", "start"
    TAGS = "demo example simulated"
    PARAMETERS = (sink("OUTPUT", "Simulated recordings", "One line a recording, with its times."),)

    def work(self, job: "Job") -> None:
        from ...core.simulation.city import simulate_city
        from ..maps import styles
        from ..running.results import write_lines

        with job.phase("Simulating", 0.7):
            city = simulate_city()
        write_lines(job, city.tracks.with_columns(true_route=city.route), styles.backdrop())
