import datetime as dt
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from recordings import NOON, gpx, layer, read_logged, trk, write

from trajlab.core.errors import InputError
from trajlab.core.io.features import Features
from trajlab.core.io.read_features import from_features, places_from
from trajlab.core.io.write_features import line_features, vertex_features

LINE = "LINESTRING (11 48, 11.001 48)"
POINTS = [f"POINT (11.00{i} 48)" for i in range(4)]


def measured(first, last):
    return f"LINESTRING M (11 48 {first}, 11.001 48 {(first + last) / 2}, 11.002 48 {last})"


def test_parts_are_joined_and_empty_features_counted():
    multi = "MULTILINESTRING Z ((11 48 1, 11.1 48 2), (11.2 48 3, 11.3 48 4))"
    tracks, log = read_logged(layer([None, multi, "LINESTRING EMPTY", LINE], name=list("abcd")))
    assert tracks.counts.tolist() == [4, 2]
    assert tracks.table["name"].tolist() == ["b", "d"]
    np.testing.assert_equal(tracks.z, [1, 2, 3, 4, np.nan, np.nan])
    assert "no geometry (2)" in log


@pytest.mark.parametrize("scale", [1, 1000])
def test_m_is_time_in_seconds_or_milliseconds(scale):
    tracks = from_features(layer([measured(NOON * scale, (NOON + 2) * scale), measured(0, 150)]))
    np.testing.assert_equal(tracks.t - NOON, [0, 1, 2, np.nan, np.nan, np.nan])


@pytest.mark.parametrize(("first", "last"), [(0, 150), (12_000, 12_150), (0, 2e9)])
def test_chainage_is_never_time(first, last):
    tracks, log = read_logged(layer([measured(first, last)]))
    assert not tracks.timed.any()
    assert "not Unix times" in log


def test_repeated_ids_are_made_unique_and_lose_nothing():
    ids = ["a", "a", "a#2", None, "a", None]
    tracks = from_features(layer([LINE] * 6, route=ids), id_field="route")
    assert len(set(tracks.ids)) == 6
    assert tracks.ids[[0, 2, 3]].tolist() == ["a", "a#2", "(no id)"]
    assert tracks.table["source_id"].tolist() == [name or "(no id)" for name in ids]


@pytest.mark.parametrize(
    ("attributes", "ids"),
    [
        ({"trajectory_id": [7.0, 8.0], "fid": [3, 4]}, ["7", "8"]),
        ({"fid": [3, 2**60 + 1]}, ["3", str(2**60 + 1)]),
        ({}, ["1", "2"]),
    ],
)
def test_a_lines_id_is_its_trajectory_id_or_its_number(attributes, ids):
    assert from_features(layer([LINE] * 2, **attributes)).ids.tolist() == ids


def test_attributes_keep_their_types():
    attributes = {
        "seats": pd.array([4, 4, None, None], "Int64"),
        "busy": [True, True, False, False],
        "day": [dt.date(2021, 3, 20)] * 2 + [None] * 2,
        "tags": [["a"], ["a"], [], []],
        "riders": [1, 2, 3, 4],
    }
    points = layer(POINTS, trip=list("aabb"), **attributes)
    tracks = from_features(points)
    fields = line_features(tracks).attributes
    assert fields["seats"].tolist() == [4, pd.NA]
    assert fields["busy"].dtype == bool
    assert fields["day"].tolist() == [dt.date(2021, 3, 20), None]
    assert fields["tags"].tolist() == [["a"], []]
    assert "riders" not in fields
    assert vertex_features(tracks).attributes["riders"].dtype == "Int64"


def test_clashing_attributes_are_kept_under_other_names():
    names = ["geometry", "GEOM", "fid", "input_fid", "length_m", "source_id", "note", "Note"]
    tracks = from_features(layer([LINE], **{name: [name] for name in names}))
    fields = line_features(tracks).attributes
    assert fields.iloc[0].tolist()[-len(names) :] == names
    lower = {name.lower() for name in fields}
    assert len(lower) == len(fields.columns)
    assert not {"geometry", "geom", "fid"} & lower


def test_a_point_layers_fields_are_guessed_and_named():
    times = pd.to_datetime(NOON + np.array([9, 0, 5, 1]), unit="s", utc=True)
    points = layer([*POINTS, None], TripID=[1, 1, 2, 2, 2], seen=[*times, None])
    tracks, log = read_logged(points)
    assert (tracks.t - NOON).tolist() == [0, 9, 1, 5]
    assert all(said in log for said in ("'TripID'", "'seen'", "no geometry (1)"))


def test_a_temperature_named_t_does_not_order_timed_points():
    seen = [f"2021-03-20 12:00:0{i}" for i in range(4)]
    assert from_features(layer(POINTS, t=[9.5, 8, 7, 9], seen=seen)).row.tolist() == [0, 1, 2, 3]


def test_points_take_their_times_from_m():
    tracks = from_features(layer([f"POINT M (11.00{i} 48 {NOON - i})" for i in range(3)]))
    assert tracks.row.tolist() == [2, 1, 0]


def test_the_track_points_layer_of_a_gpx_file_needs_no_settings(tmp_path):
    import pyogrio

    from trajlab.core.io.frames import from_geodataframe

    points = pyogrio.read_dataframe(write(tmp_path / "a.gpx", gpx(trk() * 2)), layer="track_points")
    tracks = from_geodataframe(points)
    assert tracks.ids.tolist() == ["0", "1"]
    assert tracks.points(1)[:, 2].tolist() == [NOON + 10 * step for step in range(5)]
    assert tracks.z[:2].tolist() == [500, 501]


def test_a_table_without_geometry_is_read_by_its_columns():
    rows = Features(pd.DataFrame({"a": [11, 11], "b": [48, 48.001]}), None, "None", None)
    tracks = from_features(rows, x_field="a", y_field="b", crs="EPSG:4326")
    assert tracks.lengths() == pytest.approx([111.2], abs=0.1)


def test_the_input_is_left_unchanged():
    points = layer(POINTS, trip=[1] * 4, time=NOON + np.array([3, np.nan, 1, 0]), ele=[1e35] * 4)
    before = points.attributes.copy()
    from_features(points)
    pd.testing.assert_frame_equal(points.attributes, before)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (layer(np.array([], object)), "no features"),
        (layer([None, None]), "has a geometry"),
        (layer(POINTS, trip=[1, 2, 3, 4]), r"single point \(4\).*ID_FIELD"),
    ],
)
def test_a_layer_without_a_trajectory_says_why(features, message):
    with pytest.raises(InputError, match=message):
        from_features(features)


def test_places_come_with_their_attributes():
    stops = layer([POINTS[1], None, "POINT EMPTY"], x=["a", "b", "c"])
    assert places_from(stops).to_dict("records") == [{"input_x": "a", "x": 11.001, "y": 48}]
    for unusable in (layer([LINE]), replace(stops, crs=None)):
        with pytest.raises(InputError):
            places_from(unusable)
