"""The data and the scores of flows, for the benchmark and the tests."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
import shapely
from scipy.spatial import KDTree

from ..core.arrays import Floats
from ..core.model.tracks import Tracks
from ..core.network.lines import Lines
from ..core.network.result import Flows
from ..core.simulation.city import Simulation
from ..core.simulation.streets import BLOCK

SAMPLE_EVERY, NEAR = 5.0, 15.0  # metres


@dataclass(frozen=True, eq=False)
class Drive:
    """A real drive's `fixes`, the `roads` around it (a row a segment) and its true `route`."""

    fixes: pd.DataFrame
    roads: pd.DataFrame
    route: pd.DataFrame

    def every(self, seconds: int) -> pd.DataFrame:
        """The first fix of each interval, and the last fix."""
        kept = ~((self.fixes["time"] - self.fixes["time"].iloc[0]) // seconds).duplicated()
        kept.iloc[-1] = True
        return self.fixes[kept]

    def mismatch(self, roads: Iterable[int], forward: Iterable[bool]) -> Floats:
        """Metres of arcs missed or wrongly added, and of the true ones (Newson and Krumm)."""
        ends = self.roads[["lon1", "lat1", "lon2", "lat2"]].to_numpy().T
        arcs = list(zip(self.roads["source"], self.roads["target"], strict=True))
        metres = dict(zip(arcs, pyproj.Geod(ellps="WGS84").inv(*ends)[2], strict=True))
        metres |= {arc[::-1]: length for arc, length in metres.items()}
        found = {arcs[road][:: 1 if way else -1] for road, way in zip(roads, forward, strict=True)}
        true = set(zip(self.route["source"], self.route["target"], strict=True))
        return np.array([sum(metres[arc] for arc in each) for each in (true ^ found, true)])

    def lines(self) -> np.ndarray:
        return shapely.linestrings(
            self.roads[["lon1", "lat1", "lon2", "lat2"]].to_numpy().reshape(-1, 2, 2)
        )

    def mismatch_of_flows(self, seconds: int) -> Floats:
        """Through the whole job, cleaning included."""
        import geopandas

        from ..core.workflows.flows import flows

        fields = {"oneway": self.roads["oneway"].to_numpy(), "road": np.arange(len(self.roads))}
        roads = geopandas.GeoDataFrame(fields, geometry=self.lines(), crs=4326)
        fixes = self.every(seconds)
        result = flows(fixes.assign(time=pd.to_datetime(fixes["time"], unit="s")), roads)
        road = result.table.set_index("stretch_id")["road"][result.paths["stretch_id"]]
        return self.mismatch(road, result.paths["forward"])


def drives(folder: Path) -> Iterator[Drive]:
    fixes, roads, routes = (
        pd.read_csv(folder / f"drives-{name}.csv.gz").groupby("track_id")
        for name in ("tracks", "roads", "routes")
    )
    for key, own in fixes:
        yield Drive(own, roads.get_group(key), routes.get_group(key))


def network_scores(streets: Tracks, truth: Path) -> tuple[float, float]:
    """F against true segments in the same CRS, and the ratio of the lengths."""
    ends = pd.read_csv(truth).to_numpy().reshape(-1, 2)
    true = _samples(Lines(ends[:, 0], ends[:, 1], np.arange(0, len(ends) + 1, 2)))
    found = _samples(Lines(*streets.coordinates(), streets.offsets))
    precision, recall = (
        np.mean(KDTree(b).query(a)[0] <= NEAR) for a, b in ((found, true), (true, found))
    )
    return 2 * precision * recall / (precision + recall), len(found) / len(true)


def blocks_right(city: Simulation, result: Flows, block: float = BLOCK) -> float:
    """The share of travelled blocks whose middle has the true count, within 10% or one trip."""
    paths = city.paths
    corners = np.column_stack((paths.x, paths.y))
    first = Lines(paths.x, paths.y, paths.offsets).segments
    counts = np.rint(np.hypot(*(corners[first + 1] - corners[first]).T) / block).astype(int)
    leg = np.repeat(first, counts)
    share = np.concatenate([(np.arange(count) + 0.5) / count for count in counts[counts > 0]])
    middles = corners[leg] + share[:, None] * (corners[leg + 1] - corners[leg])
    spots = np.unique(middles.round(), axis=0)
    spots = np.delete(spots, KDTree(spots).query_pairs(3, output_type="ndarray")[:, 1], axis=0)
    true = np.bincount(KDTree(spots).query(middles)[1])

    streets = result.streets
    lines = shapely.linestrings(streets.x, streets.y, indices=streets.owner)
    spot, line = shapely.STRtree(lines).query_nearest(
        shapely.points(spots), 2 * NEAR, all_matches=False
    )
    found = np.zeros(len(spots))
    found[spot] = result.table["trips"].to_numpy()[line]
    return float(np.mean(np.abs(found - true) <= np.maximum(1, 0.1 * true)))


def _samples(lines: Lines) -> Floats:
    along = np.cumsum(lines.steps())
    at = np.arange(SAMPLE_EVERY / 2, along[-1], SAMPLE_EVERY)
    return np.column_stack([np.interp(at, along, axis) for axis in (lines.x, lines.y)])
