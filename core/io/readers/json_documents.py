"""A JSON file as Python's objects."""

import json
from collections.abc import Callable
from typing import Any

from ...errors import InputError
from ...progress import Progress
from ..folders.sources import Entry


def load(
    entry: Entry,
    progress: Progress,
    convert: Callable[[dict[str, Any]], Any] = lambda item: item,
    most: int | None = None,
) -> Any:
    """Each of its objects goes through `convert` as soon as it is read."""

    def watched(item: dict[str, Any]) -> Any:
        progress(0)
        return convert(item)

    try:
        return json.loads(entry.whole(progress, most), object_hook=watched)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not whole JSON ({error}). Export it again.") from None
