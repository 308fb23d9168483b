"""An XML document as arrays, one item an element, so that no Python runs for each point.

Plain markup is indexed as it stands. Anything else is first rewritten by lxml, which does the
decoding and the recovery.
"""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..arrays import Bools, Ints
from ..errors import InputError, LimitError
from ..progress import Progress
from .wkb import at_every_byte

DEEPEST = 100
EDGE = 1 << 16  # bytes at each end in which a DOCTYPE and the closing tag are looked for
POINTS = ("trkpt", "rtept")
DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml[^>]*>")
COMMENT_OR_CDATA = re.compile(rb"<!(?:--.*?(?:-->|\Z)|\[CDATA\[(.*?)(?:]]>|\Z))", re.DOTALL)
NOT_GPX = "It is not a GPX file: it has no <gpx> element. Export it again."
DAMAGED = "It is too damaged to be read as XML. Export it again."
OTHER_ENCODING = re.compile(rb"encoding\s*=\s*\S(?!utf-?8)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Elements:
    """In document order. `kind` indexes `names`, which have no prefix; the root's `level` is 0."""

    names: list[str]
    kind: Ints
    level: Ints
    is_leaf: Bools
    tag: Ints  # piece `2 * tag` is the element's opening tag, and the next is its text
    pieces: pa.Array
    bounds: Ints
    data: np.ndarray

    def named(self, *names: str) -> Bools:
        return np.array([name in names for name in self.names])[self.kind]

    def text(self, elements: Ints) -> pa.Array:
        """As written: `&amp;` and its like are not resolved."""
        return self.pieces.take(2 * self.tag[elements] + 1)

    def attributes(self, elements: Ints, *names: str) -> list[pa.Array]:
        """The elements' values of each attribute; null where they have none."""
        quotes = np.flatnonzero(self.data == ord('"'))
        values = _pieces(self.data, np.column_stack((quotes[:-1] + 1, quotes[1:])).ravel())
        starts, ends = (self.bounds[2 * self.tag[elements] + side] for side in (0, 1))
        columns = []
        for name in names:
            found = np.flatnonzero(_spells(self.data, quotes[:-1] - len(name) - 1, f"{name}="))
            found = found[self.data[quotes[found] - len(name) - 2] <= ord(" ")]
            first = np.searchsorted(quotes[found], starts)
            missing = np.r_[quotes[found], len(self.data)][first] >= ends
            columns.append(values.take(pa.array(2 * np.r_[found, 0][first], mask=missing)))
        return columns


def index_elements(document: bytes, progress: Progress) -> Elements:
    """Warns if the document is damaged, and gives what could be recovered."""
    elements = index_plain([document]) or _index(_rewrite(document, progress))
    if elements is None:
        raise InputError(DAMAGED)
    return elements


def index_plain(documents: Sequence[bytes]) -> Elements | None:
    """The documents as one, if all are whole, in UTF-8 and write attributes as name="value"."""
    bodies: list[bytes | memoryview] = []
    for document in documents:
        declaration = DECLARATION.match(document)
        start = declaration.end() if declaration else 0
        if OTHER_ENCODING.search(document, 0, start) and not document.isascii():
            return None
        body = memoryview(document)[start:]
        bodies.append(COMMENT_OR_CDATA.sub(_as_text, body) if b"!" in document else body)
    data = np.frombuffer(bodies[0] if len(bodies) == 1 else b"".join(bodies), np.uint8)
    equals = np.flatnonzero(data[:-1] == ord("="))
    before, after = data[equals - 1], data[equals + 1]
    if ((before <= ord(" ")) | (after <= ord(" ")) | (after == ord("'"))).any():
        return None
    try:
        _pieces(data, np.array([0, len(data)], np.int64)).validate(full=True)
    except pa.ArrowInvalid:
        return None
    return _index(data)


def _as_text(found: re.Match[bytes]) -> bytes:
    return (found[1] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")


def _index(markup: bytes | np.ndarray) -> Elements | None:
    """None unless the document is balanced tags and text, and nothing else."""
    data = np.frombuffer(markup, np.uint8)
    marks = np.flatnonzero((data | 2) == ord(">"))  # "<" and ">" differ in this bit alone
    opens, closes = marks[::2], marks[1::2]
    if len(data) < 8 or not len(marks) or len(marks) % 2:
        return None
    if (data[opens] != ord("<")).any() or (data[closes] != ord(">")).any():
        return None
    second = data[opens + 1]
    if ((second == ord("!")) | (second == 0)).any():
        return None
    is_end, is_empty = second == ord("/"), (data[closes - 1] == ord("/")) | (second == ord("?"))
    depth = np.cumsum(1 - is_empty.view(np.int8) - 2 * is_end.view(np.int8), dtype=np.int32)
    if depth[-1] != 0 or depth.min() < 0:
        return None
    if depth.max() > DEEPEST:
        raise LimitError(_too_deep())

    tag = np.flatnonzero(~is_end)
    bounds = np.append(marks, len(data))
    bounds[1:-1:2] += 1
    pieces = _pieces(data, bounds)
    # Points' tags all differ in their attributes, so they are told by their first letters.
    kind = np.full(len(tag), -1)
    for code, name in enumerate(POINTS):
        kind[_spells(data, opens[tag], f"<{name} ")] = code
    others = np.flatnonzero(kind < 0)
    spellings = pieces.take(2 * tag[others]).dictionary_encode()
    codes = {name: code for code, name in enumerate(POINTS)}
    local = (re.split(r"[\s/>]", text[1:], maxsplit=1)[0] for text in spellings.dictionary.tolist())
    kinds = [codes.setdefault(name.rpartition(":")[2], len(codes)) for name in local]
    kind[others] = np.array(kinds, np.int64)[spellings.indices.to_numpy()]
    is_leaf = np.append(is_end[1:], False)[tag] & ~is_empty[tag]
    level = depth[tag] - ~is_empty[tag]
    return Elements(list(codes), kind, level, is_leaf, tag, pieces, bounds, data)


def _rewrite(document: bytes, progress: Progress) -> bytes:
    """What lxml can recover of the document, as plain markup."""
    from lxml import etree

    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:  # the line breaks give every closed element a tail, even at a cut
        root = etree.fromstring(document.lstrip() + b"\n\n", parser)
    except etree.XMLSyntaxError:
        root = None
    progress(0.3)
    declared = root is not None and root.getroottree().docinfo.internalDTD
    if b"<!ENTITY" in document[:EDGE] or (declared and declared.entities()):
        raise LimitError("It declares XML entities, which are refused. Remove its DOCTYPE.")
    errors = [error for error in parser.error_log if error.level_name == "FATAL"]
    if any("depth" in error.message for error in errors):
        raise LimitError(_too_deep())
    if root is None:
        raise InputError(DAMAGED if b"<gpx" in document[:EDGE] else NOT_GPX)

    is_cut = b"gpx>" not in document[-EDGE:].replace(b"\0", b"")
    if errors and is_cut:
        progress.warn("It is cut off. The points before the cut were read.")
        points = deque(root.iter(*(f"{{*}}{name}" for name in POINTS)), maxlen=2)
        if points and (_is_open(points[-1]) or len(points[-1]) == 0 < len(points[0])):
            points[-1].getparent().remove(points[-1])
    plain = etree.tostring(root, encoding="utf-8")
    lost = sum(document.count(b"<" + n.encode()) - plain.count(b"<" + n.encode()) for n in POINTS)
    if errors and lost > is_cut:
        progress.warn(f"It is damaged at line {errors[0].line}: {lost:,} points are lost.")
    elif errors and not is_cut:
        progress.warn(f"It is damaged at line {errors[0].line}, but its points were read.")
    return plain


def _is_open(element: Any) -> bool:
    return element.tail is None and element.getnext() is None


def _too_deep() -> str:
    return f"Its XML is nested more than {DEEPEST} deep, which is refused. Export it again."


def _pieces(data: np.ndarray, bounds: Ints) -> pa.Array:
    """The text between each two bounds, without a copy."""
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), max(len(bounds) - 1, 0), buffers)


def _spells(data: np.ndarray, at: Ints, text: str) -> Bools:
    """Whether `text`, of up to eight letters, stands at each of these places."""
    words = at_every_byte(data, "<u8")[np.clip(at, 0, len(data) - 8)]
    mask = np.uint64((1 << 8 * len(text)) - 1)
    return words & mask == np.uint64(int.from_bytes(text.encode(), "little"))
