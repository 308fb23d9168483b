from typing import TYPE_CHECKING

from .. import groups
from ..algorithm import Algorithm

if TYPE_CHECKING:
    from ..job import Job


class Import(Algorithm):
    """Reads GPS files or a layer into trajectories, and changes nothing.

    Takes GPX, CSV and GeoLife .plt files, archives and folders of them, and point or line layers
    in any coordinate system. Each trajectory becomes one line, with its times as M values, its
    elevations as Z values, and its attributes.
    """

    ID, TITLE, GROUP = "import", "Import trajectories", "prepare"
    TAGS = "read csv plt geolife movebank ais points to path"
    PARAMETERS = (*groups.INPUT_OR_FILES, groups.TRAJECTORIES)

    def work(self, job: "Job") -> None:
        from ..results import write_lines

        write_lines(job, job.read())
