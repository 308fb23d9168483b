from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterNumber

from ...core.cleaning.settings import Cleaning
from ...core.keywords import described
from ...core.network.settings import Counting
from ..parameters import cleaning, inputs, outputs
from ..parameters.kinds import LINES, TABLE, advanced, field, layer, number, sink, switch
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job

# The directions part once a screen of 30 cm shows about half of the streets, but no sooner than
# the noise is a third of a millimetre.
HALF_MAP_M, CLOSE_SCALE = 0.6, 3000
ROOMY_M = 300_000  # of streets


class Flows(Algorithm):
    """Counts the trips on each street, and how fast they go, with or without a road layer.

    Reads and cleans the recordings as Find routes does. With roads, each trip is matched to them,
    and the result has their attributes. Without, the streets are drawn from the trips themselves,
    so trails and shipping lanes work too.

    The map shows trips by width, and the two directions side by side when you zoom in. For speed,
    right-click the layer and choose Styles, Speed.
    """

    ID, TITLE, GROUP = "flows", "Count flows on streets", "start"
    TAGS = "flow map matching roads network traffic volume speed heatmap snap"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        layer(
            "ROADS",
            "Roads",
            "Any line layer, in any CRS. Empty: the streets are drawn from the trips.",
            [LINES],
            optional=True,
        ),
        replace(  # a count, but one that may be 0
            number(*described(Counting, "min_trips")),
            declare=partial(QgsProcessingParameterNumber, optional=True, minValue=0),
        ),
        *advanced(
            field(*described(Counting, "group_field")),
            field(*described(Counting, "oneway_field"), parent="ROADS"),
            switch(*described(Counting, "two_way"), False),
            number(*described(Counting, "noise")),
        ),
        *cleaning.CLEANING,
        inputs.SCHEDULER,
        sink(
            "OUTPUT", "Flows", "A line a stretch, with its trips each way and its speed.", level=1
        ),
        sink("PATHS", "Paths", "A row each time that a trip uses a stretch.", TABLE, ticked=False),
        sink("MATCHED", "Matched trips", "The trips along the streets, with times.", ticked=False),
        *outputs.CLUSTER_OUTPUTS[-3:],
    )
    NUMBERS = {
        "STRETCHES": "Number of stretches",
        "UNMATCHED_M": "Metres travelled off the streets",
    } | outputs.POINT_COUNTS

    def work(self, job: "Job") -> None:
        import numpy as np

        from ...core.io.write_features import line_features
        from ...core.workflows.flows import flows
        from ..maps import flow_styles, styles
        from ..maps.volumes import Volumes
        from ..running.pictures import write_map_picture
        from ..running.results import write_findings

        roads = job.read_features("ROADS") if job.values["ROADS"] else None
        tracks = job.read()
        with job.phase("Cleaning and counting", 0.7) as progress:
            found = flows(tracks, roads, progress=progress, **job.keywords(Counting, Cleaning))
        del tracks, roads
        write_findings(job, found.cleaned)
        streets, trips = found.streets, len(found.cleaned.tracks)
        job.note(
            {**found.chosen, "stretches": len(streets), "unmatched_m": found.unmatched_m.sum()}
        )

        heading = f"Flows of {trips:,} trip{'s' * (trips != 1)}"
        volumes = Volumes.of(
            heading, found.table, found.group_field, streets.lengths().sum() / ROOMY_M
        )
        extent = max(np.ptp(streets.x), np.ptp(streets.y))
        close = max(CLOSE_SCALE, min(extent / HALF_MAP_M, CLOSE_SCALE * found.chosen["noise"]))
        style = flow_styles.flow_map(volumes, found.table["typical_speed"], close)
        job.write("OUTPUT", lambda _: found.features(), style)
        job.write("PATHS", lambda _: found.features("paths"), None)
        job.write(
            "MATCHED",
            lambda progress: line_features(
                found.trips_on_streets(progress.part(0, 0.6)), progress.part(0.6, 1)
            ),
            styles.backdrop(),
        )
        if job.values["REPORT"]:
            from ..report.flows import flows_page

            job.write_page(partial(flows_page, found, volumes))
        write_map_picture(job, volumes)
