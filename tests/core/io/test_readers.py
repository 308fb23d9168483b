"""One walk in every format."""

import gzip
import json
import re
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
from recordings import NOON, assert_same_points, gpx, iso, read_logged, tcx, write, zipped

from trajlab.core.errors import InputError
from trajlab.core.io.files import read
from trajlab.core.io.frames import to_points
from trajlab.core.io.readers import is_recording
from trajlab.core.io.tables.quality import reported_accuracy, reported_hdop

WALK = [(11 + i / 1000, 48 + i / 1000, 500 + i, iso(NOON + 10 * i)) for i in range(5)]
FRAME = pd.DataFrame(WALK, columns=["lon", "lat", "ele", "time"])
TABLE = FRAME.to_csv(index=False).encode()


def each(pattern):
    return "".join(pattern.format(x=x, y=y, z=z, t=t) for x, y, z, t in WALK)


def kml(body):
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f"<kml {spaces}><Document>{body}</Document></kml>"


def placemark(shape, name="Zoë"):
    return f"<Placemark><name>{name}</name>{shape}</Placemark>"


def sentence(body):
    return f"${body}*{reduce(lambda a, b: a ^ b, body.encode()):02X}\r\n"


def nmea(kinds=("GGA", "RMC"), start=NOON):
    lines = []
    for step in range(5):
        moment = pd.Timestamp(start + 10 * step, unit="s")
        clock, place = f"{moment:%H%M%S}.00", f"48{step * 0.06:07.4f},N,011{step * 0.06:07.4f},E"
        bodies = {
            "GGA": f"GNGGA,{clock},{place},1,08,1.{step},{500 + step},M,47,M,,",
            "RMC": f"GPRMC,{clock},A,{place},3.6,45,{moment:%d%m%y},,,A",
            "ZDA": f"GPZDA,{clock},{moment:%d,%m,%Y},00,00",
        }
        lines += [sentence(bodies[kind]) for kind in kinds] + [sentence("GPGSV,1,1,01,5,40,83,46")]
    return "".join(lines)


WHENS, COORDS = each("<when>{t}</when>"), each("<gx:coord>{x} {y} {z}</gx:coord>")
TRACK = kml(placemark(f"<gx:Track>{WHENS}{COORDS}</gx:Track>"))
LINE = placemark(f"<LineString><coordinates>\n{each(' {x},{y},{z}')}\n</coordinates></LineString>")
POINT = (
    "<TimeStamp><when>{t}</when></TimeStamp><Point><coordinates>{x},{y},{z}</coordinates></Point>"
)
GEOMETRY = {"coordinates": [point[:3] for point in WALK]}
TIMES = {"datetimes": [point[3] for point in WALK]}
RECORDS = [
    {"latitudeE7": round(y * 1e7), "longitudeE7": round(x * 1e7), "altitude": z, "timestamp": t}
    for x, y, z, t in WALK
]


def feature(**members):
    return json.dumps({"type": "Feature", **members})


FILES = {
    "a.tcx": tcx(),
    "a.tcx.gz": gzip.compress(b"     " + tcx().encode()),
    "a.kml": TRACK,
    "a.kmz": zipped({"doc.kml": TRACK, "files/icon.png": b""}),
    "pairs.kml": kml(
        placemark(
            f"<gx:Track>{each('<when>{t}</when><gx:coord>{x} {y} {z}</gx:coord>')}</gx:Track>"
        )
    ),
    "points.kml": kml(f"{LINE}<Folder>{each(placemark(POINT))}</Folder>"),
    "a.nmea": nmea(),
    "dated apart.nmea": nmea(("ZDA", "GGA")),
    "nmea.txt": "Logger 2\n" + nmea(),
    "nmea.log": nmea().replace("$", "1616241600123: $"),
    "a.csv.zst": pa.compress(TABLE, "zstd", asbytes=True),
    "a.parquet": FRAME.assign(time=pd.to_datetime(FRAME["time"])).to_parquet(),
    "wkt.csv": 'WKT\n"LINESTRING ZM ('
    + ", ".join(f"{x} {y} {z} {NOON + 10 * i}" for i, (x, y, z, _) in enumerate(WALK))
    + ')"\n',
    "Records.json": json.dumps({"locations": RECORDS[::-1]}),
    "prism.json": feature(temporalGeometry={"type": "MovingPoint"} | GEOMETRY | TIMES),
}


@pytest.fixture
def walk(tmp_path_factory):
    return read(write(tmp_path_factory.mktemp("walk") / "walk.gpx", gpx()))


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_walk_named_or_packed(tmp_path, walk, name):
    path = write(tmp_path / name, FILES[name])
    for given in (path, write(tmp_path / "all.zip", zipped({name: FILES[name]}))):
        tracks = read(given, time_zone="Asia/Tokyo")
        assert_same_points(tracks, walk)
        assert tracks.table["source_file"].tolist() == [name]


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_gives_points_or_a_message(tmp_path, name):
    content = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    for size in range(0, len(content), len(content) // 12):
        try:
            assert 2 <= len(read(write(tmp_path / name, content[:size])).x) <= 5
        except InputError as error:
            assert re.search(f"{name}|two points|Found no", str(error))


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_each_sheet_with_coordinates_is_read(tmp_path, walk, suffix):
    path = tmp_path / f"book{suffix}"
    pyogrio.write_dataframe(pd.DataFrame({"note": ["none"]}), path, layer="About")
    dated = FRAME.assign(time=pd.to_datetime(FRAME["time"]).dt.tz_localize(None))
    pyogrio.write_dataframe(dated, path, layer="Bo", append=True)
    tracks, log = read_logged(path)
    assert_same_points(tracks, walk)
    assert "'About'" in log
    titled = pd.DataFrame(
        [[None] * 4, FRAME.columns, *FRAME.astype(str).to_numpy()], columns=list("abcd")
    )
    pyogrio.write_dataframe(titled, path, layer="Al", append=True)
    assert sorted(read(path).ids) == ["book/Al", "book/Bo"]


def test_a_workbook_that_counts_from_1904_is_refused(tmp_path):
    book = zipped({"xl/workbook.xml": '<workbook><workbookPr date1904="1"/></workbook>'})
    with pytest.raises(InputError, match="1904"):
        read(write(tmp_path / "a.xlsx", book))


def test_geoparquet_keeps_its_crs(tmp_path, walk):
    to_points(walk).to_crs(32632).to_parquet(tmp_path / "a.parquet")
    tracks = read(tmp_path / "a.parquet")
    assert tracks.lengths() == pytest.approx(walk.lengths())
    assert tracks.t.tolist() == walk.t.tolist()


@pytest.mark.parametrize("name", ["datetimes", "coordTimes"])
def test_geojson_lines_take_their_times_from_a_list(tmp_path, walk, name):
    def saved(times):
        line = feature(geometry={"type": "LineString"} | GEOMETRY, properties={name: times})
        return write(tmp_path / "a.geojson", line)

    assert_same_points(read(saved(TIMES["datetimes"])), walk)
    tracks, log = read_logged(saved(TIMES["datetimes"][:2]))
    assert not tracks.timed.any()
    assert "does not hold a time for each vertex" in log


def test_tcx_brings_its_sport_and_heart_rate(tmp_path):
    tracks = read(write(tmp_path / "a.tcx", tcx()))
    assert tracks.table["type"].tolist() == ["Biking"]
    assert "name" not in tracks.table
    assert tracks.source.attributes["hr"].tolist() == [90, 91, 92, 93, 94]
    with pytest.raises(InputError, match="no positions"):
        read(write(tmp_path / "a.tcx", tcx().replace("itudeDegrees", "")))


def test_a_kml_track_brings_its_name_and_its_lists_of_values(tmp_path):
    values = each("<gx:value>{z}</gx:value>")
    values = f'<gx:SimpleArrayData name="accuracy">{values}</gx:SimpleArrayData>'
    part = f"<gx:Track>{WHENS}{COORDS}<ExtendedData>{values}</ExtendedData></gx:Track>"
    later = f"<gx:Track>{WHENS.replace('T12', 'T13')}{COORDS}</gx:Track>"
    body = placemark(
        f"<gx:MultiTrack>{later.replace('T13', 'T11')}{part}</gx:MultiTrack>", "A &amp; B"
    )
    tracks = read(write(tmp_path / "a.kml", kml(placemark("<Point/>") + body + placemark(later))))
    assert tracks.table["name"].tolist() == ["A & B", "Zoë"]
    assert tracks.counts.tolist() == [10, 5]
    np.testing.assert_equal(reported_accuracy(tracks)[4:7], [np.nan, 500, 501])


def test_kml_lines_come_with_their_data_and_no_times(tmp_path):
    data = '<ExtendedData><Data name="seats"><value>4</value></Data></ExtendedData></Placemark>'
    tracks = read(write(tmp_path / "a.kml", kml(LINE + LINE.replace("</Placemark>", data))))
    assert tracks.ids.tolist() == ["a/1", "a/2"]
    assert tracks.table["seats"].tolist() == [pd.NA, 4]
    assert not tracks.timed.any()


def test_a_kml_lines_span_of_time_is_spread_along_it(tmp_path):
    span = f"<TimeSpan><begin>{WALK[0][3]}</begin><end>{WALK[-1][3]}</end></TimeSpan><LineString>"
    body = LINE.replace("<LineString>", span) + placemark("<Polygon/>")
    tracks, log = read_logged(write(tmp_path / "a.kml", kml(body)))
    assert tracks.t - NOON == pytest.approx([0, 10, 20, 30, 40], abs=0.01)
    assert "placemarks of other kinds (1)" in log


def test_nmea_keeps_hdop_and_leaves_out_damaged_and_void_sentences(tmp_path):
    void = sentence("GPRMC,115950.00,V,0000.0,N,00000.0,E,,,060180,,,N")
    tracks, log = read_logged(
        write(tmp_path / "a.nmea", void + nmea().replace("4800.06", "4900.06"))
    )
    assert (tracks.t - NOON).tolist() == [0, 20, 30, 40]
    assert reported_hdop(tracks).tolist() == [1, 1.2, 1.3, 1.4]
    assert "damaged sentences (2); moments without a fix (1)" in log


def test_nmea_runs_on_past_midnight_with_one_date_or_none(tmp_path):
    start = NOON + 43_180
    undated = nmea(("GGA",), start)
    dated = nmea(("RMC",), start).splitlines()[0] + undated
    assert (read(write(tmp_path / "a.nmea", dated)).t - start).tolist() == [0, 10, 20, 30, 40]
    tracks, log = read_logged(write(tmp_path / "a.nmea", undated))
    assert set(np.diff(tracks.t)) == {10}
    assert "no RMC or ZDA" in log


def minute(count):
    return f"2021-03-20T13:{count:02}:00.000+01:00"


def span(first, last):
    return {"startTime": minute(first), "endTime": minute(last)}


def whole(lat, names=("latitudeE7", "longitudeE7")):
    return dict(zip(names, (round(lat * 1e7), 2**32 - 110_000_000), strict=True))


def duration(first, last):
    return {
        "duration": {
            "startTimestamp": minute(first),
            "endTimestampMs": f"{NOON + 60 * last:.0f}000",
        }
    }


WALKING = {"topCandidate": {"type": "WALKING"}}
TIMELINES = {
    "Android": {
        "semanticSegments": [
            span(0, 59) | {"timelinePath": [{"point": "48.1°, -11.0°", "time": minute(20)}]},
            span(0, 59) | {"timelinePath": [{"point": "48.25°, -11.0°", "time": minute(31)}]},
            span(0, 10)
            | {"visit": {"topCandidate": {"placeLocation": {"latLng": "48.0°, -11.0°"}}}},
            span(10, 40)
            | {
                "activity": WALKING
                | {"start": {"latLng": "48.0°, -11.0°"}, "end": {"latLng": "48.3°, -11.0°"}}
            },
        ],
        "rawSignals": [
            {"wifiScan": {}},
            {"position": {"LatLng": "48.2°, -11.0°", "timestamp": minute(30), "accuracyMeters": 9}},
        ],
    },
    "iOS": [
        span(0, 10) | {"visit": {"topCandidate": {"placeLocation": "geo:48.0,-11.0"}}},
        span(10, 40) | {"activity": WALKING | {"start": "geo:48.0,-11.0", "end": "geo:48.3,-11.0"}},
        span(5, 59)
        | {
            "timelinePath": [
                {"point": f"geo:{lat},-11.0", "durationMinutesOffsetFromStartTime": offset}
                for lat, offset in ((48.1, "15"), (48.2, "25"))
            ]
        },
    ],
    "Takeout's summaries": {
        "timelineObjects": [
            {"placeVisit": duration(0, 10) | {"location": whole(48)}},
            {
                "activitySegment": duration(10, 40)
                | {
                    "startLocation": whole(48),
                    "endLocation": whole(48.3),
                    "activityType": "WALKING",
                }
                | {
                    "simplifiedRawPath": {
                        "points": [
                            whole(lat, ("latE7", "lngE7")) | {"timestamp": minute(at)}
                            for lat, at in ((48.1, 20), (48.2, 30))
                        ]
                    }
                }
            },
        ]
    },
}


@pytest.mark.parametrize("kind", TIMELINES)
def test_every_timeline_gives_the_visit_and_then_the_walk(tmp_path, kind):
    path = write(tmp_path / "Timeline.json", json.dumps(TIMELINES[kind], ensure_ascii=False))
    tracks = read(path)
    assert ((tracks.t - NOON) / 60).tolist() == [0, 10, 20, 30, 40]
    np.testing.assert_allclose(tracks.coordinates(), [[-11] * 5, [48, 48, 48.1, 48.2, 48.3]])
    assert to_points(tracks)["mode"].fillna("").tolist() == ["", *["walking"] * 4]
    assert is_recording(path)


def test_each_device_in_takeouts_records_is_a_mover(tmp_path):
    records = [item | {"deviceTag": tag, "accuracy": tag} for item in RECORDS for tag in (7, 8)]
    tracks = read(write(tmp_path / "Records.json", json.dumps({"locations": records})))
    assert tracks.table["mover_id"].tolist() == ["7", "8"]
    assert reported_accuracy(tracks).tolist() == [7] * 5 + [8] * 5


def test_what_qgis_opens_well_is_no_recording(tmp_path):
    assert not is_recording(write(tmp_path / "a.json", feature(geometry=None)))
