"""What TrajLab writes, and that it reads the same back from every format."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
import shapely
from recordings import NOON, assert_same_points, gpx, layer, read_logged, trk, trkpt, write

from trajlab.core.errors import InputError
from trajlab.core.io import frames
from trajlab.core.io.files import read
from trajlab.core.io.frames import from_geodataframe, to_geodataframe
from trajlab.core.io.read_features import from_features
from trajlab.core.io.write_features import (
    line_features,
    link_features,
    place_features,
    vertex_features,
    without_nan,
)
from trajlab.core.model.tracks import INTERPOLATED, Tracks

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:pyogrio")
FLAGGED = [False, True, True, False, True, True, False, False]


@pytest.fixture
def tracks(tmp_path):
    """A timed track that was cut from another, an untimed one, and interpolated points."""
    timed = trk(trkpt(step, inside=f"<hr>{90 + step}</hr>") for step in range(5))
    found = read(write(tmp_path / "a.gpx", gpx(timed + trk(trkpt(i, "") for i in range(3)))))
    table = found.table.assign(trajectory_id=["a/1_2", "a/2"])
    found = replace(found, table=table, row=np.where(FLAGGED, INTERPOLATED, found.row))
    return found.with_columns(cluster_id=pd.array([1, None], "Int64"), cluster_size=[1, 1])


def save(features, path):
    features = features if path.suffix == ".gpkg" else without_nan(features)
    table = pa.Table.from_pandas(features.attributes).append_column("geometry", features.wkb)
    kind = "Unknown" if path.suffix != ".shp" else features.geometry_type.rstrip("ZM") + " Z"
    options = {"SHPT": "ARCZM" if "Line" in kind else "POINTZM"} if path.suffix == ".shp" else {}
    pyogrio.write_arrow(
        table,
        path,
        geometry_name="geometry",
        geometry_type=kind,
        crs=features.crs,
        layer_options=options,
    )
    return path


def test_lines_have_the_trajectory_fields(tracks):
    lines = line_features(tracks)
    first = lines.attributes.iloc[0]
    assert (lines.geometry_type, lines.crs) == ("LineStringZM", "EPSG:4326")
    assert first["end_time"] == pd.Timestamp("2021-03-20T12:00:40Z")
    assert first[["source_id", "duration_s", "n_points"]].tolist() == ["a/1", 40, 5]
    assert first["length_m"] == pytest.approx(535.6, abs=0.1)
    assert lines.attributes["interpolated_ranges"].tolist() == ["1-2,4-4", "0-0"]
    assert shapely.from_wkb(lines.wkb[0].as_py()).coords[0] == (11, 48, 500, NOON)
    assert "interpolated_ranges" not in line_features(tracks.keep(tracks.row >= 0)).attributes


def test_vertices_have_speed_heading_and_their_own_values(tracks):
    fields = vertex_features(tracks).attributes
    assert fields["seq"].tolist() == [0, 1, 2, 3, 4, 0, 1, 2]
    assert fields["interpolated"].tolist() == FLAGGED
    np.testing.assert_allclose(fields["speed"], [13.39] * 5 + [np.nan] * 3, atol=0.01)
    np.testing.assert_allclose(fields["heading"], 33.87, atol=0.01)
    np.testing.assert_equal(fields["hr"][:4].to_numpy(), [90, np.nan, np.nan, 93])


@pytest.mark.parametrize("suffix", [None, ".gpkg", ".shp"])
@pytest.mark.parametrize("writer", [line_features, vertex_features])
def test_an_output_read_back_gives_the_same_output(tracks, tmp_path, writer, suffix):
    tracks = tracks.take([1, 0])  # GDAL judges a Shapefile's M by its first shape
    first = writer(tracks)
    again = read(save(first, tmp_path / f"out{suffix}")) if suffix else from_features(first)
    assert_same_points(again, tracks)
    assert (again.row == INTERPOLATED).tolist() == FLAGGED[5:] + FLAGGED[:5]
    pd.testing.assert_frame_equal(
        writer(again).attributes, first.attributes, check_dtype=False, check_like=True
    )


@pytest.fixture
def varied():
    """Points with values of every type, and with holes in them and in the elevations."""
    frame = pd.DataFrame(
        {
            "trip_id": [*"aaabbcc"],
            "lon": np.arange(7) / 1000 + 11,
            "lat": 48.0,
            "ele": [np.nan, 510, np.nan, np.nan, np.nan, 0, 7],
            "hr": pd.array([91, None, 93, None, None, 1, 2], "Int64"),
            "power": [0.1, 1e-9, 2.5, np.nan, np.nan, 3.0, 1 / 3],
            'say "hi"': ["007", 'a "b",\n', "Zoë", None, None, "null", "x"],
            "paused": pd.array([True, False, None, None, None, True, True], "boolean"),
        }
    )
    return from_geodataframe(frame)


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson"])
def test_values_of_single_points_survive_a_line_layer(varied, tmp_path, suffix):
    lines = line_features(varied)
    assert lines.attributes["point_values"].isna().tolist() == [False, True, False]
    again = vertex_features(read(save(lines, tmp_path / f"out{suffix}"))).attributes
    first = vertex_features(varied).attributes
    for name in "hr", "power", 'say "hi"', "paused":
        assert again[name].dropna().to_dict() == first[name].dropna().to_dict()


def test_values_that_no_longer_fit_their_line_are_left_out_with_a_word(varied):
    lines = line_features(varied)
    lines.attributes.loc[0, "point_values"] = '{"hr":[91,93]}'
    again, log = read_logged(lines)
    assert again.source.attributes["hr"].dropna().tolist() == [1, 2]
    assert "left out of 1 lines" in log


@pytest.mark.parametrize("writer", [line_features, vertex_features])
def test_unknown_elevations_reproject_and_read_back_as_unknown(varied, tmp_path, writer):
    gdal = pytest.importorskip("osgeo.gdal", reason="only QGIS brings it")

    features = writer(varied)
    moved = frames.features_to_geodataframe(features).to_crs(32632)
    assert np.isfinite(shapely.get_coordinates(moved.geometry, include_z=True)).all()
    gdal.UseExceptions()
    source, target = str(save(features, tmp_path / "a.gpkg")), str(tmp_path / "b.gpkg")
    gdal.VectorTranslate(target, source, dstSRS="EPSG:32632")
    np.testing.assert_array_equal(read(target).z, varied.z)


@pytest.mark.parametrize(
    ("settings", "hours"),
    [({}, [13, 23]), ({"time_zone": "UTC"}, [12, 12]), ({"local_zone": "Asia/Tokyo"}, [21, 21])],
)
def test_hours_are_those_where_the_trip_is_unless_a_zone_is_given(settings, hours):
    frame = pd.DataFrame({"lon": [11, 11.01, 151.2, 151.21], "lat": [48, 48, -33.9, -33.9]})
    frame = frame.assign(trip_id=[1, 1, 2, 2], time=NOON + np.array([0, 60, 0, 60]))
    fields = line_features(from_geodataframe(frame, **settings)).attributes
    assert fields["local_hour"].tolist() == hours
    assert fields["weekday"].tolist() == [6, 6]


def test_a_geodataframe_can_be_saved_and_read_again(tracks, tmp_path):
    to_geodataframe(tracks).to_file(tmp_path / "x.gpkg")
    assert_same_points(read(tmp_path / "x.gpkg"), tracks)


def test_a_format_without_m_says_that_the_times_are_lost(tracks, tmp_path):
    again, log = read_logged(save(line_features(tracks), tmp_path / "out.geojson"))
    assert "keeps no M" in log
    fields = line_features(again).attributes
    assert fields["input_start_time"][0] == pd.Timestamp("2021-03-20T12:00:00Z")
    assert set(line_features(from_features(line_features(again))).attributes) == set(fields)


def test_vertices_saved_as_a_table_read_back(tracks, tmp_path):
    lon, lat = tracks.coordinates()
    rows = vertex_features(tracks).attributes.assign(lon=lon, lat=lat, ele=tracks.z)
    rows[::-1].to_csv(tmp_path / "out.csv", index=False)
    again = read(tmp_path / "out.csv").take([1, 0])
    assert_same_points(again, tracks)
    assert again.table["source_id"].tolist() == ["a/1", "a/2"]


def test_times_near_zero_survive_our_own_layer():
    points = layer(["POINT (11 48)", "POINT (11.001 48)"], trip=[1, 1], t=[0, 2.5])
    assert from_features(line_features(from_features(points))).t.tolist() == [0, 2.5]


def test_a_search_result_repeats_ids_and_keeps_their_source(tracks):
    again = from_features(line_features(tracks.take([0, 0])))
    assert again.ids.tolist() == ["a/1_2", "a/1_2#2"]
    assert again.table["source_id"].tolist() == ["a/1", "a/1"]


def test_flags_are_dropped_from_a_line_that_was_edited(tracks):
    lines = line_features(tracks)
    edited = replace(lines, attributes=lines.attributes.assign(n_points=[6, 3]))
    assert (from_features(edited).row == INTERPOLATED).tolist() == [False] * 5 + FLAGGED[5:]


@pytest.mark.parametrize("writer", [line_features, vertex_features])
def test_no_tracks_give_an_empty_layer_with_its_fields(tracks, writer):
    features = writer(tracks.take(np.array([], int)))
    assert len(features) == 0
    assert "cluster_id" in features.attributes


def test_a_track_of_one_point_is_still_a_line():
    lone = Tracks.from_arrays([[(1, 2)], [(0, 0), (3, 4)]])
    assert shapely.from_wkb(line_features(lone).wkb[0].as_py()).wkt == "LINESTRING (1 2, 1 2)"
    assert len(vertex_features(lone)) == 3


def test_places_and_links_take_their_geometry_from_columns():
    places = place_features(pd.DataFrame({"visits": [3], "x": [1], "y": [2]}), "EPSG:4326")
    ends = pd.DataFrame({"x0": [179], "y0": [1], "x1": [-179], "y1": [2], "cost": [5]})
    links = link_features(ends, "EPSG:4326")
    assert shapely.from_wkb(places.wkb[0].as_py()).wkt == "POINT (1 2)"
    assert shapely.from_wkb(links.wkb[0].as_py()).wkt == "LINESTRING (179 1, 181 2)"
    assert [*places.attributes, *links.attributes] == ["visits", "cost"]


def test_a_geodataframe_round_trips(tracks):
    frame = to_geodataframe(tracks)
    assert frame.crs == "EPSG:4326"
    assert_same_points(from_geodataframe(frame), tracks)


def test_a_dataframe_may_have_its_times_as_its_index():
    index = pd.to_datetime([NOON + 5, NOON], unit="s")
    frame = pd.DataFrame({"lon": [11, 11.1], "lat": [48, 48]}, index)
    assert (from_geodataframe(frame).t - NOON).tolist() == [0, 5]


def test_a_layer_file_that_cannot_be_used_says_why(tracks, tmp_path):
    with pytest.raises(InputError, match="GDAL cannot read it"):
        read(write(tmp_path / "junk.gpkg", "junk"))
    with pytest.warns(UserWarning, match="crs"):
        path = save(replace(line_features(tracks), crs=None), tmp_path / "out.gpkg")
    with pytest.raises(InputError, match="no CRS"):
        read(path)
    assert_same_points(read(path, crs="EPSG:4326"), tracks)


def test_curves_in_a_file_are_read_as_lines(tmp_path):
    gdal = pytest.importorskip("osgeo.gdal", reason="only QGIS brings it")

    curve = write(tmp_path / "curve.csv", 'WKT,a\n"CIRCULARSTRING (0 0,100 100,200 0)",1\n')
    gdal.UseExceptions()
    gdal.VectorTranslate(str(tmp_path / "curve.gpkg"), str(curve), options="-a_srs EPSG:3857")
    assert read(tmp_path / "curve.gpkg").lengths() == pytest.approx([314], rel=0.01)
