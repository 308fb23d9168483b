"""A table of points that is too long for memory, read as several that hold whole trajectories.

Its rows may be in any order. They go to disk as they come, and stretches from all over them show
which columns are what. The rows are then dealt out by id, and each part is read like any table.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from ..arrays import Ints, offsets_from
from ..blocks import each, in_order
from ..columns import parked
from ..progress import Progress
from .recorded import IMPOSSIBLE, NoTracks, Recorded, join
from .settings import Judged, Request
from .tables.identify import id_column
from .tables.values import as_text, join_text

MOST_AT_ONCE = 2_000_000  # rows
CHUNK, PART = 250_000, 500_000
STRETCHES, STRETCH = 10, 50_000
COUNTED = re.compile(r"([\d,]+)( of .*)")

Read = Callable[[pa.Table, Request, Progress], Recorded]


def read_in_parts(
    pieces: Iterable[pa.Table], read: Read, request: Request, progress: Progress
) -> Recorded:
    """What `read` would give for all the `pieces` as one table. There is at least one."""
    coming, first, rows = _gathered(pieces), [], 0
    for chunk in coming:
        first.append(chunk)
        if (rows := rows + len(chunk)) > MOST_AT_ONCE:
            break
    else:
        return read(_taken(first), request, progress)
    chunks = _on_disk(chain((first.pop(0) for _ in range(len(first))), coming))

    messages: list[tuple[int, str]] = []
    judging = replace(progress.part(0, 0.05), log=lambda *message: messages.append(message))
    sample = read(_sample(pa.concat_tables(chunks)), request, judging)
    judged, date_order = sample.judged, sample.date_order
    del sample
    if not (judged and judged.ids and set(chain(*judged.ids)) <= set(chunks[0].column_names)):
        return read(_taken(chunks), request, progress.part(0.05, 1))  # lines, or one trajectory

    parts = _dealt(chunks, judged, progress.part(0.05, 0.3))
    del chunks
    request = replace(request, judged=judged, date_order=date_order or request.date_order)
    warnings: list[str] = []

    def note(level: int, text: str) -> None:
        warnings.extend([text] * (level >= logging.WARNING))

    def read_part(part: pa.Table, progress: Progress) -> Recorded | int:
        try:
            return read(part, request, replace(progress, log=note))
        except NoTracks:
            return len(part)

    unplaced = Counter[str]()

    def recordings() -> Iterator[Recorded]:
        for found in each(read_part, parts, progress.part(0.3, 1)):
            if isinstance(found, int):
                unplaced[IMPOSSIBLE] += found
            else:
                yield found

    recorded = join(enumerate(recordings()))
    _tell(messages, warnings, progress)
    return replace(recorded, left_out=recorded.left_out + unplaced, date_order=date_order)


def _taken(chunks: list[pa.Table]) -> pa.Table:
    """As one table, which alone then holds their memory."""
    table = pa.concat_tables(chunks)
    chunks.clear()
    return table


def _gathered(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    some: list[pa.Table] = []
    for piece in pieces:
        some.append(piece)
        if sum(map(len, some)) >= CHUNK:
            yield _taken(some)
    if some:
        yield _taken(some)


def _on_disk(chunks: Iterable[pa.Table]) -> list[pa.Table]:
    def written(chunk: pa.Table) -> list[np.ndarray]:
        content = pa.BufferOutputStream()
        with pa.ipc.new_stream(content, chunk.schema) as stream:
            stream.write_table(chunk)
        return [np.frombuffer(content.getvalue(), np.uint8)]

    stored = parked(map(written, chunks))
    return [pa.ipc.open_stream(pa.py_buffer(content)).read_all() for (content,) in stored]


def _sample(table: pa.Table) -> pa.Table:
    starts = np.linspace(0, len(table) - STRETCH, STRETCHES).astype(np.int64)
    return pa.concat_tables(table.slice(start, STRETCH) for start in starts.tolist())


def _dealt(chunks: list[pa.Table], judged: Judged, progress: Progress) -> list[pa.Table]:
    """Trajectories stay in their order of appearance, and rows in theirs."""
    numbers: dict[str, int] = {}

    def tracks_of(keys: pa.DictionaryArray) -> list[Ints]:
        own = [numbers.setdefault(key, len(numbers)) for key in keys.dictionary.to_pylist()]
        return [np.array(own, np.int64)[keys.indices.to_numpy()]]

    keys = in_order(_keys, [(chunk, judged) for chunk in chunks], progress.part(0, 0.3))
    tracks = [track for (track,) in parked(map(tracks_of, keys))]
    counts = np.zeros(len(numbers), np.int64)
    for track in tracks:
        progress(0.3)
        counts += np.bincount(track, minlength=len(numbers))
    starts = offsets_from(counts)
    # Of equal sizes, so that the last is not a scrap.
    part_of = np.unique(starts[:-1] * (starts[-1] // PART) // starts[-1], return_inverse=True)[1]
    part_of = part_of.astype(np.min_scalar_type(part_of[-1]))  # which numpy sorts in linear time
    bounds: list[list[int]] = [[] for _ in chunks]

    def by_part(index: int) -> pa.Table:
        part = part_of[tracks[index]]
        bounds[index] = offsets_from(np.bincount(part, minlength=int(part_of[-1]) + 1)).tolist()
        return chunks[index].take(np.argsort(part, kind="stable"))

    dealt = _on_disk(in_order(by_part, [[n] for n in range(len(chunks))], progress.part(0.3, 1)))
    return [
        pa.concat_tables(
            chunk[own[part] : own[part + 1]]
            for chunk, own in zip(dealt, bounds, strict=True)
            if own[part] < own[part + 1]
        )
        for part in range(int(part_of[-1]) + 1)
    ]


def _keys(chunk: pa.Table, judged: Judged) -> pa.DictionaryArray:
    """Equal for the rows of one trajectory."""
    names = list(dict.fromkeys(chain(*judged.ids)))
    cells = [chunk[name].cast(pa.large_string()) for name in names]
    frame = pa.table(cells, names).to_pandas(strings_to_categorical=True, use_threads=False)
    ids = [as_text(id_column(frame, own)) for own in judged.ids]
    return join_text(ids, "/").dictionary_encode()


def _tell(of_sample: list[tuple[int, str]], warnings: list[str], progress: Progress) -> None:
    """Each thing once. What the parts have counted is added up."""
    counts = Counter[str]()
    for text in warnings:
        if counted := COUNTED.fullmatch(text):
            counts[counted[2]] += int(counted[1].replace(",", ""))
    said = [*of_sample, *((logging.WARNING, text) for text in warnings)]
    for level, text in dict.fromkeys(said):
        if not COUNTED.fullmatch(text):
            progress.log(level, text)
    for text, count in counts.items():
        progress.warn(f"{count:,}{text}")
