"""The methods of TrajLab: arrays in, arrays out, no QGIS.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that importing
this package costs nothing.
"""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

_LISTED = Path(__file__).with_suffix(".pyi").read_text("utf-8")
_MODULE_OF = {name: module for module, name in re.findall(r"from (\S+) import \W*(\w+)", _LISTED)}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
