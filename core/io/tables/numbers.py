"""Numbers as people and spreadsheets write them."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats
from .shapes import Shapes

# Patterns of shapes, in which every digit is 0.
NUMBER = re.compile(
    r"\s*'?(?P<sign>[-+\N{MINUS SIGN}NSEW]?)\s*"
    r"(?P<body>(?:0{1,3}(?:[\s'\u2019]000)+(?!0)|[0.,])[0.,]*)"
    r"(?P<power>[eE][-+]?00?)?\s*°?\s*(?P<side>[NSEW]?)\s*"
)
GROUPED = {",": re.compile(r"0{1,3}(,000)+(\.0*)?"), ".": re.compile(r"0{1,3}(\.000)+(,0*)?")}
KEPT = {"0": "0", ".": ".", ",": "."}
UNGROUPED = re.compile(r"0+[.,]?0*|[.,]0+")


def parse_numbers(text: pa.Array) -> Floats:
    """NaN for a cell that holds no number."""
    try:  # a failing cast is slow, so a few cells are tried first
        text[:8].cast(pa.float64())
        return _floats(text)
    except pa.ArrowInvalid:
        pass
    shapes = Shapes(text)
    found = [NUMBER.fullmatch(shape) for shape in shapes.distinct]
    bodies = [re.sub(r"[^0.,]", "", match["body"]) if match else "" for match in found]
    usual = _thousands_mark(bodies, shapes.counts().tolist())
    forms, signs = [], np.full(len(found), np.nan)
    for index, (shape, match, body) in enumerate(zip(shapes.distinct, found, bodies, strict=True)):
        form, mark = [""] * len(shape), _own_mark(body)
        if match and (mark or UNGROUPED.fullmatch(body)):
            mark = mark or (usual if usual and GROUPED[usual].fullmatch(body) else "")
            for place in range(*match.span("body")):
                form[place] = "" if shape[place] == mark else KEPT.get(shape[place], "")
            for place in range(*match.span("power")):
                form[place] = shape[place]
            is_negative = set(match["sign"] + match["side"]) & set("-\N{MINUS SIGN}SW")
            signs[index] = -1 if is_negative else 1
        forms.append(form)
    sign = signs[shapes.of]
    return _floats(pc.if_else(pa.array(np.isnan(sign)), None, shapes.rewritten(forms))) * sign


def _own_mark(body: str) -> str:
    """The mark between thousands, if the number can be read in no other way."""
    marks = (mark for mark, grouped in GROUPED.items() if grouped.fullmatch(body))
    return "" if UNGROUPED.fullmatch(body) else next(marks, "")


def _thousands_mark(bodies: list[str], counts: list[int]) -> str:
    """How to read 1,234: as a good share of the column shows, and never as one cell does."""
    votes = Counter[str]()
    for body, count in zip(bodies, counts, strict=True):
        if body.strip("0"):
            votes[_own_mark(body)] += count
    return next((mark for mark in GROUPED if votes[mark] > max(votes.total() / 4, 1)), "")


def _floats(text: pa.Array) -> Floats:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
