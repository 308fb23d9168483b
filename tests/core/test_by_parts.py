"""Work by parts, with the columns on disk, gives what work in one piece does."""

import mmap
import threading
from datetime import date

import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from parted_jobs import JOBS, by_parts, city, write_recordings

from trajlab import core as tl
from trajlab.core import blocks, columns
from trajlab.core.cleaning.block import Block
from trajlab.core.cleaning.fixes.path import off_path
from trajlab.core.cleaning.raw import Raw
from trajlab.core.cores import limited_to
from trajlab.core.errors import Cancelled, LimitError
from trajlab.core.io import assemble, write_features
from trajlab.core.io.write_features import place_features
from trajlab.core.io.writers.saving import save, write
from trajlab.core.model.tracks import Tracks
from trajlab.core.progress import Progress


def is_on_disk(column):
    return isinstance(getattr(column.base, "obj", None), mmap.mmap)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_recordings(tmp_path_factory.mktemp("parts"))


@pytest.mark.parametrize("name", JOBS)
def test_every_layer_and_the_log_are_the_same(name, folder, caplog):
    def outcome():
        caplog.clear()
        result = JOBS[name](folder)
        return [result.features(layer) for layer in result.layers()], caplog.messages

    with caplog.at_level("INFO", "trajlab"):
        whole, log = outcome()
        with by_parts():
            parted, parted_log = outcome()
    assert len(whole[0]) > 5 and parted_log == log
    for ours, theirs in zip(parted, whole, strict=True):
        pd.testing.assert_frame_equal(ours.attributes, theirs.attributes, rtol=1e-9)
        assert ours.geometry_type == theirs.geometry_type
        if name in ("import", "clean", "smooth", "resample"):
            assert ours.wkb.equals(theirs.wkb)
        elif ours.wkb is not None:  # sums along many tracks are rounded otherwise
            shapes = (shapely.from_wkb(each.wkb.to_pylist()) for each in (ours, theirs))
            assert shapely.equals_exact(*shapes, 1e-9).all()


def test_long_columns_lie_on_disk_and_leave_nothing_there(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(columns.tempfile, "tempdir", str(tmp_path))
    assert not is_on_disk(tl.clean(folder).tracks.x)
    with by_parts():
        trips = tl.clean(folder).tracks
    assert all(map(is_on_disk, (trips.x, trips.y, trips.t, trips.z, trips.row, trips.source.x)))
    del trips
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_is_named(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(columns.tempfile, "tempdir", str(tmp_path / "gone"))
    with by_parts(), pytest.raises(LimitError, match=r"gone.*TMPDIR"):
        tl.read(folder)


@pytest.mark.parametrize("threads", [1, 3])
def test_work_keeps_its_order_and_the_limit_on_threads(threads):
    together, seen = threading.Barrier(threads, timeout=10), set()

    def work(number):
        seen.add(threading.get_ident())
        together.wait()
        return number

    with limited_to(threads):
        for _ in range(2):  # on the same threads again
            assert list(blocks.in_order(work, [[n] for n in range(12)], Progress())) == [*range(12)]
    assert len(seen) == threads


def test_cancel_does_not_wait_for_a_block():
    started, finish = threading.Event(), threading.Event()

    def work():
        started.set()
        finish.wait(10)
        finish.set()

    def cancel(_):
        if started.is_set():
            raise Cancelled

    with pytest.raises(Cancelled):
        list(blocks.in_order(work, [[]], Progress(cancel)))
    assert not finish.is_set()
    finish.set()


def test_a_long_search_for_wild_fixes_gives_up_once_it_is_cancelled():
    wild = np.random.default_rng(16).normal(0, 1e4, (500, 2)) * (np.arange(500) % 3 == 0)[:, None]
    tracks = Tracks.from_arrays([np.column_stack((wild + np.arange(500)[:, None], range(500)))])
    for stop in (False, True):
        assert off_path(Block.of(Raw.of(tracks, 0, 1, None), np.array([stop])), None).any() != stop


def test_a_layer_of_any_size_gets_a_spatial_index(tmp_path):
    x = np.arange(500_001.0)
    save(place_features(pd.DataFrame({"x": x, "y": x}), "EPSG:3857"), tmp_path / "many.gpkg")
    assert pyogrio.read_info(tmp_path / "many.gpkg")["capabilities"]["fast_spatial_filter"]


def test_lines_written_in_blocks_are_those_written_at_once(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(write_features, "POINTS_A_BLOCK", 1500)
    tracks = tl.clean(folder).tracks
    # A type that a block of only NULLs would not show.
    tracks = tracks.with_columns(checked=[None] * (len(tracks) - 1) + [date(2024, 3, 11)])
    made = list(write_features.line_blocks(tracks, Progress()))
    write(made, tmp_path / "blocks.gpkg", None)
    write([tracks.as_lines()], tmp_path / "whole.gpkg", None)
    ours, theirs = (pyogrio.read_arrow(tmp_path / f"{n}.gpkg")[1] for n in ("blocks", "whole"))
    assert len(made) > 5 and "point_values" in ours.column_names and ours.equals(theirs)


def test_a_long_input_without_elevations_keeps_none(tmp_path):
    points = city().tracks.to_geodataframe("points")[["trajectory_id", "time", "geometry"]]
    points.set_geometry(shapely.points(points.get_coordinates()), crs=4326).to_file(
        tmp_path / "flat.gpkg"
    )
    whole = tl.resample(tl.clean(tmp_path / "flat.gpkg").tracks)
    with by_parts(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(assemble, "BLOCK_POINTS", 1500)
        trips = tl.clean(tmp_path / "flat.gpkg").tracks
        assert columns.is_uniform(trips.z) and len(trips.z) == len(trips.x)
        even = tl.resample(trips)
    assert even.as_lines().geometry_type == "LineStringM"
    assert np.allclose([even.x, even.y], [whole.x, whole.y], rtol=0, atol=1e-9)
