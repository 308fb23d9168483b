"""fastmm and Valhalla on the drives: processor seconds, and the matched lines in degrees.

Both get the roads joined between junctions. Only their own calls are timed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import fastmm
import numpy as np
import osmium
import pandas as pd
import pyproj
import valhalla
from valhalla.midgard.utils import decode_polyline

Nodes = dict[int, tuple[float, float]]
Ways = list[tuple[list[int], bool]]
Matcher = Callable[[pd.DataFrame, str], list[Any]]
seconds: dict[str, float] = defaultdict(float)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time() + sum(os.times()[2:4])
    yield
    seconds[name] += time.process_time() + sum(os.times()[2:4]) - start


def ways_of(roads: pd.DataFrame) -> Ways:
    """The nodes of each chain of segments, and whether it is one-way."""
    arms = defaultdict(list)
    for a, b, oneway in roads[["source", "target", "oneway"]].to_numpy().tolist():
        arms[a].append((b, oneway))
        arms[b].append((a, -oneway))
    through = {node for node, own in arms.items() if len(own) == 2 and own[0][1] == -own[1][1]}
    ways, done = [], set()
    for start in sorted(arms, key=through.__contains__):
        for node, oneway in arms[start]:
            if oneway < 0 or frozenset((start, node)) in done:
                continue
            chain = [start, node]
            while node in through and node != start:
                node = next((each for each, _ in arms[node] if each != chain[-2]), start)
                chain.append(node)
            done.update(map(frozenset, pairwise(chain)))
            ways.append((chain, bool(oneway)))
    return ways


def with_fastmm(nodes: Nodes, ways: Ways, folder: Path) -> Matcher:
    lon, lat = np.array(list(nodes.values())).T
    plane = pyproj.Proj(proj="aeqd", lon_0=lon.mean(), lat_0=lat.mean())
    at = dict(zip(nodes, zip(*plane(lon, lat), strict=True), strict=True))
    arcs = [chain[::step] for chain, oneway in ways for step in (1, -1)[: 2 - oneway]]
    edges = [(index, arc[0], arc[-1], [at[node] for node in arc]) for index, arc in enumerate(arcs)]
    with timed("fastmm graph"):
        network = fastmm.Network()
        for edge in edges:
            network.add_edge(*edge)
        network.finalize()
        matcher = fastmm.FastMapMatch(network, fastmm.TransitionMode.SHORTEST, 2000, None, folder)

    def match(fixes: pd.DataFrame, name: str) -> list[Any]:
        points = zip(*plane(fixes["lon"], fixes["lat"]), fixes["time"] * 1.0, strict=True)
        trajectory = fastmm.Trajectory.from_xyt_tuples(list(points))
        with timed(name):
            result = matcher.match(trajectory, 8, 100, 50, 20)
        lines = [
            [(point.x, point.y) for point in edge.points]
            for part in result.subtrajectories
            for step in part.segments
            for edge in step.edges
        ]
        return [
            np.column_stack(plane(*np.array(line).T, inverse=True)).tolist()
            for line in lines
            if line
        ]

    match.network = network  # type: ignore[attr-defined]  # the matcher does not keep it alive
    return match


def with_valhalla(nodes: Nodes, ways: Ways, folder: Path) -> Matcher:
    with osmium.SimpleWriter(str(folder / "roads.osm.pbf")) as writer:
        for node, place in sorted(nodes.items()):
            writer.add_node(osmium.osm.mutable.Node(id=node + 1, location=place))
        for index, (chain, oneway) in enumerate(ways, 1):
            tags = {"highway": "secondary", "oneway": "yes" if oneway else "no"}
            writer.add_way(
                osmium.osm.mutable.Way(id=index, nodes=[n + 1 for n in chain], tags=tags)
            )
    (folder / "tiles").mkdir()
    config = valhalla.get_config(tile_extract="", tile_dir=folder / "tiles")
    config["mjolnir"]["concurrency"] = 1
    config["service_limits"]["trace"].update(max_shape=10**6, max_distance=10.0**7)
    (folder / "config.json").write_text(json.dumps(config))
    builder = Path(valhalla.__file__).parent / "bin" / "valhalla_build_tiles"
    with timed("Valhalla graph"):
        command = [builder, "-c", folder / "config.json", folder / "roads.osm.pbf"]
        subprocess.run(command, check=True, capture_output=True)
        actor = valhalla.Actor(folder / "config.json")

    def match(fixes: pd.DataFrame, name: str) -> list[Any]:
        wanted = ["shape", "edge.begin_shape_index", "edge.end_shape_index"]
        request = {
            "shape": fixes[["lon", "lat", "time"]].to_dict("records"),
            "costing": "auto",
            "shape_match": "map_snap",
            "filters": {"attributes": wanted, "action": "include"},
        }
        text = json.dumps(request)
        with timed(name):
            answer = actor.trace_attributes(text)
        answer = json.loads(answer)
        shape = decode_polyline(answer["shape"])
        return [shape[e["begin_shape_index"] : e["end_shape_index"] + 1] for e in answer["edges"]]

    return match


data = Path(sys.argv[1])
all_fixes, lines = pd.read_csv(sys.argv[2]), defaultdict(list)
for key, roads in pd.read_csv(data).groupby("track_id"):
    ends = [roads[["source", "lon1", "lat1"]], roads[["target", "lon2", "lat2"]]]
    nodes = {node: (lon, lat) for end in ends for node, lon, lat in end.itertuples(index=False)}
    ways = ways_of(roads)
    for peer, prepare in (("fastmm", with_fastmm), ("Valhalla", with_valhalla)):
        with tempfile.TemporaryDirectory() as scratch:
            matcher = prepare(nodes, ways, Path(scratch))
            for every, fixes in all_fixes[all_fixes["track_id"] == key].groupby("every"):
                lines[f"{peer} {every}"].append(matcher(fixes, f"{peer} {every}"))
sys.stdout.flush()
print("\n" + json.dumps({"seconds": seconds, "lines": lines}))
