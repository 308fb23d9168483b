"""Stands in for the plugin in a QGIS that is too old for it, and says why."""

import sys
from typing import Any

from qgis.core import Qgis


class UnfitPlugin:
    def __init__(self, iface: Any, reason: str) -> None:
        self._iface, self._reason = iface, reason

    def initProcessing(self) -> None:
        if self._iface is None:
            print(self._reason, file=sys.stderr)

    def initGui(self) -> None:
        self._iface.messageBar().pushMessage("TrajLab", self._reason, Qgis.MessageLevel.Critical, 0)

    def unload(self) -> None:
        pass
