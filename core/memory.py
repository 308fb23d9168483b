"""Refuses, before any work is done, a job that this computer cannot hold."""

import psutil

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
