"""What makes many trips quick to cluster changes nothing that matters."""

import numpy as np
import pytest
import reference_merging
from public_data import shared
from scipy.spatial.distance import pdist, squareform

from trajlab import core as tl
from trajlab.core.clustering.compared import compare
from trajlab.core.clustering.routes import detours, finder
from trajlab.core.clustering.routes.merging import RULES, merge_routes
from trajlab.core.progress import UNWATCHED
from trajlab.core.similarity.comparer import Comparer
from trajlab.core.similarity.measures import measure
from trajlab.core.simulation.city import simulate_short_trips


@pytest.mark.parametrize("seed", range(12))
def test_merging_agrees_with_a_plain_reference(seed):
    random = np.random.default_rng(seed)
    crowds = [
        random.normal(random.uniform(0, 0.25, 3), random.choice([0.002, 0.01, 0.04]), (size, 3))
        for size in (12, 9, 6, 3, 1, 1)
    ]
    square = squareform(pdist(np.vstack(crowds)))
    blurs = random.choice([0.002, 0.03], len(square))
    found = merge_routes(square, blurs, "normal", 3, UNWATCHED)
    assert found
    assert sorted(map(list, found)) == reference_merging.merge_routes(square, blurs, 3)


@pytest.mark.parametrize("name", ["sdtw", "dtw", "frechet"])
def test_a_narrow_first_try_changes_no_bit(name, monkeypatch):
    # One route, with a few trips that fail the first try.
    tracks = simulate_short_trips(60, 1, seed=2, one_offs=0.05).tracks
    comparer, limits = Comparer(tracks, measure=name, threads=1), []
    fill = measure.fill_tables
    monkeypatch.setattr(
        measure, "fill_tables", lambda *given: limits.extend(given[2]) or fill(*given)
    )
    narrowed = comparer.matrix()
    assert np.isfinite(limits).any() and np.isinf(limits).any()
    monkeypatch.setattr(measure, "FEWEST_NARROWED", np.inf)
    assert np.array_equal(narrowed, comparer.matrix())


@pytest.mark.parametrize("options", [{}, {"match": "either_way"}, {"measure": "frechet"}])
def test_sketches_are_exact_on_a_route_and_close_elsewhere(options):
    made = simulate_short_trips(150, 10, seed=3, one_offs=0.5, extent=4000)
    compared, every = compare(made.tracks, UNWATCHED, **options), np.arange(150)
    exact, sketched = compared.comparer.matrix(), compared.sketched_matrix(every, UNWATCHED)
    relative = squareform(compared.relative(squareform(exact), every, every), checks=False)
    near = relative <= 2 * RULES["normal"].near
    assert near.any() and np.array_equal(sketched[near], exact[near])
    assert (sketched != exact).any()
    assert np.quantile(np.abs(sketched / exact - 1), 0.95) < 0.15


def test_a_radius_leaves_out_only_what_lies_beyond_it():
    comparer = Comparer(simulate_short_trips(200, 20, seed=4, one_offs=0.5).tracks)
    rows, radii = np.arange(200), np.linspace(5, 2000, 200)
    tracks, distances = comparer.nearest(rows, None, 3)
    within = distances <= radii[:, None]
    found, _ = comparer.nearest(rows, None, 3, radii=radii)
    assert 0.2 < within.mean() < 0.8
    assert np.array_equal(found, np.where(within, tracks, -1))


def test_no_rare_route_is_cut_between_blocks(monkeypatch):
    monkeypatch.setattr(finder, "SURVEY", 100)
    monkeypatch.setattr(finder, "BLOCK", 20)
    made = simulate_short_trips(600, 200, seed=5, one_offs=0.3)
    compared = compare(made.tracks, UNWATCHED)
    blocks = finder.Finder(compared, "normal", 3)._blocks(np.arange(600), UNWATCHED)
    assert sorted(np.concatenate(blocks)) == list(range(600)) and max(map(len, blocks)) < 40
    routes = [np.unique(made.route[compared.order[block]]) for block in blocks]
    spanned = np.bincount(np.concatenate(routes) + 1)[1:]
    rare = np.bincount(made.route + 1)[1:] <= finder.NEIGHBOURS + 1
    assert rare.sum() > 100 and (spanned[rare] == 1).all()


def test_the_quick_look_for_detours_misses_none(monkeypatch):
    buses = shared("data/labelled/austin-buses.csv.gz")
    quick = tl.find_routes(buses).detours

    def all_stray(lines, x, y, offsets, line, limit, strays):
        strays[:] = line >= 0

    monkeypatch.setattr(detours, "_find_strays", all_stray)
    slow = tl.find_routes(buses).detours
    assert len(slow) > 10 and quick.table.equals(slow.table) and np.array_equal(quick.x, slow.x)
