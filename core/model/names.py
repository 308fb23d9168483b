"""Renaming a column whose name is taken. File formats ignore letter case, so this does too."""

from collections.abc import Iterable

import pandas as pd


def free_names(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Each name, with "input_" before it if it is reserved or an earlier one has it."""
    names, taken = list(names), {name.lower() for name in reserved}
    given = {name.lower() for name in names}
    for index, name in enumerate(names):
        while name.lower() in taken or (name != names[index] and name.lower() in given):
            name = f"input_{name}"
        taken.add(name.lower())
        names[index] = name
    return names


def make_room(table: pd.DataFrame, *reserved: str) -> pd.DataFrame:
    """The table with no column of these names."""
    names = free_names(table.columns, reserved)
    return table if names == list(table.columns) else table.set_axis(names, axis=1)
