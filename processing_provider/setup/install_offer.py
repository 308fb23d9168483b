"""The desktop's one-click offer to install the missing packages."""

import qgis.utils
from qgis.core import Qgis, QgsApplication
from qgis.PyQt.QtCore import QThread

from . import packages


def offer_to_install(missing: list[str]) -> None:
    if qgis.utils.iface is None or QThread.currentThread() != QgsApplication.instance().thread():
        return
    import processing
    from qgis.PyQt.QtWidgets import QPushButton

    bar = qgis.utils.iface.messageBar()
    message = bar.createMessage(
        "TrajLab", f"These packages are missing: {packages.names(missing)}."
    )

    def install() -> None:
        bar.popWidget(message)
        dialog = processing.createAlgorithmDialog("trajlab:install")
        dialog.show()
        dialog.runButton().click()

    button = QPushButton("Install them in my profile")
    button.clicked.connect(install)
    message.layout().addWidget(button)
    bar.pushWidget(message, Qgis.MessageLevel.Warning, 0)
