"""From the edges that trips bear out to clean streets: no strays, stubs or crooked junctions."""

import numpy as np
import shapely

from ...arrays import Bools, Floats, Ints, offsets_from
from ...jit import kernel
from ...union_find import components
from ..graph import Network, build_network
from ..grid import nearest
from ..lines import Lines, places
from .bridging import bridged

# In multiples of the noise.
STRAY, FARTHEST = 14.0, 18.0
BRIDGE = 36.0
STUB = 12.0
JUNCTION = 6.0  # within this of a junction, turning trips blur the streets
SIMPLIFIED = 0.5
# Among so many trips, one has an error as large as STRAY.
BUSIER = 15
MOSTLY = 0.75
# A stretch ends where its trips have changed by more than one, and by more than this share.
CHANGE = 0.1


def tidy(edges: Lines, trips: Ints, least: int, noise: float) -> Lines:
    """Stretches of about `least` trips or more, from single edges and the `trips` on each."""
    kept, volumes = trips >= least, np.maximum(trips, least)
    for drop in (_stubs, None, _strays, _stubs, _stubs):
        if drop is None:
            kept = bridged(edges, kept, trips > 0, BRIDGE * noise)
        elif kept.any():
            network = build_network(edges.take(kept), exact=True, cell=STRAY * noise)
            own = np.flatnonzero(kept)[network.line]
            kept[own[drop(network, volumes[own], noise)[network.links]]] = False
    if not kept.any():
        return edges.take(kept)
    network = build_network(edges.take(kept), exact=True, cell=STRAY * noise)
    streets = _stretches(network, volumes[kept][network.line], noise)
    streets = _without_kinks(streets, JUNCTION * noise)
    streets = _straight_junctions(streets, JUNCTION * noise)
    shapes = shapely.linestrings(streets.x, streets.y, indices=streets.owner)
    shapes = shapely.simplify(shapes, SIMPLIFIED * noise)
    x, y = shapely.get_coordinates(shapes).T.copy()
    return Lines(x, y, offsets_from(shapely.get_num_coordinates(shapes)))


def _loose(network: Network) -> Bools:
    """The links with an end that meets nothing."""
    graph = network.graph
    return (np.diff(graph.fans)[graph.tail] == 1).reshape(-1, 2).any(axis=1)


def _stubs(network: Network, trips: Ints, noise: float) -> Bools:
    """Short dead ends and tiny rings."""
    graph = network.graph
    metres, ring = np.diff(graph.entry)[::2], graph.tail[::2] == graph.tail[1::2]
    return (_loose(network) & (metres < STUB * noise)) | (ring & (metres < 2 * STUB * noise))


def _strays(network: Network, trips: Ints, noise: float) -> Bools:
    """Links that mostly keep near a much busier one, unless they lead across to another."""
    graph, link = network.graph, network.links
    volume = np.bincount(link, trips) / np.bincount(link)
    quiet = np.flatnonzero(volume[graph.link] * BUSIER <= volume.max())
    own = graph.link[quiet]
    x, y = graph.x, graph.y
    near, apart = nearest(network.grid, x, y, graph.link, x[quiet], y[quiet], FARTHEST * noise, 6)
    # The largest of many normal errors grows with the root of the logarithm of their number.
    rarity = np.maximum(apart / (STRAY * noise), 1) ** 2 * np.log(BUSIER)
    busier = np.log(volume[graph.link[near]] / volume[own, None]) >= rarity
    beside = near[np.arange(len(near)), busier.argmax(axis=1)]
    street = x[beside + 1] - x[beside] + 1j * (y[beside + 1] - y[beside])
    chord = (graph.start[1::2, :2] - graph.start[::2, :2]) @ [1, 1j]
    across = np.abs(np.cos(np.angle(chord[own]) - np.angle(street))) < 0.5
    overshadowed, crossing = (
        np.bincount(own, flags, len(volume)) / np.bincount(graph.link)
        for flags in (busier.any(axis=1), across)
    )
    return (overshadowed >= MOSTLY) & (_loose(network) | (crossing < MOSTLY))


def _stretches(network: Network, trips: Ints, noise: float) -> Lines:
    """The links, cut where trips start or end, so that one count holds along each piece."""
    edges = network.stretches
    starts = _changes(network.links, trips, network.bounds, network.graph.entry, STUB * noise)
    kept = np.column_stack((starts, np.ones_like(starts))).ravel()
    counts = np.diff(np.flatnonzero(starts), append=len(starts)) + 1
    return Lines(edges.x[kept], edges.y[kept], offsets_from(counts))


@kernel
def _changes(link: Ints, trips: Ints, along: Floats, entry: Floats, shortest: float) -> Bools:
    starts, first, low, high = np.zeros(len(link), np.bool_), 0, 0, 0
    for edge in range(len(link)):
        if edge == 0 or link[edge] != link[first]:
            starts[edge], first = True, edge
        if along[edge] - along[first] < shortest:
            low = high = trips[edge]
        low, high = min(low, trips[edge]), max(high, trips[edge])
        if (
            high - low > max(1, CHANGE * high)
            and entry[2 * link[edge] + 1] - along[edge] > shortest
        ):
            starts[edge], first = True, edge
    return starts


def _without_kinks(streets: Lines, blur: float) -> Lines:
    """Without the vertices that stand aside from a street which runs straight on past them."""
    point = streets.x + 1j * streets.y
    at = np.flatnonzero(streets.owner[:-4] == streets.owner[4:]) + 2
    before, across, after = (point[at + j] - point[at + i] for i, j in ((-2, -1), (-1, 1), (1, 2)))
    bend = np.abs(np.angle((point[at + 1] - point[at]) * (point[at] - point[at - 1]).conj()))
    bend_without = sum(np.abs(np.angle(each * across.conj())) for each in (before, after))
    kept = np.ones(len(point), bool)
    kept[at[(bend > 1.5 * bend_without) & (np.abs(across) < 3 * blur)]] = False
    return streets.keep(kept)


def _straight_junctions(streets: Lines, blur: float) -> Lines:
    """Junctions closer than `blur` become one, which moves to where its streets point."""
    pair = places(streets)[streets.ends].reshape(-1, 2)
    inner = (np.bincount(pair.ravel())[pair] > 2).all(axis=1) & (streets.lengths() < 1.5 * blur)
    node = components(len(streets.x), *pair[inner].T)[pair[~inner]].ravel()
    streets = streets.take(~inner)
    if not len(node):
        return streets
    node = np.unique(node, return_inverse=True)[1]
    ends, arms, point = streets.ends, np.bincount(node), streets.x + 1j * streets.y
    along = np.cumsum(streets.steps()) + streets.owner
    metres = np.repeat(streets.lengths(), 2)

    def inwards(distance: Floats) -> np.ndarray:
        return np.interp(along[ends] + np.tile([1, -1], len(ends) // 2) * distance, along, point)

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(node, values.real) + 1j * np.bincount(node, values.imag)

    # Least squares, in complex numbers: the point nearest to the lines of all arms. A light pull
    # to where the junction was settles it where the arms are nearly parallel.
    near, far = inwards(np.minimum(blur, metres / 3)), inwards(np.minimum(3 * blur, metres))
    centre = summed(point[ends]) / arms
    turn, offset = np.exp(2j * np.angle(far - near)), near - centre[node]
    a, b, c = arms + 0.5, summed(turn), summed(offset - turn * offset.conj())
    moved = centre + (a * c + b * c.conj()) / (a**2 - np.abs(b) ** 2)
    junction = arms[node] > 2
    point[ends] = np.where(junction, moved[node], centre[node])

    cleared = np.where(junction, np.minimum(blur, metres / 3), 0).reshape(-1, 2) * [1, -1]
    limits = (along[ends].reshape(-1, 2) + cleared)[streets.owner]
    kept = (along >= limits[:, 0]) & (along <= limits[:, 1])
    kept[ends] = True
    return Lines(point.real, point.imag, streets.offsets).keep(kept)
