"""Refuses, before any work is done, a job that this computer cannot hold."""

import shutil
import tempfile

import psutil

from .arrays import Floats
from .columns import MOST_IN_MEMORY
from .errors import LimitError

TRIFLE = 10_000_000  # bytes; asking the system takes longer than a job this small


def require_memory(needed: float, job: str, alternative: str) -> None:
    """`needed` is in bytes. `job` starts a sentence; `alternative` is a whole one."""
    if needed < TRIFLE:
        return
    free = psutil.virtual_memory().available
    if needed > free:
        raise LimitError(
            f"{job} needs about {needed / 1e9:,.1f} GB of memory, and this computer has "
            f"{free / 1e9:,.1f} GB free. {alternative}"
        )


def require_room(counts: Floats, bytes_a_point: int, job: str, alternative: str) -> None:
    """For tracks of so many points: each must fit in memory, and all of them on the disk."""
    require_memory(counts.max(initial=0) * bytes_a_point, job, alternative)
    needed = counts.sum() * bytes_a_point
    if needed > MOST_IN_MEMORY and needed > (free := shutil.disk_usage(tempfile.gettempdir()).free):
        raise LimitError(
            f"{job} needs about {needed / 1e9:,.1f} GB in {tempfile.gettempdir()}, which has "
            f"{free / 1e9:,.1f} GB free. {alternative}"
        )
