from dataclasses import replace

import numpy as np
import pytest
from journeys import START, journey, listening, tracks_of

from trajlab.core.errors import InputError, LimitError
from trajlab.core.model.resampling import resample
from trajlab.core.model.tracks import INTERPOLATED


def wandering(count):
    rng = np.random.default_rng(count)
    return np.cumsum(rng.random((count, 3)) * [40, 40, 9] - [15, 20, 0], axis=0)


def test_spacing_matches_plain_interpolation():
    arrays = [wandering(count) for count in (2, 3, 50, 400)]
    tracks = tracks_of(*arrays)
    result = resample(replace(tracks, z=2 * tracks.x), spacing=7)
    for index, points in enumerate(arrays):
        along = np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))
        at = np.linspace(0, along[-1], max(round(along[-1] / 7), 1) + 1)
        expected = np.column_stack([np.interp(at, along, column) for column in points.T])
        np.testing.assert_allclose(result.points(index), expected, atol=1e-8)
    np.testing.assert_allclose(result.z, 2 * result.x, atol=1e-8)


def test_only_the_ends_keep_their_rows():
    result = resample(tracks_of(journey((30, 1))), spacing=10)
    assert result.row.tolist() == [0, INTERPOLATED, INTERPOLATED, 30]


def test_each_track_may_have_its_own_spacing_and_zero_leaves_it():
    tracks = tracks_of(journey((100, 1)), wandering(9), journey((100, 1)))
    result = resample(tracks, spacing=np.array([50, 0, 10]))
    assert result.counts.tolist() == [3, 9, 11]
    np.testing.assert_array_equal(result.points(1), tracks.points(1))


def test_interval_gives_whole_multiples_and_the_end():
    result = resample(tracks_of(journey((25, 2))), interval=10)
    assert (result.t - START).tolist() == [0, 10, 20, 25]
    assert result.x.tolist() == pytest.approx([0, 20, 40, 50])


def test_single_points_standstills_and_repeated_times_give_finite_points():
    tracks = tracks_of([[1, 1, 0]], [[2, 2, 0]] * 3, [[0, 0, 0], [5, 0, 0], [5, 0, 9], [9, 0, 9]])
    assert resample(tracks, spacing=3).counts.tolist() == [1, 2, 4]
    assert np.isfinite(resample(tracks, interval=2).x).all()
    assert len(resample(tracks_of(), spacing=3)) == 0


def test_interval_leaves_untimed_lines_and_says_so():
    lines, progress = listening()
    result = resample(
        tracks_of(journey((20, 1)), wandering(7)[:, :2]), interval=5, progress=progress
    )
    assert result.counts.tolist() == [5, 7]
    assert "without times" in lines[0]
    with pytest.raises(InputError, match="SPACING"):
        resample(tracks_of(wandering(7)[:, :2]), interval=5)


def test_with_no_setting_the_usual_step_is_used_and_told():
    lines, progress = listening()
    assert resample(tracks_of(journey((50, 3), (50, 1))), progress=progress).counts == [101]
    assert "SPACING is 2 m" in lines[0]


@pytest.mark.parametrize("settings", [{"spacing": 1e-12}, {"interval": 1e-320}])
def test_an_absurd_size_is_refused(settings):
    with pytest.raises(LimitError, match="Use a larger"):
        resample(tracks_of(journey((100, 10))), **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"spacing": -1},
        {"spacing": np.nan},
        {"spacing": [1, 2]},
        {"interval": 0},
        {"spacing": 1, "interval": 1},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings)).upper()):
        resample(tracks_of(journey((10, 1))), **settings)
