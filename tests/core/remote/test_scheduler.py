"""Comparing on a cluster, and all that can go wrong with one."""

import os
import socket
import sys
import time
from importlib.metadata import distribution

import numpy as np
import pytest
from dask_cluster import WITH_TRAJLAB, closed_address, killing, running
from made_tracks import traffic

from trajlab.core.clustering.methods.density import density_labels
from trajlab.core.errors import InputError
from trajlab.core.model.tracks import Tracks
from trajlab.core.remote import cluster
from trajlab.core.similarity.comparer import Comparer
from trajlab.core.similarity.engine import workers
from trajlab.core.similarity.matrix import distance_matrix

TRIPS = traffic(90)


@pytest.fixture
def dask(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "BLOCK_CELLS", 30_000)
    with running(tmp_path) as dask:
        yield dask


def test_a_cluster_gives_the_local_result_even_as_workers_die(dask, monkeypatch):
    first, second = dask.add_workers(2)
    tracks, settings = Tracks.from_arrays(TRIPS), {"match": "either_way", "time_weight": 0.2}
    local = Comparer(tracks, **settings)
    remote = Comparer(tracks, scheduler=dask.address, **settings)
    remote.measure.distances = None  # nothing may be measured here
    assert np.array_equal(remote.matrix(), local.matrix())
    assert np.array_equal(remote.nearest(range(9), None, 3), local.nearest(range(9), None, 3))
    assert np.array_equal(density_labels(remote, 30, 3), density_labels(local, 30, 3))

    assert np.array_equal(remote.matrix(progress=killing(first)), local.matrix())
    assert first.poll() is not None

    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 0.5)
    with pytest.raises(InputError, match="has lost all its workers"):
        remote.matrix(progress=killing(second))


def test_a_cluster_that_cannot_do_the_work_says_why(dask, monkeypatch):
    def attempt(text):
        with pytest.raises(InputError, match=text):
            distance_matrix(TRIPS, scheduler=dask.address)

    attempt("has no workers")
    dask.add_workers(1)
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "versions", lambda: (0, ""))
        attempt("another version of TrajLab")
    dask.add_workers(1, path="")
    attempt("a worker without TrajLab")


def test_losing_the_scheduler_is_an_error_not_a_wait(dask):
    dask.add_workers(1)
    with pytest.raises(InputError, match="was lost midway"):
        distance_matrix(TRIPS, scheduler=dask.address, progress=killing(dask.processes[0]))


@pytest.mark.parametrize("address", [closed_address, lambda: "tcp://127.0.0.1:port"])
def test_an_unreachable_scheduler_is_a_prompt_error(address):
    start = time.monotonic()
    with pytest.raises(InputError, match="does not answer"):
        distance_matrix(TRIPS, scheduler=address())
    assert time.monotonic() - start < 15


def test_dask_is_optional(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert len(distance_matrix(TRIPS))
    with pytest.raises(InputError, match="needs Dask"):
        distance_matrix(TRIPS, scheduler=closed_address())


@pytest.mark.parametrize("nothing", [None, "", "  "])
def test_dasks_own_configuration_never_picks_the_address(nothing):
    import dask

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        with dask.config.set({"scheduler-address": f"tcp://127.0.0.1:{listener.getsockname()[1]}"}):
            assert len(distance_matrix(TRIPS, scheduler=nothing))
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_worker_with_another_dask_is_named(dask, tmp_path):
    older = tmp_path / "old" / "distributed-2021.1.0.dist-info"
    older.mkdir(parents=True)
    (older / "METADATA").write_text("Name: distributed\nVersion: 2021.1.0\n")
    (older / "entry_points.txt").write_text(
        distribution("distributed").read_text("entry_points.txt")
    )
    dask.add_workers(1, os.pathsep.join([str(tmp_path / "old"), WITH_TRAJLAB]))
    with pytest.raises(InputError, match=r"has a worker.*Dask 2021\.1\.0\. Give it Python"):
        distance_matrix(TRIPS, scheduler=dask.address)
