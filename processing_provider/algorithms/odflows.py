from functools import partial
from typing import TYPE_CHECKING

from ...core.cleaning.settings import Cleaning
from ...core.keywords import described
from ...core.places.settings import Linking
from ..parameters import cleaning, inputs, outputs
from ..parameters.kinds import POINTS, POLYGONS, advanced, count, field, layer, number, sink
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job

ROOMY = 100  # arrows


class OdFlows(Algorithm):
    """Counts the trips from each place to each other, and draws them as arrows by volume.

    Reads and cleans the recordings as Find routes does. The places are your polygons or, without
    them, the spots where the trips start and end. A trip back to its own place is drawn as a ring.
    """

    ID, TITLE, GROUP = "odflows", "Count trips between places", "cluster"
    TAGS = "origin destination od matrix desire lines zones arrows flows"
    PARAMETERS = (
        *inputs.INPUT_OR_FILES,
        layer(
            "ZONES",
            "Zones",
            "Polygons in any CRS. Empty: the places are found from the trips' ends.",
            [POLYGONS],
            optional=True,
        ),
        count(*described(Linking, "min_trips"), Linking.min_trips),
        *advanced(
            field(*described(Linking, "group_field")),
            field(*described(Linking, "zone_field"), parent="ZONES"),
            number(*described(Linking, "radius")),
        ),
        *cleaning.CLEANING,
        sink("OUTPUT", "Trips between places", "A line for each ordered pair of places.", level=1),
        sink(
            "PLACES",
            "Places",
            "A point a place, with its departures and arrivals.",
            POINTS,
            level=2,
        ),
        sink("TRIPS", "Trips", "Every trip with its origin_id and destination_id.", ticked=False),
        *outputs.CLUSTER_OUTPUTS[-2:],
    )
    NUMBERS = outputs.POINT_COUNTS

    def work(self, job: "Job") -> None:
        from ...core.io.write_features import line_features
        from ...core.places.od_flows import od_flows
        from ..maps import flow_styles, styles
        from ..maps.volumes import Volumes
        from ..running.pictures import write_map_picture
        from ..running.results import write_findings

        zones = job.read_features("ZONES") if job.values["ZONES"] else None
        tracks = job.read()
        with job.phase("Cleaning and counting", 0.7) as progress:
            found = od_flows(tracks, zones, progress=progress, **job.keywords(Linking, Cleaning))
        write_findings(job, found.cleaned)
        job.note(found.chosen)
        table, places = found.table, flow_styles.places(found.places)
        volumes = Volumes.of("Trips between places", table, found.group_field, len(table) / ROOMY)
        job.write("OUTPUT", lambda _: found.features(), flow_styles.arrows(volumes, table["trips"]))
        job.write("PLACES", lambda _: found.features("places"), places, on_map=True)
        job.write("TRIPS", partial(line_features, found.tracks), styles.backdrop())
        write_map_picture(job, volumes)
