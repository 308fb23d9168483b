"""The map as a picture, with a legend and a scale bar."""

from pathlib import Path

from qgis.core import (
    Qgis,
    QgsDistanceArea,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsMapLayer,
    QgsMapRendererParallelJob,
    QgsMapSettings,
    QgsPointXY,
    QgsProcessingFeedback,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSize, QSizeF, Qt
from qgis.PyQt.QtGui import QColor, QFont, QImage, QPageSize, QPainter, QPdfWriter, QPen

from ...core.errors import Cancelled, TrajLabError
from .legend import Key
from .units import round_length

# Pixels
MAP_WIDTH, PANEL_WIDTH, HEIGHT, MARGIN, ROW = 1400, 330, 1100, 22, 32
DPI = 130
INK = QColor("#222222")


class LayerKey:
    """The key of a layer of lines, from its own legend."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        self.heading = layer.name()
        self.rows = [
            (each.symbol().color().name(), each.symbol().width(), each.label())
            for each in layer.renderer().legendSymbolItems()
            if each.symbol() and each.scaleMaxDenom() <= 0  # not those for close up
        ]


def write_picture(
    layers: list[QgsMapLayer],
    view: QgsReferencedRectangle,
    key: Key,
    credit: str,
    feedback: QgsProcessingFeedback,
    path: Path,
) -> None:
    """`layers` are listed from the bottom up. `credit` is that of a basemap among them."""
    settings = QgsMapSettings()
    settings.setLayers(layers[::-1])
    settings.setDestinationCrs(view.crs())
    settings.setOutputSize(QSize(MAP_WIDTH, HEIGHT))
    settings.setOutputDpi(DPI)
    settings.setExtent(view)
    settings.setFlag(Qgis.MapSettingsFlag.UseRenderingOptimization)
    settings.setExpressionContext(
        QgsExpressionContext([QgsExpressionContextUtils.mapSettingsScope(settings)])
    )

    picture = QImage(MAP_WIDTH + PANEL_WIDTH, HEIGHT, QImage.Format.Format_RGB32)
    picture.fill(QColor("#f6f6f4"))
    drawn = _render(settings, feedback)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.drawImage(0, 0, drawn)
        _draw_legend(painter, key)
        _draw_scale(painter, settings)
        corner = QRectF(0, HEIGHT - ROW, MAP_WIDTH - 8, ROW)
        _write(painter, corner, credit, align=Qt.AlignmentFlag.AlignRight)
    save_picture(picture, path)


def save_picture(picture: QImage, path: Path) -> None:
    """In the format of its suffix. Through memory, since Qt does not report every failed write."""
    content, kind = QBuffer(), path.suffix[1:].upper()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    if kind == "PDF":
        page = QPdfWriter(content)
        page.setResolution(DPI)
        page.setPageSize(QPageSize(QSizeF(picture.size()) / DPI, QPageSize.Unit.Inch))
        page.setPageMargins(QMarginsF())
        painter = QPainter(page)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.drawImage(0, 0, picture)
        painter.end()
    elif not picture.save(content, kind, 70 if kind == "PNG" else 92):
        raise TrajLabError(f"This QGIS cannot write {kind} pictures. Save as PNG.")
    path.write_bytes(content.data().data())


def _render(settings: QgsMapSettings, feedback: QgsProcessingFeedback) -> QImage:
    job, waiting = QgsMapRendererParallelJob(settings), QEventLoop()
    job.finished.connect(waiting.quit)
    feedback.canceled.connect(waiting.quit)
    job.start()
    if job.isActive() and not feedback.isCanceled():
        waiting.exec()
    if feedback.isCanceled():
        job.cancel()
        raise Cancelled
    return job.renderedImage()


def _draw_legend(painter: QPainter, key: Key) -> None:
    left = MAP_WIDTH + MARGIN
    _write(painter, QRectF(left, MARGIN, PANEL_WIDTH, ROW), key.heading, is_bold=True)
    for index, (colour, width_mm, text) in enumerate(key.rows):
        top = MARGIN + (index + 1.4) * ROW
        painter.setPen(QPen(QColor(colour), width_mm * DPI / 25.4, cap=Qt.PenCapStyle.RoundCap))
        painter.drawLine(left + 4, round(top + ROW / 2), left + 40, round(top + ROW / 2))
        _write(painter, QRectF(left + 58, top, PANEL_WIDTH - MARGIN - 62, ROW), text)


def _draw_scale(painter: QPainter, settings: QgsMapSettings) -> None:
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(settings.destinationCrs(), settings.transformContext())
    ruler.setEllipsoid(settings.destinationCrs().ellipsoidAcronym())
    centre = settings.visibleExtent().center()
    metres_a_pixel = ruler.measureLine(
        centre, QgsPointXY(centre.x() + settings.mapUnitsPerPixel(), centre.y())
    )
    if not metres_a_pixel > 0:
        return
    metres, text = round_length(metres_a_pixel * (PANEL_WIDTH - 2 * MARGIN))
    left, bottom = MAP_WIDTH + MARGIN, HEIGHT - MARGIN
    painter.fillRect(QRectF(left, bottom - 4, metres / metres_a_pixel, 4), INK)
    _write(painter, QRectF(left, bottom - 4 - ROW, PANEL_WIDTH, ROW), text)


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    *,
    is_bold: bool = False,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> None:
    font = QFont()
    font.setPixelSize(17 if is_bold else 16)
    font.setBold(is_bold)
    painter.setFont(font)
    painter.setPen(INK)
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter, text)
