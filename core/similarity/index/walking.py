"""The kernel that walks the R-tree for the tracks that may be near a query."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...heap import pop, push
from ...jit import kernel
from ..engine.recurrence import Settings
from .boxes import Outlines, lower_bound
from .rtree import END, END_CHILD, FIRST_CHILD, START


@cache
def compile_walk(bound: Callable[..., float]) -> Any:
    """The kernel behind `neighbours.Walk`, which explains its arguments.

    It puts up to `wanted` candidates of each chosen query in `found`, from `count` on, until it has
    spent its `effort`. It returns how many queries it served, and the new count.
    Entries are visited by a key that never falls from parent to child: the bound in its high half
    if `ranked`, and the way from home in its low half. So a later round can go on from a key.
    """

    @kernel(variant=f"_{bound.__module__.rpartition('.')[2]}{bound.__name__}")
    def walk(
        boxes: Outlines,
        spans: Ints,
        groups: Ints,
        queries: Outlines,
        chosen: Ints,
        homes: Ints,
        radii: Floats,
        resume: Ints,
        floors: Floats,
        flags: tuple[bool, bool, tuple[bool, bool]],
        settings: Settings,
        wanted: int,
        effort: int,
        keys: Ints,
        entries: Ints,
        found: Ints,
        count: int,
    ) -> tuple[int, int]:
        ranked, onward, views = flags
        root, done = len(keys), 0  # the heap has room for every track
        while done < len(chosen) and effort > 0:
            query = chosen[done]
            home, radius, full = homes[query], radii[query], count + wanted
            group = groups[home] if home >= 0 else -2
            size, level, first, end = np.int64(0), 0, root, root + 1
            while True:
                for child in range(first, end):
                    start, last = spans[child, START], spans[child, END] - 1
                    if groups[child] == group or (onward and last <= home):
                        continue
                    effort -= 1
                    away = max(2 * (start - home), 2 * (home - last) + 1, 1)
                    bits = level
                    if ranked and away > 1:
                        least = lower_bound(
                            bound, queries, query, boxes, child, views, radius, settings
                        )
                        if least > radius:
                            continue
                        # The bits of a float rise with it, and rounding down keeps it a bound.
                        bits = max(bits, int(np.float32(least * 0.999999).view(np.int32)))
                    size = push(keys, entries, size, (bits << 32) + away, child)
                if not size or count == full:
                    break

                key, entry = keys[0], entries[0]
                size = pop(keys, entries, size)
                level, first, end = key >> 32, 0, 0
                if entry < root and key <= resume[query]:
                    continue
                # Unranked, most entries are never reached, so their bounds wait until they are.
                if (
                    not ranked
                    and key > 1
                    and lower_bound(bound, queries, query, boxes, entry, views, radius, settings)
                    > radius
                ):
                    continue
                if entry < root:
                    resume[query], found[0, count], found[1, count] = key, query, entry
                    count += 1
                else:
                    first, end = spans[entry, FIRST_CHILD], spans[entry, END_CHILD]
            floors[query] = np.int32(keys[0] >> 32).view(np.float32) if size else np.nan
            done += 1
        return done, count

    return walk
