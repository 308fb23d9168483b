"""The clustering methods that the user sets by hand. They differ only in declaration."""

from typing import TYPE_CHECKING

from ... import core
from ...core.clustering.settings import LINKAGES, Grouping
from ...core.keywords import described
from ..parameters import comparing, inputs, outputs
from ..parameters.kinds import choice, count, number
from ..running.algorithm import Algorithm

if TYPE_CHECKING:
    from ..running.job import Job

CLUSTERS = count(*described(Grouping, "clusters"))


class _ClusteringAlgorithm(Algorithm):
    """The core has a function named as the algorithm is."""

    GROUP = "cluster"
    NUMBERS = outputs.CLUSTER_COUNTS

    def work(self, job: "Job") -> None:
        from ..running.results import write_clustering

        method = getattr(core, self.ID)
        keywords = job.comparing(Grouping)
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
        *inputs.INPUT,
        number(*described(Grouping, "eps")),
        comparing.MIN_SIZE,
        *comparing.COMPARISON,
        *outputs.CLUSTER_OUTPUTS,
    )


class Ahc(_ClusteringAlgorithm):
    """Merges the closest groups of trips, step by step, until the routes remain.

    Every trip ends in a cluster. Give the number of routes or the distance at which merging ends,
    or neither. It needs every distance in memory, and refuses at once where they would not fit.
    """

    ID, TITLE = "ahc", "Cluster hierarchically (AHC)"
    TAGS = "routes agglomerative ward dendrogram"
    PARAMETERS = (
        *inputs.INPUT,
        choice(*described(Grouping, "linkage"), LINKAGES),
        CLUSTERS,
        number(*described(Grouping, "threshold")),
        *comparing.COMPARISON,
        *outputs.CLUSTER_OUTPUTS,
    )


class Bisect(_ClusteringAlgorithm):
    """Splits the trips in two, again and again, then moves each to the route that suits it best.

    This is repeated bisection with global refinement (rbr), on the similarities. Every trip ends
    in a cluster. It needs every distance in memory, and refuses at once where they would not fit.
    """

    ID, TITLE = "bisect", "Cluster by repeated bisection (rbr)"
    TAGS = "routes divisive partition"
    PARAMETERS = (
        *inputs.INPUT,
        CLUSTERS,
        *comparing.COMPARISON,
        comparing.SIGMA,
        *outputs.CLUSTER_OUTPUTS,
    )
