"""Runs an algorithm through `qgis_process` and measures the whole process."""

import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from ..core.io.features import Features
from ..core.io.writers import saving

# A child's peak memory starts at its parent's, so a small process in between asks for it.
MEASURE = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print("Peak:", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""
PEAK_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Run:
    seconds: float
    log: str

    @property
    def gigabytes(self) -> float:
        return self.number("Peak:") * PEAK_UNIT / 1e9

    def number(self, after: str) -> float:
        found = re.findall(rf"{after}\s([\d.]+)", self.log)
        return float(found[-1]) if found else 0.0

    def cells(self) -> list[str]:
        times = self.seconds, *map(self.number, ("reading", "computing", "writing"))
        return [*(f"{seconds:.1f}" for seconds in times), f"{self.gigabytes:.2f}"]


CELLS = ("Whole (s)", "Reading", "Computing", "Writing", "Peak (GB)")


def _command(name: str, parameters: dict[str, object]) -> list[str]:
    return [
        "qgis_process",
        "run",
        f"trajlab:{name}",
        "--",
        *(f"{k}={v}" for k, v in parameters.items()),
    ]


def run(name: str, env: dict[str, str] | None = None, **parameters: object) -> Run:
    start = time.perf_counter()
    command = [sys.executable, "-c", MEASURE, *_command(name, parameters)]
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Run(time.perf_counter() - start, done.stdout)


def cancel(name: str, after: float, **parameters: object) -> str:
    """Press Ctrl+C `after` seconds in. How long it took to end, and whether it left anything."""
    with tempfile.TemporaryDirectory() as folder:
        if "OUTPUT" in parameters:
            parameters["OUTPUT"] = Path(folder) / "out.gpkg"
        quiet = subprocess.DEVNULL
        with subprocess.Popen(_command(name, parameters), stdout=quiet, stderr=quiet) as process:
            time.sleep(after)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
        seconds = time.perf_counter() - start
        if process.returncode == 0:
            return "finished first"
        return f"{seconds:.2f}" + ", left a file" * any(Path(folder).iterdir())


def save(features: Features, path: Path) -> Path:
    """As a GeoPackage, to be a benchmark's input."""
    path.unlink(missing_ok=True)
    saving.save(features, path)
    return path
