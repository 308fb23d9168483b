"""What QGIS loads: the Processing provider and, in the desktop, a button and a menu."""

from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication

from .processing_provider.provider import Provider

if TYPE_CHECKING:
    from .gui.menu import Menu


class TrajLabPlugin:
    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.menu: Menu | None = None

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        from .gui.menu import Menu  # widgets, which a headless QGIS need not load

        self.initProcessing()
        self.menu = Menu(self.iface)

    def unload(self) -> None:
        if self.menu is not None:
            self.menu.remove()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.menu = None
