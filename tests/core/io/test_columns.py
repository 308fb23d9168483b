"""Tables that exporters really write, and others of each kind."""

import json

import numpy as np
import pandas as pd
import pytest
from public_data import shared
from recordings import NOON, iso, read_logged, write

from trajlab.core.errors import InputError
from trajlab.core.io.files import read
from trajlab.core.io.tables.quality import reported_accuracy, reported_hdop
from trajlab.core.io.write_features import lengths

STEPS = np.arange(60)
T = NOON + 10 * STEPS
LAT, LON = 48 + STEPS / 1000, 11 + np.sin(STEPS / 9) / 100
NOISE = np.random.default_rng(0).normal(size=(3, len(STEPS)))


def clock(pattern, shift=0, t=T):
    return pd.to_datetime(t + shift, unit="s").strftime(pattern)


def stamps(shift=0, t=T):
    return clock("%Y-%m-%d %H:%M:%S", shift, t)


@pytest.fixture
def csv(tmp_path):
    def saved(*parts, placed=True, name="log.csv", **options):
        place = {"lat": LAT, "lon": LON} if placed else {}
        frame = pd.concat([pd.DataFrame(place | part) for part in parts])
        return write(tmp_path / name, frame.to_csv(index=False, float_format="%.6f", **options))

    return saved


def assert_is_the_walk(tracks, t=T):
    np.testing.assert_allclose(tracks.coordinates(), [LON, LAT], rtol=0, atol=1e-6)
    np.testing.assert_allclose(tracks.t, t, rtol=0, atol=1e-3)


def test_every_shared_case_of_importing_is_right():
    cases = json.loads(shared("cases/expected.json").read_text())
    cases = {name: case["right"] for name, case in cases.items() if case["algorithm"] == "import"}
    assert len(cases) >= 10
    for name, right in cases.items():
        tracks = read(shared(f"cases/{name}"))
        assert (len(tracks), len(tracks.x)) == (right["trajectories"], right["points"]), name
        low, high = right.get("length_m", (0, np.inf))
        assert low <= lengths(tracks).sum() <= high, name
        for field, moment in (("start_time", tracks.t.min()), ("end_time", tracks.t.max())):
            assert field not in right or iso(moment) == right[field], name


LATE = np.where((STEPS >= 20) & (STEPS < 35), T[40] + STEPS / 10, T + 2).round()
TIMES = {
    "Java's dates": {"when": clock("%a %b %d %H:%M:%S GMT+02:00 %Y", 7200)},
    "Java's dates with a zone's name": {"when": clock("%a %b %d %H:%M:%S PDT %Y", -7 * 3600)},
    "six digits twice": {"DATE": clock("%y%m%d"), "TIME": clock("%H%M%S")},
    "digits as the names say": {"DDMMYY": clock("%d%m%y"), "HHMMSS": clock("%H%M%S")},
    "twelve digits": {"time": clock("%y%m%d%H%M%S")},
    "the day of the year": {"Year": 21, "Julianday": 79, "Hour": 12}
    | {"Minute": STEPS // 6, "Second": STEPS % 6 * 10},
    "a lap's time": {"date": "2021-03-20", "lap_time": clock("%X", -43_200), "at": clock("%X")},
    "eight digits and six": {"date": clock("%Y%m%d"), "time": clock("%H%M%S.00")},
    "an offset as text": {"d": clock("%Y-%m-%d"), "h": clock("%X", -12600), "UTC offset": "-03:30"},
    "an offset in hours": {"time": stamps(7200), "utc_offset": 2},
    "an offset in minutes": {"time": stamps(19800), "tz_offset_min": 330},
    "a zone's name": {"time": stamps(3600), "timezone": "Europe/Berlin"},
    "an offset in the name": {"Time (GMT-05:00)": stamps(-5 * 3600)},
    "a column for each part": {
        part: clock(code).astype(int)
        for part, code in zip(
            ("Year", "Month", "Day", "Hour", "Minute", "Second"),
            ("%y", "%m", "%d", "%H", "%M", "%S"),
            strict=True,
        )
    },
    "a spreadsheet's days": {"Date & Time": [f"{day:.9f}" for day in T / 86400 + 25569]},
    "UTC beside local time": {"time": stamps(3600), "time_utc": stamps()},
    "two dates and two times": {
        "LMT_Date": clock("%d.%m.%Y", 50_000),
        "LMT_Time": clock("%X", 50_000),
        "UTC_Date": clock("%d.%m.%Y"),
        "UTC_Time": clock("%X"),
    },
    "a prompt server": {"server_time": stamps(7202), "device_time": stamps()},
    "a late server with the better name": {"timestamp": stamps(t=LATE), "seen": stamps()},
    "the trip's start": {"timestamp": stamps(t=T * 0 + NOON), "created": stamps()},
    "unclear dates beside Unix time": {
        "time": "01/02/2021 12:00",
        "epoch_ms": (T * 1000).astype(np.int64),
    },
}


@pytest.mark.parametrize("kind", TIMES)
def test_the_time_of_the_fix_is_found(csv, kind):
    assert_is_the_walk(read(csv(TIMES[kind])))


def test_digits_of_a_clock_need_no_leading_zero(csv):
    early = -11.9 * 3600
    tracks = read(csv({"date": 210320, "time": clock("%H%M%S", early + 3600).astype(int)}))
    assert_is_the_walk(tracks, T + early + 3600)


def test_six_digits_that_fit_both_ways_are_flagged(csv):
    path = csv({"date": 210320, "time": clock("%H%M%S")})
    assert "If the day comes first" in read_logged(path)[1]
    assert iso(read(path, time_format="%d%m%y %H%M%S").t[0]) == "2020-03-21T12:00:00Z"


def test_a_zone_that_stands_for_several_has_to_be_named(csv):
    path = csv({"time": clock("%a %b %d %H:%M:%S CST %Y", 8 * 3600)})
    with pytest.raises(InputError, match=r"'CST'.*TIME_ZONE"):
        read(path)
    assert_is_the_walk(read(path, time_zone="Asia/Shanghai"))


@pytest.mark.parametrize(
    "columns",
    [
        {"timestamp": stamps(), "location-long": LON, "location-lat": LAT},
        {"MMSI": 1, "BaseDateTime": stamps(), "LON": LON, "LAT": LAT},
        {"# Timestamp": clock("%d/%m/%Y %X"), "MMSI": 1, "Latitude": LAT, "Longitude": LON},
        {"timeUTC": stamps(), "lon": LON, "lat": LAT},
        {"dutch_time": stamps(3600), "lon": LON, "lat": LAT},
    ],
    ids=["Movebank", "US AIS", "Danish AIS", "UTC by name", "utc within a word"],
)
def test_only_tables_that_define_no_zone_follow_time_zone(csv, columns):
    assert_is_the_walk(read(csv(columns, placed=False), time_zone="Europe/Amsterdam"))


@pytest.mark.parametrize("values", [20 + NOISE[0], 20 + STEPS // 20], ids=["noisy", "in steps"])
def test_a_temperature_named_t_is_no_time(csv, values):
    assert_is_the_walk(read(csv({"T": values})), T * np.nan)


def test_seconds_named_t_order_shuffled_rows(csv):
    order = np.argsort(NOISE[0])
    assert_is_the_walk(read(csv({"lat": LAT[order], "lon": LON[order], "t": order})), STEPS)


def test_danish_ais_has_the_day_first(csv):
    tracks = read(csv({"# Timestamp": clock("01/04/2021 %X"), "MMSI": 1}))
    assert iso(tracks.t[0]) == "2021-04-01T12:00:00Z"


def test_a_recording_that_runs_past_midnight_shows_its_order_of_date(csv):
    t = T + 12.5 * 86400 - 300
    for pattern in ("%d/%m/%Y %X", "%m/%d/%Y %X"):
        assert_is_the_walk(read(csv({"time": clock(pattern, t=t)})), t)


@pytest.mark.parametrize("other", ["time", "timestamp"], ids=["alike", "with another header"])
def test_one_file_settles_day_and_month_for_its_folder(csv, other):
    folder = csv({"time": clock("01/04/2021 %X")}, name="a.csv").parent
    with pytest.raises(InputError, match="cannot be told apart"):
        read(folder)
    csv({other: clock("20/03/2021 %X")}, name="b.csv")
    tracks = read(folder)
    assert tracks.ids.tolist() == ["a", "b"]
    assert iso(tracks.t[0]) == "2021-04-01T12:00:00Z"
    csv({"seen": clock("03/20/2021 %X")}, name="c.csv")
    csv({"logged": clock("01/04/2021 %X")}, name="a.csv")
    assert "Skipped a.csv: Day and month" in read_logged(folder)[1]


def pairs(pattern):
    return [pattern.format(lat=lat, lon=lon) for lat, lon in zip(LAT, LON, strict=True)]


SPARSE = np.where(STEPS % 10, np.nan, 0.02)
PLACES = {
    "one cell": {"where": pairs("{lat:.6f},{lon:.6f}")},
    "one cell in brackets": {"where": pairs("({lat:.6f}, {lon:.6f})")},
    "one cell with letters": {"where": pairs("{lon:.6f}E {lat:.6f}N")},
    "one cell, named longitude first": {"lng_lat": pairs("{lon:.6f};{lat:.6f}")},
    "WKT": {"shape": pairs("POINT ({lon:.6f} {lat:.6f})")},
    "a sparse pair first": {
        "a_lat": LAT + SPARSE,
        "a_lon": LON + SPARSE,
        "b_lat": LAT,
        "b_lon": LON,
    },
    "a sparse pair with plain names": {"lat": SPARSE, "lon": SPARSE, "blat": 0}
    | {"GPS Latitude": LAT, "GPS Longitude": LON},
    "a fixed pair": {"latitude": 48.5, "longitude": 11.5, "unit_lat": LAT, "unit_lon": LON},
    "a noisy pair with plain names": {"lat": LAT + NOISE[0] / 30, "lon": LON + NOISE[1] / 30}
    | {"b_lat": LAT, "b_lon": LON},
    "degrees and minutes": {"lat": 4800 + (LAT - 48) * 60, "lon": LON // 1 * 100 + LON % 1 * 60},
    "errors": {"lat_error": NOISE[0], "lon_error": NOISE[1], "my_lat": LAT, "my_lon": LON},
    "whole numbers": {
        "latitudeE7": (LAT * 1e7).astype(int),
        "longitudeE7": (LON * 1e7).astype(int),
    },
}


@pytest.mark.parametrize("kind", PLACES)
def test_the_coordinates_of_the_fix_are_found(csv, kind):
    assert_is_the_walk(read(csv(PLACES[kind] | {"time": T}, placed=False)))


def test_two_equally_good_pairs_have_to_be_chosen_between(csv):
    path = csv({"from_lat": LAT, "from_lon": LON, "to_lat": LAT + 1, "to_lon": LON}, placed=False)
    with pytest.raises(InputError, match=r"'from_lon'.*'to_lon'.*X_FIELD"):
        read(path)
    assert_is_the_walk(read(path, x_field="from_lon", y_field="from_lat"), T * np.nan)


@pytest.mark.parametrize("odd", ["48,001.5", "48,001,500", "48.001,5", "n/a", "4 8"])
def test_one_malformed_cell_does_not_change_how_commas_are_read(tmp_path, odd):
    rows = [f"{lat:.3f};{lon:.3f}".replace(".", ",") for lat, lon in zip(LAT, LON, strict=True)]
    tracks = read(write(tmp_path / "a.csv", "\n".join(["lat;lon", *rows, f"{odd};11,000"])))
    np.testing.assert_allclose(tracks.coordinates()[1], LAT)


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "   "])
def test_a_table_needs_no_header_where_the_values_leave_no_doubt(tmp_path, separator):
    rows = [
        separator.join([taxi, time, f"{lon + shift:.5f}", f"{lat:.5f}"])
        for time, lon, lat in zip(stamps(), LON, LAT, strict=True)
        for taxi, shift in (("7", 105), ("8", 105.1))
    ]
    tracks = read(write(tmp_path / "taxis.txt", "\n".join(rows)))
    assert tracks.ids.tolist() == ["7", "8"]
    np.testing.assert_allclose(tracks.coordinates()[1][:60], LAT)
    assert tracks.t[:60].tolist() == T.tolist()


def test_a_speed_in_a_table_with_no_header_is_not_the_latitude(csv):
    path = csv({"lon": LON + 100, "speed": 9 + NOISE[0]}, header=False)
    np.testing.assert_allclose(read(path).coordinates(), [LON + 100, LAT], atol=1e-6)


def test_a_table_with_no_header_asks_which_column_is_latitude(csv):
    path = csv({"time": T.astype(int)}, header=False)
    with pytest.raises(InputError, match=r"column_1 \(48.0+\), column_2.*X_FIELD"):
        read(path)
    assert_is_the_walk(read(path, x_field="column_2", y_field="column_1"))


def two(first, second, apart=0.5):
    return {"time": T} | first, {"time": T + 1, "lat": LAT + apart} | second


@pytest.mark.parametrize(
    ("parts", "ids"),
    [
        (two({"animal_id": "N/A", "tag_id": 1}, {"animal_id": "N/A", "tag_id": 2}, 0), ["1", "2"]),
        (
            two({"AnimalID": "Bo", "Collar": 1, "tagid": 1}, {"AnimalID": "?", "tagid": 2}),
            ["Bo", "2"],
        ),
        (two({"user_id": 0, "tracker_no": 1}, {"user_id": 0, "tracker_no": 2}), ["1", "2"]),
        (two({"device": "GT06", "id": 1}, {"device": "GT06", "id": 2}), ["1", "2"]),
        (two({"trip": STEPS / 7, "car_id": 1}, {"trip": STEPS / 7, "car_id": 2}), ["1", "2"]),
        (two({"herd_id": 1}, {"herd_id": 2, "time": T}, 1e-4), ["1", "2"]),
        (two({"run_id": 1}, {"run_id": 2, "time": T + 9000}, 0.06), ["1", "2"]),
        (
            ({"time": T, "prn_id": NOISE[0].round(), "lat": 48 + NOISE[1] / 1e4, "lon": 11},),
            ["log"],
        ),
        (({"time": T, "sector_id": STEPS // 10},), ["log"]),
        (({"time": T, "unit": np.where(NOISE[0] > 0, "ppm", "hPa")},), ["log"]),
        (two({"animal_id": 0, "tag_id": 1}, {"animal_id": 0, "tag_id": 2}, 0), ["1", "2"]),
    ],
    ids=[
        "placeholders",
        "some placeholders",
        "one user for all",
        "a model's name",
        "a trip meter",
        "side by side",
        "one after another",
        "a satellite's number",
        "places along the way",
        "a measurement's unit",
        "zero for none",
    ],
)
def test_the_id_is_what_parts_the_movers(csv, parts, ids):
    assert read(csv(*parts)).ids.tolist() == ids


def test_the_mover_is_kept_beside_the_trip(csv):
    path = csv(
        *two({"run": 1, "Bus No": "007"}, {"run": 2, "Bus No": "n/a"}), {"run": 3, "time": T}
    )
    movers = read(path, id_field="run").table["mover_id"]
    assert movers.fillna("").tolist() == ["007", "", ""]
    shared_run = csv(*two({"run": 1, "bus_id": "a"}, {"run": 1, "bus_id": "b"}))
    assert "mover_id" not in read(shared_run, id_field="run").table


@pytest.mark.parametrize("height", [1000, "1,000"])
def test_feet_become_metres(csv, height):
    assert read(csv({"Altitude (ft)": height})).z[0] == pytest.approx(304.8)


def test_accuracy_and_dilution_are_found_under_their_many_names(csv):
    tracks = read(csv({"time": -T + 2 * NOON, "Horizontal Accuracy (m)": STEPS, "gps:hdop": 1.5}))
    np.testing.assert_equal(reported_accuracy(tracks), [*STEPS[:0:-1], np.nan])
    assert set(reported_hdop(tracks)) == {1.5}
