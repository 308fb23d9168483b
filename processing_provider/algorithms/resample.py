from typing import TYPE_CHECKING

from ..parameters import inputs, outputs
from ..parameters.kinds import number
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Resample(Algorithm):
    """Spaces the points of each trajectory evenly, in distance or in time.

    Both ends are kept, and times and elevations are interpolated. Give a spacing or an interval,
    not both. With neither, a spacing is chosen from the data.
    """

    ID, TITLE, GROUP = "resample", "Resample trajectories", "prepare"
    TAGS = "interpolate densify thin regular"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        number("SPACING", "Distance between points (m)", "Measured along the track."),
        number("INTERVAL", "Or time between points (s)", "Needs trajectories with times."),
        inputs.SCHEDULER,
        outputs.TRAJECTORIES,
    )

    def work(self, job: "Job") -> None:
        from ...core.model.resampling import resample, usual_spacing
        from ..running.results import write_lines

        tracks = job.read()
        with job.phase("Resampling", 0.3) as progress:
            even = resample(tracks, progress=progress, **job.keywords("SPACING", "INTERVAL"))
        if not job.keywords("SPACING", "INTERVAL"):
            job.note({"spacing": usual_spacing(tracks)})
        write_lines(job, even)
