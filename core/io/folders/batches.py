"""Reads files on all cores, and yields their recordings a batch at a time."""

import logging
import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...cores import cores
from ...errors import Cancelled, InputError, TrajLabError
from ...progress import Progress
from ..coordinates import possible
from ..recorded import NoTracks, Recorded
from ..settings import Request
from ..tables.columns import listed
from ..tables.stamps import UnclearDates
from .exports import recognise
from .sources import Entry, list_files

# Below this size, starting on a file costs more than its points do.
SMALL_FILE = 1 << 19
MOST_FILES, MOST_BYTES = 256, 1 << 21
MOST_WARNINGS = 50
# Files of these types mostly hold other things, so in a folder they are only counted.
MISCELLANEOUS = (".txt", ".json")

Run = Sequence[Entry]


@dataclass
class Outcome:
    """What came of reading a run of files. In `unclear` runs, day and month are still open."""

    batches: list[tuple[Run, Recorded]] = field(default_factory=list)
    messages: list[tuple[int, str]] = field(default_factory=list)
    failures: list[tuple[Entry, TrajLabError]] = field(default_factory=list)
    unclear: list[Run] = field(default_factory=list)


def read_batches(
    paths: Sequence[Path], request: Request, progress: Progress
) -> Iterator[tuple[int, Recorded]]:
    """Whole recordings from a file or a run of small ones, with the number of the first file.

    They come in order, but for tables whose dates had to wait for the others' order of day and
    month. An error if no file can be read; otherwise the log names those that were skipped.
    """
    with ExitStack() as archives:
        listing = list_files(paths, archives, progress)
        exports = recognise(listing.entries, progress)
        beside = {entry for export in exports for entry in export.beside}
        entries = [e for e in listing.entries if (e.format or e.kind == ".zip") and e not in beside]
        numbers = {entry: number for number, entry in enumerate(entries)}
        log, orders = _Log(progress), set[str | None]()
        failures: list[tuple[Entry, TrajLabError]] = []
        unclear: list[Run] = []

        def finish(outcomes: Iterator[Outcome]) -> Iterator[tuple[int, Recorded]]:
            for outcome in outcomes:
                log.say(outcome.messages)
                failures.extend(outcome.failures)
                unclear.extend(outcome.unclear)
                for run, recorded in outcome.batches:
                    orders.add(recorded.date_order)
                    for export in exports:
                        export.describe(recorded, run)
                    yield numbers[run[0]], recorded

        yield from finish(_outcomes(list(_runs(entries)), request, True, progress))
        if unclear and len(shown := orders - {None}) == 1:
            progress.info("Took the order of day and month in unclear dates from the other files.")
            request = replace(request, date_order=shown.pop())
        yield from finish(_outcomes(unclear, request, False, progress.part(1, 1)))

    others = [entry for entry in listing.entries if entry not in numbers]
    if not orders:
        raise _nothing_read(failures, others)
    log.close()
    _report(failures, others, {entry for export in exports for entry in export.own}, progress)
    if listing.lost:
        progress.warn(
            f"Skipped {', '.join(f'{what} ({n:,})' for what, n in listing.lost.items())}."
        )


def _runs(entries: list[Entry]) -> Iterator[Run]:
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


def _outcomes(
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

        return _read_run(runs[index], request, may_wait, Progress(advance), Outcome())

    threads = cores()
    with ThreadPoolExecutor(threads) as pool:  # its own, to be done with the files on leaving
        ahead: deque[Future[Outcome]] = deque()
        try:
            for index, size in enumerate(sizes):
                coming = range(index + len(ahead), min(index + 2 * threads, len(runs)))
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


class _Log:
    """Says a thing once however many files say it, and only so many warnings."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._warnings = progress, 0
        self._said: set[str] = set()

    def say(self, messages: list[tuple[int, str]]) -> None:
        for level, text in messages:
            self._warnings += level >= logging.WARNING
            if text not in self._said and (
                level < logging.WARNING or self._warnings <= MOST_WARNINGS
            ):
                self._said.add(text)
                self._progress.log(level, text)

    def close(self) -> None:
        if (more := self._warnings - MOST_WARNINGS) > 0:
            self._progress.warn(f"There were {more:,} more warnings of this kind.")


def _nothing_read(failures: list[tuple[Entry, TrajLabError]], others: list[Entry]) -> TrajLabError:
    if not failures:
        return InputError(
            "Found no GPX, FIT, CSV or other recording to read"
            + (
                f", only these: {_by_type(others)}. Export or convert them to GPX."
                if others
                else "."
            )
        )
    entry, error = min(failures, key=lambda failure: isinstance(failure[1], NoTracks))
    more = f" None of the other {len(failures) - 1:,} files can be read either."
    return type(error)(f"{entry.name}: {error}" + more * (len(failures) > 1))


def _report(
    failures: list[tuple[Entry, TrajLabError]],
    others: list[Entry],
    exported: set[Entry],
    progress: Progress,
) -> None:
    """An export holds much besides tracks, so there that is no cause for a warning."""
    by_cause: dict[str, list[str]] = {}
    for entry, error in failures:
        is_expected = entry in exported or (entry.kind in MISCELLANEOUS and not entry.is_named)
        if isinstance(error, NoTracks) and is_expected:
            others.append(entry)
        else:
            by_cause.setdefault(str(error), []).append(entry.name)
    if rest := [entry for entry in others if entry in exported]:
        progress.info(f"The export's other files are not recordings: {_by_type(rest)}.")
    if foreign := [entry for entry in others if entry not in exported]:
        progress.warn(f"Skipped files that are not recordings: {_by_type(foreign)}.")
    for cause, names in by_cause.items():
        named = names if len(names) <= 5 else [f"{len(names):,} files ({listed(names, 5)})"]
        for name in named:
            progress.warn(f"Skipped {name}: {cause}")
    if count := sum(map(len, by_cause.values())):
        progress.warn(f"Left out: files that could not be read ({count:,}).")


def _by_type(entries: list[Entry]) -> str:
    kinds = Counter(entry.kind or "no extension" for entry in entries)
    return ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
