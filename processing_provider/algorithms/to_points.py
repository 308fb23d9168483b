from functools import partial
from typing import TYPE_CHECKING

from .. import groups
from ..algorithm import Algorithm
from ..parameters import POINTS, sink

if TYPE_CHECKING:
    from ..job import Job


class ToPoints(Algorithm):
    """Writes each point of each trajectory, with its time, speed and heading.

    A point keeps its own attributes, such as heart rate, where the input has them. The field
    interpolated marks the points that were not recorded.
    """

    ID, TITLE, GROUP = "topoints", "Trajectories to points", "prepare"
    TAGS = "vertices fixes speed heading"
    PARAMETERS = (*groups.INPUT, sink("OUTPUT", "Points", "One feature a point.", POINTS))

    def work(self, job: "Job") -> None:
        from ...core.formats.write_features import vertex_features
        from ..maps import styles

        tracks = job.read()
        job.write("OUTPUT", partial(vertex_features, tracks), styles.vertices())
