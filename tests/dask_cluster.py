"""A real Dask scheduler and real worker processes, all on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import trajlab
from trajlab.core.progress import Progress

distributed = pytest.importorskip("distributed")

WITH_TRAJLAB = str(Path(trajlab.__file__).parents[1])
# On a stock QGIS, numpy's companions are in the profile and not beside Python.
LIBRARIES = [
    path
    for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if path and not Path(path, "trajlab").exists()
]


def closed_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


class Dask:
    def __init__(self, folder):
        self.folder, self.address, self.processes = folder, closed_address(), []

    def start(self, *arguments, path=""):
        quiet = "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *quiet],
            cwd=self.folder,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join([path, *LIBRARIES] if path else []),
                "DASK_TEMPORARY_DIRECTORY": str(self.folder),
            },
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process

    def add_workers(self, count, path=WITH_TRAJLAB):
        options = "--nthreads", "1", "--no-nanny"
        with distributed.Client(self.address, timeout=60, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            started = [
                self.start("worker", self.address, *options, path=path) for _ in range(count)
            ]
            deadline = time.monotonic() + 60
            while len(client.nthreads()) < wanted and time.monotonic() < deadline:
                time.sleep(0.1)
        return started


@contextmanager
def running(folder):
    """The scheduler itself has neither TrajLab nor numpy."""
    dask = Dask(folder)
    (folder / "bare").mkdir()
    (folder / "bare" / "numpy.py").write_text("raise ImportError")
    try:
        dask.start(
            "scheduler", "--port", dask.address.rpartition(":")[2], path=str(folder / "bare")
        )
        dask.add_workers(0)
        yield dask
    finally:
        for process in dask.processes:
            process.kill()
            process.wait()


def killing(process, after=0.3):
    def callback(done):
        if done > after:
            process.kill()

    return Progress(callback)
