from functools import partial
from typing import TYPE_CHECKING

from ..parameters import comparing, inputs, outputs
from ..parameters.kinds import field
from ..report.scores import SCORES
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Evaluate(Algorithm):
    """Scores a clustering, on its own or against true labels.

    The silhouette says how well the routes are separated, and QMeasure how tight they are. With a
    field of true labels you also get the error rate, ARI and NMI. The report explains each score.
    """

    ID, TITLE, GROUP = "evaluate", "Evaluate clusters", "evaluate"
    TAGS = "quality silhouette qmeasure ari nmi accuracy"
    PARAMETERS = (
        *inputs.INPUT,
        field("CLUSTER_FIELD", "Field with the clusters", "NULL is noise. Empty: cluster_id."),
        field("TRUTH_FIELD", "Field with the true labels", "Empty: the clusters are scored alone."),
        *comparing.COMPARISON,
        outputs.OFFERED_REPORT,
    )
    NUMBERS = {name.upper(): score.title for name, score in SCORES.items()}

    def work(self, job: "Job") -> None:
        from ...core.clustering.scores.evaluate import evaluate
        from ..report.quality import evaluation_page

        tracks = job.read()
        with job.phase("Scoring", 0.9) as progress:
            keywords = job.comparing("CLUSTER_FIELD", "TRUTH_FIELD")
            evaluation = evaluate(tracks, progress=progress, **keywords)
        job.note(evaluation.comparison)
        job.note(evaluation.scores)
        job.write_page(partial(evaluation_page, evaluation.scores))
