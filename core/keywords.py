"""Settings that are written once, and show in every function and dialog that takes them.

A setting is a field of a dataclass, made by `setting`. A job names it as a keyword or, where many
jobs share many, takes `**options: Unpack[SomeOptions]`, which editors and type checkers expand.
Light enough to import while QGIS starts.
"""

import inspect
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, fields
from functools import wraps
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .cores import limited_to
from .errors import InputError
from .remote.link import sending_to

if TYPE_CHECKING:
    from typing_extensions import Unpack as Unpack
else:

    class Unpack:  # Python 3.10 has none
        def __class_getitem__(cls, options: type) -> type:
            return options


Function = TypeVar("Function", bound=Callable[..., Any])

PROGRESS = "Gets the fraction done and the log's messages, and may cancel the job."


def setting(default: Any, label: str, help: str) -> Any:
    """A dataclass field, with the words that users see for it in Python and in QGIS."""
    return field(default=default, metadata={"label": label, "help": help})


def described(settings: Any, name: str) -> tuple[str, str, str]:
    """A setting's name, label and help as a Processing parameter."""
    words = settings.__dataclass_fields__[name].metadata
    return name.upper(), words["label"], words["help"]


def among(settings: Any, options: Mapping[str, Any]) -> Any:
    """The options that are fields of the dataclass `settings`, or keys of that TypedDict."""
    return {name: value for name, value in options.items() if name in settings.__annotations__}


def takes(*settings: Any) -> Callable[[Function], Function]:
    """Spells out a job's settings, fields of these dataclasses, in its signature and docstring.

    Any other keyword is refused, and every value is checked, before the job starts.
    """
    known = {each.name: each for kind in reversed(settings) for each in fields(kind)}

    def decorate(function: Function) -> Function:
        written = inspect.signature(function)
        *named, last = written.parameters.values()
        if last.kind is last.VAR_KEYWORD:
            named += [
                inspect.Parameter(
                    name, last.KEYWORD_ONLY, default=known[name].default, annotation=kind
                )
                for name, kind in last.annotation.__annotations__.items()
                if name not in written.parameters
            ]
        else:
            named.append(last)
        named.sort(key=lambda each: each.name == "progress")
        names = [each.name for each in named]

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - names:
                job = function.__qualname__.removesuffix(".__init__")
                taken = ", ".join(each for each in names if each in known)
                raise TypeError(f"{job}() has no setting {name!r}. It takes {taken}.")
            for kind in settings:
                kind(**among(kind, keywords))
            require_count("threads", keywords.get("threads"))
            with limited_to(keywords.get("threads")), sending_to(keywords.get("scheduler")):
                return function(*arguments, **keywords)

        texts = {name: "{label}. {help}".format(**known[name].metadata) for name in known}
        texts["progress"] = PROGRESS
        entries = [
            f"{name}\n{textwrap.indent(textwrap.fill(texts[name], 84), '    ')}"
            for name in names
            if name in texts
        ]
        summary = inspect.cleandoc(function.__doc__ or "")
        checked.__doc__ = "\n".join([summary, "", "Settings", "--------", *entries])
        checked.__signature__ = written.replace(parameters=named)  # type: ignore[attr-defined]
        return cast(Function, checked)

    return decorate


def require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{name.upper()} must be one of {', '.join(choices)}.")


def require_distance(name: str, value: float | None) -> None:
    if value is not None and not is_size(value):
        raise InputError(f"{name.upper()} must be a distance of 0 or more, or empty.")


def require_count(name: str, value: int | None) -> None:
    if value is not None and not (is_size(value) and value >= 1 and value % 1 == 0):
        raise InputError(f"{name.upper()} must be a whole number of 1 or more.")


def is_size(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf
