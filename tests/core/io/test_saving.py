"""Files that Python writes, and how they get their places."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
from lxml import etree

import trajlab.core as tl
from trajlab.core.io.features import Features
from trajlab.core.io.write_features import line_features, place_features
from trajlab.core.io.writers import formats, texts
from trajlab.core.io.writers.saving import save
from trajlab.core.io.writers.staging import Staging

GPX = """<gpx version="1.1"><trk><name>Ups &amp; downs</name><trkseg>
<trkpt lat="0.0000001" lon="179.9999"><ele>3.5</ele><time>2021-03-20T12:00:00.250Z</time>
<extensions><hr>91</hr></extensions></trkpt>
<trkpt lat="-0.0001" lon="-179.9999"><time>2021-03-20T12:00:10Z</time></trkpt>
</trkseg></trk></gpx>"""


@pytest.fixture
def tracks(tmp_path):
    (tmp_path / "in.gpx").write_text(GPX)
    return tl.read(tmp_path / "in.gpx")


def staged_pair(folder):
    staging = Staging()
    (folder / "old.txt").write_text("earlier")
    for name in ("old.txt", "new.txt"):
        staging.beside(folder / name).write_text("later")
    return staging


def held(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("is_open", [False, True])
def test_files_get_their_places_together_even_if_one_is_open(is_open, tmp_path):
    staging = staged_pair(tmp_path)
    with (tmp_path / "old.txt").open() as reader:
        if not is_open:
            reader.close()
        with staging.placing():
            pass
    assert held(tmp_path) == {"old.txt": "later", "new.txt": "later"}


@pytest.mark.parametrize("system", ["as it is", "without links", "as Windows"])
def test_a_failure_takes_back_what_was_already_placed(system, tmp_path, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    staging, replace = staged_pair(tmp_path), Path.replace
    if system != "as it is":
        monkeypatch.setattr(os, "link", refuse)
    if system == "as Windows":
        monkeypatch.setattr(Path, "replace", lambda a, b: refuse() if b.exists() else replace(a, b))
    with pytest.raises(tl.Cancelled), staging.placing():
        assert (tmp_path / "old.txt").read_text() == "later"
        raise tl.Cancelled
    staging.discard()
    assert held(tmp_path) == {"old.txt": "earlier"}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_is_written_through_and_a_private_file_stays_private(tracks, tmp_path):
    target, link = tmp_path / "target.gpx", tmp_path / "link.gpx"
    target.touch(0o600)
    link.symlink_to(target)
    save(line_features(tracks), link)
    assert link.is_symlink() and target.stat().st_size and target.stat().st_mode & 0o777 == 0o600


def test_gpx_keeps_times_elevations_and_values_and_invents_none(tracks, tmp_path):
    save(line_features(tracks), tmp_path / "out.gpx")
    again = tl.read(tmp_path / "out.gpx")
    np.testing.assert_array_equal([again.t, again.z], [tracks.t, [3.5, np.nan]])
    assert tl.to_points(again)["hr"].fillna(0).tolist() == [91, 0]
    root = etree.parse(tmp_path / "out.gpx")
    assert root.findtext("{*}trk/{*}name") == "Ups & downs"
    places = [(each.get("lon"), each.get("lat")) for each in root.iter("{*}trkpt")]
    assert places == [("179.9999", "0"), ("-179.9999", "-0.0001")]


def test_places_are_waypoints_in_degrees(tmp_path):
    frame = pd.DataFrame({"x": [500_000.0], "y": [0.0], "1 µ": ["a\x07b"]})
    save(place_features(frame, "EPSG:32631"), tmp_path / "out.gpx")
    (place,) = etree.parse(tmp_path / "out.gpx").iter("{*}wpt")
    assert (place.get("lon"), place.get("lat"), "".join(place.itertext())) == ("3", "0", "a b")


def test_a_geopackage_keeps_its_other_tables(tracks, tmp_path):
    for table in ("first", "second", "first"):
        save(line_features(tracks), tmp_path / "out.gpkg", table)
    assert sorted(name for name, _ in pyogrio.list_layers(tmp_path / "out.gpkg")) == [
        "first",
        "second",
    ]


def test_a_suffix_that_names_no_format_is_refused(tracks, tmp_path):
    with pytest.raises(tl.InputError, match=r"\.gpkg"):
        tracks.to_file(tmp_path / "out.tracks")


def test_more_rows_than_a_workbook_holds_are_refused(tmp_path):
    rows = pd.DataFrame({"n": np.zeros(formats.SHEET_ROWS + 1)})
    with pytest.raises(tl.LimitError, match="CSV"):
        save(Features(rows, None, "None", None), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_only_what_a_spreadsheet_would_run_is_quoted():
    kept = ["-7", "+1,5", "-0.25", "a=b", "", None]
    run = ["=1", " =1", "\t@A", "-", "-1-1", "+1.2.3", "of:=1"]
    assert texts.inert(pa.array(kept + run)).to_pylist() == kept + [f"'{each}" for each in run]
