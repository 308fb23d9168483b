"""How right the automatic procedure is: beside other methods, under strain, and at size."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

from ..core.clustering.compared import compare
from ..core.clustering.methods import dendrogram
from ..core.clustering.result import summarise
from ..core.clustering.routes import merging
from ..core.clustering.routes.assign import assign
from ..core.clustering.routes.automatic import cluster_routes
from ..core.clustering.routes.finder import Finder
from ..core.clustering.settings import DETAILS, LINKAGES
from ..core.progress import UNWATCHED
from ..core.simulation.city import simulate_city, simulate_short_trips
from . import known_routes as known
from .harness import DATA, print_table
from .route_alternatives import ALTERNATIVES

# Trips, routes and the share of one-offs.
CITIES = ((30, 4, 0.1), (100, 8, 0.08), (300, 20, 0.3), (1000, 60, 0.08))
# The same, and the width of their square in metres.
LARGE = ((100_000, 300, 0.05, 20_000), (20_000, 2_000, 0.1, 20_000), (15_000, 300, 0.33, 3_000))
SEEDS = range(9101, 9106)
NAMES = [name.upper() for name in known.LABELLED]
QUIET = UNWATCHED.muted()


def main():
    sets = {name.upper(): known.cleaned(known.labelled(DATA, name)) for name in known.LABELLED}
    sets["Simulated city"] = city(*CITIES[2], SEEDS[0])
    sets["No routes"] = city(300, 0, 1, SEEDS[0])
    sets["Chicago"] = known.cleaned(known.chicago(DATA))
    compared = {name: compare(sets[name], QUIET).with_matrix(QUIET)[0] for name in sets}

    print("ARI, or the share clustered and, for Chicago, of those the share within 400 m of the")
    print("route. The number of clusters is in brackets.\n")
    print_table(["Method", *sets], methods(compared.values()))
    print_table(["Rule changed", *sets], changed_rules(compared.values()))
    print_table(["Linkage, true count given", *NAMES], linkages([compared[name] for name in NAMES]))
    print_table(
        ["Data changed (mean, least ARI)", *NAMES], strained([sets[name] for name in NAMES])
    )
    print_table(["Simulated trips", "Routes", "One-offs", "Mean ARI", "Least ARI"], cities())
    print_table(["Simulated trips", "Routes", "One-offs", "ARI", "Routes found"], at_size())
    print_table(
        ["Assigned", "Own trips flagged", "New trips flagged", "One-offs flagged"], assigned(sets)
    )


def city(trips, routes, one_offs, seed):
    return known.cleaned(
        known.with_truth(simulate_city(trips, routes, seed=seed, one_offs=one_offs))
    )


def automatic(compared, detail=DETAILS[0]):
    labels = np.zeros(len(compared), np.int64)
    for label, route in enumerate(Finder(compared, detail, 3).find(QUIET), 1):
        labels[route] = label
    return labels


def score(compared, labels):
    result = summarise(compared, labels, {}, QUIET)
    clustered, truth = f"{np.mean(labels > 0):.0%}", compared.tracks.table.get("truth")
    if truth is None:
        text = f"{clustered}, {known.share_near_route(result):.0%}"
    else:
        text = f"{known.ari(result.labels, compared.tracks):.2f}" if truth.any() else clustered
    return f"{text} ({len(result.routes)})"


def methods(sets):
    for detail in DETAILS:
        yield f"TrajLab, {detail}", *(score(one, automatic(one, detail)) for one in sets)
    for name, method in ALTERNATIVES.items():
        yield name, *(score(one, method(one.distances.square)) for one in sets)


def changed_rules(sets):
    normal = merging.RULES["normal"]
    for name, value in vars(normal).items():
        for factor in (0.75, 1.25):
            with patch.dict(merging.RULES, normal=replace(normal, **{name: value * factor})):
                yield f"{name} {value * factor:g}", *(score(one, automatic(one)) for one in sets)


def linkages(sets):
    def cut(compared, linkage):
        merges = dendrogram.build(compared.distances.matrix(np.arange(len(compared))), linkage)
        return dendrogram.cut(merges, compared.tracks.table["truth"].nunique())

    for linkage in LINKAGES:
        yield linkage, *(score(one, cut(one, linkage)) for one in sets)


def strained(sets):
    def share(part):
        return lambda tracks, rng: tracks.take(rng.random(len(tracks)) < part)

    def moved(tracks, rng):
        turn = np.exp(2j * np.pi * rng.random()) * 10 ** rng.uniform(-2, 4)
        points = (tracks.x + 1j * tracks.y) * turn
        return replace(tracks, x=points.real.copy(), y=points.imag.copy())

    def shaken(tracks, rng):
        x, y = (axis + rng.normal(0, 1, len(axis)) for axis in (tracks.x, tracks.y))
        return replace(tracks, x=x, y=y)

    changes = {
        "80% of the trips": share(0.8),
        "50% of the trips": share(0.5),
        "25% of the trips": share(0.25),
        "Turned, and scaled by 0.01 to 10,000": moved,
        "One unit of noise added": shaken,
    }
    for name, change in changes.items():
        found = [[ari_of(change(one, np.random.default_rng(s))) for s in SEEDS] for one in sets]
        yield name, *(f"{np.mean(aris):.2f}, {min(aris):.2f}" for aris in found)


def ari_of(tracks):
    return known.ari(cluster_routes(tracks, progress=QUIET).labels, tracks)


def cities():
    for trips, routes, one_offs in CITIES:
        aris = [ari_of(city(trips, routes, one_offs, seed)) for seed in SEEDS]
        yield trips, routes, f"{one_offs:.0%}", f"{np.mean(aris):.3f}", f"{min(aris):.3f}"


def at_size():
    for trips, routes, one_offs, extent in LARGE:
        simulation = simulate_short_trips(
            trips, routes, seed=SEEDS[0], one_offs=one_offs, extent=extent
        )
        tracks = known.with_truth(simulation)
        result = cluster_routes(tracks, progress=QUIET)
        case = f"{trips:,} in {extent // 1000} km", f"{routes:,}", f"{one_offs:.0%}"
        yield *case, f"{known.ari(result.labels, tracks):.3f}", f"{len(result.routes):,}"


def assigned(sets):
    """Routes from every other trip, and the anomalies among those trips and among the rest."""
    for name in (*NAMES, "Simulated city"):
        first = np.arange(len(sets[name])) % 2 == 0
        result = cluster_routes(sets[name].take(first), progress=QUIET)
        table = assign(sets[name], result.routes, progress=QUIET).tracks.table
        anomaly, truth = table["anomaly"].to_numpy(), table["truth"].to_numpy()
        on_known_route = np.isin(truth, result.routes.table["truth"]) & (truth > 0)
        groups = (
            anomaly[first][result.labels > 0],
            anomaly[~first & on_known_route],
            anomaly[truth == 0],
        )
        yield name, *(f"{group.mean():.1%}" if len(group) else "" for group in groups)
