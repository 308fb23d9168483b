import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score

from trajlab.core.errors import InputError
from trajlab.core.places.hotspots import hotspots
from trajlab.core.places.point_density import point_labels
from trajlab.core.progress import UNWATCHED


@given(st.integers(0, 999), st.sampled_from([1, 2, 2.5, 5]), st.integers(1, 8), st.booleans())
def test_points_cluster_as_in_scikit_learn(seed, eps, min_size, on_a_grid):
    points = np.random.default_rng(seed).normal(0, 12, (300, 2))
    points = points.round() if on_a_grid else points
    expected = DBSCAN(eps=eps, min_samples=min_size).fit(points)
    labels, core = point_labels(points, eps, min_size, UNWATCHED), expected.core_sample_indices_
    assert np.array_equal(labels == 0, expected.labels_ == -1)
    assert adjusted_rand_score(expected.labels_[core], labels[core]) == 1


@pytest.fixture
def stops():
    """Two places 150 m apart in the far north, where a degree east is short, and a lone stop."""
    rng = np.random.default_rng(0)
    east = np.repeat([0, 150, 3000], [6, 10, 1]) + rng.normal(0, 4, 17)
    return pd.DataFrame(
        {
            "x": 19 + east / 38_190,
            "y": 70 + rng.normal(0, 4, 17) / 111_500,
            "trajectory_id": list("aabbcc" + "abcdefghij" + "a"),
            "duration_s": np.repeat([60.0, 100, 5], [6, 10, 1]),
        }
    )


def test_places_count_visits_trips_and_time(stops):
    places = hotspots(stops, "EPSG:4326").places
    counts = places[["hotspot_id", "visits", "trips", "total_duration_s"]]
    assert counts.to_numpy().tolist() == [[1, 10, 10, 1000], [2, 6, 3, 360]]
    assert places["x"].tolist() == pytest.approx([stops["x"][6:16].mean(), stops["x"][:6].mean()])


def test_eps_is_in_ground_metres(stops):
    assert [len(hotspots(stops, "EPSG:4326", eps=eps).places) for eps in (120, 160)] == [2, 1]


def test_any_order_gives_the_same_places(stops):
    first, second = (hotspots(frame, "EPSG:4326") for frame in (stops, stops[::-1]))
    pd.testing.assert_frame_equal(first.places, second.places)
    assert first.labels.tolist() == second.labels[::-1].tolist()


def test_plain_points_have_no_trips_or_times(stops):
    places = hotspots(stops[["x", "y"]], "EPSG:4326").places
    assert places["visits"].tolist() == [10, 6]
    assert places[["trips", "total_duration_s"]].isna().all(axis=None)


@pytest.mark.parametrize("eps", [None, 0])
def test_very_many_stops_at_one_spot(eps):
    stops = pd.DataFrame({"x": np.full(100_000, 5.0), "y": 7.0})
    assert hotspots(stops, None, eps=eps).places["visits"].tolist() == [100_000]


def test_one_stop_and_none(stops):
    assert hotspots(stops[:1], "EPSG:4326").places.empty
    with pytest.raises(InputError, match="no stops"):
        hotspots(stops[:0], "EPSG:4326")


def test_stops_in_the_wrong_crs(stops):
    with pytest.raises(InputError, match="CRS"):
        hotspots(stops.assign(x=stops["x"] * 1e9), "EPSG:32616")


def harbour(radius=220.0, seconds=40_000.0):
    """A stop that did not swing, 29 more in an anchorage, 8 at a berth, and one far out at sea."""
    rng = np.random.default_rng(1)
    berths = np.mgrid[:6, :5].reshape(2, -1).T * 700 + rng.normal(0, 100, (30, 2))
    x, y = np.vstack((berths, rng.normal(-2000, 5, (8, 2)), [[60_000, 0]])).T
    radii = np.repeat([10, radius, 8, radius], [1, 29, 8, 1])
    return pd.DataFrame({"x": x, "y": y, "radius_m": radii, "duration_s": seconds})


def test_an_anchorage_and_a_berth_are_both_found():
    found = hotspots(harbour(), None)
    assert found.places["visits"].tolist() == [30, 8]
    assert found.labels[[0, 30, 38]].tolist() == [1, 2, -1]


def test_narrow_stops_as_far_apart_are_no_place():
    assert hotspots(harbour(radius=10), None).places["visits"].tolist() == [8]


@pytest.mark.parametrize(("seconds", "visits"), [(40_000, [30, 8]), (np.nan, [30, 8]), (90, [8])])
def test_points_of_unknown_size_may_be_an_anchorage_unless_they_are_brief(seconds, visits):
    stops = harbour(seconds=seconds).drop(columns="radius_m")
    assert hotspots(stops, None).places["visits"].tolist() == visits
