"""Sets routes that share a street side by side, as a transit map does, and places their badges."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ....core.arrays import Floats
from ....core.model.resampling import evenly_spaced
from ....core.model.tracks import Tracks
from ..legend import Legend, RouteId
from ..symbols import CASING_MM, FARTHEST_MM

STEPS = 120  # along each route
NEAR = 2  # steps of the shorter route: nearer than this is the same street
SHARED = 0.08  # of either route; more than a crossing has
REGIONS_APART = 1e9  # metres, since each region has coordinates of its own


@dataclass(frozen=True)
class Placing:
    offset_mm: float = 0  # to the right of travel
    badge_at: float = 0.5  # a share of the route's length


Layout = dict[RouteId, Placing]


def lay_out(routes: Tracks, legend: Legend) -> Layout:
    """For the strong routes. The largest choose first."""
    rows = {key: row for row, key in enumerate(routes.table["cluster_id"].tolist())}
    entries = [entry for entry in legend.strong if entry.cluster_id in rows]
    if not entries:
        return {}
    routes = routes.take([rows[entry.cluster_id] for entry in entries])
    steps = np.maximum(routes.lengths() / STEPS, 1e-9)
    even = evenly_spaced(routes, steps)
    lines = [
        even.points(route)[:, :2] + REGIONS_APART * routes.region[route]
        for route in range(len(even))
    ]
    widths = [entry.width_mm + CASING_MM / 2 for entry in entries]
    placings = map(Placing, _offsets(lines, steps, widths).tolist(), _badge_places(lines))
    return dict(zip((entry.cluster_id for entry in entries), placings, strict=True))


def _offsets(lines: list[Floats], steps: Floats, widths: list[float]) -> Floats:
    """Each takes the free lane nearest its street, on the right if there is oncoming traffic."""
    alongside, opposed = np.zeros((2, len(lines), len(lines)), bool)
    for pair in combinations(range(len(lines)), 2):
        a, b = sorted(pair, key=lambda route: steps[route])
        agreement = _agreement(lines[a], lines[b], NEAR * steps[a] + steps[b] / 2)
        alongside[a, b] = alongside[b, a] = (agreement > 0.7).mean() >= SHARED
        opposed[a, b] = opposed[b, a] = (agreement < -0.7).mean() >= SHARED
    offsets = np.zeros(len(lines))
    for route, width in enumerate(widths):
        taken = [
            (offsets[other], (widths[other] + width) / 2)
            for other in np.flatnonzero(alongside[route, :route])
        ]
        least = width / 2 if opposed[route].any() else -np.inf
        lanes = [max(least, 0), *(at + side * room for at, room in taken for side in (1, -1))]
        free = (
            lane
            for lane in lanes
            if lane >= least and all(abs(lane - at) > room - 1e-9 for at, room in taken)
        )
        offsets[route] = min(free, key=abs)
    # A bundle that is too wide is squeezed, so its routes overlap like tiles.
    count, bundles = connected_components(alongside | opposed)
    widest = np.full(count, FARTHEST_MM)
    np.maximum.at(widest, bundles, np.abs(offsets))
    return offsets * FARTHEST_MM / widest[bundles]


def _agreement(line: Floats, other: Floats, near: float) -> Floats:
    """At each point of `line`: 1 where `other` runs with it, -1 against it, 0 if it is far."""
    if min(len(line), len(other)) < 2:
        return np.zeros(1)
    distances, nearest = KDTree(other).query(line)
    own, others = (np.angle(np.gradient(each @ [1, 1j])) for each in (line, other))
    return np.cos(own - others[nearest]) * (distances < near)


def _badge_places(lines: list[Floats]) -> list[float]:
    """Where each route is farthest from the other routes and their badges, away from its ends."""
    places: list[float] = []
    badges: list[Floats] = []
    for route, line in enumerate(lines):
        along = np.linspace(0, 1, len(line))
        room = np.zeros(len(line))
        for others in (lines[:route] + lines[route + 1 :], badges):
            if others:
                distances = KDTree(np.concatenate(others)).query(line)[0]
                room += distances * (0.1 if others is badges else 1)
        best = int(((room + 1e-9) * np.sqrt(along * (1 - along))).argmax())
        places.append(float(along[best]))
        badges.append(line[best : best + 1])
    return places
