from functools import partial
from typing import TYPE_CHECKING

from ...core.cleaning.settings import Cleaning
from ..parameters import cleaning, comparing, inputs, outputs
from ..parameters.kinds import TABLE, numbers, sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Sweep(Algorithm):
    """Shows what cleaning and DBSCAN's two settings do to the quality of the clusters.

    Give it raw recordings. It cleans them, and clusters the same trips raw and cleaned with every
    combination of the settings. Each distance is computed once.
    """

    ID, TITLE, GROUP = "sweep", "Sweep settings, raw against cleaned", "evaluate"
    TAGS = "grid eps qmeasure tuning"
    PARAMETERS = (
        *inputs.INPUT,
        numbers(
            "EPS",
            "Values of eps (measure's unit)",
            "Such as 50, 100, 200. Empty: a range from the data.",
        ),
        numbers(
            "MIN_SIZE",
            "Values of the fewest trips that make a route",
            "Such as 3, 5, 10. Empty: a usual range.",
        ),
        *comparing.MEASURING,
        *cleaning.CLEANING,
        sink("OUTPUT", "Scores", "The scores of each combination, raw and cleaned.", TABLE),
        outputs.OFFERED_REPORT,
    )

    def work(self, job: "Job") -> None:
        from ...core.cleaning.pipeline import clean
        from ...core.io.features import Features
        from ...core.workflows.sweep import sweep
        from ..report.quality import sweep_page

        raw = job.read()
        with job.phase("Cleaning", 0.1) as progress:
            cleaned = clean(raw, progress=progress, **job.keywords(Cleaning))
        with job.phase("Sweeping", 0.9) as progress:
            scores = sweep(
                raw, cleaned.tracks, progress=progress, **job.comparing("EPS", "MIN_SIZE")
            )
        job.note(cleaned.chosen)
        job.write("OUTPUT", lambda _: Features(scores, None, "None", None), None)
        job.write_page(partial(sweep_page, scores))
