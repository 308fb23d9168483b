"""Layers as QGIS draws them."""

import numpy as np
from qgis.core import (
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QImage

SIZE, PIXELS_A_MM = 400, 10


def drawn(layer, box, during=None):
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setDestinationCrs(layer.crs())
    settings.setOutputSize(QSize(SIZE, SIZE))
    settings.setOutputDpi(25.4 * PIXELS_A_MM)
    settings.setExtent(QgsRectangle(*box))
    if during:
        settings.setIsTemporal(True)
        settings.setTemporalRange(during)
    scope = QgsExpressionContextUtils.mapSettingsScope(settings)
    settings.setExpressionContext(QgsExpressionContext([scope]))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    return job.renderedImage()


def pixels_of(image):
    """As 0xRRGGBB, by row and column."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    flat = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)
    return flat.reshape(image.height(), -1) & 0xFFFFFF


def colours_in(image):
    return set(np.unique(pixels_of(image)).tolist())


def where(image, colour):
    """The rows and the columns that have exactly this colour."""
    return np.nonzero(pixels_of(image) == int(colour[1:], 16))
