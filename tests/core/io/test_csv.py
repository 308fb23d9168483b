import numpy as np
import pandas as pd
import pytest
from recordings import NOON, assert_same_points, iso, read_logged, write

from trajlab.core.errors import InputError
from trajlab.core.io.files import read
from trajlab.core.io.readers import delimited
from trajlab.core.io.write_features import vertex_features

HEADER = "vehicle_id,time,lat,lon,note"
ROWS = [
    f"{name},{iso(NOON + 10 * step)},{48 + shift + step / 1000:.3f},-11.5,ok"
    for name, shift in (("007", 0), ("7", 0.5), ("Zoë", 1))
    for step in range(4)
]


def table(rows=ROWS, header=HEADER):
    return "\n".join([header, *rows]) + "\n"


CLEAN = table()
SPELLINGS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "a BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "a title": 'Export of lat, lon\n\n"Fleet; north",,,,\n' + CLEAN,
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": table([*ROWS[:2], "", ",,,,", ",", *ROWS[2:], ""]),
    "upper case": table(header="Vehicle ID,TIME,Lat (°),LON,Note"),
    "quotes": "".join('"' + row.replace(",", '","') + '"\n' for row in [HEADER, *ROWS]),
    "a separator after each row": table([row + "," for row in ROWS]),
    "a separator after some rows": table([row + "," * (i % 2) for i, row in enumerate(ROWS)]),
    "empty last cells left off": table([r[:-3] if i % 5 == 1 else r for i, r in enumerate(ROWS)]),
    "a line break in a cell": CLEAN.replace("ok", '"a\nb"', 2),
    "hemisphere letters": CLEAN.replace(",-11.5", "N,11.5°W"),
    "hemisphere columns": table([r.replace("-11.5", "11.5,W") for r in ROWS], HEADER).replace(
        "lon,", "lon,E/W,"
    ),
    "interleaved": table(sorted(ROWS, key=lambda row: row.split(",")[1])),
    "newest first": table(ROWS[3::-1] + ROWS[7:3:-1] + ROWS[:7:-1]),
    "date and time apart": CLEAN.replace("time", "date,time").replace("0T", "0,"),
    "Movebank": table(header="individual-local-identifier,timestamp,location-lat,location-long,a"),
    "AIS": table(header="MMSI,BaseDateTime,LAT,LON,VesselName"),
    "Danish AIS": table(header="MMSI,# Timestamp,Latitude,Longitude,Name"),
    "a fleet": table(header="DeviceId,GPS Time (UTC),GpsLatitude,GpsLongitude,Status"),
    "vague names": table(header="bird_id,seen,lat,lon,note"),
}


@pytest.fixture
def file(tmp_path):
    return lambda content, name="fleet.csv": write(tmp_path / name, content)


def test_ids_stay_as_typed_and_the_log_names_the_columns(file):
    tracks, log = read_logged(file(CLEAN))
    assert tracks.ids.tolist() == tracks.table["vehicle_id"].tolist() == ["007", "7", "Zoë"]
    assert (tracks.t[:4] - NOON).tolist() == [0, 10, 20, 30]
    assert np.transpose(tracks.coordinates())[5].tolist() == [-11.5, 48.501]
    assert all(repr(name) in log for name in ("vehicle_id", "time", "lat", "lon"))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_tracks(file, spelling):
    expected = read(file(CLEAN))
    tracks, log = read_logged(file(SPELLINGS[spelling]))
    assert_same_points(tracks, expected)
    assert tracks.ids.tolist() == ["007", "7", "Zoë"]
    assert "Left out" not in log


def test_a_row_is_never_split_between_blocks(file, monkeypatch):
    expected = read(file(CLEAN))
    for size in range(100, 160, 7):
        monkeypatch.setattr(delimited, "BLOCK", size)
        tracks, log = read_logged(file(CLEAN.replace("ok", '"a\nb\nc"')))
        assert_same_points(tracks, expected)
        assert "Left out" not in log


def test_a_long_table_gives_every_time_across_its_blocks(file, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 30_000)
    rows = [f"{iso(NOON + step)},48,{11 + step / 1e4:.4f}" for step in range(2000)]
    assert (read(file(table(rows, "time,lat,lon"))).t - NOON).tolist() == list(range(2000))


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16"])
def test_another_encoding_has_to_be_named(file, encoding):
    path = file(CLEAN.encode(encoding))
    with pytest.raises(InputError, match="ENCODING"):
        read(path)
    assert read(path, encoding=encoding).ids.tolist() == ["007", "7", "Zoë"]


def test_null_ids_and_ids_that_spell_null_are_kept_apart(file):
    tracks = read(file(CLEAN.replace("007,", ",").replace("Zoë", "NA")))
    assert tracks.ids.tolist() == ["(no id)", "7", "NA"]


def test_other_possible_ids_are_named(file):
    tracks, log = read_logged(
        file(table([f"{i // 2},{r}" for i, r in enumerate(ROWS)], "trip," + HEADER))
    )
    assert len(tracks) == 6
    assert "'vehicle_id' could also be the id" in log


def test_trip_numbers_that_each_vehicle_reuses_do_not_merge(file):
    path = file(table([f"{i // 2 % 2},{row}" for i, row in enumerate(ROWS)], "trip_id," + HEADER))
    assert read(path).ids.tolist()[:3] == ["007/0", "007/1", "7/0"]
    assert read(path, id_field="TRIP_ID").ids.tolist() == ["0", "1"]


def test_several_movers_are_never_read_as_one(file):
    with pytest.raises(InputError, match=r"ID_FIELD.*'bird'"):
        read(file(CLEAN.replace("vehicle_id", "bird")))


def test_a_row_number_or_a_street_is_not_the_id(file):
    rows = [f"{i},{iso(NOON + i)},{48 + i / 1000},11,{'ab'[i // 3 % 2]}" for i in range(12)]
    tracks, log = read_logged(file(table(rows, "id,time,lat,lon,street_name")))
    assert tracks.ids.tolist() == ["fleet"]
    assert "one trajectory" in log


def test_rows_that_are_not_visible_are_left_out_and_counted(file):
    rows = [row.replace("ok", "FALSE" if i == 1 else "true") for i, row in enumerate(ROWS)]
    tracks, log = read_logged(file(table(rows, HEADER.replace("note", "visible"))))
    assert tracks.counts.tolist() == [3, 4, 4]
    assert "not visible (1)" in log


def test_times_without_a_zone_are_read_in_the_time_zone(file):
    tracks, log = read_logged(file(CLEAN.replace("Z,", ",")), time_zone="Europe/Berlin")
    assert tracks.t[0] == NOON - 3600
    assert "read in Europe/Berlin" in log


def test_a_row_without_a_time_needs_ordered_rows_around_it(file):
    rows = [row.replace(iso(NOON + 10), "") for row in ROWS[:4] + ROWS[7:3:-1]]
    tracks, log = read_logged(file(table(rows)))
    assert (tracks.t - NOON).tolist() == [0, 10, 20, 30, 0, 20, 30]
    assert "unsorted rows with no time (1)" in log


def test_without_times_the_order_field_or_the_rows_give_the_order(file):
    path = file("track_id,seq,lon,lat\na,10,11,48.2\na,2,11,48\na,9,11,48.1\n")
    assert read(path).row.tolist() == [0, 1, 2]
    assert read(path, order_field="seq").row.tolist() == [1, 2, 0]


def test_with_an_order_field_a_guessed_time_need_not_be_readable(file):
    tracks, log = read_logged(
        file("time,n,lon,lat\nlate,2,11,48\nearly,1,11,49\n"), order_field="n"
    )
    assert tracks.row.tolist() == [1, 0]
    assert "without times" in log


def test_attributes_get_their_types_and_their_places(file):
    path = file(
        "trip;t;lon;lat;seats;busy;km;zip;fid\n"
        "a;1;11;48;4;true;1,5;01067;1\na;2;11;48.1;4;;2;01067;2\n"
        "b;1;11;48;;FALSE;n/a;80331;3\nb;2;11;48.1;;true;3;80331;4\n"
    )
    tracks = read(path)
    assert tracks.table["seats"].tolist() == [4, pd.NA]
    assert tracks.table["zip"].tolist() == ["01067", "80331"]
    fields = vertex_features(tracks).attributes
    assert fields["busy"].tolist() == [True, pd.NA, False, True]
    np.testing.assert_equal(fields["km"].to_numpy(), [1.5, 2, np.nan, 3])
    assert fields["input_fid"].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("place", ['"446,097","4,636,565"', "446 097.0,4 636 565.0"])
def test_plain_x_and_y_need_a_crs(file, place):
    path = file(f"x,y\n{place}\n{place.replace('097', '197')}\n")
    with pytest.raises(InputError, match="Set CRS"):
        read(path)
    assert read(path, crs=32616).lengths()[0] == pytest.approx(100, rel=1e-3)


@pytest.mark.parametrize(
    ("content", "points"),
    [
        (CLEAN[:-7], 11),
        (CLEAN.replace("48.001,-11.5", "48,001,-11,5"), 11),
        (CLEAN.replace("48.501,-11.5,ok", '48.501,-11.5,"ok'), 6),
    ],
    ids=["cut off", "too many cells", "a stray quote"],
)
def test_lines_that_do_not_fit_are_counted(file, content, points):
    tracks, log = read_logged(file(content))
    assert len(tracks.x) == points
    assert f"do not fit the header ({12 - points})" in log


@pytest.mark.parametrize(
    ("content", "reading", "message"),
    [
        ("", {}, "empty"),
        (HEADER, {}, "no rows"),
        (CLEAN.replace(".", ","), {}, "decimal commas between commas"),
        (CLEAN.replace("lat,lon", "a,b"), {}, r"'a', 'b'.*X_FIELD"),
        (CLEAN, {"x_field": "east"}, "X_FIELD is 'east'"),
        (CLEAN, {"id_field": "bus"}, "ID_FIELD is 'bus'"),
        (CLEAN, {"time_field": "note"}, "'ok' in the column 'note'"),
        (CLEAN, {"crs": "EPSG:0"}, "CRS 'EPSG:0'"),
        (CLEAN.replace("-11.5", "11°30'W"), {}, "decimal numbers"),
        (CLEAN.replace("-11.5", "1e999"), {}, "decimal numbers"),
        (CLEAN.replace("-11.5", "121").replace("lat,lon", "lon,lat"), {}, "swapped"),
        (CLEAN.replace("-11.5", "446097"), {}, "CRS is in degrees"),
    ],
)
def test_an_unusable_table_names_the_cause(file, content, reading, message):
    with pytest.raises(InputError, match=message):
        read(file(content), **reading)


def test_geolife_files_need_no_settings(file):
    header = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,a,0,0,2,8\n0\n"
    rows = "39.9,116.3,0,100,44275.5,2021-03-20,12:00:00\n40,116.4,0,-777,0,2021-03-20,12:00:05\n"
    tracks = read(file(header + rows, "a.plt"), time_zone="Asia/Shanghai")
    assert np.transpose(tracks.coordinates()).tolist() == [[116.3, 39.9], [116.4, 40]]
    assert (tracks.t - NOON).tolist() == [0, 5]
    np.testing.assert_equal(tracks.z, [30.48, np.nan])
    with pytest.raises(InputError, match="not a GeoLife file"):
        read(file(CLEAN, "b.plt"))


@pytest.mark.parametrize(
    ("clean", "odd"),
    [("39.9002,", " 39.9002 ,"), ("02:53:14\r\n", "02:53:14,\r\n"), ("02:53:14", "02:53:14.000")],
)
def test_a_geolife_file_with_an_odd_row_reads_like_a_regular_one(clean, odd, file):
    rows = (f"39.900{n},116.3,0,492,39744.12,2008-10-23,02:53:1{2 * n}\r\n" for n in range(4))
    text = "GeoLife\r\n" * 6 + "".join(rows)
    assert clean in text
    regular, other = (read(file(each, "a.plt")) for each in (text, text.replace(clean, odd)))
    assert regular.t[0] == 1_224_730_390
    assert np.array_equal(regular.columns(slice(None)), other.columns(slice(None)))
