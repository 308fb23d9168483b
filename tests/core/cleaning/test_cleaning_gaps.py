from dataclasses import replace

import numpy as np
import pytest
from journeys import START, journey, tracks_of, without

from trajlab.core.cleaning.pipeline import clean, fill_gaps
from trajlab.core.model.tracks import INTERPOLATED

FILLS = ("headings", "straight")


@pytest.mark.parametrize("fill", FILLS)
def test_a_hole_in_steady_travel_is_restored(fill):
    points = journey((100, 3, 4))
    tracks = tracks_of(without(points, 40, 60), points)
    cleaned = fill_gaps(replace(tracks, z=tracks.x + 1), fill=fill)
    np.testing.assert_allclose(cleaned.tracks.points(0), points, rtol=0, atol=1e-6)
    np.testing.assert_allclose(cleaned.tracks.z, cleaned.tracks.x + 1)
    assert np.flatnonzero(cleaned.tracks.row == INTERPOLATED).tolist() == list(range(41, 60))
    assert cleaned.points_added == 19


def test_the_count_follows_the_mean_of_up_to_five_steps_on_each_side():
    steps = [8, 14, 108, 10, 10, 10, 10, 22, 500]
    t = [0, 1, 2, 22, 23, 24, 25, 26, 27, 28]
    points = np.column_stack((np.cumsum([0, *steps]), np.zeros(10), t))
    assert fill_gaps(tracks_of(points)).points_added == 108 // 12 - 1


def test_only_gaps_over_min_gap_and_up_to_max_gap_are_filled():
    points = without(without(without(journey((300, 5)), 20, 30), 100, 120), 200, 221)
    assert fill_gaps(tracks_of(points), min_gap=10, max_gap=20).points_added == 19


def test_headings_go_round_a_corner_that_a_straight_line_cuts():
    tracks = tracks_of(without(journey((50, 10), (50, 0, 10)), 30, 70))
    misses = {}
    for fill in FILLS:
        filled = fill_gaps(tracks, fill=fill).tracks
        misses[fill] = np.hypot(filled.x - 500, filled.y).min()
        steps = filled.steps()[filled.row == INTERPOLATED]
        assert np.ptp(steps) < 0.05 * steps.mean()
    assert misses["headings"] < 40 < 140 < misses["straight"]


def test_noise_does_not_bend_a_straight_road():
    trips = [without(journey((200, 5), noise=4, seed=seed), 60, 140) for seed in range(20)]
    filled = fill_gaps(tracks_of(*trips)).tracks
    assert np.abs(filled.y[filled.row == INTERPOLATED]).mean() < 5


@pytest.mark.parametrize("noise", [0, 1e-6])
def test_a_gap_between_standstills_is_filled_at_the_sampling_rate(noise):
    points = without(journey((20, 0), (100, 30), (20, 0), noise=noise), 20, 120)
    filled = fill_gaps(tracks_of(points)).tracks
    assert filled.t - START == pytest.approx(np.arange(141))


def test_fill_none_adds_nothing():
    tracks = tracks_of(without(journey((300, 5)), 100, 140))
    assert [job(tracks, fill="none").points_added for job in (fill_gaps, clean)] == [0, 0]


@pytest.mark.parametrize(
    "points",
    [
        without(journey((500, 10), (500, 0, 10)), 350, 650),
        without(journey((300, 1.4), (60, 0, 15), (300, -1.4)), 300, 360),
    ],
    ids=["too long", "by other means"],
)
def test_a_gap_that_the_headings_say_nothing_about_is_straight(points):
    curved, straight = (fill_gaps(tracks_of(points), fill=fill).tracks for fill in FILLS)
    np.testing.assert_allclose(curved.points(0), straight.points(0), rtol=0, atol=0.01)


@pytest.mark.parametrize("rides", [1, 2])
def test_a_trip_is_cut_at_gaps_that_would_be_most_of_it(rides):
    points = journey(*[(400, 1.4), (500, 0, 12)] * rides, (400, 1.4), interval=5)
    tracks = tracks_of(points[(points[:, 2] - START) % 900 <= 400])
    assert clean(tracks).tracks.lengths() == pytest.approx([560] * (rides + 1))
    assert len(clean(tracks, max_gap=600).tracks) == 1


def test_a_trip_that_is_mostly_small_gaps_is_neither_cut_nor_filled():
    tracks = tracks_of(without(journey((400, 2)), 80, 320))
    cleaned = clean(tracks)
    assert len(cleaned.tracks) == 1 and cleaned.points_added == 0
    assert fill_gaps(tracks).points_added == clean(tracks, min_gap=10).points_added == 239
