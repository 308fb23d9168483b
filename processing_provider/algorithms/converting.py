"""From files and points to lines, and back."""

from functools import partial
from typing import TYPE_CHECKING

from ..parameters import inputs, outputs
from ..parameters.kinds import POINTS, sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Import(Algorithm):
    """Reads GPS files or a layer into trajectories, without cleaning them.

    Takes GPX, FIT, TCX, KML, CSV and other recordings, archives and folders of them, and point or
    line layers in any coordinate system. Each trajectory becomes one line, with its times as M
    values, its elevations as Z values, and its attributes. The log counts the points that were
    put in order of time, and those left out because they could not be used.
    """

    ID, TITLE, GROUP = "import", "Import trajectories", "prepare"
    TAGS = "read csv plt geolife movebank ais points to path"
    PARAMETERS = (*inputs.INPUT_OR_FILES, inputs.SCHEDULER, outputs.TRAJECTORIES)

    def work(self, job: "Job") -> None:
        from ..running.results import write_lines

        write_lines(job, job.read())


class ToPoints(Algorithm):
    """Writes each point of each trajectory, with its time, speed and heading.

    A point keeps its own attributes, such as heart rate, where the input has them. The field
    interpolated marks the points that were not recorded.
    """

    ID, TITLE, GROUP = "topoints", "Trajectories to points", "prepare"
    TAGS = "vertices fixes speed heading"
    PARAMETERS = (
        *(each for each in inputs.INPUT if each.name != "LOCAL_ZONE"),
        sink("OUTPUT", "Points", "One feature a point.", POINTS),
    )

    def work(self, job: "Job") -> None:
        from ...core.io.write_features import vertex_features
        from ..maps import styles

        tracks = job.read()
        job.write("OUTPUT", partial(vertex_features, tracks), styles.vertices())
