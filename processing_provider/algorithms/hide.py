from functools import partial
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterField, QgsProcessingParameters

from ...core.keywords import described
from ...core.places.settings import Hiding
from ..parameters import inputs
from ..parameters.kinds import LINES, POINTS, POLYGONS, Parameter, advanced, layer, number, sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job


class Hide(Algorithm):
    """Cuts homes and other private places out of recordings, before you share them or their map.

    It hides the places that you give or, without them, those where each mover often starts or
    ends. The cut is off centre, so its edge does not point to the door. Fields that could tell what
    was cut are dropped.

    Look at the result before you share it: a lone house in the cut is still easy to guess.
    """

    ID, TITLE, GROUP = "hide", "Hide private places", "clean"
    TAGS = "privacy zone home anonymise anonymize share mask"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        layer(
            "ZONES",
            "Places to hide",
            "Points, lines or polygons in any CRS. Empty: each mover's frequent starts and ends.",
            [POLYGONS, POINTS, LINES],
            optional=True,
        ),
        number(*described(Hiding, "radius")),
        *advanced(
            Parameter(
                *described(Hiding, "keep_fields"),
                partial(
                    QgsProcessingParameterField,
                    parentLayerParameterName="INPUT",
                    allowMultiple=True,
                    optional=True,
                ),
                QgsProcessingParameters.parameterAsStrings,
            )
        ),
        sink("OUTPUT", "Trajectories to share", "What lies outside the places, with its times."),
    )
    NUMBERS = {"PLACES_HIDDEN": "Places hidden", "POINTS_REMOVED": "Points removed"}

    def work(self, job: "Job") -> None:
        from ...core.places.hiding import hide
        from ..running.results import write_lines

        zones = job.read_features("ZONES") if job.values["ZONES"] else None
        tracks = job.read()
        with job.phase("Hiding", 0.7) as progress:
            hidden = hide(tracks, zones, progress=progress, **job.keywords(Hiding))
        job.note(hidden.chosen)
        job.note({"places_hidden": hidden.places, "points_removed": hidden.points_removed})
        write_lines(job, hidden.tracks)
