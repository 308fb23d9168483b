from dataclasses import replace

import numpy as np
import pytest
from public_data import shared
from route_shapes import (
    CORNER,
    EAST,
    NORTH,
    WEST,
    listening,
    scene,
    shifted,
    shuffled,
    truth_of,
    wanderers,
)

from trajlab.benchmarks import known_routes as known
from trajlab.core.clustering.routes import automatic, finder
from trajlab.core.clustering.routes.automatic import cluster_routes
from trajlab.core.errors import Cancelled, InputError
from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import Progress
from trajlab.core.similarity.settings import MEASURES
from trajlab.core.simulation.city import simulate_city, simulate_short_trips


def sizes(result):
    return result.routes.table["cluster_size"].tolist()


@pytest.fixture
def small_limits(monkeypatch):
    """Makes a few hundred trips take the path meant for very many."""
    monkeypatch.setattr(automatic, "MOST_STORED", 100)
    for name, limit in {"MOST_STORED": 100, "SURVEY": 80, "CLOSE_LOOK": 60, "BLOCK": 40}.items():
        monkeypatch.setattr(finder, name, limit)


@pytest.mark.parametrize("name", known.LABELLED)
def test_labelled_sets_need_no_settings(name):
    tracks = known.cleaned(known.labelled(shared("data"), name))
    assert known.ari(cluster_routes(tracks).labels, tracks) >= 0.9


def test_chicagos_fragments_make_a_few_routes():
    result = cluster_routes(known.cleaned(known.chicago(shared("data"))))
    assert np.mean(result.labels > 0) >= 0.9
    assert len(result.routes) <= 25
    assert known.share_along(result) >= 0.95


@pytest.mark.parametrize(("trips", "routes", "seed"), [(40, 5, 501), (250, 16, 502)])
def test_faulty_simulated_cities(trips, routes, seed):
    tracks = known.cleaned(known.with_truth(simulate_city(trips, routes, seed=seed)))
    assert known.ari(cluster_routes(tracks).labels, tracks) >= 0.95


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_finds_plain_routes(measure):
    tracks = scene((EAST, 12), (CORNER, 8), (NORTH, 5), *wanderers(3))
    labels = cluster_routes(tracks, measure=measure).labels
    assert labels.tolist() == [1] * 12 + [2] * 8 + [3] * 5 + [-1] * 3


@pytest.mark.parametrize("factor", [0.002, 500])
def test_a_room_and_a_country_give_the_same_routes(factor):
    tracks = scene((EAST, 12), (shifted(EAST, north=150), 8), (CORNER, 5), *wanderers(4))
    scaled = replace(tracks, x=tracks.x * factor, y=tracks.y * factor)
    assert cluster_routes(scaled).labels.tolist() == [1] * 12 + [2] * 8 + [3] * 5 + [-1] * 4


def test_walks_among_long_drives():
    walk, drive = np.array(CORNER) / 5, np.array(CORNER) * 150
    tracks = scene((drive, 30), (drive[::-1], 20), (walk, 9), (shifted(walk, east=150), 6), noise=8)
    assert cluster_routes(tracks).labels.tolist() == [route or -1 for route in truth_of(tracks)]


def test_a_trip_and_its_return_are_apart_unless_asked():
    tracks = scene((EAST, 7), (WEST, 5))
    assert sizes(cluster_routes(tracks)) == [7, 5]
    assert sizes(cluster_routes(tracks, match="either_way")) == [12]


def test_a_rare_route_beside_a_busy_one():
    tracks = scene((EAST, 600), (shifted(EAST, north=100), 5), points=6)
    assert sizes(cluster_routes(tracks)) == [600, 5]


def test_trips_between_two_routes_do_not_chain_them():
    between = [(shifted(EAST, north=north), 1) for north in range(40, 600, 40)]
    labels = cluster_routes(scene((EAST, 30), (shifted(EAST, north=600), 20), *between)).labels
    assert labels[:50].tolist() == [1] * 30 + [2] * 20


def test_overlapping_lanes_are_two_routes_and_a_wide_road_is_one():
    rng = np.random.default_rng(3)
    lanes = np.concatenate((rng.normal(0, 20, 100), rng.normal(100, 20, 100)))
    road = rng.uniform(-20, 120, 200)
    for offsets, routes in ((lanes, 2), (road, 1)):
        tracks = scene(*((shifted(EAST, north=north), 1) for north in offsets), noise=15)
        assert len(cluster_routes(tracks).routes) == routes


def test_sparse_fixes_that_cut_corners_make_no_route_of_their_own():
    stairs = [(200 * ((step + 1) // 2), 200 * (step // 2)) for step in range(11)]
    devices = [scene((stairs, 12), points=points) for points in (7, 14, 100)]
    tracks = Tracks.from_arrays([device.points(i) for device in devices for i in range(12)])
    assert sizes(cluster_routes(tracks)) == [36]


def test_a_single_route():
    assert sizes(cluster_routes(scene((CORNER, 40)))) == [40]


def test_no_routes_at_all():
    progress, said = listening()
    result = cluster_routes(scene(*wanderers(80)), progress=progress)
    assert (result.labels == -1).all()
    assert len(result.routes) == 0
    assert sorted(result.tracks.table["noise_rank"]) == list(range(1, 81))
    assert "No route was found" in said[-1]


def test_a_few_regular_trips_among_many_one_offs():
    assert sizes(cluster_routes(scene((CORNER, 4), *wanderers(150, extent=2000)))) == [4]


def test_ten_trips():
    labels = cluster_routes(scene((EAST, 5), (CORNER, 3), *wanderers(2))).labels
    assert labels.tolist() == [1] * 5 + [2] * 3 + [-1] * 2


def test_identical_lines_without_times_all_count():
    tracks = scene((EAST, 6), (shifted(EAST, north=100), 4), (CORNER, 1), noise=0)
    assert cluster_routes(tracks).labels.tolist() == [1] * 6 + [2] * 4 + [-1]


@pytest.mark.parametrize(("trips", "expected"), [(1, [-1]), (2, [1, 1]), (3, [1, 1, 1])])
def test_hardly_any_trips(trips, expected):
    assert cluster_routes(scene((EAST, trips))).labels.tolist() == expected


def test_tracks_that_do_not_move_follow_no_route():
    tracks = Tracks.from_arrays([[(0, 0)]] * 3 + [[(50, 0), (50, 0)]])
    assert cluster_routes(tracks).labels.tolist() == [-1, -1, -1, -1]


def test_times_of_day_part_the_morning_from_the_evening():
    tracks = scene((EAST, 24))
    hours = np.repeat([8, 17], [14, 10]) + np.random.default_rng(0).normal(0, 0.3, 24)
    starts = np.arange(24) * 86_400 + hours * 3600
    tracks = replace(tracks, t=(starts[:, None] + np.arange(16) * 15).ravel())
    assert sizes(cluster_routes(tracks)) == [24]
    assert sizes(cluster_routes(tracks, time_weight=0.5, time_origin="day")) == [14, 10]


def test_detail_gives_coarser_and_finer_routes():
    tracks = scene(*((shifted(EAST, north=north), 10) for north in (0, 14, 110)), noise=1)
    found = [
        sizes(cluster_routes(tracks, detail=level)) for level in ("coarser", "normal", "finer")
    ]
    assert found == [[30], [20, 10], [10, 10, 10]]


@pytest.mark.parametrize(("min_size", "expected"), [(1, [8, 4, 1]), (4, [8, 4]), (5, [8])])
def test_min_size(min_size, expected):
    tracks = scene((EAST, 8), (CORNER, 4), (NORTH, 1))
    assert sizes(cluster_routes(tracks, min_size=min_size)) == expected


def test_raw_is_refused_because_routes_are_found_in_metres():
    with pytest.raises(TypeError, match="no setting 'raw'"):
        cluster_routes(scene((EAST, 5)), raw=True)


@pytest.mark.usefixtures("small_limits")
def test_samples_lose_no_rare_route():
    rare = [(path, 3) for path, _ in wanderers(12, seed=5)]
    tracks = scene((EAST, 400), (CORNER, 200), (shifted(EAST, north=60), 4), *rare, *wanderers(150))
    progress, said = listening()
    assert sizes(cluster_routes(tracks, progress=progress)) == [400, 200, 4] + [3] * 12
    assert any("seeded samples" in sentence for sentence in said)


@pytest.mark.usefixtures("small_limits")
def test_samples_give_the_same_labels_in_any_order():
    tracks = known.with_truth(simulate_short_trips(500, 25, points=12, one_offs=0.2))
    other, order = shuffled(tracks)
    labels = cluster_routes(tracks, threads=1).labels
    assert known.ari(labels, tracks) > 0.99
    assert cluster_routes(other, threads=2).labels.tolist() == labels[order].tolist()


def test_progress_rises_and_cancels():
    tracks, seen = scene((EAST, 20), (CORNER, 20), *wanderers(5)), []
    cluster_routes(tracks, progress=Progress(seen.append))
    assert np.diff(seen).min() > -1e-9
    assert seen[-1] == pytest.approx(1)

    def cancel(fraction):
        if fraction > 0.7:
            raise Cancelled

    with pytest.raises(Cancelled):
        cluster_routes(tracks, progress=Progress(cancel))


def test_bad_input_is_named():
    with pytest.raises(InputError, match="DETAIL"):
        cluster_routes(scene((EAST, 3)), detail="fine")
    with pytest.raises(InputError, match="MIN_SIZE"):
        cluster_routes(scene((EAST, 3)), min_size=0)
    with pytest.raises(InputError, match="no trajectories"):
        cluster_routes(Tracks.from_arrays([]))
