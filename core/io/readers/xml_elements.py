"""XML documents as columns, a row an element. lxml does the decoding and the recovery.

lxml then writes the document out again in one plain spelling, in which every < opens a tag.
Finding those in bulk is several times faster than visiting lxml's elements, and frees the GIL.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from ...arrays import Bools, Ints
from ...errors import InputError, LimitError
from ...jit import kernel
from ...progress import Progress
from ..tables.numbers import parse_numbers
from ..tables.values import filled, trimmed

EDGE = 1 << 16  # bytes at each end in which a DOCTYPE and the closing tag are looked for
OPEN, CLOSE, SLASH, SPACE, QUOTE = b'<>/ "'
DAMAGED = "It is too damaged to be read as XML. Export it again."
ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#13;": "\r", "&#10;": "\n", "&amp;": "&"}


@dataclass(frozen=True)
class Dialect:
    """A format's name, the name of its root element, and those of its points."""

    name: str
    root: str
    points: tuple[str, ...]

    def refusal(self) -> InputError:
        return InputError(
            f"It is not a {self.name} file: it has no <{self.root}> element. Export it again."
        )


@dataclass(frozen=True, eq=False)
class Elements:
    """In document order. `kind` indexes `names`, which have no namespace or prefix.

    An element's opening tag is `data[opens:closes]`, and its text runs from there to `text_ends`.
    """

    names: list[str]
    kind: Ints
    depth: Ints
    data: np.ndarray
    opens: Ints
    closes: Ints
    text_ends: Ints

    def named(self, *names: str) -> Bools:
        kinds = [kind for kind, name in enumerate(self.names) if name in names]
        return reduce(or_, (self.kind == kind for kind in kinds), np.zeros(len(self.kind), bool))

    def leaves(self) -> Bools:
        """The elements that hold text and no other element."""
        return (np.diff(self.depth, append=0) <= 0) & (self.text_ends > self.closes)

    def inside(self, chosen: Bools) -> tuple[Ints, Bools]:
        """The chosen element, counted from 0, that each is or is in (else -1); and if a child."""
        if not chosen.any():
            return np.full(len(chosen), -1), chosen
        latest = np.cumsum(chosen, dtype=np.int64) - 1
        below = self.depth - self.depth[chosen][latest]
        left = np.cumsum((below <= 0) & ~chosen, dtype=np.int64)
        container = np.where(left == left[chosen][latest], latest, -1)
        return container, (below == 1) & (container >= 0)

    def text(self, elements: Ints) -> pa.Array:
        return _cut(self.data, self.closes[elements], self.text_ends[elements])

    def attributes(self, elements: Ints, *names: str) -> list[pa.Array]:
        """The values of these attributes, NULL where an element lacks one."""
        columns = []
        for name in names:
            lead, places = (
                np.array(list(f' {name}="'.encode()), np.uint8),
                np.empty((2, len(elements)), np.int64),
            )
            _find_values(self.data, self.opens[elements], self.closes[elements], lead, *places)
            values, is_absent = _cut(self.data, *places), places[0] == self.closes[elements]
            columns.append(pc.if_else(is_absent, None, values) if is_absent.any() else values)
        return columns

    def firsts(self, chosen: Bools, owner: Ints, count: int) -> pa.Array:
        """For each of `count` owners, the text of its first chosen element; else NULL."""
        elements = np.flatnonzero(chosen & (owner >= 0))
        elements = elements[np.diff(owner[elements], prepend=-1) > 0]
        if len(elements) == count:
            return self.text(elements)
        places = np.full(count, -1)
        places[owner[elements]] = np.arange(len(elements))
        return self.text(elements).take(pa.array(places, mask=places < 0))


def load(documents: Sequence[bytes], dialect: Dialect, progress: Progress) -> Elements:
    """Warns if a document is damaged, and gives what could be recovered."""
    pieces = []
    for done, document in enumerate(documents):
        progress(0.5 * done / len(documents))
        pieces.append(etree.tostring(_parse(document, dialect, progress), encoding="utf-8"))
    progress(0.5)
    elements = _flatten(np.frombuffer(b"".join(pieces), np.uint8), progress.part(0.5, 1))
    if elements.named(dialect.root).sum() < len(documents):
        raise dialect.refusal()
    return elements


def as_attribute(text: pa.Array, may_be_numbers: bool = True) -> Any:
    """Numbers if all cells are, and otherwise each text once."""
    if may_be_numbers:
        numbers = parse_numbers(text)
        if not len(filled(text, np.isnan(numbers) & np.array(text.is_valid()))):
            return numbers
    words = trimmed(text)
    return pd.Categorical(
        pc.if_else(pc.equal(words, ""), None, words).dictionary_encode().to_pandas()
    )


def _flatten(data: np.ndarray, progress: Progress) -> Elements:
    marks, ends = np.flatnonzero(data == OPEN), np.flatnonzero(data == CLOSE)
    if len(marks) != len(ends):
        raise InputError(DAMAGED)
    progress(0.3)
    found = np.empty((5, len(marks)), np.int64)
    opens, name_ends, closes, text_ends, depth = found[:, : _find_tags(data, marks, ends, *found)]
    progress(0.6)
    heads = _cut(data, opens + 1, name_ends)
    encoded = heads.dictionary_encode()
    names = [it.rpartition(":")[2] for it in encoded.dictionary.tolist()]
    distinct, same = np.unique(names, return_inverse=True)
    kind = same[encoded.indices.to_numpy()]
    return Elements(distinct.tolist(), kind, depth, data, opens, closes, text_ends)


@kernel
def _find_tags(
    data: np.ndarray,
    marks: Ints,
    ends: Ints,
    opens: Ints,
    name_ends: Ints,
    closes: Ints,
    text_ends: Ints,
    depths: Ints,
) -> int:
    """Describes the opening tags among all those from `marks` to `ends`, and counts them."""
    count = depth = 0
    for tag in range(len(marks)):
        at = marks[tag] + 1
        if data[at] == SLASH:
            depth -= 1
            continue
        is_empty = data[ends[tag] - 1] == SLASH
        while at < ends[tag] - is_empty and data[at] != SPACE:
            at += 1
        opens[count], name_ends[count], closes[count] = marks[tag], at, ends[tag] + 1
        text_ends[count] = closes[count] if is_empty or tag + 1 == len(marks) else marks[tag + 1]
        depths[count] = depth + 1
        count, depth = count + 1, depth + (not is_empty)
    return count


@kernel
def _find_values(
    data: np.ndarray, opens: Ints, closes: Ints, lead: np.ndarray, starts: Ints, ends: Ints
) -> None:
    """What follows `lead` in each tag, up to a quote. Where there is none, the tag's end."""
    for tag in range(len(opens)):
        at, matched = opens[tag], 0
        while at < closes[tag] and matched < len(lead):
            matched = matched + 1 if data[at] == lead[matched] else int(data[at] == SPACE)
            at += 1
        starts[tag] = at
        while at < closes[tag] and data[at] != QUOTE:
            at += 1
        ends[tag] = at


def _cut(data: np.ndarray, starts: Ints, ends: Ints) -> pa.Array:
    """The text between places that never fall."""
    if not len(starts):
        return pa.array([], pa.large_string())
    buffers = pa.py_buffer(np.column_stack([starts, ends]).astype(np.int64)), pa.py_buffer(data)
    every = pa.LargeStringArray.from_buffers(2 * len(starts) - 1, *buffers)
    text = every.take(np.arange(0, len(every), 2))
    if (np.frombuffer(text.buffers()[2] or b"", np.uint8) == ord("&")).any():
        for escape, character in ESCAPES.items():
            text = pc.replace_substring(text, escape, character)
    return text


def _parse(document: bytes, dialect: Dialect, progress: Progress) -> Any:
    parser = etree.XMLParser(
        recover=True,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
        collect_ids=False,
    )
    try:
        root = etree.fromstring(document.lstrip(), parser)
    except etree.XMLSyntaxError:
        root = None
        # The libxml2 in lxml for Windows does not recover from bytes that are not UTF-8.
        if (mended := document.decode(errors="replace").encode()) != document:
            root = _parse(mended, dialect, progress)
            progress.warn("Some of its letters are not UTF-8, but its points were read.")
            return root
    declared = root is not None and root.getroottree().docinfo.internalDTD
    if b"<!ENTITY" in document[:EDGE] or (declared and declared.entities()):
        raise LimitError("It declares XML entities, which are refused. Remove its DOCTYPE.")
    errors = [error for error in parser.error_log if error.level_name == "FATAL"]
    if any("depth" in error.message for error in errors):
        raise LimitError("Its XML is nested more than 256 deep, which is refused. Export it again.")
    if any("XML_PARSE_HUGE" in error.message for error in parser.error_log):
        raise LimitError("One of its texts is over 10 MB, which is refused. Export it as GPX.")
    if root is None:
        is_ours = f"<{dialect.root}".encode() in document[:EDGE]
        raise InputError(DAMAGED) if is_ours else dialect.refusal()
    if errors:
        _report_damage(document, root, errors[0].line, dialect, progress)
    return root


def _report_damage(
    document: bytes, root: Any, line: int, dialect: Dialect, progress: Progress
) -> None:
    """Also drops a last point that the end of the file cut into."""
    tail, names = document[-EDGE:].replace(b"\0", b""), "|".join(dialect.points).encode()
    points = list(root.iter(*(f"{{*}}{name}" for name in dialect.points)))
    lost = len(re.findall(rb"<(?:\w+:)?(?:%s)\b" % names, document)) - len(points)
    is_cut = f"{dialect.root}>".encode() not in tail
    if is_cut:
        progress.warn("It is cut off. The points before the cut were read.")
        opened = list(re.finditer(rb"<(?:\w+:)?(?:%s)\b" % names, tail))
        ending = re.compile(rb"[^>]*/>|.*(?:%s)\s*>" % names, re.DOTALL)
        if points and opened and not ending.match(tail, opened[-1].end() + 1) and lost <= 0:
            points[-1].getparent().remove(points[-1])
    if lost > is_cut:
        progress.warn(f"It is damaged at line {line}: {lost:,} points are lost.")
    elif not is_cut:
        progress.warn(f"It is damaged at line {line}, but its points were read.")
