"""Reading, cleaning, resampling and matching on real worker processes."""

import shutil

import numpy as np
import pandas as pd
import pytest
from dask_cluster import running
from parted_jobs import JOBS, by_parts, write_recordings

from trajlab import core as tl
from trajlab.core.cleaning import pipeline
from trajlab.core.clustering.routes import detours
from trajlab.core.errors import Cancelled, InputError
from trajlab.core.io.folders import runs
from trajlab.core.model import resampling
from trajlab.core.network import matching
from trajlab.core.progress import Progress
from trajlab.core.remote import cluster, parcels
from trajlab.core.similarity.parts import fits
from trajlab.core.workflows import passes

# What each job must not do on this computer.
READING, CLEANING = (runs, "_read"), (pipeline, "Block")
FOLLOWING = (fits, "_sum_up"), (detours, "_find_strays")
REMOTE = {
    "import": [READING],
    "clean": [READING, CLEANING],
    "resample": [READING, (resampling, "_interpolate")],
    "findroutes": [READING, CLEANING, *FOLLOWING],
    "assign": [READING, *FOLLOWING],
    "passes": [READING, (passes, "find_passes")],
    "flows": [READING, CLEANING, (matching, "decode")],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_recordings(tmp_path_factory.mktemp("parts"))


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask")) as dask:
        dask.add_workers(2)
        yield dask


def assert_same(ours, theirs):
    for layer in theirs.layers():
        first, second = ours.features(layer), theirs.features(layer)
        pd.testing.assert_frame_equal(first.attributes, second.attributes, check_exact=True)
        assert first.wkb is second.wkb or first.wkb.equals(second.wkb)


@pytest.mark.parametrize("name", REMOTE)
def test_workers_do_the_parts_and_give_the_same_layers_and_log(
    name, folder, dask, monkeypatch, caplog
):
    with by_parts(), caplog.at_level("INFO", "trajlab"):
        local, log = JOBS[name](folder), list(caplog.messages)
        caplog.clear()
        for module, function in REMOTE[name]:
            monkeypatch.setattr(module, function, None)
        remote = JOBS[name](folder, scheduler=dask.address)
    assert caplog.messages == log
    assert_same(remote, local)


def test_a_killed_worker_loses_nothing(folder, dask):
    """One dies in each of reading, cleaning and matching, with parts under way."""
    doomed = dask.add_workers(3)

    def killer(*moments):
        left = list(moments)

        def kill(done):
            if left and done > left[0]:
                left.pop(0)
                doomed.pop().kill()

        return Progress(kill)

    with by_parts():
        local = JOBS["flows"](folder)
        tracks = tl.read(folder, scheduler=dask.address, progress=killer(0.2))
        remote = JOBS["flows"](tracks, scheduler=dask.address, progress=killer(0.1, 0.5))
    assert not doomed
    assert_same(remote, local)


def test_a_worker_that_dies_as_the_job_starts_does_not_stop_it(folder, dask):
    dask.add_workers(1)[0].kill()
    assert_same(tl.read(folder, scheduler=dask.address), tl.read(folder))


def test_files_that_workers_do_not_have_are_read_here(folder, dask, tmp_path, monkeypatch, caplog):
    true_stamps = runs.file_stamps
    monkeypatch.setattr(runs, "file_stamps", lambda run: [(0, 0)] * len(true_stamps(run)))
    with caplog.at_level("INFO", "trajlab"):
        assert_same(tl.read(folder, scheduler=dask.address), tl.read(folder))
    assert "as a worker does not have them: 42." in caplog.text


def test_an_archive_and_workers_with_other_tables_leave_reading_here(
    folder, dask, tmp_path, monkeypatch, caplog
):
    archive = shutil.make_archive(tmp_path / "all", "zip", folder)
    assert_same(tl.read(archive, scheduler=dask.address), tl.read(archive))
    monkeypatch.setattr(cluster, "versions", lambda: (parcels.versions()[0], "pandas 1"))
    with caplog.at_level("INFO", "trajlab"):
        assert_same(tl.clean(folder, scheduler=dask.address), tl.clean(folder))
    assert "the workers have another pandas" in caplog.text


def test_a_file_that_a_worker_cannot_read_is_named_as_it_is_here(dask, tmp_path):
    (tmp_path / "broken.gpx").write_text("not a track")
    with pytest.raises(InputError) as local:
        tl.read(tmp_path)
    with pytest.raises(InputError) as remote:
        tl.read(tmp_path, scheduler=dask.address)
    assert str(remote.value) == str(local.value)


def test_cancel_ends_the_job_and_leaves_the_cluster_usable(folder, dask):
    def cancel(done):
        if done > 0.3:
            raise Cancelled

    with by_parts(), pytest.raises(Cancelled):
        tl.clean(folder, scheduler=dask.address, progress=Progress(cancel))
    assert_same(tl.clean(folder, scheduler=dask.address), tl.clean(folder))


def test_a_parcel_needs_no_numpy_of_the_same_version_nor_the_same_package_name(monkeypatch):
    lines = tl.Tracks.from_arrays([np.arange(6.0).reshape(3, 2)]).part(0, 1)
    parcel = parcels.pack((lines, np.float32(2), np.ones((2, 3), bool).T))
    assert b"numpy" not in parcel
    copy, number, table = parcels.unpack(parcel.replace(b"trajlab.core", b"plugin7.core"))
    assert np.array_equal(copy.y, lines.y) and copy.y.flags.writeable
    assert number == 2 and table.shape == (3, 2)
