import numpy as np
import pandas as pd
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


@pytest.mark.parametrize(
    ("arrays", "ids", "message"),
    [
        ([[(0, 0, 5), (1, 0, 4)]], ["bus"], "times of track 'bus' fall"),
        ([[(0, 0, 5), (1, 0, np.nan)]], None, "some are missing"),
        ([[(0, 0), (np.inf, 0)]], None, "infinite coordinates"),
        ([[(0, 0)], [(1, 0)]], ["a", "a"], "id of its own"),
        ([[(0, 0)], [(1, 0)]], ["a"], "id of its own"),
    ],
)
def test_what_cannot_be_a_track_is_refused(arrays, ids, message):
    with pytest.raises(InputError, match=message):
        Tracks.from_arrays(arrays, ids)


def test_columns_that_do_not_fit_their_offsets_are_refused():
    with pytest.raises(InputError, match="offsets"):
        Tracks.planar([0, 1, 2], [0, 1, 2], None, [0, 2])
    with pytest.raises(InputError, match="same length"):
        Tracks.planar([0, 1, 2], [0, 1], None, [0, 3])


def test_tracks_are_indexed_sliced_filtered_and_iterated():
    tracks = Tracks.from_arrays([[(k, 0)] * (k + 1) for k in range(3)], [*"abc"])
    tracks = tracks.with_columns(route=pd.array([1, None, 1], "Int64"))
    on_route = tracks.table["route"] == 1
    for key, ids in (-1, "c"), (slice(1, None), "bc"), ("b", "b"), ([2, 0], "ca"), (on_route, "ac"):
        assert tracks[key].ids.tolist() == [*ids]
    assert len(tracks[[]]) == 0
    assert [(one.ids[0], one.x.tolist()) for one in tracks][1] == ("b", [1, 1])
    with pytest.raises(KeyError, match="'d'"):
        tracks["d"]
    with pytest.raises(IndexError):
        tracks[3]
