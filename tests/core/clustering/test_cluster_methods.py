import json
from functools import partial

import numpy as np
import pytest
from public_data import shared
from route_shapes import (
    CORNER,
    EAST,
    NORTH,
    listening,
    scene,
    shifted,
    shuffled,
    truth_of,
    wanderers,
)
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from trajlab.benchmarks.known_routes import labelled
from trajlab.core.clustering.compared import Stored
from trajlab.core.clustering.methods import dendrogram
from trajlab.core.clustering.methods.ahc import ahc
from trajlab.core.clustering.methods.bisect import bisect, bisect_matrix
from trajlab.core.clustering.methods.dbscan import dbscan
from trajlab.core.clustering.routes.automatic import cluster_routes
from trajlab.core.clustering.scores.agreement import error_rate
from trajlab.core.clustering.settings import LINKAGES
from trajlab.core.errors import InputError, LimitError
from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import UNWATCHED
from trajlab.core.similarity.matrix import distance_matrix

METHODS = [cluster_routes, dbscan, ahc, bisect]
THREE = (EAST, 14), (CORNER, 9), (NORTH, 6)


def ladder(*norths):
    """Parallel lines, whose distances are their differences in north."""
    return scene(*((shifted(EAST, north=north), 1) for north in norths), noise=0)


@pytest.mark.parametrize("method", METHODS)
def test_plain_routes_need_no_settings(method):
    tracks = scene(*THREE)
    result = method(tracks)
    assert result.labels.tolist() == [route or -1 for route in truth_of(tracks)]
    assert result.chosen["clusters"] == 3


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [1, 2, 6])
def test_identical_tracks_are_never_parted(method, count):
    assert len(set(method(scene((EAST, count), noise=0)).labels)) == 1


@pytest.mark.parametrize(
    "method",
    [
        *METHODS,
        partial(dbscan, eps=15, min_size=4),
        partial(ahc, clusters=5),
        partial(bisect, clusters=5),
    ],
)
def test_ties_fall_the_same_way_in_any_order(method):
    tracks = ladder(*range(0, 100, 10), *range(500, 600, 10), 300, 300, 300)
    other, order = shuffled(tracks)
    first, second = method(tracks, threads=1), method(other, threads=2)
    assert second.labels.tolist() == first.labels[order].tolist()
    assert second.routes.y.tolist() == first.routes.y.tolist()


def test_the_route_is_the_medoid_and_noise_is_ranked():
    result = dbscan(ladder(900, 0, 10, 40, -300, 11, 12), eps=30, min_size=3)
    table, route = result.tracks.table, result.routes.table.iloc[0]
    assert table["cluster_id"].fillna(0).tolist() == [0, 1, 1, 1, 0, 1, 1]
    assert table["cluster_size"].fillna(0).tolist() == [0, 5, 5, 5, 0, 5, 5]
    assert table["route_dist"].tolist() == pytest.approx([889, 11, 1, 29, 311, 0, 1], abs=0.01)
    assert table["noise_rank"].fillna(0).tolist() == [1, 0, 0, 0, 2, 0, 0]
    assert route["trajectory_id"] == "5"
    assert route["spread"] == pytest.approx(10.5, abs=0.01)
    assert route["typical_length_m"] == pytest.approx(2000)
    assert json.loads(route["comparison"])["spacing"] == result.comparison.spacing


def test_clustering_again_keeps_the_earlier_clusters():
    tracks = scene(*THREE)
    table = ahc(cluster_routes(tracks).tracks, clusters=1).tracks.table
    assert table["input_cluster_id"].tolist() == truth_of(tracks).tolist()
    assert set(table["cluster_id"]) == {1}
    assert "cluster_id" not in tracks.table


def test_dbscan_says_what_it_chose():
    progress, said = listening()
    result = dbscan(scene(*THREE, *wanderers(4)), progress=progress)
    assert result.labels[-4:].tolist() == [-1] * 4
    assert result.k_distances[0] <= result.cut == result.chosen["eps"] < result.k_distances[-1]
    assert any(sentence.startswith("EPS is") for sentence in said)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_ahc_agrees_with_scipy(linkage):
    tracks = scene(*wanderers(30))
    expected = hierarchy.linkage(distance_matrix(tracks), linkage)
    by_count = ahc(tracks, linkage=linkage, clusters=6, spacing=0)
    by_height = ahc(tracks, linkage=linkage, threshold=by_count.cut, spacing=0)
    for reference in (expected, by_count.linkage):
        assert (
            adjusted_rand_score(hierarchy.fcluster(reference, 6, "maxclust"), by_count.labels) == 1
        )
    assert by_height.labels.tolist() == by_count.labels.tolist()


@pytest.mark.parametrize(
    ("name", "expected"), [("cross", 0.005), ("labomni", 0.067), ("traffic", 0)]
)
def test_ward_on_raw_sdtw_gives_the_known_error_rates(name, expected):
    tracks = labelled(shared("data"), name)
    truth = truth_of(tracks)
    result = ahc(tracks, linkage="ward", clusters=len(set(truth)), raw=True, spacing=0)
    assert error_rate(result.labels, truth) == pytest.approx(expected, abs=0.0006)


@pytest.mark.parametrize("seed", range(3))
def test_the_chosen_count_has_the_best_silhouette(seed):
    condensed = pdist(np.random.default_rng(seed).normal(size=(30, 2)))
    square, merges = squareform(condensed), dendrogram.build(condensed, "ward")
    scores = {
        k: silhouette_score(square, dendrogram.cut(merges, k), metric="precomputed")
        for k in range(2, 30)
    }
    assert dendrogram.best_count(merges, Stored(square), UNWATCHED) == max(scores, key=scores.get)


def test_no_single_move_improves_a_bisection():
    condensed = pdist(np.random.default_rng(0).normal(size=(40, 2)))
    similar = np.exp(-(squareform(condensed) ** 2) / 2)

    def criterion(labels):
        return sum(np.sqrt(similar[labels == k][:, labels == k].sum()) for k in range(1, 5))

    labels = bisect_matrix(condensed, 1.0, 4)
    assert set(labels) == {1, 2, 3, 4}
    moves = [
        np.where(np.arange(40) == track, k, labels) for track in range(40) for k in range(1, 5)
    ]
    assert max(map(criterion, moves)) <= criterion(labels) + 1e-5


@pytest.mark.parametrize("method", [ahc, bisect])
def test_more_clusters_than_different_trips(method):
    progress, said = listening()
    assert method(ladder(0, 0, 50), clusters=9, progress=progress).labels.tolist() == [1, 1, 2]
    assert any("lowered to 2" in sentence for sentence in said)


@pytest.mark.parametrize("method", [ahc, bisect])
def test_a_matrix_too_large_is_refused_before_any_work(method):
    count = 1_000_000
    tracks = Tracks.planar(np.zeros(count), np.zeros(count), None, np.arange(count + 1))
    with pytest.raises(LimitError, match="dbscan, findroutes"):
        method(tracks)


@pytest.mark.parametrize(
    ("method", "settings", "named"),
    [
        (dbscan, {"eps": -1}, "EPS"),
        (dbscan, {"eps": np.nan}, "EPS"),
        (dbscan, {"min_size": 2.5}, "MIN_SIZE"),
        (ahc, {"linkage": "median"}, "LINKAGE"),
        (ahc, {"clusters": 2, "threshold": 5}, "not both"),
        (bisect, {"clusters": 0}, "CLUSTERS"),
    ],
)
def test_bad_settings_are_named(method, settings, named):
    with pytest.raises(InputError, match=named):
        method(ladder(0, 10), **settings)
