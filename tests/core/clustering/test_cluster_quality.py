from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from route_shapes import CORNER, EAST, NORTH, listening, scene, truth_of, wanderers
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, silhouette_score

from trajlab.core.cleaning.pipeline import clean
from trajlab.core.clustering.methods.dbscan import dbscan
from trajlab.core.clustering.scores import quality
from trajlab.core.clustering.scores.agreement import agreement
from trajlab.core.clustering.scores.evaluate import evaluate
from trajlab.core.errors import InputError
from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import UNWATCHED
from trajlab.core.similarity.comparer import Comparer
from trajlab.core.similarity.matrix import distance_matrix
from trajlab.core.simulation.city import simulate_city
from trajlab.core.workflows.sweep import same_trips, sweep

LABELS = np.array([1, 1, 1, 2, 2, 2, 2, 1, 3, 0, 0, 0])


@pytest.fixture(scope="module")
def tracks():
    return scene((EAST, 4), (CORNER, 5), *wanderers(3), noise=50)


@pytest.mark.parametrize(
    "field",
    [
        pd.Series(LABELS, dtype="Int64").mask(LABELS == 0),
        np.where(LABELS == 0, np.nan, LABELS - 1),
        LABELS - 1,
        np.array([None, "a", "b", "c"])[LABELS],
        np.array(["", "1", "2", "3"])[LABELS],
    ],
)
def test_scores_follow_their_definitions(tracks, field):
    square = squareform(distance_matrix(tracks))
    terms = [
        np.sum(square[k == LABELS][:, k == LABELS] ** 2) / (2 * sum(k == LABELS)) for k in range(4)
    ]
    silhouette = silhouette_score(square[:9, :9], LABELS[:9], metric="precomputed")
    expected = {"clusters": 3, "noise": 3, "silhouette": silhouette, "qmeasure": sum(terms)}
    expected |= {"total_sse": sum(terms[1:]), "noise_penalty": terms[0]}
    found = evaluate(tracks.with_columns(cluster_id=field), spacing=0).scores
    assert found == pytest.approx(expected, rel=1e-4)


def test_noise_is_wrong_and_counts_as_single_trips():
    truth, singles = np.array([5, 5, 5, 7, 7, 7]), [2, 2, 1, 1, 8, 9]
    assert agreement(np.array([2, 2, 1, 1, 0, 0]), truth) == pytest.approx(
        {
            "error_rate": 0.5,
            "ari": adjusted_rand_score(truth, singles),
            "nmi": normalized_mutual_info_score(truth, singles),
        }
    )


def test_one_offs_are_rightly_noise_and_unlabelled_trips_are_left_out(tracks):
    truth = [1] * 3 + [None] + [2] * 5 + [-1] * 3
    given = tracks.with_columns(cluster_id=[4] * 3 + [6] * 6 + [None] * 3, known=truth)
    progress, said = listening()
    scores = evaluate(given, truth_field="known", progress=progress).scores
    assert (scores["error_rate"], scores["ari"]) == (0, 1)
    assert "no true label: 1" in said[0]


@pytest.mark.parametrize("label", [None, 1])
def test_without_two_clusters_there_is_no_silhouette(tracks, label):
    scores = evaluate(tracks.with_columns(cluster_id=[label] * len(tracks))).scores
    assert np.isnan(scores["silhouette"])
    assert scores["qmeasure"] > 0


def test_a_missing_field_is_named_with_the_choices(tracks):
    with pytest.raises(InputError, match=r"CLUSTER_FIELD.*truth"):
        evaluate(tracks)


def test_sampled_scores_are_close_and_say_so(monkeypatch):
    tracks = scene((EAST, 200), (CORNER, 150), (NORTH, 100), noise=100, points=8)
    exact = evaluate(tracks, cluster_field="truth").scores
    monkeypatch.setattr(quality, "PAIRS", 1)
    progress, said = listening()
    comparer, labels = Comparer(tracks), truth_of(tracks)
    cohesion = quality.cohesion(comparer, labels, progress)
    assert quality.scores(comparer, labels, cohesion, progress) == pytest.approx(exact, rel=0.1)
    assert sum("seeded sample" in sentence for sentence in said) == 2


def test_a_sweep_holds_what_dbscan_and_evaluate_give():
    raw, cleaned = (
        scene((EAST, 12), (CORNER, 9), *wanderers(3), noise=noise) for noise in (30, 10)
    )
    table = sweep(raw, cleaned, eps=[14, 42, 900], min_size=[2, 5], spacing=0)
    assert len(table) == 6
    for row in table.to_dict("records"):
        for side, tracks in (("raw", raw), ("cleaned", cleaned)):
            result = dbscan(tracks, eps=row["eps"], min_size=row["min_size"], spacing=0)
            for name, score in evaluate(result.tracks, spacing=0).scores.items():
                assert row[f"{side}_{name}"] == pytest.approx(score, rel=1e-4, nan_ok=True)


def test_cleaning_faulty_trips_lowers_qmeasure_over_the_default_grid():
    raw = simulate_city(40, 3, seed=7, spikes=0.02, one_offs=0).tracks
    table = sweep(raw, clean(raw).tracks, raw=True)
    assert table["eps"].nunique() > 3
    assert table["cleaned_qmeasure"].sum() < table["raw_qmeasure"].sum()


def test_a_cut_recording_is_compared_piece_by_piece():
    log = np.column_stack((np.arange(10), np.zeros(10), np.arange(10) * 60))
    raw = Tracks.from_arrays([log, log[:4], log], ["dropped", "whole", "cut"])
    cleaned = Tracks.from_arrays([log[6:9], log[1:3], log[:3], log])
    cleaned = replace(cleaned, table=cleaned.table.assign(source_id=["cut", "whole", "cut", "new"]))
    before, after = same_trips(raw, cleaned, UNWATCHED)
    assert before.x.tolist() == [6, 7, 8, 0, 1, 2, 3, 0, 1, 2]
    assert after.ids.tolist() == ["0", "1", "2"]


def test_layers_with_no_trip_in_common(tracks):
    with pytest.raises(InputError, match="source_id"):
        sweep(tracks, Tracks.from_arrays([EAST], ["other"]))


def test_our_own_labels_are_evaluated_with_their_noise():
    found = dbscan(scene((EAST, 6), *wanderers(3)), eps=100, min_size=3)
    scores = evaluate(found.tracks.with_columns(ours=found.labels), cluster_field="ours").scores
    assert (scores["clusters"], scores["noise"]) == (1, 3)
