"""What the algorithms find, seen from QGIS."""

import pytest
from qgis_helpers import column, is_styled_by, memory_layer, opened, parallel_lines, run
from sklearn.metrics import adjusted_rand_score


def test_find_routes_recovers_the_simulated_routes(city, data):
    def alone(labels):
        return [-index - 1 if label in (None, -1) else label for index, label in enumerate(labels)]

    truth = dict(zip(city.tracks.ids, city.route, strict=True))
    expected = [truth[name] for name in column(data["trips"], "source_id")]
    assert adjusted_rand_score(alone(expected), alone(column(data["trips"], "cluster_id"))) >= 0.95


def test_cleaning_accounts_for_every_point(data):
    result = run("clean", INPUT=data["raw"], STOPS="memory:", REMOVED="memory:")
    assert result["POINTS_IN"] == sum(column(data["raw"], "n_points"))
    assert result["POINTS_REMOVED"] == result["REMOVED"].featureCount() > 0
    assert result["POINTS_OUT"] == sum(column(result["OUTPUT"], "n_points"))
    assert (
        result["POINTS_IN"] - result["POINTS_REMOVED"] + result["POINTS_ADDED"]
        == result["POINTS_OUT"]
    )
    assert min(column(result["STOPS"], "duration_s")) >= 60
    assert is_styled_by(result["REMOVED"], "reason")


@pytest.mark.parametrize("name", ["split", "findroutes"])
def test_a_log_is_cut_where_a_field_changes(name):
    rows = [
        (f"Point ({500_000 + 100 * step} 0)", "taxi", 1.6e9 + 10 * step, step // 20)
        for step in range(60)
    ]
    log = memory_layer(
        "Point?crs=EPSG:32631&field=car:string&field=time:double&field=fare:int", rows
    )
    trips = run(name, INPUT=log, ID_FIELD="car", SPLIT_FIELD="fare")["OUTPUT"]
    assert column(trips, "source_id") == ["taxi"] * 3


@pytest.mark.parametrize("measure", ["SDTW", "DTW", "FRECHET", "HAUSDORFF"])
def test_distances_are_ground_metres_each_pair_once(measure):
    table = run("distances", INPUT=parallel_lines(3, 30), MEASURE=measure)["OUTPUT"]
    assert sorted(column(table, "distance")) == pytest.approx([30, 30, 60], rel=0.002)


def test_distances_to_a_second_layer_stop_at_the_limit():
    other = parallel_lines(1, 0, ["other"])
    table = run("distances", INPUT=parallel_lines(5, 30), OTHER=other, MAX_DISTANCE=70)["OUTPUT"]
    assert sorted(column(table, "a_id")) == ["line 0", "line 1", "line 2"]
    assert set(column(table, "b_id")) == {"other"}


def test_a_line_drawn_in_another_crs_finds_its_nearest():
    drawn = memory_layer(
        "LineString?crs=EPSG:4326", [("LineString (-87.0001 41.876, -87.0001 41.885)",)]
    )
    matches = run("search", INPUT=parallel_lines(9, 100), QUERY=drawn, K=3)["OUTPUT"]
    assert column(matches, "trajectory_id") == ["line 0", "line 1", "line 2"]
    assert column(matches, "rank") == [1, 2, 3]
    assert is_styled_by(matches, "rank")


def test_a_chosen_setting_comes_back_and_repeats_the_result(data):
    chosen = run("dbscan", INPUT=data["trips"])
    settings = {name: chosen[name] for name in ("EPS", "MIN_SIZE")}
    again = run("dbscan", INPUT=data["trips"], **settings)
    assert column(again["OUTPUT"], "cluster_id") == column(chosen["OUTPUT"], "cluster_id")
    assert "input_cluster_id" in again["OUTPUT"].fields().names()


def test_trips_are_assigned_to_the_routes_that_they_made(data):
    assigned = run("assign", INPUT=data["trips"], KNOWN_ROUTES=data["routes"])["OUTPUT"]
    scores = run("evaluate", INPUT=assigned, TRUTH_FIELD="input_cluster_id")
    assert scores["ARI"] > 0.9
    assert column(assigned, "anomaly") == [each is None for each in column(assigned, "cluster_id")]


def test_hotspots_count_the_stops_that_they_gather(data):
    places = run("hotspots", INPUT=data["stops"], EPS=500, MIN_SIZE=1)["OUTPUT"]
    assert sum(column(places, "visits")) == opened(data["stops"]).featureCount()
    assert sum(column(places, "total_duration_s")) == pytest.approx(
        sum(column(data["stops"], "duration_s"))
    )


def test_a_sweep_has_a_row_for_each_combination(data, tmp_path):
    report = tmp_path / "sweep.html"
    scores = run("sweep", INPUT=data["raw"], EPS="50, 200", MIN_SIZE="2 3 5", REPORT=str(report))
    assert column(scores["OUTPUT"], "eps") == [50] * 3 + [200] * 3
    assert "of the 6 settings" in report.read_text(encoding="utf-8")
