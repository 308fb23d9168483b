import gzip

import pytest
from recordings import assert_same_points, gpx, read_logged, trk, trkpt, write, zipped

from trajlab.core.errors import Cancelled, InputError, LimitError
from trajlab.core.io.files import read
from trajlab.core.io.folders import batches, runs, sources
from trajlab.core.io.settings import Request
from trajlab.core.progress import Progress

RIDE = gpx().encode()
TABLE = b"trip,x,y,hr\n1,650000,5320000,low\n1,650100,5320000,high\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ride.GPX", RIDE),
        ("ride.gpx.gz", gzip.compress(RIDE)),
        ("2021/März/ride.gpx", RIDE),
        ("all.zip", zipped({"a/ride.gpx": RIDE, "__MACOSX/a/._ride.gpx": b"\0"})),
        ("all.ZIP", zipped({"activities/ride.gpx.gz": gzip.compress(RIDE)})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_packed_and_nested_files_give_the_same_track(tmp_path, name, content):
    expected = read(write(tmp_path / "plain.gpx", RIDE))
    path = write(tmp_path / "folder" / name, content)
    for given in (path, tmp_path / "folder", [path, str(path)]):
        tracks, log = read_logged(given)
        assert_same_points(tracks, expected)
        assert "Skipped" not in log


def test_a_packed_table_is_read(tmp_path):
    write(tmp_path / "a.csv.gz", gzip.compress(TABLE))
    write(tmp_path / "b.zip", zipped({"b.csv": TABLE}))
    tracks = read(tmp_path, crs="EPSG:32632")
    assert tracks.ids.tolist() == ["1", "1#2"]
    assert tracks.table["source_id"].tolist() == ["1", "1"]
    assert tracks.table["source_file"].tolist() == ["a.csv.gz", "b/b.csv"]


def test_files_of_one_name_get_different_ids(tmp_path):
    paths = [write(tmp_path / folder / "ride.gpx", RIDE) for folder in "ab"]
    assert read(tmp_path).ids.tolist() == ["a/ride", "b/ride"]
    assert read(paths).ids.tolist() == ["ride", "ride#2"]


def test_files_with_different_crs_and_columns_are_joined(tmp_path):
    write(tmp_path / "a.gpx", gpx(trk(trkpt(i, inside=f"<hr>{90 + i}</hr>") for i in range(2))))
    write(tmp_path / "b.csv", TABLE)
    write(tmp_path / "c.csv", "lon,lat,seats\n11,48,4\n11,48.001,4\n")
    tracks = read(tmp_path, crs="EPSG:32632")
    assert tracks.lengths() == pytest.approx([134, 100, 111], abs=1)
    assert abs(tracks.x).max() < 5000
    assert tracks.source.attributes["hr"].tolist()[:4] == ["90", "91", "low", "high"]
    assert tracks.table["seats"].dtype == "Int64"


def test_unreadable_and_foreign_files_are_named_and_the_rest_read(tmp_path):
    names = ("bad.gpx", "bad.zip", "bad.gpx.gz", "bad.csv", "a.jpg", "b.jpg.gz", "c.pdf", ".hidden")
    for name in names:
        write(tmp_path / name, b"\xff junk")
    with pytest.raises(InputError, match="None of the other 3 files"):
        read(tmp_path)
    write(tmp_path / "good.gpx", RIDE)
    tracks, log = read_logged(tmp_path)
    assert tracks.ids.tolist() == ["good"]
    assert all(f"Skipped {name}: " in log for name in names[:4])
    assert "2 .jpg, 1 .pdf." in log


@pytest.mark.parametrize(
    "odd",
    [RIDE, RIDE[:400], RIDE + RIDE, gpx(""), gpx(trk([trkpt(0, "soon"), trkpt(1)])), "<kml/>"],
    ids=["none", "cut off", "two in one", "no points", "a bad time", "not GPX"],
)
def test_small_files_give_the_same_together_as_one_by_one(tmp_path, monkeypatch, odd):
    pulse = trk((trkpt(i, inside=f"<hr>{i}</hr>") for i in range(3)), "pulse")
    for name, content in zip(
        "abcd", (gpx(trk([]) + trk() + pulse), odd, gpx(pulse), RIDE), strict=True
    ):
        write(tmp_path / f"{name}.gpx", content)
    together, log = read_logged(tmp_path)
    monkeypatch.setattr(runs, "SMALL_FILE", 0)
    singly, single_log = read_logged(tmp_path)
    assert_same_points(together, singly)
    assert together.table.equals(singly.table)
    assert together.source.attributes.equals(singly.source.attributes)
    assert log == single_log


def test_nothing_to_read_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no file or folder"):
        read(tmp_path / "missing")
    with pytest.raises(InputError, match="Found no GPX"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"1 \.gdb.*convert"):
        read(write(tmp_path / "a.gdb", b""))


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.gpx.gz", gzip.compress),
        ("a.csv.gz", lambda data: gzip.compress(b"lon,lat\n" + b"1,2\n" * (len(data) // 4))),
        ("a.zip", lambda data: zipped({"a.gpx": data})),
        ("b.zip", lambda data: zipped({f"{i}.gpx.gz": gzip.compress(data) for i in range(3)})),
    ],
)
def test_a_bomb_is_refused(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(sources, "ALWAYS_UNPACKED", 1 << 20)
    with pytest.raises(LimitError, match="unpack it yourself"):
        read(write(tmp_path / name, pack(b" " * (4 << 20))))


def test_a_gpx_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "LARGEST_DOCUMENT", 100)
    with pytest.raises(LimitError, match="Split it"):
        read(write(tmp_path / "a.gpx", RIDE))


def test_progress_rises_and_can_cancel(tmp_path):
    write(tmp_path / "a.gpx", RIDE)
    write(tmp_path / "b.csv", TABLE)
    fractions = []
    read(tmp_path, crs="EPSG:32632", progress=Progress(fractions.append))
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    def cancel(fraction):
        if fraction > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        read(tmp_path, crs="EPSG:32632", progress=Progress(cancel))


def test_linked_folders_are_followed_once_and_broken_links_counted(tmp_path):
    write(tmp_path / "elsewhere" / "b.gpx", RIDE)
    folder = write(tmp_path / "rides" / "a.gpx", RIDE).parent
    links = {"more": "elsewhere", "same": "elsewhere", "up": ".", "gone.gpx": "nothing"}
    try:
        for name, target in links.items():
            (folder / name).symlink_to(tmp_path / target, target_is_directory=True)
    except OSError:
        pytest.skip("This user may not make links")
    if not (folder / "more").is_symlink():
        pytest.skip("This system makes no links")
    tracks, log = read_logged(folder)
    assert tracks.ids.tolist() == ["a", "more/b"]
    assert "broken links (1)" in log


ROWS = "".join(f"7,2021-03-20 12:0{i},48.{i},11,{i}\n" for i in range(4))


@pytest.mark.parametrize(
    "odd",
    [
        ROWS,
        ROWS.replace("\n", "\r\n").rstrip(),
        ROWS.replace("7,", ","),
        ROWS.replace("\n", "\n\n"),
        ROWS.replace(",0\n", ',"a\nb"\n'),
        ROWS.replace(",11,", ",,"),
        ROWS[:-12],
        "",
    ],
    ids=["none", "CRLF", "no id", "gaps", "a break in a cell", "no positions", "cut", "no rows"],
)
def test_small_tables_give_the_same_together_as_one_by_one(tmp_path, monkeypatch, odd):
    for name, rows in zip("abc", (ROWS, odd, ROWS.replace("7,", "8,")), strict=True):
        write(tmp_path / f"{name}.csv", "bus_id,time,lat,lon,note\n" + rows)
    together, log = read_logged(tmp_path)
    monkeypatch.setattr(runs, "SMALL_FILE", 0)
    singly, single_log = read_logged(tmp_path, threads=1)
    assert_same_points(together, singly)
    for field in ("trajectory_id", "source_file"):
        assert together.table[field].tolist() == singly.table[field].tolist()
    assert set(log.splitlines()) <= set(single_log.splitlines())
    assert log.count("Skipped") == single_log.count("Skipped")


def test_recordings_come_a_batch_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "MOST_FILES", 2)
    for name in "abcde":
        write(tmp_path / f"{name}.gpx", RIDE)
    parts = batches.read_batches([tmp_path], Request(), Progress())
    assert [part.table["trajectory_id"] for _, part in parts] == [["a", "b"], ["c", "d"], ["e"]]
