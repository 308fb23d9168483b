"""How long work reports to its caller, and is cancelled by it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Progress:
    """`callback` gets the fraction done and may raise `Cancelled`; `log` gets a level and text."""

    callback: Callable[[float], None] = lambda fraction: None
    log: Callable[[int, str], None] = logging.getLogger("trajlab").log

    def __call__(self, fraction: float) -> None:
        self.callback(fraction)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a phase that covers `start` to `end` of this work."""
        return Progress(lambda done: self.callback(start + done * (end - start)), self.log)

    def muted(self) -> "Progress":
        """Cancels and advances like this one, but says nothing: for trial runs."""
        return replace(self, log=lambda level, text: None)

    def info(self, text: str) -> None:
        self.log(logging.INFO, text)

    def warn(self, text: str) -> None:
        self.log(logging.WARNING, text)


UNWATCHED = Progress()
