"""Shows the manual that ships with the plugin, so that Help needs no connection."""

from pathlib import Path

from qgis.PyQt.QtCore import QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices, QTextBlock, QTextCursor
from qgis.PyQt.QtWidgets import QTextBrowser, QWidget

from ..processing_provider.running.algorithm import MANUAL_SCHEME

DOCS = Path(__file__).parents[1] / "docs"
PICTURE_WIDTH = 860  # pixels


class Manual(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._browser: QTextBrowser | None = None
        QDesktopServices.setUrlHandler(MANUAL_SCHEME, self.show_algorithm)

    def remove(self) -> None:
        QDesktopServices.unsetUrlHandler(MANUAL_SCHEME)
        for each in filter(None, (self._browser, self)):
            each.deleteLater()

    @pyqtSlot(QUrl)
    def show_algorithm(self, url: QUrl) -> None:
        self.show(DOCS / "algorithms.md", _anchor(url.toString()))

    def show(self, page: Path, anchor: str = "") -> None:
        """At the first heading that ends in `anchor`."""
        if self._browser is None:
            self._browser = QTextBrowser(
                self.parent(), openLinks=False, windowTitle="TrajLab manual"
            )
            self._browser.setWindowFlag(Qt.WindowType.Window)
            self._browser.resize(PICTURE_WIDTH + 80, 760)
            self._browser.anchorClicked.connect(self._follow)
        browser = self._browser
        browser.setSource(QUrl.fromLocalFile(str(page)))
        browser.document().setDocumentMargin(20)
        browser.show()
        browser.raise_()
        block, heading = browser.document().begin(), None
        while block.isValid():
            _fit_picture(block)
            is_named = anchor and _anchor(block.text()).endswith(anchor)
            if heading is None and is_named and block.blockFormat().headingLevel():
                heading = block
            block = block.next()
        if heading is not None:
            top = browser.document().documentLayout().blockBoundingRect(heading).top()
            browser.document().size()  # finishes the layout, and with it the scroll bar
            browser.verticalScrollBar().setValue(round(top))

    def _follow(self, link: QUrl) -> None:
        target = self._browser.source().resolved(link) if self._browser else link
        if target.isLocalFile() and target.path().endswith(".md"):
            self.show(Path(target.toLocalFile()), target.fragment())
        else:
            QDesktopServices.openUrl(target)


def _anchor(heading: str) -> str:
    return "".join(
        each for each in heading.lower().replace(" ", "-") if each.isalnum() or each == "-"
    )


def _fit_picture(block: QTextBlock) -> None:
    cursor = QTextCursor(block)
    cursor.movePosition(QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor)
    if block.length() > 1 and cursor.charFormat().isImageFormat():
        picture = cursor.charFormat().toImageFormat()
        picture.setWidth(PICTURE_WIDTH)
        cursor.setCharFormat(picture)
