"""What `test_parameters.py` sends through each parameter. Every module here is one topic's.

A module may hold `USUAL`, the least that each of its algorithms needs to run, and `CASES`.
In both, a value that is a function is called with the `data` fixture.
"""

from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules


@dataclass(frozen=True)
class Case:
    """The run with `value` succeeds, and its layers, numbers or files differ from those without.

    Both runs also get `given`. Without `only`, a list of algorithms, the case serves each that has
    the parameter and no case of its own. With `refused`, the run must fail with those words.
    """

    parameter: str
    value: object
    only: str = ""
    given: dict = field(default_factory=dict)
    refused: str = ""


def made(stage):
    """A file of the `data` fixture."""
    return lambda data: data[stage]


def resolved(parameters, data):
    return {name: value(data) if callable(value) else value for name, value in parameters.items()}


def _topics():
    return [import_module(f".{found.name}", __name__) for found in iter_modules(__path__)]


def usual():
    return {name: given for each in _topics() for name, given in getattr(each, "USUAL", {}).items()}


def cases():
    return [case for each in _topics() for case in getattr(each, "CASES", ())]
