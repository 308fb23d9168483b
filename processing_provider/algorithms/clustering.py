"""The clustering methods that the user sets by hand. They differ only in declaration."""

from importlib import import_module
from typing import TYPE_CHECKING

from ...core.clustering.settings import LINKAGES
from .. import groups
from ..algorithm import Algorithm
from ..parameters import choice, count, number

if TYPE_CHECKING:
    from ..job import Job

CLUSTERS = count("CLUSTERS", "Number of routes", "Empty: chosen from the data.")


class _ClusteringAlgorithm(Algorithm):
    """The core has a module and a function named as the algorithm is."""

    GROUP = "cluster"
    NUMBERS = groups.CLUSTER_COUNTS

    def work(self, job: "Job") -> None:
        from ..results import write_clustering

        method = getattr(import_module(f"...core.clustering.{self.ID}", __package__), self.ID)
        keywords = job.comparing("EPS", "MIN_SIZE", "LINKAGE", "CLUSTERS", "THRESHOLD")
        tracks = job.read()
        with job.phase("Clustering", 0.8) as progress:
            clustering = method(tracks, progress=progress, **keywords)
        write_clustering(job, clustering)


class Dbscan(_ClusteringAlgorithm):
    """Groups trips that have enough close neighbours, and leaves the rest as noise.

    Two trips are neighbours when their distance is at most eps. The result is exact and needs no
    distance matrix, so it suits very many trips. The trips are clustered as they are: clean raw
    recordings first, or use Find routes.
    """

    ID, TITLE = "dbscan", "Cluster by density (DBSCAN)"
    TAGS = "routes noise eps"
    PARAMETERS = (
        *groups.INPUT,
        number(
            "EPS",
            "Distance between neighbours, eps (measure's unit)",
            "Metres, except for LCSS, EDR and raw values. Empty: chosen from the data.",
        ),
        groups.MIN_SIZE,
        *groups.COMPARISON,
        *groups.CLUSTER_OUTPUTS,
    )


class Ahc(_ClusteringAlgorithm):
    """Merges the closest groups of trips, step by step, until the routes remain.

    Every trip ends in a cluster. Give the number of routes or the distance at which merging ends,
    or neither. It needs every distance in memory, and refuses at once where they would not fit.
    """

    ID, TITLE = "ahc", "Cluster hierarchically (AHC)"
    TAGS = "routes agglomerative ward dendrogram"
    PARAMETERS = (
        *groups.INPUT,
        choice(
            "LINKAGE",
            "Distance between groups",
            "AVERAGE, SINGLE and COMPLETE take the mean, least and greatest distance between their "
            "trips. WARD keeps groups compact.",
            LINKAGES,
        ),
        CLUSTERS,
        number(
            "THRESHOLD",
            "Or the distance at which merging ends (measure's unit)",
            "Metres, except for LCSS, EDR and raw values.",
        ),
        *groups.COMPARISON,
        *groups.CLUSTER_OUTPUTS,
    )


class Bisect(_ClusteringAlgorithm):
    """Splits the trips in two, again and again, then moves each to the route that suits it best.

    This is repeated bisection with global refinement (rbr), on the similarities. Every trip ends
    in a cluster. It needs every distance in memory, and refuses at once where they would not fit.
    """

    ID, TITLE = "bisect", "Cluster by repeated bisection (rbr)"
    TAGS = "routes divisive partition"
    PARAMETERS = (*groups.INPUT, CLUSTERS, *groups.COMPARISON, *groups.CLUSTER_OUTPUTS)
