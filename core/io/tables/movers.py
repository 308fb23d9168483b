"""Who or what moved: the vehicle, animal, person or device that a table names."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Ints
from ...blocks import blocks
from ...progress import UNWATCHED
from . import columns
from .values import as_text, is_blank, spread_sample

NOUNS = (
    "individual|animal|bird|person|participant|athlete|vehicle|veh|taxi|cab|bus|car|truck|van|tram|"
    "train|bike|scooter|vessel|ship|boat|aircraft|drone|user|rider|courier|driver|device|tracker|"
    "logger|collar|tag"
)
NUMBERED = re.compile(
    rf"({NOUNS})(id|no|nr|num|number|ref|name|label|code|serial(no|number)?)|id({NOUNS})"
)
PLACEHOLDERS = pa.array(["unknown", "undefined", "unassigned", "?", "--"], pa.large_string())


def mover_fields(names: Iterable[str]) -> list[str]:
    """The columns that are named as a mover's id is, best first."""
    names = list(names)
    known = columns.matching(names, columns.MOVER)
    return known + [n for n in names if NUMBERED.fullmatch(columns.plain(n)) and n not in known]


def real_ids(column: pd.Series) -> pa.Array:
    """As text, and NULL where a cell holds only a placeholder such as N/A."""
    codes, values = pd.factorize(column if column.dtype != object else as_text(column).to_pandas())
    text = as_text(pd.Series(values))
    unreal = is_blank(text) | np.array(pc.is_in(pc.ascii_lower(text), PLACEHOLDERS))
    return text.take(pa.array(codes, mask=np.append(unreal, True)[codes]))


def could_be_ids(column: pd.Series) -> bool:
    """Not all placeholders, and no measurement, as a trip meter named "trip" is."""
    some = real_ids(spread_sample(column.dropna()))
    decimals = sum(
        bool(re.fullmatch(r"-?\d+[.,]\d*[1-9]0*", it)) for it in some.drop_null().tolist()
    )
    varies = len(some.unique()) > len(some) / 4
    return some.null_count < len(some) and not (varies and decimals > len(some) / 2)


def is_all_zero(column: pd.Series) -> bool:
    """Some exports write 0 for no id. Beside other numbers, it is one of them."""
    return as_text(spread_sample(column)).unique().to_pylist() in (["0"], ["-1"])


def with_movers(
    table: pd.DataFrame, varying: dict[str, pd.Series], rows: Ints, offsets: Ints
) -> pd.DataFrame:
    """With `mover_id` after the ids, if any column names the one mover of some track."""
    names = [*table.columns, *varying]
    bare = [name for name in names if re.fullmatch(NOUNS.removesuffix("|tag"), columns.plain(name))]
    found = [
        real_ids(table[name] if name in table else _only_values(varying[name], rows, offsets))
        for name in dict.fromkeys(mover_fields(names) + bare)
    ]
    found.sort(key=lambda movers: is_all_zero(movers.to_pandas()))
    if all(movers.null_count == len(movers) for movers in found):
        return table
    table = table.drop(columns="mover_id", errors="ignore")
    table.insert(2, "mover_id", pc.coalesce(*found).to_pandas())
    return table


def _only_values(column: pd.Series, rows: Ints, offsets: Ints) -> pd.Series:
    """Each track's value, where it has just one beside NULL."""
    found = []
    for first, end in blocks(offsets, UNWATCHED):
        encoded = real_ids(column.iloc[rows[offsets[first] : offsets[end]]]).dictionary_encode()
        codes, starts = (
            encoded.indices.fill_null(-1).to_numpy(),
            offsets[first:end] - offsets[first],
        )
        highest = np.maximum.reduceat(codes, starts)
        lowest = np.minimum.reduceat(np.where(codes < 0, len(codes), codes), starts)
        found.append(encoded.dictionary.take(pa.array(highest, mask=highest != lowest)))
    return pa.chunked_array(found).to_pandas()
