"""GPX documents as columns, a row an element. lxml does the decoding and the recovery."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

import numpy as np
import pyarrow as pa
from lxml import etree

from ...arrays import Bools, Ints
from ...errors import InputError, LimitError
from ...progress import Progress

EDGE = 1 << 16  # bytes at each end in which a DOCTYPE and the closing tag are looked for
ELEMENTS_A_STEP = 20_000
POINTS = ("trkpt", "rtept")
NOT_GPX = "It is not a GPX file: it has no <gpx> element. Export it again."
DAMAGED = "It is too damaged to be read as XML. Export it again."


@dataclass(frozen=True, eq=False)
class Elements:
    """In document order. `kind` indexes `names`, which have no namespace or prefix.

    `lon` and `lat` have a row for each element that is one of `POINTS`.
    """

    names: list[str]
    kind: Ints
    children: Ints
    text: pa.Array
    lon: pa.Array
    lat: pa.Array

    def named(self, *names: str) -> Bools:
        return np.array([name in names for name in self.names])[self.kind]

    def inside(self, chosen: Bools) -> tuple[Ints, Bools]:
        """The chosen element, counted from 0, that each is or is in (else -1); and if a child."""
        if not chosen.any():
            return np.full(len(chosen), -1), chosen
        # The count of elements still to come stays at or above its value at an element for as
        # long as that is open, and reaches a new low at each of its children after the first.
        to_come = np.cumsum(self.children - 1) - (self.children - 1)
        latest = np.cumsum(chosen, dtype=np.int64) - 1
        left = np.cumsum((to_come < to_come[chosen][latest]) & ~chosen)
        container = np.where(left == left[chosen][latest], latest, -1)
        apart = np.where(chosen, len(chosen), to_come) - 4 * len(chosen) * latest
        is_new_low = np.diff(np.minimum.accumulate(apart), prepend=0) < 0
        return container, is_new_low & ~chosen & (container >= 0)


def flatten(roots: Sequence[Any], progress: Progress) -> Elements:
    codes: dict[Any, int] = defaultdict(count().__next__)
    names: list[str] = []
    steps: list[tuple[Any, ...]] = []
    remaining = chain.from_iterable(root.iter() for root in roots)
    while elements := list(islice(remaining, ELEMENTS_A_STEP)):
        progress(len(steps) / (len(steps) + 20))
        kind = np.array([codes[element.tag] for element in elements])
        names += [re.split("[}:]", str(tag))[-1] for tag in islice(codes, len(names), None)]
        is_point = np.array([name in POINTS for name in names])[kind]
        points = [elements[index] for index in np.flatnonzero(is_point).tolist()]
        steps.append(
            (
                kind,
                np.fromiter(map(len, elements), np.int64, len(elements)),
                pa.array([element.text for element in elements], pa.large_string()),
                pa.array([point.get("lon") for point in points], pa.large_string()),
                pa.array([point.get("lat") for point in points], pa.large_string()),
            )
        )
    kinds, children, *texts = zip(*steps, strict=True)
    # One name under two prefixes or versions of GPX is one kind.
    distinct, same = np.unique(names, return_inverse=True)
    kind = same[np.concatenate(kinds)]
    return Elements(
        distinct.tolist(), kind, np.concatenate(children), *map(pa.concat_arrays, texts)
    )


def parse(document: bytes, progress: Progress) -> Any:
    """The root. Warns if the document is damaged, and gives what could be recovered."""
    parser = etree.XMLParser(
        recover=True,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    try:
        root = etree.fromstring(document.lstrip(), parser)
    except etree.XMLSyntaxError:
        root = None
    declared = root is not None and root.getroottree().docinfo.internalDTD
    if b"<!ENTITY" in document[:EDGE] or (declared and declared.entities()):
        raise LimitError("It declares XML entities, which are refused. Remove its DOCTYPE.")
    errors = [error for error in parser.error_log if error.level_name == "FATAL"]
    if any("depth" in error.message for error in errors):
        raise LimitError("Its XML is nested more than 256 deep, which is refused. Export it again.")
    if root is None:
        raise InputError(DAMAGED if b"<gpx" in document[:EDGE] else NOT_GPX)
    if errors:
        _report_damage(document, root, errors[0].line, progress)
    return root


def _report_damage(document: bytes, root: Any, line: int, progress: Progress) -> None:
    """Also drops a last point that the end of the file cut into."""
    tail = document[-EDGE:].replace(b"\0", b"")
    points = list(root.iter(*(f"{{*}}{name}" for name in POINTS)))
    lost = sum(document.count(f"<{name}".encode()) for name in POINTS) - len(points)
    is_cut = b"gpx>" not in tail
    if is_cut:
        progress.warn("It is cut off. The points before the cut were read.")
        opened = list(re.finditer(rb"<(?:\w+:)?(?:trk|rte)pt\b", tail))
        is_whole = not opened or re.match(rb"[^>]*/>|.*pt\s*>", tail[opened[-1].end() :], re.DOTALL)
        if points and not is_whole and lost <= 0:
            points[-1].getparent().remove(points[-1])
    if lost > is_cut:
        progress.warn(f"It is damaged at line {line}: {lost:,} points are lost.")
    elif not is_cut:
        progress.warn(f"It is damaged at line {line}, but its points were read.")
