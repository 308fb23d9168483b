"""Lengths and durations as people say them."""

import math
from datetime import datetime, timedelta


def length(metres: float) -> str:
    if metres >= 1000:
        return f"{metres / 1000:,.{1 if metres < 100_000 else 0}f} km".replace(".0 ", " ")
    return f"{metres:.0f} m" if metres >= 10 else f"{metres:.2g} m"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 180 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"


def date(seconds: float) -> str:
    """Of a clock given as Unix seconds. In figures, because month names depend on the locale."""
    return (datetime.fromisoformat("1970-01-01") + timedelta(seconds=seconds)).date().isoformat()


def round_length(at_most: float) -> tuple[float, str]:
    """The longest of 1, 2 or 5 times a power of ten that fits, for a scale bar."""
    power = 10.0 ** math.floor(math.log10(at_most))
    metres = max((step * power for step in (2, 5) if step * power <= at_most), default=power)
    return metres, length(metres)
