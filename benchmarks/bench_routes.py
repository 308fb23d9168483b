"""How right the automatic procedure is: beside other methods, under strain, and at size."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core.clustering.compared import compare
from ..core.clustering.methods import dendrogram
from ..core.clustering.routes.assign import assign
from ..core.clustering.routes.automatic import cluster_routes
from ..core.clustering.settings import DETAILS, LINKAGES
from ..core.io.files import read
from ..core.simulation.city import simulate_city, simulate_short_trips
from ..core.simulation.fleet import simulate_taxis, truncated
from ..core.workflows.find_routes import find_routes
from . import known_routes as known
from .harness import DATA, print_table
from .known_routes import QUIET
from .route_alternatives import ALTERNATIVES

# Trips, routes and the share of one-offs.
CITIES = ((30, 4, 0.1), (100, 8, 0.08), (300, 20, 0.3), (1000, 60, 0.08))
# The same, and the width of their square in metres.
LARGE = ((100_000, 300, 0.05, 20_000), (20_000, 2_000, 0.1, 20_000), (15_000, 300, 0.33, 3_000))
SEEDS = range(9101, 9106)
NAMES = [name.upper() for name in known.LABELLED]


def main():
    print(
        "`findroutes` with no settings. Along: of the trips in routes, those that lie along theirs"
    )
    print("for 80% of their length.\n")
    print_table(["Recordings", "Trips", "Routes", "In routes", "Along", "ARI"], real())
    sets = {name.upper(): known.cleaned(known.labelled(DATA, name)) for name in known.LABELLED}
    sets["Simulated city"] = city(*CITIES[2], SEEDS[0])
    sets["No routes"] = city(300, 0, 1, SEEDS[0])
    compared = {name: compare(sets[name], QUIET).with_matrix(QUIET)[0] for name in sets}

    print("ARI, or with no routes the share clustered. The number of clusters is in brackets.\n")
    print_table(["Method", *sets], methods(compared.values()))
    print_table(["Linkage, true count given", *NAMES], linkages([compared[name] for name in NAMES]))
    print_table(
        ["Data changed (mean, least ARI)", *NAMES], strained([sets[name] for name in NAMES])
    )
    print_table(["Simulated trips", "Routes", "One-offs", "Mean ARI", "Least ARI"], cities())
    print_table(["Simulated trips", "Routes", "One-offs", "ARI", "Routes found"], at_size())
    print_table(
        ["Assigned", "Own trips flagged", "New trips flagged", "One-offs flagged"], assigned(sets)
    )


def real():
    def half(tracks):
        return tracks.take(np.random.default_rng(SEEDS[0]).random(len(tracks)) < 0.5)

    def five_hours(tracks):
        return tracks.keep(np.abs(tracks.t - np.median(tracks.t)) < 2.5 * 3600)

    def cut_short(tracks):
        return truncated(tracks, 0.5, seed=SEEDS[0])

    for title, name, id_field, seconds in (
        ("Austin buses, given each trip", "austin-buses", "track_id", 235),
        ("Austin buses, given each vehicle", "austin-buses", "vehicle", 235),
        ("MobilityNet legs", "mobilitynet-legs", "track_id", 30),
    ):
        raw = known.recordings(DATA, name, id_field)
        changed = {
            title: raw,
            f"... a fix every {round(seconds, -1)} s": known.thinned(raw, seconds),
            "... half of them": half(raw),
            "... half of them cut short": cut_short(raw),
        }
        if name == "austin-buses":
            changed["... five hours"] = five_hours(raw)
        yield from (found_in(label, tracks, True) for label, tracks in changed.items())
    yield found_in("Chicago shuttles", known.chicago(DATA))
    for title, name in (
        ("Liverpool buses", "liverpool-bus.csv"),
        ("Two phones, day and night", "phone-days.csv.gz"),
        ("Oystercatchers", "movebank-oystercatchers.csv"),
    ):
        yield found_in(title, read(DATA / "tables" / name, progress=QUIET))
    yield found_in("Simulated taxis, a fix a minute", simulate_taxis(120, 25, seed=SEEDS[0]).trips)


def found_in(title, raw, labelled=False):
    found = find_routes(raw, progress=QUIET).clustering
    shares = f"{np.mean(found.labels > 0):.0%}", f"{known.share_along(found):.1%}"
    ari = f"{known.ari_by_middle_fix(raw, found):.2f}" if labelled else ""
    return title, f"{len(found.tracks):,}", len(found.routes), *shares, ari


def city(trips, routes, one_offs, seed):
    return known.cleaned(
        known.with_truth(simulate_city(trips, routes, seed=seed, one_offs=one_offs))
    )


def score(tracks, labels):
    regular = tracks.table["truth"].any()
    text = f"{known.ari(labels, tracks):.2f}" if regular else f"{np.mean(labels > 0):.0%}"
    return f"{text} ({len(np.unique(labels[labels > 0]))})"


def methods(sets):
    for detail in DETAILS:
        found = (cluster_routes(one.tracks, detail=detail, progress=QUIET) for one in sets)
        yield f"TrajLab, {detail}", *(score(one.tracks, one.labels) for one in found)
    for name, method in ALTERNATIVES.items():
        yield name, *(score(one.tracks, one.as_given(method(one.distances.square))) for one in sets)


def linkages(sets):
    def cut(compared, linkage):
        merges = dendrogram.build(compared.distances.matrix(np.arange(len(compared))), linkage)
        return dendrogram.cut(merges, compared.tracks.table["truth"].nunique())

    for linkage in LINKAGES:
        yield linkage, *(score(one.tracks, one.as_given(cut(one, linkage))) for one in sets)


def strained(sets):
    def share(part):
        return lambda tracks, rng: tracks.take(rng.random(len(tracks)) < part)

    def moved(powers, tracks, rng):
        turn = np.exp(2j * np.pi * rng.random()) * 10 ** rng.uniform(*powers)
        points = (tracks.x + 1j * tracks.y) * turn
        return replace(tracks, x=points.real.copy(), y=points.imag.copy())

    def shaken(tracks, rng):
        x, y = (axis + rng.normal(0, 1, len(axis)) for axis in (tracks.x, tracks.y))
        return replace(tracks, x=x, y=y)

    changes = {
        "80% of the trips": share(0.8),
        "50% of the trips": share(0.5),
        "25% of the trips": share(0.25),
        "Turned, and scaled by 0.01 to 3": partial(moved, (-2, 0.5)),
        "Turned, and scaled by 3 to 10,000": partial(moved, (0.5, 4)),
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
