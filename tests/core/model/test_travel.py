from dataclasses import replace

import numpy as np
import pytest
from journeys import START, journey, tracks_of, without
from scipy.interpolate import make_smoothing_spline

from trajlab.core.cleaning.pipeline import fill_gaps
from trajlab.core.cleaning.smoothing import smooth
from trajlab.core.model import jitter
from trajlab.core.model.travel import travel_fields
from trajlab.core.simulation.city import simulate_city

HEADINGS = {
    "straight": lambda metres: 0 * metres,
    "winding": lambda metres: 1.2 * np.sin(metres / 36),
    "blocks": lambda metres: metres // 200 % 2 * np.pi / 2,
    "laps": lambda metres: metres / 50,
    "hairpins": lambda metres: metres // 60 % 2 * 2.8,
}


def way(shape, speed, noise=0.0, interval=1):
    t = np.arange(0.0, 1800, interval)
    heading = HEADINGS[shape](t * speed)
    places = np.cumsum(speed * interval * np.column_stack((np.cos(heading), np.sin(heading))), 0)
    places += np.random.default_rng(0).normal(0, noise, places.shape)
    return np.column_stack((places, START + t))


@pytest.mark.parametrize("shape", ["straight", "winding", "blocks", "laps"])
@pytest.mark.parametrize("speed", [1.4, 3, 7])
def test_travelled_is_within_three_percent_under_jitter(shape, speed):
    found = travel_fields(tracks_of(*(way(shape, speed, noise) for noise in (0.5, 2, 5))))
    assert found["travelled_m"] == pytest.approx(1799 * speed, rel=0.03)


@pytest.mark.parametrize("shape", HEADINGS)
@pytest.mark.parametrize("interval", [1, 5, 20, 60])
def test_a_clean_winding_track_is_not_shortened(shape, interval):
    tracks = tracks_of(way(shape, 3, interval=interval))
    assert travel_fields(tracks)["travelled_m"] == pytest.approx(tracks.lengths(), rel=0.002)


def test_standing_adds_neither_metres_nor_moving_time():
    found = travel_fields(tracks_of(journey((600, 2), (900, 0), (600, 0, 2), noise=3)))
    values = [found[name][0] for name in ("travelled_m", "moving_s", "mean_speed")]
    assert values == pytest.approx([2400, 1200, 2], rel=0.03)


def test_a_tortoise_moves_too():
    found = travel_fields(tracks_of(journey((36_000, 0.01), interval=3600)))
    assert (found["moving_s"][0], found["mean_speed"][0]) == pytest.approx((36_000, 0.01))


def test_climb_counts_hills_and_not_the_noise_of_heights():
    tracks = tracks_of(*[journey((3600, 3))] * 3)
    hills = 50 - 50 * np.cos(np.linspace(0, 6 * np.pi, 3601))
    noisy = hills + np.random.default_rng(0).normal(0, 2, 3601)
    noisy[100:120] = np.nan
    z = np.concatenate((hills, noisy, np.full(3601, np.nan)))
    climb = travel_fields(replace(tracks, z=z))["climb_m"]
    assert climb == pytest.approx([300, 300, np.nan], rel=0.03, nan_ok=True)


def test_lines_without_times_have_a_length_but_no_speed():
    tracks = tracks_of([[0, 0], [3, 4], [0, 8]], [[1, 1]])
    found = travel_fields(tracks, lengths=np.array([20.0, 0]))
    assert found["travelled_m"].tolist() == [20, 0]
    assert np.isnan([found["moving_s"], found["mean_speed"]]).all()


def test_interpolated_is_the_length_of_the_filled_gaps():
    points = journey((300, 5))
    filled = fill_gaps(tracks_of(without(points, 100, 140), points)).tracks
    assert travel_fields(filled)["interpolated_m"] == pytest.approx([200, 0])


@pytest.mark.parametrize("count", [5, 60])
def test_the_spline_is_scipys(count):
    rng = np.random.default_rng(count)
    t, work = rng.uniform(0.5, 3, count).cumsum(), rng.uniform(1, 30, (5, count))
    x, y = rng.normal(0, 5, (2, count))
    expected = [make_smoothing_spline(t, values, 1 / work[0], lam=1)(t) for values in (x, y)]
    jitter._spline(x, y, t, work)
    np.testing.assert_allclose([x, y], expected, atol=1e-8)


def test_smooth_brings_points_closer_to_the_truth_and_leaves_clean_ones():
    truth, noisy = way("winding", 1.4), way("winding", 1.4, noise=4)
    smoothed = smooth(tracks_of(noisy, truth, noisy[:, :2], noisy[:1], noisy[:3]))
    assert np.std(smoothed.points(0) - truth) < 0.35 * np.std(noisy - truth)
    np.testing.assert_array_equal(smoothed.points(1), truth)
    np.testing.assert_array_equal(smoothed.points(2)[:, :2], noisy[:, :2])


def test_smoothed_points_are_written_where_they_were_moved_to():
    raw = simulate_city(3, 1, intervals=[1], spikes=0).tracks
    before = np.array(raw.coordinates())
    smoothed = smooth(raw)
    np.testing.assert_array_equal(raw.coordinates(), before)
    np.testing.assert_array_equal([smoothed.t, smoothed.row], [raw.t, raw.row])
    expected = raw.to_crs(smoothed.x, smoothed.y, raw.owner)
    np.testing.assert_allclose(smoothed.coordinates(), expected, rtol=0, atol=1e-9)
    assert (smoothed.lengths() < 0.99 * raw.lengths()).all()


def test_the_short_steps_of_a_sparse_recording_are_no_jitter():
    points = journey((60_000, 0), interval=600, noise=5)
    np.testing.assert_array_equal(smooth(tracks_of(points)).points(0), points)
