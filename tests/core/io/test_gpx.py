import numpy as np
import pytest
from recordings import NOON, assert_same_points, gpx, iso, read_logged, trk, trkpt, write

from trajlab.core.errors import InputError, LimitError
from trajlab.core.io.files import read, read_gpx_tracks
from trajlab.core.io.write_features import vertex_features

PLAIN = gpx()
NAMESPACE = ' xmlns="http://www.topografix.com/GPX/1/1"'
DECOY = trkpt(9)
SPELLINGS = {
    "version 1.0": PLAIN.replace("1/1", "1/0").replace('"1.1"', '"1.0"'),
    "no namespace": PLAIN.replace(NAMESPACE, ""),
    "a prefix": PLAIN.replace("<", "<g:")
    .replace("<g:/", "</g:")
    .replace("<g:?", "<?")
    .replace("xmlns", "xmlns:g"),
    "a BOM": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "Latin-1": PLAIN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "a blank first line": "\n" + PLAIN,
    "a blank line and Latin-1": b"\r\n" + PLAIN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "an undeclared prefix": PLAIN.replace("</time>", "</time><extensions><a:b/></extensions>"),
    "an undeclared prefix and a comment": PLAIN.replace("</time>", "</time><!----><a:b>1</a:b>"),
    "single quotes": PLAIN.replace('"', "'"),
    "spaces round the equals sign": PLAIN.replace('lat="', 'lat = "'),
    "a line break in the tag": PLAIN.replace("<trkpt ", "<trkpt\n"),
    "another attribute": PLAIN.replace("<trkpt ", '<trkpt minlat="1" note="a>b" '),
    "a point in a comment": PLAIN.replace("</trkseg>", f"<!-- {DECOY} --></trkseg>"),
    "a point in CDATA": PLAIN.replace("</name>", f"</name><desc><![CDATA[{DECOY}]]></desc>"),
    "a quote in text": PLAIN.replace("</name>", '</name><desc>5" lat="3</desc>'),
    "a character reference": PLAIN.replace("ë", "&#235;"),
    "a harmless DOCTYPE": PLAIN.replace("<gpx ", "<!DOCTYPE gpx><gpx "),
    "a waypoint": PLAIN.replace("</trk>", "</trk>" + trkpt(9, tag="wpt")),
    "an empty segment": PLAIN.replace("<trkseg>", "<trkseg/><trkseg></trkseg><trkseg>"),
    "two segments": PLAIN.replace(trkpt(2), "</trkseg><trkseg>" + trkpt(2)),
    "a route": gpx(
        f"<rte><name>Zoë</name>{''.join(trkpt(i, tag='rtept') for i in range(5))}</rte>"
    ),
    "decimal commas": PLAIN.replace('="48.', '="48,'),
    "spaces round values": PLAIN.replace("<time>", "<time>\n ").replace("</ele>", " </ele>"),
    "a time in an extension": PLAIN.replace(
        "<ele>", "<extensions><x:time>7</x:time><x:ele>7</x:ele></extensions><ele>"
    ),
    "padding after the end": PLAIN + "\0\0\0",
}


@pytest.fixture
def file(tmp_path):
    return lambda content: write(tmp_path / "ride.gpx", content)


def test_points_times_elevation_name_and_file_are_read(file):
    tracks = read(file(PLAIN))
    assert np.transpose(tracks.coordinates())[4].tolist() == [11.004, 48.004]
    assert (tracks.t - NOON).tolist() == [0, 10, 20, 30, 40]
    assert tracks.z.tolist() == [500, 501, 502, 503, 504]
    assert tracks.table.to_dict("records") == [
        {"trajectory_id": "ride", "source_id": "ride", "name": "Zoë", "source_file": "ride.gpx"}
    ]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_track(file, spelling):
    expected = read(file(PLAIN))
    tracks, log = read_logged(file(SPELLINGS[spelling]))
    assert_same_points(tracks, expected)
    assert tracks.table["name"].tolist() == ["Zoë"]
    assert "cut off" not in log


def test_each_track_and_route_is_a_trajectory(file):
    route = f"<rte>{trkpt(0, '', tag='rtept')}{trkpt(1, '', tag='rtept')}</rte>"
    tracks, log = read_logged(file(gpx(route + trk(name="a &amp; b") + trk([]) + trk())))
    assert tracks.ids.tolist() == ["ride/1", "ride/2", "ride/3"]
    assert tracks.table["name"].tolist()[1:] == ["a & b", "Zoë"]
    assert tracks.timed.tolist() == [False, True, True]
    assert "tracks with no points (1)" in log


def test_tracks_can_be_chosen_by_their_number(file):
    route = f"<rte>{trkpt(0, tag='rtept')}{trkpt(1, tag='rtept')}</rte>"
    path = file(gpx(route + trk(name="a") + trk([]) + trk(map(trkpt, (7, 8)), "c")))
    tracks = read_gpx_tracks(path, {2})
    assert tracks.table["name"].tolist() == ["c"]
    assert tracks.z.tolist() == [507, 508]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gpx(trkpt(0, tag="wpt") * 3), r"only waypoints \(3\)"),
        (gpx(trk([trkpt(0)])), "a single point"),
        (gpx(""), "no points"),
        ("<kml><Placemark/></kml>", "not a GPX file"),
        ("", "not a GPX file"),
        (bytes(range(256)), "not a GPX file"),
    ],
)
def test_a_file_without_a_trajectory_says_why(file, content, message):
    with pytest.raises(InputError, match=message):
        read(file(content))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_a_file_cut_anywhere_in_a_point_gives_the_points_before(file, encoding):
    whole = PLAIN.replace("UTF-8", encoding)
    start = whole.index(trkpt(3))
    for cut in range(start, start + len(trkpt(3)) - 1, 4):
        tracks, log = read_logged(file(whole[:cut].encode(encoding)))
        assert tracks.z.tolist() == [500, 501, 502]
        assert "ride.gpx: It is cut off" in log


def test_a_cut_file_padded_with_zeros_keeps_its_points(file):
    tracks, log = read_logged(file(PLAIN[: PLAIN.index("503") + 2] + "\0" * 500))
    assert tracks.z.tolist() == [500, 501, 502]
    assert "cut off" in log


@pytest.mark.parametrize(
    "damaged",
    [
        PLAIN.replace("Zoë", "Tom & Jerry <3"),
        PLAIN.encode("latin-1"),
        PLAIN.replace("502</ele>", "502"),
        PLAIN.replace("</trkpt>", "", 1),
    ],
    ids=["markup in a name", "a wrong encoding", "an open value", "an open point"],
)
def test_damage_in_the_middle_loses_no_point(file, damaged):
    tracks = read(file(damaged))
    assert (tracks.t - NOON).tolist() == [0, 10, 20, 30, 40]


def test_files_joined_end_to_end_give_all_their_tracks(file):
    assert read(file(PLAIN + PLAIN)).counts.tolist() == [5, 5]


def test_times_in_every_form_are_the_right_instants(file):
    times = {
        "2021-03-20T12:00:00": 0,
        " 2021-03-20T12:00:01Z ": 1,
        "2021-03-20T14:00:02+02:00": 2,
        "2021-03-20T06:30:03.123456789-05:30": 3.123456789,
        "2021-03-20T12:00:59.9996Z": 59.9996,
        "2021-03-20T12:01:60Z": 120,
    }
    tracks = read(file(gpx(trk(map(trkpt, range(9), times)))), time_zone="Asia/Tokyo")
    np.testing.assert_allclose(tracks.t - NOON, list(times.values()), rtol=0, atol=1e-6)


@pytest.mark.parametrize("missing", ["", "soon", iso(0), "0001-01-01T00:00:00Z"])
def test_a_few_points_without_a_time_keep_the_track_timed(file, missing):
    points = [trkpt(step, missing if step in (0, 3) else None) for step in range(7)]
    tracks, log = read_logged(file(gpx(trk(points))))
    assert (tracks.t - NOON).tolist() == [0, 10, 20, 30, 40, 50, 60]
    assert "timed from their neighbours" in log


def test_impossible_points_are_left_out_and_counted(file):
    broken = PLAIN.replace('lat="48.001"', 'lat="400"').replace(' lon="11.003"', "")
    tracks, log = read_logged(file(broken))
    assert tracks.z.tolist() == [500, 502, 504]
    assert "impossible coordinates (2)" in log


def test_extension_values_follow_their_points(file):
    def extras(step):
        heart = f"<t:hr>{100 + step}</t:hr>" * (step != 1)
        return f"<name>p{step}</name><extensions><t:Ext>{heart}</t:Ext></extensions>"

    tracks = read(file(gpx(trk(trkpt(step, inside=extras(step)) for step in range(3)))))
    fields = vertex_features(tracks).attributes
    np.testing.assert_equal(fields["hr"].to_numpy(), [100, np.nan, 102])
    assert fields["point_name"].tolist() == ["p0", "p1", "p2"]
    assert set(fields["name"]) == {"Zoë"}


def test_entities_are_refused_and_never_fetched(file, tmp_path):
    other = write(tmp_path / "other.txt", "text from another file")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (f'<!ENTITY e9 SYSTEM "{other.as_uri()}">', f'<!ENTITY e0 "ha">{laughs}'):
        content = gpx(trk(name="&e9;")).replace("<gpx ", f"<!DOCTYPE gpx [{entities}]><gpx ")
        with pytest.raises(LimitError, match="entities"):
            read(file(content))


@pytest.mark.parametrize("comment", ["", "<!---->"])
def test_deep_nesting_is_refused(file, comment):
    with pytest.raises(LimitError, match="nested"):
        read(file(gpx(comment + "<a>" * 5000 + "</a>" * 5000 + trk())))


def test_a_long_file_keeps_every_time(file):
    times = NOON + np.arange(30_000)
    tracks = read(file(gpx(trk(trkpt(i % 1000, iso(time)) for i, time in enumerate(times)))))
    assert (tracks.t == times).all()
