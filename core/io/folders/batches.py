"""The recordings in some files, a batch at a time, and an account of what was skipped."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...errors import InputError, TrajLabError
from ...progress import Progress
from ..recorded import NoTracks, Recorded
from ..settings import Request
from ..tables.columns import listed
from .exports import recognise
from .runs import Outcome, Run, outcomes, runs_of
from .sources import Entry, list_files

MOST_WARNINGS = 50
# Files of these types mostly hold other things, so in a folder they are only counted.
MISCELLANEOUS = (".txt", ".json")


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

        def finish(coming: Iterator[Outcome]) -> Iterator[tuple[int, Recorded]]:
            for outcome in coming:
                log.say(outcome.messages)
                failures.extend(outcome.failures)
                unclear.extend(outcome.unclear)
                for run, recorded in outcome.batches:
                    orders.add(recorded.date_order)
                    for export in exports:
                        export.describe(recorded, run)
                    yield numbers[run[0]], recorded

        yield from finish(outcomes(list(runs_of(entries)), request, True, progress))
        if unclear and len(shown := orders - {None}) == 1:
            progress.info("Took the order of day and month in unclear dates from the other files.")
            request = replace(request, date_order=shown.pop())
        yield from finish(outcomes(unclear, request, False, progress.part(1, 1)))

    others = [entry for entry in listing.entries if entry not in numbers]
    if not orders:
        raise _nothing_read(failures, others)
    log.close()
    _report(failures, others, {entry for export in exports for entry in export.own}, progress)
    if listing.lost:
        progress.warn(
            f"Skipped {', '.join(f'{what} ({n:,})' for what, n in listing.lost.items())}."
        )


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
