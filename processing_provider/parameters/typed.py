"""Values as users type them. QGIS would read one that it does not understand as 0 or a default."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from qgis.core import NULL, QgsProcessingContext, QgsProcessingOutputLayerDefinition, QgsProperty

from ...core.errors import InputError

Values = dict[str, Any]
YES, NO = ("true", "1", "yes", "on"), ("false", "0", "no", "off")


def plain_value(given: Values, name: str, context: QgsProcessingContext) -> Any:
    """Without the wrappers of dialogs, models and the batch table. None if it was left empty."""
    value = given.get(name)
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.value(context.expressionContext())[0]
    if isinstance(value, str | list):
        return value if len(value) and str(value).strip() else None
    return None if value is None or (type(value) is type(NULL) and value == NULL) else value


def as_number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not number >= 0:
        raise InputError(
            f"{name} takes a number of 0 or more, with a decimal point and no unit, such as 1.5. "
            f"It cannot be {value}."
        )
    return number


def as_count(name: str, value: Any) -> int:
    if not re.fullmatch(r"\+?0*[1-9]\d*(\.0)?", str(value).strip()):
        raise InputError(f"{name} takes a whole number of 1 or more. It cannot be {value}.")
    return int(float(value))


def as_numbers(name: str, value: Any) -> list[float]:
    words = value if isinstance(value, list) else re.split(r"[,;\s]+", str(value))
    try:
        return [as_number(name, word) for word in words if word != ""]
    except InputError:
        raise InputError(f"{name} takes numbers such as 3, 5, 10, not {value}.") from None


def as_switch(name: str, value: Any) -> bool:
    if (word := str(value).strip().lower()) not in (*YES, *NO):
        raise InputError(f"{name} takes true or false. It cannot be {value}.")
    return word in YES


def as_choice(options: Sequence[str], name: str, value: Any) -> str:
    if (word := str(value).strip().upper()) not in options:
        raise InputError(f"{name} takes one of {', '.join(options)}. It cannot be {value}.")
    return word.lower()


def as_paths(name: str, value: Any) -> list[str]:
    """A list, or one text with semicolons between the paths."""
    listed = [str(each) for each in (value if isinstance(value, list) else [value]) if each]
    paths = [part for each in listed for part in ([each] if _exists(each) else each.split(";"))]
    for path in filter(None, paths):
        if not _exists(path):
            raise InputError(f"{name} names {path}, which does not exist.")
    return list(filter(None, paths))


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - pathlib raises on a name that is too long
