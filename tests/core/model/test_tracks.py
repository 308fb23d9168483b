import numpy as np
import pytest

from trajlab.core.errors import InputError
from trajlab.core.model.tracks import Tracks


@pytest.fixture
def tracks():
    return Tracks.from_arrays(
        [[(0, 0, 0), (3, 4, 10)], [(9, 9)], [(0, 0), (1, 0), (1, 1)]], ["a", "b", "c"]
    )


def test_lengths_do_not_run_from_one_track_into_the_next(tracks):
    assert tracks.lengths().tolist() == [5, 0, 2]


def test_take_reorders_points_with_their_tracks(tracks):
    taken = tracks.take([2, 0])
    assert taken.ids.tolist() == ["c", "a"]
    assert taken.row.tolist() == [3, 4, 5, 0, 1]
    assert taken.timed.tolist() == [False, True]


def test_a_track_that_keeps_no_point_goes(tracks):
    assert tracks.keep(tracks.x < 9).ids.tolist() == ["a", "c"]
    assert len(tracks.keep(tracks.x > 9).lengths()) == 0


def test_a_new_column_never_replaces_an_attribute(tracks):
    table = tracks.with_columns(Cluster_ID=[1, 2, 3]).with_columns(cluster_id=[7, 7, 7]).table
    assert table["input_Cluster_ID"].tolist() == [1, 2, 3]
    assert table["cluster_id"].tolist() == [7, 7, 7]


@pytest.mark.parametrize("array", [[1, 2], np.zeros((0, 2)), [(0, np.nan)], [(1, 2, 3, 4)]])
def test_unusable_arrays_are_refused(array):
    with pytest.raises(InputError):
        Tracks.from_arrays([array])
