"""Refuses, before any work is done, a job that this computer cannot hold."""

import psutil

from .errors import LimitError


def require_memory(needed: float, job: str, alternative: str) -> None:
    """`needed` is in bytes. `job` starts a sentence; `alternative` is a whole one."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise LimitError(
            f"{job} needs about {needed / 1e9:,.1f} GB of memory, and this computer has "
            f"{free / 1e9:,.1f} GB free. {alternative}"
        )
