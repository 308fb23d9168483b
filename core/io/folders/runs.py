"""Reads runs of files on all cores, or on the workers of a cluster."""

import logging
import math
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace

from ...cores import cores, limited_to
from ...errors import Cancelled, DiskError, InputError, TrajLabError
from ...progress import UNWATCHED, Progress
from ...remote.link import Work, job_link
from ..coordinates import possible
from ..recorded import NoTracks, Recorded
from ..settings import Request
from ..tables.stamps import UnclearDates
from .sources import Entry, Stamp, file_stamps

# Below this size, starting on a file costs more than its points do.
SMALL_FILE = 1 << 19
AHEAD = 3  # runs a thread, so that a long one keeps no other thread waiting
MOST_FILES, MOST_BYTES = 256, 1 << 21
LARGEST_SENT = 128 << 20  # bytes of a file, whose points come back from a worker in one piece

Run = Sequence[Entry]


@dataclass
class Outcome:
    """What came of reading a run of files. In `unclear` runs, day and month are still open."""

    batches: list[tuple[Run, Recorded]] = field(default_factory=list)
    messages: list[tuple[int, str]] = field(default_factory=list)
    failures: list[tuple[Entry, TrajLabError]] = field(default_factory=list)
    unclear: list[Run] = field(default_factory=list)

    def with_entries(self, own: dict[Entry, Entry]) -> "Outcome":
        return Outcome(
            [([own[entry] for entry in run], recorded) for run, recorded in self.batches],
            self.messages,
            [(own[entry], error) for entry, error in self.failures],
            [[own[entry] for entry in run] for run in self.unclear],
        )


def runs_of(entries: list[Entry]) -> Iterator[Run]:
    """Each file by itself, but small ones of one format together where their reader can."""
    run: list[Entry] = []
    size = 0
    for entry in entries:
        unpacked = entry.size * (10 if entry.packing else 1)
        reader = entry.format.reader if entry.format else None
        is_small = unpacked < SMALL_FILE and hasattr(reader, "read_together")
        if run and not (is_small and entry.format is run[0].format):
            size = MOST_BYTES
        if run and (size >= MOST_BYTES or len(run) == MOST_FILES):
            yield run
            run, size = [], 0
        run.append(entry)
        size += unpacked if is_small else MOST_BYTES
    if run:
        yield run


def outcomes(
    runs: list[Run], request: Request, may_wait: bool, progress: Progress
) -> Iterator[Outcome]:
    """In order. Only this thread calls `progress`, and only a few runs are read ahead."""
    sizes = [sum(entry.size + 1 for entry in run) for run in runs]
    done, total, fractions, stop = 0, sum(sizes), [0.0] * len(runs), False

    def work(index: int) -> Outcome:
        def advance(fraction: float) -> None:
            if stop:
                raise Cancelled
            fractions[index] = fraction

        run = runs[index]
        if remote and sizes[index] <= LARGEST_SENT and (stamps := file_stamps(run)):
            if answer := remote.run(run, stamps):
                return answer[1].with_entries(dict(zip(answer[0], run, strict=True)))
            unseen.append(run)
        with limited_to(limit):  # a long table is itself read on several threads
            return _read_run(run, request, may_wait, Progress(advance), Outcome())

    remote, unseen = _remote_reading(request, may_wait, progress) if runs else None, list[Run]()
    limit = cores()
    threads = (remote and remote.threads) or limit
    pool, ahead = ThreadPoolExecutor(threads), deque[Future[Outcome]]()
    try:
        for index, size in enumerate(sizes):
            coming = range(index + len(ahead), min(index + AHEAD * threads, len(runs)))
            ahead.extend(pool.submit(work, number) for number in coming)
            reached = 0.0
            while True:
                reached = max(reached, fractions[index])
                progress((done + reached * size) / total)
                if wait([ahead[0]], 0.05).done:
                    break
            done += size
            yield ahead.popleft().result()
    finally:
        stop = True
        # The files must be closed on leaving, but a cluster is not waited for.
        pool.shutdown(wait=not remote, cancel_futures=True)
    if unseen:
        progress.info(
            f"Files read here, as a worker does not have them: {sum(map(len, unseen)):,}."
        )


def _remote_reading(
    request: Request, may_wait: bool, progress: Progress
) -> Work[tuple[Run, Outcome] | None] | None:
    if not (link := job_link()):
        return None
    if not link.cluster.takes_tables:
        progress.info("Files are read here, as the workers have another pandas or pyarrow.")
        return None
    return link.work(_read_if_there, request, may_wait)


def _read_if_there(
    request: Request, may_wait: bool, run: Run, stamps: list[Stamp]
) -> tuple[Run, Outcome] | None:
    """On a worker, whose entries are copies. None unless it has the very same files."""
    if file_stamps(run) != stamps:
        return None
    return run, _read_run(run, request, may_wait, UNWATCHED, Outcome())


def _read_run(
    run: Run, request: Request, may_wait: bool, progress: Progress, outcome: Outcome
) -> Outcome:
    """Files are read together unless one needs a word of its own."""
    messages: list[tuple[int, str]] = []

    def note(level: int, text: str) -> None:
        if level >= logging.WARNING and len(run) > 1:
            raise InputError(text)
        messages.append((level, f"{run[0].name}: {text}" if level >= logging.WARNING else text))

    try:
        outcome.batches.append((run, _read(run, request, replace(progress, log=note))))
        outcome.messages += messages
    except DiskError:
        raise  # skipping the file would lose its tracks
    except TrajLabError as error:
        if may_wait and isinstance(error, UnclearDates):
            outcome.unclear.append(run)
        elif len(run) == 1:
            outcome.failures.append((run[0], error.with_traceback(None)))
        else:
            step = math.isqrt(len(run)) if len(run) > 16 else 1
            for start in range(0, len(run), step):
                _read_run(run[start : start + step], request, may_wait, progress, outcome)
    return outcome


def _read(run: Run, request: Request, progress: Progress) -> Recorded:
    progress(0)
    if run[0].format is None:
        run[0].allowance.spend(0)
        raise InputError("It is not a whole zip archive, or lies too deep within others.")
    reader = run[0].format.reader
    if len(run) == 1:
        recorded = reader.read(run[0], request, progress)
    else:
        documents = [entry.whole(progress) for entry in run]
        recorded = reader.read_together(documents, run, request, progress)
    # Checked here, so that one mislabelled table does not spoil the other files.
    usable = possible(recorded.x, recorded.y, recorded.crs)
    if len(run) > 1 and len(recorded.files_with(usable)) < len(run):
        raise NoTracks("Some of the files have no positions.")
    is_own_layer = "source_file" in recorded.attributes or "source_file" in recorded.table
    if not is_own_layer and run[0].format.in_folders:
        recorded.table["source_file"] = [run[file].name for file in recorded.file_numbers()]
    return recorded
